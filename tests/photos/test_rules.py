"""An admin's rule tells its names to every member, so a private name needs a second word."""

import pytest
from django.core.management import CommandError

from apps.photos.models import TagRule
from tests.support.tidying import command

NAMING_IT = {
    "merge it": ("tags/merge/", {"names": ["surprise"], "into": "party"}),
    "merge into it": ("tags/merge/", {"names": ["party"], "into": "surprise"}),
    "rename it": ("tags/rename/", {"name": "surprise", "new_name": "treat"}),
    "imply it": ("tag-rules/", {"kind": "implication", "name": "party", "target": "surprise"}),
}


def tags_given(person, *tags):
    return person.get(f"photos/{person.upload(*tags)}/").json()["tags"]


@pytest.mark.parametrize(("path", "body"), NAMING_IT.values(), ids=NAMING_IT)
def test_a_rule_that_names_the_admins_private_tag_waits_for_confirmation(admin, path, body):
    admin.upload("party"), admin.upload("surprise", visibility="private")
    refusal = admin.post(path, **body)
    assert (refusal.status_code, TagRule.objects.count()) == (409, 0)
    assert "Only your private photos have “surprise”" in refusal.json()["detail"]
    assert admin.post(path, **body, confirm=True).status_code == 201


def test_the_command_asks_for_yes(admin):
    admin.upload("surprise", visibility="private")
    with pytest.raises(CommandError, match="--yes"):
        command("tags", "rename", "surprise", "treat")
    command("tags", "rename", "surprise", "treat", "--yes")
    assert admin.finds("tag:treat")


@pytest.mark.parametrize(("path", "body"), NAMING_IT.values(), ids=NAMING_IT)
def test_an_admin_learns_nothing_of_a_members_private_tag(admin, owner, path, body):
    def answer(word):
        sent = {name: word if value == "surprise" else value for name, value in body.items()}
        response = admin.post(
            path, **{k: [word] if v == ["surprise"] else v for k, v in sent.items()}
        )
        if response.status_code == 201:
            admin.post(f"bulk-edits/{response.json()['id']}/undo/")
        facts = [response.json().get(name) for name in ("detail", "summary", "count", "changed")]
        return response.status_code, str(facts).replace(word, "")

    admin.upload("party"), owner.upload("SurPrise", visibility="private")
    assert answer("surprise") == answer("unused")


@pytest.mark.parametrize("kind", ["alias", "implication"])
def test_a_rule_holds_whichever_photos_carry_its_names(admin, owner, other, kind):
    photo = owner.upload("nyc")
    admin.post("tag-rules/", kind=kind, name="nyc", target="new york")
    owner.patch(f"photos/{photo}/", visibility="private")
    assert "new york" in tags_given(other, "nyc")


def test_a_paused_rule_tells_nobody_its_target_until_it_is_made_again(admin, other):
    admin.post("tag-rules/", kind="alias", name="party", target="surprise for bob")
    TagRule.objects.update(is_paused=True)
    assert tags_given(other, "party") == ["party"]
    assert "bob" not in other.get("search/", q="party").text
    admin.post("tag-rules/", kind="alias", name="party", target="surprise for bob")
    assert tags_given(other, "party") == ["surprise for bob"]
