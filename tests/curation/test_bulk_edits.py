import re
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.curation import tasks
from apps.curation.models import Edit, Selection
from apps.jobs.scheduler import run_until_idle
from apps.photos.tags import MAX_TAGS_PER_PHOTO
from apps.photos.undoing import reverted_list
from tests.support.tidying import bulk, command, created, select, tags_of, undo, undo_offered


def visibility_of(person, pk):
    return person.get(f"photos/{pk}/").json()["visibility"]


def test_tags_are_added_last_removed_and_put_back_in_their_places(owner):
    a, b, c = owner.upload("x", "old", "y"), owner.upload("New", "x"), owner.upload("old")
    edit = bulk(owner, [a, b], add_tags=["new", "f/2.8"], remove_tags=["OLD"])

    assert (edit["state"], edit["count"], edit["changed"]) == ("done", 2, 2)
    assert tags_of(owner, a, b, c) == [["x", "y", "New", "f/2.8"], ["New", "x", "f/2.8"], ["old"]]
    assert owner.finds("tag:old") == [c]

    assert undo(owner, edit)["restored"] == 2
    assert tags_of(owner, a, b) == [["x", "old", "y"], ["New", "x"]]
    assert undo(owner, edit)["state"] == "undone"


@given(*[st.lists(st.sampled_from("abcdef"), unique=True)] * 2)
def test_undoing_gives_back_any_list_of_tags(before, after):
    assert reverted_list(before, after, after) == before
    assert set(reverted_list(before, after, [*after, "z"])) == {*before, "z"}


def test_undo_keeps_what_was_edited_since(owner):
    a, b = owner.upload("x"), owner.upload("x")
    edit = bulk(owner, [a, b], add_tags=["new"], visibility="public")
    owner.patch(f"photos/{a}/", tags=["later", "x", "new"], visibility="private")

    assert undo(owner, edit)["left"] == {"changed_since": 1}
    assert tags_of(owner, a, b) == [["later", "x"], ["x"]]
    assert [visibility_of(owner, pk) for pk in (a, b)] == ["private", "shared"]


def test_a_search_selects_literal_matches_unless_inferred_ones_are_asked_for(owner):
    literal, plural, _cat = owner.upload("dog"), owner.upload("dogs"), owner.upload("cat")
    selection = select(owner, q="dog")
    assert (selection["count"], selection["inferred_count"]) == (1, 1)

    owner.post("bulk-edits/", selection=selection["id"], add_tags=["first"])
    owner.post("bulk-edits/", selection=selection["id"], add_tags=["second"], inferred=True)
    assert owner.finds("tag:first") == [literal]
    assert set(owner.finds("tag:second")) == {literal, plural}


def test_an_edit_acts_on_the_set_that_was_shown_and_not_on_the_search_now(owner):
    a, b, unticked = (owner.upload("dog") for _ in range(3))
    selection = select(owner, q="dog", without=[unticked])["id"]
    later = owner.upload("dog")
    owner.patch(f"photos/{a}/", tags=["cat"])
    shown = owner.get(f"selections/{selection}/photos/").json()["results"]
    assert [photo["id"] for photo in shown] == [b, a]

    edit = created(owner.post("bulk-edits/", selection=selection, delete=True))
    assert set(owner.finds()) == {unticked, later}
    assert owner.get("trash/").json()["count"] == 2

    undo(owner, edit)
    assert len(owner.finds()) == 4


def test_undoing_a_deletion_leaves_a_photo_that_was_deleted_again(owner):
    photo = owner.upload()
    edit = bulk(owner, [photo], delete=True)
    owner.post(f"trash/{photo}/restore/")
    owner.delete(f"photos/{photo}/")
    assert undo(owner, edit)["restored"] == 0
    assert owner.finds() == []


def test_a_member_changes_only_their_own_and_learns_nothing_of_private_ones(owner, other):
    own, shared, private = other.upload(), owner.upload(), owner.upload(visibility="private")
    edit = bulk(other, [own, shared, private, 999], add_tags=["x"])

    assert (edit["count"], edit["changed"], edit["left"]) == (2, 1, {"not_editable": 1})
    assert tags_of(owner, shared, private) == [[], []]
    theirs = select(other, photos=[shared])["id"]
    assert other.post("bulk-edits/", selection=theirs, delete=True).status_code == 403
    assert owner.post("bulk-edits/", selection=theirs, delete=True).status_code == 404
    assert owner.post(f"bulk-edits/{edit['id']}/undo/").status_code == 404


def test_an_editor_narrows_but_never_widens_the_photos_of_others(owner, editor):
    a, b = owner.upload(), owner.upload()
    assert bulk(editor, [a, b], visibility="public")["left"] == {"not_owner": 2}

    edit = bulk(editor, [a, b], visibility="private")
    owner.patch(f"photos/{b}/", title="Now a secret")
    undo(editor, edit)
    assert editor.finds() == [a]


def test_a_photo_without_room_keeps_its_tags(owner):
    tags = [f"tag {number}" for number in range(MAX_TAGS_PER_PHOTO)]
    photo = owner.upload(*tags)
    assert bulk(owner, [photo], add_tags=["more"])["left"] == {"full": 1}
    assert tags_of(owner, photo) == [tags]


def test_an_open_edit_form_notices_a_bulk_edit(owner):
    photo = owner.upload()
    bulk(owner, [photo], add_tags=["x"])
    assert owner.patch(f"photos/{photo}/", tags=[], version=1).status_code == 409


@pytest.mark.parametrize(
    "change",
    [{}, {"add_tags": ["a"], "remove_tags": ["A"]}, {"delete": True, "add_tags": ["a"]},
     {"visibility": "all"}, {"add_tags": ["x" * 201]}],
)  # fmt: skip
def test_an_unclear_change_is_refused(owner, change):
    selection = select(owner, photos=[owner.upload()])["id"]
    assert owner.post("bulk-edits/", selection=selection, **change).status_code == 400


def test_an_empty_body_does_not_select_everything(owner):
    assert owner.post("selections/").status_code == 400


def test_a_large_edit_goes_on_in_a_job_and_can_be_undone_midway(owner, small_batches):
    photos = [owner.upload("x") for _ in range(5)]
    finished = bulk(owner, photos, add_tags=["a"])
    assert (finished["state"], finished["done"]) == ("running", 2)
    run_until_idle()
    assert owner.get(f"bulk-edits/{finished['id']}/").json()["changed"] == 5

    undo(owner, bulk(owner, photos, add_tags=["b"]))
    run_until_idle()
    assert tags_of(owner, *photos) == [["x", "a"]] * 5

    assert undo(owner, finished)["state"] == "undoing"
    run_until_idle()
    assert tags_of(owner, *photos) == [["x"]] * 5


def test_queries_do_not_grow_with_the_photos(owner, django_assert_max_num_queries):
    selection = select(owner, photos=[owner.upload("x", f"own {n}") for n in range(12)])["id"]
    with django_assert_max_num_queries(45):
        owner.post("bulk-edits/", selection=selection, add_tags=["a"], remove_tags=["x"])


def test_old_selections_and_edits_are_forgotten(owner):
    photo = owner.upload()
    bulk(owner, [photo], add_tags=["old"])
    for model in (Selection, Edit):
        model.objects.update(created=timezone.now() - timedelta(days=31))
    recent = bulk(owner, [photo], add_tags=["recent"])
    tasks.forget_old.run()
    assert [edit.pk for edit in Edit.objects.all()] == [recent["id"]]
    assert Selection.objects.count() == 1


def test_the_pages_work_without_scripts(owner):
    literal, inferred = owner.upload("dog", "x"), owner.upload("dogs")
    assert "All exact matches (1)" in owner.pages.get("/", {"q": "dog"}).text
    back = "/?q=dog&sort=oldest"
    address = owner.pages.post("/selections/", {"q": "dog", "all": "on", "next": back}).url
    assert "Change 1 photo<" in owner.pages.get(address).text
    assert "Change 2 photos" in owner.pages.get(f"{address}&inferred=true").text
    assert "Name tags to add" in owner.pages.post(address, {}).text

    done = owner.pages.post(address, {"add_tags": "a\r\nb, c", "ticked_tags": ["x"]}, follow=True)
    assert done.redirect_chain == [(back, 302)]
    assert tags_of(owner, literal, inferred) == [["dog", "a", "b, c"], ["dogs"]]
    assert "1 photo changed" in owner.pages.get("/edits/").text
    assert "1 photo restored" in owner.pages.post(undo_offered(done), follow=True).text
    assert owner.pages.post("/selections/", {"photos": "1,x"}).status_code == 400


def test_the_command_changes_nothing_until_the_set_is_confirmed(admin, small_batches):
    photos = [admin.upload("dog") for _ in range(3)]
    with pytest.raises(CommandError, match="Nothing was changed") as refusal:
        command("bulk", "dog", "--add", "pet")
    later = admin.upload("dog")

    selection = re.search(r"--selection (\d+)", str(refusal.value))[1]
    report = command("bulk", "--selection", selection, "--add", "pet", "--yes")
    assert "3 photos changed" in report
    assert tags_of(admin, *photos, later) == [["dog", "pet"]] * 3 + [["dog"]]

    assert "pet" in command("undo")
    command("undo", report.split()[-1])
    assert admin.finds("tag:pet") == []
