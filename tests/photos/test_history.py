import re
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.concepts.net import plan
from apps.index import cooccurrence, live
from apps.jobs import scheduler
from apps.photos import history
from apps.photos.models import Event
from tests.operations.world import send
from tests.support.files import picture, zipped
from tests.support.media import with_xmp
from tests.support.tidying import bulk, created, tags_of, undo


def steps(person, photo):
    return person.get(f"photos/{photo}/history/").json()["results"]


def undo_step(person, photo, step):
    return person.post(f"photos/{photo}/history/{step['revision']}/undo/")


def test_each_step_says_who_changed_what_and_why(owner, editor, admin):
    photo = owner.upload("cat", title="Tom")
    editor.patch(f"photos/{photo}/", title="Tim", rating=4)
    bulk(owner, [photo], add_tags=["pet"])
    admin.post("tags/rename/", name="cat", new_name="feline")

    renamed, tagged, edited, added = steps(owner, photo)
    assert [(each["actor"], each["cause"]) for each in (renamed, tagged, edited, added)] == [
        ("admin", "tag-rule"), ("owner", "bulk-edit"), ("editor", "edit"), ("owner", "upload"),
    ]  # fmt: skip
    assert edited["changes"] == {
        "title": {"before": "Tom", "after": "Tim"},
        "rating": {"before": 0, "after": 4},
    }
    assert renamed["changes"] == {"tags": {"before": ["cat", "pet"], "after": ["feline", "pet"]}}
    assert "Tim" in owner.pages.get(f"/photos/{photo}/history/").text


def test_saving_without_a_change_is_no_step(owner):
    photo = owner.upload("cat", title="Tom")
    assert owner.patch(f"photos/{photo}/", title="Tom", tags=["cat"]).json()["version"] == 1
    assert len(steps(owner, photo)) == 1


def test_an_earlier_step_is_undone_around_later_ones_and_says_what_stays(owner):
    photo = owner.upload("a", "b", title="First")
    owner.patch(f"photos/{photo}/", title="Second", rating=2, tags=["a", "c"])
    owner.patch(f"photos/{photo}/", title="Third", tags=["a", "c", "d"])

    answer = undo_step(owner, photo, steps(owner, photo)[1]).json()
    assert answer == {"restored": ["rating", "tags"], "left": {"title": "changed again since"}}
    now = owner.get(f"photos/{photo}/").json()
    assert (now["title"], now["rating"], now["tags"]) == ("Third", 0, ["a", "b", "d"])


def test_undoing_twice_changes_nothing_and_an_undo_can_be_undone(owner):
    photo = owner.upload("a")
    owner.patch(f"photos/{photo}/", tags=["b"])
    step = steps(owner, photo)[0]
    undo_step(owner, photo, step)
    assert undo_step(owner, photo, step).json() == {"restored": [], "left": {}}
    undo_step(owner, photo, steps(owner, photo)[0])
    assert tags_of(owner, photo) == [["b"]]


def test_undoing_an_upload_moves_the_photo_to_the_trash(owner):
    photo = owner.upload()
    assert undo_step(owner, photo, steps(owner, photo)[0]).json()["restored"] == ["trashed"]
    assert [each["id"] for each in owner.get("trash/").json()["results"]] == [photo]


def test_what_an_import_changed_can_be_undone_on_one_photo(owner):
    photo = owner.upload("old", data=(data := picture()))
    send(
        owner, "imports/", zipped({"a.jpg": data, "manifest.csv": b"file,tags\na.jpg,new"}), "a.zip"
    )
    scheduler.run_until_idle()
    step = steps(owner, photo)[0]
    assert (step["cause"], tags_of(owner, photo)) == ("import", [["old", "new"]])
    undo_step(owner, photo, step)
    assert tags_of(owner, photo) == [["old"]]


def test_an_editor_learns_nothing_of_the_time_when_a_photo_was_private(owner, editor, other):
    photo = owner.upload("secret", title="secret", visibility="private")
    owner.patch(f"photos/{photo}/", title="secret too")
    owner.patch(f"photos/{photo}/", title="Fine", tags=["fine"], visibility="shared")

    (step,) = steps(editor, photo)
    assert "secret" not in str(step) + editor.pages.get(f"/photos/{photo}/").text
    assert undo_step(editor, photo, step).status_code == 403
    assert undo_step(editor, photo, steps(owner, photo)[1]).status_code == 404
    assert other.get(f"photos/{photo}/history/").status_code == 403


def test_an_editor_cannot_widen_a_photo_by_undoing_its_owners_step(owner, editor):
    photo = owner.upload(visibility="public")
    owner.patch(f"photos/{photo}/", visibility="shared")
    assert list(undo_step(editor, photo, steps(editor, photo)[0]).json()["left"]) == ["visibility"]
    assert owner.get(f"photos/{photo}/").json()["visibility"] == "shared"


def test_steps_older_than_a_year_go_except_those_that_the_feed_needs(owner):
    photo = owner.upload()
    for title in "abc":
        owner.patch(f"photos/{photo}/", title=title)
    history.prune()
    assert len(steps(owner, photo)) == 4
    Event.objects.update(at=timezone.now() - history.HISTORY_KEEPS - timedelta(days=1))
    history.prune()
    last, first = steps(owner, photo)
    assert (last["changes"]["title"]["after"], first["cause"]) == ("c", "upload")


def test_purging_a_photo_leaves_none_of_its_words_in_the_database(owner, admin):
    table = b"file,tags,title\na.jpg,hush1,hush2"
    send(owner, "imports/", zipped({"a.jpg": picture(), "manifest.csv": table}), "a.zip")
    scheduler.run_until_idle()
    (photo,) = owner.finds("tag:hush1")
    owner.patch(f"photos/{photo}/", tags=["hush3"], title="hush4", visibility="private")
    bulk(owner, [photo], add_tags=["hush5"])
    owner.post("suggestions/decisions/", name="hush6", reject=[photo])
    owner.delete(f"photos/{photo}/")
    owner.delete(f"trash/{photo}/")

    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            assert "hush" not in str(cursor.fetchall()), table


@pytest.mark.parametrize(
    ("edit", "relearns"), [({"rating": 5, "title": "New"}, False), ({"tags": ["b"]}, True)]
)
def test_only_a_change_to_what_a_learner_reads_makes_it_due(owner, edit, relearns):
    photo = owner.upload("a")
    scheduler.run_until_idle()
    owner.patch(f"photos/{photo}/", **edit)
    assert cooccurrence.is_stale() == (owner.get("status/").json()["jobs_pending"] > 0) == relearns
    assert (live.is_stale(), plan.is_stale()) == (False, False)
    assert owner.finds("tag:b" if relearns else "new rating:5") == [photo]


def test_a_bulk_edit_is_undone_through_a_later_renaming(owner, admin):
    photo = owner.upload("a")
    edit = bulk(owner, [photo], add_tags=["nyc"])
    created(admin.post("tags/rename/", name="nyc", new_name="New York"))
    assert (undo(owner, edit)["restored"], tags_of(owner, photo)) == (1, [["a"]])


def test_undo_gives_a_removed_tag_back_although_the_added_one_is_gone(owner):
    photo = owner.upload("macro")
    edit = bulk(owner, [photo], add_tags=["holiday"], remove_tags=["macro"])
    owner.patch(f"photos/{photo}/", tags=[])
    undo(owner, edit)
    assert tags_of(owner, photo) == [["macro"]]


def test_an_editor_does_not_see_what_the_step_that_hid_a_photo_added(owner, editor):
    photo = owner.upload("a")
    owner.patch(f"photos/{photo}/", visibility="private", title="secret", tags=["secret"])
    owner.patch(f"photos/{photo}/", title="", tags=[])
    owner.patch(f"photos/{photo}/", visibility="shared")
    assert "secret" not in str(steps(editor, photo))


def test_a_rejected_word_shows_only_to_whoever_rejected_it(owner, editor):
    photo = owner.upload("a")
    for person, word in [(owner, "mine"), (editor, "theirs")]:
        person.post("suggestions/decisions/", name=word, reject=[photo])
    for person, word in [(owner, "mine"), (editor, "theirs")]:
        own, _upload = steps(person, photo)
        assert own["changes"] == {"rejected_tags": {"before": [], "after": [word]}}


def test_a_renaming_shows_no_removed_level_of_a_path_and_is_undone_only_whole(owner, editor, admin):
    data = with_xmp(picture(), lr_hierarchicalSubject=["People|Family|Secret"])
    photo = owner.upload(data=data, visibility="private")
    owner.patch(f"photos/{photo}/", tags=["People", "Family"], visibility="shared")
    admin.post("tags/rename/", name="People", new_name="Persons")
    assert "Secret" not in str(steps(editor, photo))

    answer = undo_step(owner, photo, steps(owner, photo)[0]).json()
    assert (answer["restored"], list(answer["left"])) == ([], ["tags"])
    assert owner.get(f"photos/{photo}/").json()["keyword_paths"] == [["Persons", "Family"]]


def test_a_merge_that_its_rule_upholds_says_so_and_can_still_be_undone_whole(owner, admin):
    photo = owner.upload("a", "b")
    merge = created(admin.post("tags/merge/", names=["a"], into="b"))
    assert "tag rules" in undo_step(owner, photo, steps(owner, photo)[0]).json()["left"]["tags"]
    undo(admin, merge)
    assert tags_of(owner, photo) == [["a", "b"]]


def test_undoing_an_acceptance_brings_back_one_rejection_of_merged_tags(owner, admin):
    photo = owner.upload()
    for name in "ab":
        owner.post("suggestions/decisions/", name=name, reject=[photo])
    admin.post("tags/merge/", names=["a"], into="b")
    owner.post("suggestions/decisions/", name="b", accept=[photo])
    answer = undo_step(owner, photo, steps(owner, photo)[0]).json()
    assert answer["restored"] == ["tags", "rejected_tags"]


def test_a_step_that_was_redone_is_undone_with_its_bulk_edit(owner):
    photo = owner.upload("a")
    edit = bulk(owner, [photo], add_tags=["b"])
    for _undo_then_redo in range(2):
        undo_step(owner, photo, steps(owner, photo)[0])
    assert (undo(owner, edit)["restored"], tags_of(owner, photo)) == (1, [["a"]])


def test_undo_follows_a_merge_without_its_alias_and_spares_a_target_added_by_hand(owner, admin):
    plain, by_hand = owner.upload("a"), owner.upload("a")
    edit = bulk(owner, [plain, by_hand], add_tags=["nyc"])
    owner.post(f"photos/{by_hand}/tags/", name="New York")
    admin.post("tags/merge/", names=["nyc"], into="New York")
    admin.delete(f"tag-rules/{admin.get('tag-rules/').json()['results'][0]['id']}/")
    assert undo(owner, edit)["left"] == {"changed_since": 1}
    assert tags_of(owner, plain, by_hand) == [["a"], ["a", "New York"]]


@pytest.mark.parametrize(
    "edits",
    [
        [{"title": "nice"}, {"visibility": "shared"}],
        [{"visibility": "shared"}, {"visibility": "private"}],
    ],
)
def test_an_undo_that_would_show_something_private_asks_first(owner, other, edits):
    photo = owner.upload(title="secret", visibility="private")
    for edit in edits:
        owner.patch(f"photos/{photo}/", **edit)
    step = steps(owner, photo)[1 if "title" in edits[0] else 0]
    assert (undo_step(owner, photo, step).status_code, other.finds("secret")) == (409, [])
    owner.post(f"photos/{photo}/history/{step['revision']}/undo/", confirm=True)
    assert other.finds("secret") == [photo]


def test_a_step_that_was_undone_in_part_can_be_finished(owner):
    photo = owner.upload(title="0")
    owner.patch(f"photos/{photo}/", title="1", tags=["a"])
    owner.patch(f"photos/{photo}/", title="2")
    second, first, _upload = steps(owner, photo)
    restored = [undo_step(owner, photo, step).json()["restored"] for step in (first, second, first)]
    assert restored == [["tags"], ["title"], ["title"]]


def test_an_edit_that_clashes_shows_what_the_other_person_wrote(owner, editor):
    photo = owner.upload()
    editor.patch(f"photos/{photo}/", description="Theirs")
    page = owner.pages.post(f"/photos/{photo}/edit/", {"description": "Mine", "version": 1})
    assert re.search(r"<dd>\s*Theirs", page.text)
