import pytest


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
