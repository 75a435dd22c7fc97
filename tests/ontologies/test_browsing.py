import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.ontologies import formats
from apps.ontologies.services.releases import create_ontology


def table_ontology(slug, rows):
    text = "id,label,parents\n" + "\n".join(rows)
    return create_ontology(actor=None, slug=slug, document=formats.read(text.encode()))


def test_a_term_has_the_fields_of_the_interface(animals, other):
    answer = other.get("ontologies/animals/terms/", q="canine").json()
    expected = {"id": "A:3", "label": "dog", "synonyms": ["canine"], "parents": ["A:2"]}
    assert (answer["count"], answer["next"]) == (1, None)
    assert answer["results"][0].items() >= (expected | {"obsolete": False}).items()


def test_visitors_get_nothing_even_on_an_open_site(animals, visitor, settings):
    settings.OPEN_TO_VISITORS = True
    assert visitor.get("ontologies/animals/terms/").status_code == 401
    assert visitor.get("ontologies/animals/export/").status_code == 401
    assert visitor.pages.get("/ontologies/animals/").status_code == 302


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "MAL"}, ["A:1", "A:2"]),
        ({"q": "ma"}, ["A:2", "A:1"]),
        ({"q": "m"}, ["A:2"]),
        ({"q": "a:30"}, ["A:3"]),
        ({"q": "A:7"}, ["A:3", "A:7"]),
        ({"q": "A:7", "obsolete": "false"}, ["A:3"]),
        ({"q": "hound obso"}, ["A:7"]),
        ({"q": "%"}, []),
        ({"top": "true"}, ["A:1"]),
        ({"parent": "A:1"}, ["A:6", "A:2"]),
        ({"parent": "A:1", "q": "mal"}, ["A:2"]),
    ],
)
def test_search_puts_the_closest_live_term_first(curator, query, found):
    assert curator.finds(**query) == found


def test_the_neighbourhood_names_links_in_both_directions(curator):
    dog, cat = (curator.get(f"neighbourhoods/{code}/").json() for code in ("A:3", "A:4"))
    kinds = ("parents", "children", "associations", "replaces")
    assert [dog[kind][0]["label"] for kind in kinds] == ["mammal", "puppy", "cat", "obsolete hound"]
    assert [(each["relation"], each["id"]) for each in cat["associated_from"]] == [
        ("chases", "A:3")
    ]


def test_a_term_below_an_undeclared_parent_is_at_the_top(other):
    table_ontology("t", ["1,lost,0"])
    (term,) = other.get("ontologies/t/terms/", top=True).json()["results"]
    assert (term["parents"], term["undeclared_parents"]) == ([], ["0"])


def test_an_id_that_is_an_iri_has_a_page_and_an_endpoint(other):
    term = table_ontology("t", ["http://example.org/a/b#c,<b>bold</b>,"]).terms.get()
    page = other.pages.get(term.get_absolute_url()).text
    assert "&lt;b&gt;bold" in page
    assert "<b>bold" not in page
    answer = other.get("ontologies/t/terms/http%3A%2F%2Fexample.org%2Fa%2Fb%23c/")
    assert answer.json()["id"] == term.code


def test_an_alternative_id_leads_to_the_terms_page(animals, other):
    assert other.pages.get("/ontologies/animals/terms/A:30/").url.endswith("/A:3/")
    assert other.pages.get("/ontologies/animals/terms/A:99/").status_code == 404


def test_the_tree_shows_a_page_of_children_and_the_open_term(other):
    table_ontology("t", ["0,root,", *(f"{n},term {n:03d},0" for n in range(1, 251))])
    page = other.pages.get("/ontologies/t/terms/250/").text
    assert page.count("<li data-id") == 1 + 100 + 1
    rest = other.pages.get("/ontologies/t/branch/", {"of": "0", "offset": 200}).text
    assert rest.count("<li data-id") == 50


@pytest.mark.parametrize(
    "path",
    ["/ontologies/{}/terms/0/", "/ontologies/{}/search/?q=term", "/api/v1/ontologies/{}/terms/"],
)
def test_queries_do_not_grow_with_the_terms(other, path):
    counts, pages = [], other.pages
    for size in (2, 40):
        table_ontology(f"t{size}", ["0,root,", *(f"{n},term {n},0" for n in range(1, size))])
        with CaptureQueriesContext(connection) as queries:
            assert pages.get(path.format(f"t{size}")).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
