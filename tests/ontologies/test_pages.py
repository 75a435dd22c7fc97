"""The forms as a browser without scripts sends them, and Django admin."""

import pytest

from apps.ontologies.forms import values_of


@pytest.fixture
def dog(animals):
    return animals.terms.get(code="A:3")


def test_saving_an_untouched_form_changes_nothing(curator, dog):
    assert curator.pages.post("/ontologies/animals/edit/A:3/", values_of(dog)).status_code == 302
    assert curator.term("A:3")["revision"] == 1


def test_terms_can_be_typed_by_label(curator, dog):
    typed = {"parents": "Bird\r\ncat", "associations": "fears -> cat\nbird"}
    curator.pages.post("/ontologies/animals/edit/A:3/", values_of(dog) | typed)
    saved = curator.records()["A:3"]
    assert (saved.parents, saved.associations) == (
        ["A:4", "A:6"],
        [["fears", "A:4"], ["related", "A:6"]],
    )


def test_a_conflict_shows_the_other_edit_and_saving_again_keeps_both(curator, dog):
    curator.edit("A:3", definition="Barks.")
    page = curator.pages.post("/ontologies/animals/edit/A:3/", values_of(dog) | {"label": "hound"})
    assert page.status_code == 409
    assert "<ins>Barks.</ins>" in page.text
    curator.pages.post("/ontologies/animals/edit/A:3/", page.context["form"].data.dict())
    assert (curator.term("A:3")["label"], curator.term("A:3")["definition"]) == ("hound", "Barks.")


def test_a_merge_and_its_revert_wait_for_the_cases_to_be_seen(curator, add_cases):
    add_cases(curator.member, ["A:5"])
    for path, form, is_retired in [
        ("merge/A:3/", {"revision": 1, "into": "cat"}, True),
        ("history/2/", {}, False),
    ]:
        assert "touches 1 case" in curator.pages.post(f"/ontologies/animals/{path}", form).text
        assert curator.term("A:3")["obsolete"] is not is_retired
        curator.pages.post(f"/ontologies/animals/{path}", form | {"confirm": 1})
        assert curator.term("A:3")["obsolete"] is is_retired


def test_an_admin_names_curators(animals, admin, other):
    form = {"title": "Zoo", "curators": [other.member.pk]}
    assert other.pages.post("/ontologies/animals/settings/", form).status_code == 403
    admin.pages.post("/ontologies/animals/settings/", form)
    assert "Edit or move" in other.pages.get("/ontologies/animals/terms/A:3/").text


def test_django_admin_edits_with_the_same_checks_and_history(curator, admin, dog, add_cases):
    path, form = f"/admin/ontologies/term/{dog.pk}/change/", values_of(dog)
    add_cases(admin.member, ["A:3"])
    assert "cycle: dog → puppy → dog" in admin.pages.post(path, form | {"parents": "puppy"}).text
    assert "touches 1 case" in admin.pages.post(path, form | {"into": "cat"}).text
    assert admin.pages.post(path, form | {"into": "cat", "confirm": "on"}).status_code == 302
    assert "since you opened it" in admin.pages.post(path, form | {"label": "cur"}).text
    added = {"ontology": dog.ontology_id, "label": "fish", "parents": "animal"}
    assert admin.pages.post("/admin/ontologies/term/add/", added).status_code == 302
    history = curator.get("changes/").json()["results"]
    assert [(each["action"], each["author"]) for each in history[:2]] == [
        ("add", "admin"),
        ("merge", "admin"),
    ]


@pytest.mark.parametrize(
    "path",
    [
        "ontology/",
        "ontology/{0.ontology_id}/change/",
        "term/?q=canine",
        "term/{0.pk}/change/",
        "change/",
    ],
)
def test_django_admin_shows_it(admin, dog, path):
    page = admin.pages.get("/admin/ontologies/" + path.format(dog))
    assert "animals" in page.text
