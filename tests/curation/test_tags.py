import numpy as np
import pytest

from apps.core.errors import RefusedError
from apps.curation.duplicate_tags import Duplicates, pairs_in
from apps.evaluation.labelled import index_over
from apps.jobs.scheduler import run_until_idle
from apps.photos.models import Photo
from apps.photos.services.editing import remove_tag
from tagsite.methods.pictures.vectors import Vectors
from tests.support.people import Person
from tests.support.tidying import bulk, command, created, tags_of, undo, undo_offered


def rename(admin, name, new_name):
    return created(admin.post("tags/rename/", name=name, new_name=new_name))


def merge(admin, name, into):
    return created(admin.post("tags/merge/", names=[name], into=into))


def imply(admin, name, target):
    return admin.post("tag-rules/", kind="implication", name=name, target=target)


def duplicates_in(index, names):
    return Duplicates(index, pairs_in(index, names))[:]


def rules(admin):
    listed = admin.get("tag-rules/").json()["results"]
    return [(rule["name"], rule["kind"], rule["target"]) for rule in listed]


def completions(person, text):
    return [tag["name"] for tag in person.get("tags/", q=text).json()["results"]]


def test_an_old_name_keeps_working_after_two_renames(admin, owner):
    photo = owner.upload("a", "big apple", "z")
    rename(admin, "Big Apple", "NYC")
    rename(admin, "nyc", "New York")

    assert tags_of(owner, photo) == [["a", "New York", "z"]]
    for query in ['tag:"big apple"', "big apple", "big apples", '"nyc"', "tag:NYC", "new york"]:
        assert owner.finds(query) == [photo], query
    assert owner.finds("-nyc") == []
    assert completions(owner, "app") == ["New York"]
    assert tags_of(owner, owner.upload("nyc", "b", "new york")) == [["New York", "b"]]
    bulk(owner, [photo], remove_tags=["big apple"])
    assert tags_of(owner, photo) == [["a", "z"]]


@pytest.mark.parametrize("name", ["f/2.8", "a, b", 'it\'s "x" & #1', "🐩", "東京", "2024"])
def test_any_tag_can_be_renamed_and_renamed_back(admin, name):
    photo = admin.upload(name)
    assert admin.pages.get("/tags/tag/", {"name": name}).status_code == 200
    rename(admin, name, "plain")
    rename(admin, "plain", name)
    assert tags_of(admin, photo) == [[name]]
    assert rules(admin) == [("plain", "alias", name)]


def test_a_rename_may_change_only_capitals(admin):
    admin.upload("paris"), admin.upload("paris")
    edit = rename(admin, "paris", "Paris")
    assert completions(admin, "par") == ["Paris"]
    assert rules(admin) == []
    undo(admin, edit)
    assert completions(admin, "par") == ["paris"]


def test_a_rename_never_merges_unasked(admin):
    admin.upload("cat", "dog")
    assert admin.post("tags/rename/", name="cat", new_name="Dog").status_code == 409


def test_a_merge_keeps_the_first_place_and_is_undone_exactly(admin, owner):
    lists = [["dogs", "x", "dog"], ["x", "dogs"], ["dog", "dogs"], ["dog"]]
    photos = [owner.upload(*tags) for tags in lists]
    Photo.objects.filter(pk=photos[1]).update(keyword_paths=[["x", "Dogs"]])

    edit = merge(admin, "dogs", "dog")
    assert tags_of(owner, *photos) == [["dog", "x"], ["x", "dog"], ["dog"], ["dog"]]
    assert Photo.objects.get(pk=photos[1]).keyword_paths == [["x", "dog"]]

    undo(admin, edit)
    assert tags_of(owner, *photos) == lists
    assert Photo.objects.get(pk=photos[1]).keyword_paths == [["x", "Dogs"]]
    assert rules(admin) == []
    assert owner.finds("tag:dogs", sort="added") == photos[2::-1]


def test_both_names_find_every_photo_while_a_merge_runs(admin, small_batches):
    photos = {admin.upload("old") for _ in range(5)}
    assert merge(admin, "old", "new")["state"] == "running"
    assert set(admin.finds("tag:old")) == set(admin.finds("tag:new")) == photos
    run_until_idle()
    assert completions(admin, "") == ["new"]


def test_a_change_that_later_ones_build_on_is_undone_after_them(admin):
    photo = admin.upload("a")
    first, second = rename(admin, "a", "b"), rename(admin, "b", "c")
    assert admin.post(f"bulk-edits/{first['id']}/undo/").status_code == 409
    undo(admin, second), undo(admin, first)
    assert tags_of(admin, photo) == [["a"]]


def test_an_alias_for_an_unused_name_shows_in_the_next_search(admin):
    photo = admin.upload("new york")
    assert admin.finds("tag:nyc") == []
    created(admin.post("tag-rules/", kind="alias", name="nyc", target="new york"))
    assert admin.finds("tag:nyc") == [photo]
    admin.delete(f"tag-rules/{admin.get('tag-rules/').json()['results'][0]['id']}/")
    assert admin.finds("tag:nyc") == []


def test_implications_chain_and_reach_old_new_private_and_deleted_photos(admin, owner):
    old, private = owner.upload("poodle", "x"), owner.upload("poodle", visibility="private")
    deleted = owner.upload("poodle")
    owner.delete(f"photos/{deleted}/")
    created(imply(admin, "poodle", "dog")), created(imply(admin, "dog", "animal"))
    owner.post(f"trash/{deleted}/restore/")

    assert tags_of(owner, old) == [["poodle", "x", "dog", "animal"]]
    new, in_bulk = owner.upload("poodle"), owner.upload()
    bulk(owner, [in_bulk], add_tags=["poodle"])
    assert tags_of(owner, private, deleted, new, in_bulk) == [["poodle", "dog", "animal"]] * 4


def test_an_implied_tag_stays_and_the_member_is_told_why(admin):
    photo = admin.upload("dog", "poodle")
    imply(admin, "poodle", "dog")
    assert bulk(admin, [photo], remove_tags=["dog"])["left"] == {"implied": 1}
    with pytest.raises(RefusedError, match="“poodle” implies “dog”"):
        remove_tag(actor=admin.member, photo=Photo.objects.get(), name="dog")
    assert tags_of(admin, photo) == [["dog", "poodle"]]
    bulk(admin, [photo], remove_tags=["dog", "poodle"])
    assert tags_of(admin, photo) == [[]]


def test_no_implication_or_merge_makes_a_cycle(admin):
    photo = admin.upload("a")
    imply(admin, "a", "b"), imply(admin, "b", "c")
    for refused in (
        imply(admin, "c", "a"),
        imply(admin, "a", "A"),
        admin.post("tags/merge/", names=["c"], into="a"),
    ):
        assert refused.status_code == 400
        assert "cycle" in refused.json()["detail"]
    assert tags_of(admin, photo) == [["a", "b", "c"]]


def test_a_merged_tag_hands_on_its_implications(admin):
    photo = admin.upload("dog")
    imply(admin, "hound", "animal"), imply(admin, "beagle", "hound")
    merge(admin, "hound", "dog")
    assert rules(admin) == [
        ("beagle", "implication", "dog"),
        ("dog", "implication", "animal"),
        ("hound", "alias", "dog"),
    ]
    assert tags_of(admin, photo) == [["dog", "animal"]]


def test_a_private_tag_answers_an_admin_as_an_unused_one_does(admin, owner):
    owner.upload("SECRET", "Hidden", "secrets", visibility="private")
    owner.upload("one", "two")

    def answers(source, target, tag):
        responses = [
            admin.post("tags/rename/", name=source, new_name="x"),
            admin.post("tags/merge/", names=[source], into="elsewhere"),
            admin.post("tags/rename/", name=tag, new_name=target),
        ]
        fields = ["state", "count", "changed", "left"]
        return [(each.status_code, [each.json().get(f) for f in fields]) for each in responses]

    for path in ("/tags/", "/tags/duplicates/"):
        assert "secret" not in admin.pages.get(path).text.lower()
    assert admin.pages.get("/tags/tag/", {"name": "secret"}).status_code == 404
    assert answers("secret", "hidden", "one") == answers("unused", "novel", "two")
    assert sorted(completions(admin, "")) == ["hidden", "novel"]


def test_renaming_a_private_tag_on_its_page_warns_first(admin):
    photo = admin.upload("rex", visibility="private")
    form = {"action": "rename", "other": "pup"}
    assert "Only your private photos have" in admin.pages.post("/tags/tag/?name=rex", form).text
    assert tags_of(admin, photo) == [["rex"]]
    admin.pages.post("/tags/tag/?name=rex", form | {"confirm": "yes"})
    assert tags_of(admin, photo) == [["pup"]]


def test_only_admins_change_tags(editor):
    editor.upload("a")
    assert editor.post("tags/rename/", name="a", new_name="b").status_code == 403
    assert editor.get("tags/duplicates/").status_code == 403
    assert editor.get("tag-rules/").status_code == 403
    assert editor.pages.get("/tags/").status_code == 403


def test_duplicates_are_spellings_plurals_and_slips_but_not_lookalikes():
    lists = [["café", "new york", "mouse", "house", "f/2.8"]] * 2 + [["landscape"]] * 10
    lists += [
        [name] for name in ["cafe", "newyork", "mice", "horse", "f/28", "landscpae", "🐩", "🐈"]
    ]
    found = duplicates_in(index_over(lists), None)
    assert {(pair.name, pair.into, pair.reason) for pair in found if pair.count == 1} == {
        ("cafe", "café", "spelling"),
        ("newyork", "new york", "spelling"),
        ("mice", "mouse", "plural"),
        ("landscpae", "landscape", "typo"),
    }


def test_tags_that_keep_the_same_company_are_proposed():
    lists = [[name, first] for name in ("autumn", "fall") for first in ("leaves", "maple", "mist")]
    lists += [["sea", "sand"], ["sea", "waves"], ["city", "night"], ["city", "street"]]
    found = duplicates_in(index_over(lists * 5), None)
    pairs = [{pair.name, pair.into} for pair in found]
    assert {"autumn", "fall"} in pairs
    assert {"sea", "city"} not in pairs


def test_rare_tags_are_judged_by_their_names_and_not_by_one_photos_company():
    index = index_over([["xmas", "tree"], ["christmas", "snow"], ["tattoo", "cigarette"]] * 2)
    assert duplicates_in(index, None) == []
    directions = np.eye(len(index.names), 64, dtype=np.float32)
    directions[index.names.index("xmas")] = directions[index.names.index("christmas")]
    (pair,) = duplicates_in(index, Vectors.of(np.arange(len(directions)), directions))
    assert ({pair.name, pair.into}, pair.reason) == ({"xmas", "christmas"}, "meaning")


def test_a_proposal_goes_once_it_is_merged_or_kept_apart(admin):
    assert admin.get("tags/duplicates/").json()["count"] == 0
    admin.upload("dog", "glass"), admin.upload("dog", "dogs", "glasses")
    assert "Looking for duplicates" in admin.pages.get("/tags/duplicates/").text
    assert "dogs\tdog\tsingular and plural" in command("tags", "duplicates")
    run_until_idle()
    assert admin.get("tags/duplicates/").json()["count"] == 2
    admin.post("tags/keep-apart/", name="glasses", other="Glass")
    form = {"name": "dogs", "other": "dog", "action": "merge"}
    page = admin.pages.post("/tags/duplicates/", form, follow=True).text
    assert "1 photo changed" in page
    assert "Not the same" not in page


def test_each_admin_gets_proposals_for_their_own_private_tags_alone(admin, owner):
    second = Person.join("second", "admin")
    owner.upload("dog", "cat"), owner.upload("dogs", visibility="private")
    admin.upload("cats", visibility="private")
    hidden_later = owner.upload("bird", "birds")
    run_until_idle()
    owner.patch(f"photos/{hidden_later}/", visibility="private")
    (pair,) = admin.get("tags/duplicates/").json()["results"]
    assert {pair["name"], pair["into"]} == {"cat", "cats"}
    assert second.get("tags/duplicates/").json()["count"] == 0


def test_a_tag_is_removed_on_its_page_from_the_photos_in_sight_and_comes_back(admin, owner):
    shared, private = owner.upload("a", "junk", "b"), owner.upload("junk", visibility="private")
    page = admin.pages.post("/tags/tag/?name=junk", {"action": "remove"}, follow=True)
    assert page.redirect_chain == [("/tags/", 302)]
    assert tags_of(owner, shared, private) == [["a", "b"], ["junk"]]
    admin.pages.post(undo_offered(page))
    assert tags_of(owner, shared) == [["a", "junk", "b"]]


def test_the_command_does_what_the_page_does(admin):
    photo = admin.upload("poodles", "x", "kat")
    command("tags", "rename", "poodles", "poodle")
    command("tags", "merge", "kat", "x")
    command("tags", "imply", "poodle", "dog")
    command("tags", "remove-rule", "kat", "x")
    assert tags_of(admin, photo) == [["poodle", "x", "dog"]]
    assert command("tags", "rules").count("poodle") == 3
    assert "1\tdog" in command("tags", "list")
