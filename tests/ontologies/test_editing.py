import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.core.errors import ConflictError
from apps.ontologies.graph import parents_first
from apps.ontologies.models import Term
from apps.ontologies.selectors import graph_of, resolve
from apps.ontologies.services.editing import edit_term


def test_a_curator_adds_renames_and_moves_a_term_and_each_step_has_an_author(curator):
    added = curator.post("terms/", label="kiten", parents=["cat"], associations=[{"target": "dog"}])
    assert added.status_code == 201
    code = added.json()["id"]
    assert curator.edit(code, label="kitten").json()["associations"] == [
        {"relation": "related", "target": "A:3"}
    ]
    curator.edit(code, parents=["A:6", "canine"])
    assert curator.finds(parent="A:4") == curator.finds(q="kiten") == []
    assert curator.finds(parent="A:6") == curator.finds(edited=True) == [code]
    history = curator.get("changes/", term=code).json()["results"]
    assert [(each["revision"], each["author"]) for each in history] == [
        (n, "curator") for n in (4, 3, 2)
    ]
    assert curator.get("changes/4/terms/").json()["results"][0]["differences"] == [
        {"field": "parents", "removed": ["cat"], "added": ["dog", "bird"]}
    ]


def test_an_edit_that_changes_nothing_is_not_logged(curator):
    assert curator.edit("A:3", label=" dog ").status_code == 200
    assert curator.get("changes/").json()["count"] == 1


def test_only_admins_and_named_curators_edit(curator, admin, editor):
    curator.edit("A:3", label="hound")
    for path, body in [
        ("terms/", {"label": "x"}),
        ("merge/", {"term": "A:3", "into": "A:4"}),
        ("retire/", {"term": "A:3"}),
        ("restore/", {"term": "A:7"}),
        ("changes/2/revert/", {}),
    ]:
        assert editor.post(f"ontologies/animals/{path}", **body).status_code == 403
    assert editor.pages.get("/ontologies/animals/edit/A:3/").status_code == 403
    assert curator.person.post("ontologies/breast-imaging/terms/", label="x").status_code == 403
    assert curator.person.patch("ontologies/animals/", curators=["editor"]).status_code == 403
    assert admin.patch("ontologies/animals/", curators=["Editor"]).json()["curators"] == ["editor"]
    assert editor.post("ontologies/animals/terms/", label="x").status_code == 201
    assert curator.edit("A:3", label="y").status_code == 403


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"parents": ["puppy"]}, "cycle: mammal → puppy → dog → mammal"),
        ({"parents": ["A:2"]}, "cycle: mammal → mammal"),
        ({"parents": ["fish"]}, "“fish” is not a term"),
        ({"label": "Bird"}, "already the label of A:6"),
    ],
)
def test_an_unsound_edit_is_refused_with_the_cause(curator, body, cause):
    before = curator.records()
    refused = curator.edit("A:2", **body)
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]
    assert curator.records() == before


def test_an_id_cannot_be_used_twice(curator):
    assert curator.post("terms/", id="a:30", label="new").status_code == 400


def test_an_edit_from_an_old_reading_is_refused(curator):
    curator.edit("A:3", definition="Barks.", revision=1)
    refused = curator.edit("A:3", definition="Bites.", revision=1)
    assert refused.status_code == 409
    assert "curator changed “dog”" in refused.json()["detail"]
    assert curator.person.patch("ontologies/animals/terms/A:3/", label="x").status_code == 400
    assert curator.term("A:3")["definition"] == "Barks."


@pytest.mark.django_db(transaction=True)
def test_of_simultaneous_edits_exactly_one_is_saved(curator):
    def rename(number):
        term = Term.objects.get(ontology=curator.ontology, code="A:3")
        try:
            return edit_term(actor=curator.member, term=term, revision=1, label=f"dog {number}")
        except ConflictError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        (saved,) = filter(None, pool.map(rename, range(4)))
    assert curator.term("A:3")["label"] == saved.label


def test_a_merge_hands_over_names_children_links_and_ids(curator):
    assert curator.post("merge/", term="A:3", into="bird").json()["replaced_by"] == ["A:6"]
    bird = curator.term("A:6")
    assert (bird["synonyms"], bird["parents"]) == (["canine", "dog"], ["A:1"])
    assert bird["associations"] == [{"relation": "chases", "target": "A:4"}]
    assert curator.finds(parent="A:6") == ["A:5"]
    found = resolve(curator.ontology, ["A:3", "A:30", "A:7", "dog"]).found
    assert [term.code for term in found.values()] == ["A:6"] * 4
    graph = graph_of(curator.ontology)
    assert graph.ids[graph.index["A:7"]] == "A:6"


def test_a_term_merges_into_its_child_but_not_further_down(curator):
    assert "cycle" in curator.post("merge/", term="A:2", into="puppy").json()["detail"]
    assert "itself" in curator.post("merge/", term="A:3", into="A:7").json()["detail"]
    curator.post("merge/", term="A:2", into="dog")
    assert [curator.term(code)["parents"] for code in ("A:3", "A:4")] == [["A:1"], ["A:3"]]


def test_retiring_moves_children_up_and_ends_associations(curator):
    curator.post("retire/", term="A:2")
    curator.post("retire/", term="A:4")
    dog = curator.term("A:3")
    assert (dog["parents"], dog["associations"]) == (["A:1"], [])
    assert "retired" in curator.edit("A:3", parents=["mammal"]).json()["detail"]
    assert curator.post("restore/", term="A:4", parents=["bird"]).json()["obsolete"] is False
    assert curator.finds(parent="A:6") == ["A:4"]


def test_an_edit_first_says_how_many_of_the_curators_own_cases_it_touches(
    curator, other, add_cases
):
    add_cases(other.member, ["A:3"])
    add_cases(curator.member, ["A:5"], ["A:7"], ["A:3", "A:5"], ["A:4"])
    assert curator.edit("A:3", label="hound").json()["cases"] == 2
    refused = curator.edit("A:3", parents=["bird"])
    assert (refused.status_code, refused.json()["cases"]) == (409, 3)
    assert curator.term("A:3")["revision"] == 1
    assert curator.edit("A:3", definition="Barks.").status_code == 200
    assert curator.edit("A:3", parents=["bird"], confirm=True).status_code == 200
    assert curator.revert(3).json()["cases"] == 3


def test_a_revert_keeps_later_edits_to_other_fields(curator):
    curator.edit("A:3", label="hound", synonyms=["canine", "cur"])
    curator.edit("A:3", definition="Barks.", synonyms=["canine", "cur", "pooch"])
    assert curator.revert(2).status_code == 201
    dog = curator.term("A:3")
    assert (dog["label"], dog["definition"], dog["synonyms"]) == (
        "dog",
        "Barks.",
        ["canine", "pooch"],
    )
    assert "already undone" in curator.revert(2).json()["detail"]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (("A:3", {"label": "hound"}), ("A:3", {"label": "cur"}), "changed since (label)"),
        (("A:5", {"parents": ["cat"]}), ("A:5", {"parents": ["bird"]}), "changed since (parents)"),
        (("A:5", {"parents": ["cat"]}), ("A:3", {"parents": ["puppy"]}), "cycle"),
    ],
)
def test_a_revert_that_clashes_with_a_later_edit_is_refused(curator, first, second, cause):
    for code, body in (first, second):
        assert curator.edit(code, **body).status_code == 200
    assert cause in curator.revert(2).json()["detail"]


def test_a_revert_leaves_no_link_to_a_retired_term(curator):
    curator.post("terms/", id="X:1", label="fish", parents=["animal"])
    curator.edit("A:5", parents=["fish"])
    assert "“puppy” would point at the retired “fish”" in curator.revert(2).json()["detail"]
    curator.post("retire/", term="A:3")
    assert "“puppy” would point at the retired “dog”" in curator.revert(3).json()["detail"]


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_a_sound_tree_and_revert_to_the_start(curator, seed):
    chance, start = random.Random(seed), curator.records()
    for step in range(14):
        a, b, c = chance.choices(list(curator.records()), k=3)
        chance.choice([
            lambda a=a, b=b, c=c: curator.edit(a, parents=[b], associations=[{"target": c}]),
            lambda a=a, step=step: curator.post("terms/", label=f"new {step}", parents=[a]),
            lambda a=a, b=b: curator.post("merge/", term=a, into=b),
            lambda a=a: curator.post("retire/", term=a),
            lambda a=a, b=b: curator.post("restore/", term=a, parents=[b]),
        ])()  # fmt: skip
    live = {code: term.parents for code, term in curator.records().items() if not term.obsolete}
    assert parents_first(live)[1] == []
    assert set().union(*live.values()) <= live.keys()
    assert set(curator.finds(top=True)) == {code for code in live if not live[code]}
    for revision in range(curator.get("changes/").json()["count"], 1, -1):
        reverted = curator.revert(revision)
        assert reverted.status_code == 201, reverted.json()
    end = curator.records()
    assert {code: end[code] for code in start} == start
    assert all(end[code].obsolete for code in end.keys() - start.keys())
    assert set(curator.finds(edited=True)).isdisjoint(start)
