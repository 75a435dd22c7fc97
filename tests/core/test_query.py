import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.core.errors import RefusedError
from apps.core.query import And, Filter, Not, Or, Phrase, Words, parse


def words(text):
    return Words(tuple(text.split()))


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("  ", []),
        ("red kite", [words("red kite")]),
        ("red AND kite", [words("red"), words("kite")]),
        ("a b OR c", [Or((words("a b"), words("c")))]),
        ("(a OR b) -c d", [Or((words("a"), words("b"))), Not(words("c")), words("d")]),
        ("NOT(a)", [Not(words("a"))]),
        ("black-and-white - ORANGE or NOTE", [words("black-and-white - ORANGE or NOTE")]),
        ('"big ben" “london eye”', [Phrase("big ben"), Phrase("london eye")]),
        ('-Tag:"12\\" pot" tag:f/2.8', [Not(Filter("tag", '12" pot')), Filter("tag", "f/2.8")]),
        ('12" pot at 10:30 re: it', [words('12" pot at 10:30 re: it')]),
    ],
)
def test_a_query_reads_as_people_mean_it(text, clauses):
    assert parse(text) == And(tuple(clauses))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('"big ben', "never closed"),
        ('tag:"big ben', "never closed"),
        ("(a OR b", "bracket"),
        ("a) b", "character 2"),
        ("a OR", "needs something after"),
        ("AND a", "out of place"),
        ("(" * 500 + "a" + ")" * 500, "at most 60"),
        ("a" * 2001, "2000 characters"),
    ],
)
def test_a_malformed_query_names_its_fault(text, cause):
    with pytest.raises(RefusedError, match=cause):
        parse(text)


@given(st.text(min_size=1, alphabet='ab "\\()-:“”').map(lambda text: " ".join(text.split())))
def test_any_tag_can_be_written_as_a_filter(name):
    assert parse(str(Filter("tag", name))).clauses == (Filter("tag", name),)


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(["a", "b ", " ", "-", "(", ")", " OR ", " AND ", "NOT ", '"', "tag:"]))
)
def test_a_query_written_back_means_the_same(pieces):
    try:
        query = parse("".join(pieces))
    except RefusedError:
        return
    assert str(parse(str(query))) == str(query)
