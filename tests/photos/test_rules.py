import pytest

from apps.accounts.models import Role
from tests.support.people import Person


def tags_given(person, *tags):
    return person.get(f"photos/{person.upload(*tags)}/").json()["tags"]


@pytest.mark.parametrize("kind", ["alias", "implication"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_rule_does_not_tell_a_tag_that_has_left_the_shared_photos(
    admin, owner, other, kind, is_deleted
):
    photo = owner.upload("party")
    admin.post("tag-rules/", kind=kind, name="party", target="surprise for bob")
    if is_deleted:
        owner.delete(f"photos/{photo}/")
    else:
        owner.patch(f"photos/{photo}/", visibility="private")

    assert tags_given(other, "party") == ["party"]
    selection = other.post("selections/", q="").json()["id"]
    assert "bob" not in other.post("bulk-edits/", selection=selection, add_tags=["party"]).text
    assert "bob" not in other.get("search/", q="party").text

    owner.post(f"trash/{photo}/restore/")
    owner.patch(f"photos/{photo}/", visibility="shared")
    assert "surprise for bob" in tags_given(other, "party")


def test_a_rule_made_ahead_of_use_applies_whatever_private_photos_carry(admin, owner, other):
    admin.post("tag-rules/", kind="alias", name="nyc", target="new york")
    owner.upload("nyc", visibility="private")
    assert tags_given(other, "nyc") == ["new york"]


def test_making_a_resting_rule_again_applies_it(admin, owner, other):
    photo = owner.upload("nyc")
    admin.post("tags/merge/", names=["nyc"], into="new york")
    owner.delete(f"photos/{photo}/")
    later = other.upload("nyc")
    admin.post("tags/merge/", names=["nyc"], into="new york")
    assert other.get(f"photos/{later}/").json()["tags"] == ["new york"]


@pytest.mark.parametrize("kind", ["alias", "implication"])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("tags/merge/", {"names": ["fete"], "into": "party"}),
        ("tags/merge/", {"names": ["party"], "into": "fete"}),
        ("tag-rules/", {"kind": "implication", "name": "fete", "target": "party"}),
    ],
    ids=["merge into it", "merge it", "imply it"],
)
def test_another_admin_does_not_learn_a_resting_rules_target(admin, owner, other, kind, path, body):
    photo, second = owner.upload("party"), Person.join("second", Role.ADMIN)
    admin.post("tag-rules/", kind=kind, name="party", target="surprise for bob")
    owner.patch(f"photos/{photo}/", visibility="private")

    edit = second.post(path, **body)
    assert edit.status_code == 201
    assert "bob" not in edit.text + second.get("tag-rules/").text
    assert "surprise for bob" not in tags_given(other, "fete", "party")

    second.post(f"bulk-edits/{edit.json()['id']}/undo/")
    assert second.get("tag-rules/").json()["count"] == 0
    assert tags_given(other, "party") == ["party"]
    owner.patch(f"photos/{photo}/", visibility="shared")
    assert "surprise for bob" in tags_given(other, "party")


def test_a_resting_rule_can_be_removed_or_undone(admin, owner):
    photo = owner.upload("a", "b")
    admin.post("tag-rules/", kind="alias", name="a", target="c")
    edit = admin.post("tag-rules/", kind="implication", name="b", target="d").json()["id"]
    owner.patch(f"photos/{photo}/", visibility="private")

    admin.post(f"bulk-edits/{edit}/undo/")
    (alias,) = admin.get("tag-rules/").json()["results"]
    admin.delete(f"tag-rules/{alias['id']}/")
    assert admin.get("tag-rules/").json()["count"] == 0


def test_a_rule_that_an_undo_brought_back_rests_like_any_other(admin, owner, other):
    photo = owner.upload("party")
    admin.post("tags/rename/", name="party", new_name="surprise for bob")
    edit = admin.post("tags/rename/", name="surprise for bob", new_name="fete").json()["id"]
    admin.post(f"bulk-edits/{edit}/undo/")
    owner.patch(f"photos/{photo}/", visibility="private")
    assert tags_given(other, "party") == ["party"]
