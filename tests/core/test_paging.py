import pytest


@pytest.mark.parametrize("address", ["photos/", "search/", "tags/", "jobs/", "trash/"])
def test_a_bad_limit_or_offset_is_refused_by_name(owner, address):
    for name, value in [("limit", "ten"), ("limit", "0"), ("limit", "2.5"), ("offset", "-1")]:
        response = owner.get(address, **{name: value})
        assert response.status_code == 400
        assert value in response.json()[name][0]


def test_a_blank_limit_is_the_default_and_a_large_one_is_the_most(owner):
    for _ in range(2):
        owner.upload()
    for limit in ("", 100_000):
        assert len(owner.get("photos/", limit=limit).json()["results"]) == 2
    assert "limit=500" in owner.get("photos/", limit=501, offset=1).json()["previous"]
