"""A tag is a row, which keeps what refers to it through a renaming, a merge and their undoing."""

from apps.jobs import scheduler
from apps.photos import verdicts
from apps.photos.changes import current_revision
from apps.photos.models import Photo, Tag, TagRule, Verdict
from apps.photos.services.editing import confirm_tag
from tests.support.tidying import created, tags_of, undo


def test_a_renamed_tag_keeps_its_row_and_the_verdicts_on_it(owner, admin):
    kept, refused = owner.upload("nyc"), owner.upload()
    tag = Tag.objects.get(key="nyc").pk
    confirm_tag(actor=owner.member, photo=Photo.objects.get(pk=kept), name="nyc")
    owner.post("suggestions/decisions/", name="nyc", reject=[refused])
    created(admin.post("tags/rename/", name="nyc", new_name="New York"))

    assert Tag.objects.get(pk=tag).name == "New York"
    assert list(Verdict.objects.values_list("tag", flat=True)) == [tag, tag]
    assert verdicts.photos_rejected_for(["new york"]) == [refused]


def test_rejections_follow_a_merge_and_return_with_its_undoing(owner, admin):
    owner.upload("pup", "dog")
    refused = owner.upload()
    owner.post("suggestions/decisions/", name="pup", reject=[refused])
    merge = created(admin.post("tags/merge/", names=["pup"], into="dog"))
    assert verdicts.photos_rejected_for(["dog"]) == [refused]
    undo(admin, merge)
    assert verdicts.photos_rejected_for(["dog"]) == []
    assert verdicts.photos_rejected_for(["pup"]) == [refused]


def test_a_merge_can_be_undone_after_its_alias_was_removed(owner, admin):
    photo = owner.upload("pup", "x")
    merge = created(admin.post("tags/merge/", names=["pup"], into="dog"))
    admin.delete(f"tag-rules/{admin.get('tag-rules/').json()['results'][0]['id']}/")
    undo(admin, merge)
    assert tags_of(owner, photo) == [["pup", "x"]]


def test_members_keep_their_own_spelling_until_the_tag_is_shared(owner, other):
    first = owner.upload("ivf clinic", visibility="private")
    second = other.upload("IVF Clinic", visibility="private")
    for person, photo, name in [(owner, first, "ivf clinic"), (other, second, "IVF Clinic")]:
        assert tags_of(person, photo) == [[name]]
        assert [each["tags"] for each in person.search("ivf")["results"]] == [[name]]
        assert [each["name"] for each in person.get("tags/").json()["results"]] == [name]

    since = current_revision()
    other.patch(f"photos/{second}/", visibility="shared")
    assert [each["photo"] for each in owner.get("changes/", since=since).data["results"]] == [
        second,
        first,
    ]
    assert tags_of(owner, first, second) == [["IVF Clinic"]] * 2


def test_a_rule_gives_its_spelling_to_everyone_at_once(owner, other, admin):
    owner.upload("IVF Clinic", visibility="private")
    admin.upload("ivf CLINIC", visibility="private")
    photo = other.upload("ivf clinic", visibility="private")
    assert "IVF" not in admin.pages.get(f"/admin/photos/tag/{Tag.objects.get().pk}/change/").text
    scheduler.run_until_idle()
    created(admin.post("tag-rules/", kind="alias", name="x", target="Ivf clinic", confirm=True))
    assert tags_of(other, photo) == [["ivf CLINIC"]]
    assert [each["name"] for each in other.get("tags/").json()["results"]] == ["ivf CLINIC"]


def test_undoing_a_renaming_whose_alias_was_removed_keeps_the_tags_rules(owner, admin):
    owner.upload("cat")
    admin.post("tag-rules/", kind="implication", name="cat", target="animal")
    renaming = created(admin.post("tags/rename/", name="cat", new_name="feline"))
    admin.delete(f"tag-rules/{TagRule.objects.aliases().get().pk}/")
    undo(admin, renaming)
    assert tags_of(owner, owner.upload("cat")) == [["cat", "animal"]]
