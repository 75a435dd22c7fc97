from apps.core.errors import RefusedError


def test_a_refusal_that_quotes_a_damaged_file_is_printable():
    assert (
        str(RefusedError("'\x00\x1b[2J\udc80' is no name.\nLine 8")) == "'[2J' is no name.\nLine 8"
    )
