import io

import pytest
from PIL import Image

from apps.curation import near_duplicates
from apps.jobs import scheduler
from tests.support.files import encoded
from tests.support.media import dng
from tests.support.tidying import tags_of, undo_offered
from tests.support.vision import coloured

pytestmark = pytest.mark.usefixtures("seeing")


def reviewed(person, tag, **query):
    return {photo["id"] for photo in person.get("review/", tag=tag, **query).json()["results"]}


def groups(person):
    results = person.get("near-duplicates/").json()["results"]
    return [[photo["id"] for photo in group["photos"]] for group in results]


def smaller(data):
    return encoded(Image.open(io.BytesIO(data)).resize((40, 40)), quality=90)


def test_a_review_offers_what_one_may_edit_and_takes_many_decisions_at_once(owner, other):
    owner.upload("Red", data=coloured("red"))
    first, second, third = (owner.upload(data=coloured("red")) for _ in range(3))
    owner.upload(data=coloured("blue"))
    theirs = other.upload(data=coloured("red"))
    scheduler.run_until_idle()
    assert reviewed(owner, "red") == {first, second, third}

    def post(ticked):
        form = {"action": "both", "ticked": ticked, "shown": [first, second, third]}
        return owner.pages.post("/review/?tag=Red", form, follow=True)

    assert post([first, theirs]).status_code == 403
    assert len(owner.finds("tag:red")) == 1
    assert "for 1 photo. Add “Red”. 3 photos changed." in post([first, second]).text
    assert len(owner.finds("tag:red")) == 3
    assert reviewed(owner, "red") == set()
    assert reviewed(owner, "red", rejected=True) == {third}


def test_undoing_a_review_takes_back_its_tags_and_its_rejections(owner):
    wrong, right, before = (owner.upload(data=coloured("red")) for _ in range(3))
    owner.post("suggestions/decisions/", name="red", reject=[right, before])
    form = {"action": "both", "ticked": right, "shown": [wrong, right, before]}
    page = owner.pages.post("/review/?tag=red", form, follow=True)
    assert tags_of(owner, right) == [["red"]]
    assert reviewed(owner, "red", rejected=True) == {wrong, before}
    assert "Undone" in owner.pages.post(undo_offered(page), follow=True).text
    assert tags_of(owner, right) == [[]]
    assert reviewed(owner, "red", rejected=True) == {right, before}


def test_a_rejection_under_an_alias_counts_for_its_tag(admin):
    admin.upload("dog")
    photo = admin.upload()
    admin.post("tag-rules/", kind="alias", name="hound", target="dog")
    admin.pages.post("/review/?tag=hound", {"action": "reject", "ticked": photo})
    assert reviewed(admin, "dog", rejected=True) == {photo}


def test_copies_are_grouped_largest_first_until_they_are_settled(owner):
    pictures = [coloured(colour, seed) for seed, colour in enumerate(["red", "green", "blue"])]
    copies = [owner.upload(data=smaller(data)) for data in pictures[:2]]
    originals = [owner.upload(data=data) for data in pictures]
    scheduler.run_until_idle()
    assert groups(owner) == [[originals[1], copies[1]], [originals[0], copies[0]]]
    assert len(owner.pages.get("/near-duplicates/").context["groups"]) == 2
    form = {"ticked": copies[0], "shown": [copies[0], originals[0]]}
    page = owner.pages.post("/near-duplicates/", form, follow=True)
    assert owner.post("near-duplicates/", keep=[originals[1], copies[1]]).status_code == 204
    assert groups(owner) == []
    assert set(owner.finds()) == {*originals, copies[1]}

    owner.pages.post(undo_offered(page))
    near_duplicates.find()
    assert groups(owner) == [[originals[0], copies[0]]]


def test_the_page_names_the_raw_that_would_go_with_a_copy(owner):
    data = coloured("red", 0)
    owner.upload(data=data, name="large.jpg")
    owner.upload(data=smaller(data), name="a.jpg")
    owner.upload(data=dng(), name="a.dng")
    scheduler.run_until_idle()
    assert "also trashes a.dng" in owner.pages.get("/near-duplicates/").text


def test_nobody_learns_of_a_private_copy_or_settles_anothers(owner, other):
    data = coloured("red")
    shared, private = owner.upload(data=data), other.upload(data=data, visibility="private")
    scheduler.run_until_idle()
    assert groups(owner) == []
    assert groups(other) == [[private, shared]]
    assert other.post("near-duplicates/", trash=[shared]).status_code == 403


def test_the_pages_open_on_an_empty_site_without_the_model(owner, settings):
    settings.VISION_MODEL = "off"
    for path in ("/review/", "/review/?tag=dog", "/near-duplicates/", "/by-picture/"):
        assert b"switched off" in owner.pages.get(path).content


@pytest.fixture
def twins(owner):
    data = coloured("red")
    kept = owner.upload("sea", data=data, description="Kept")
    copy = owner.upload("Rex", data=smaller(data), title="Walk", description="Lost", rating=4)
    scheduler.run_until_idle()
    return kept, copy


def described(person, photo):
    fields = person.get(f"photos/{photo}/").json()
    return [fields[name] for name in ("tags", "title", "description", "rating")]


def test_the_copy_that_stays_gains_what_it_lacked_until_that_is_undone(owner, twins):
    kept, copy = twins
    assert "Rex" in owner.pages.get("/near-duplicates/").text
    page = owner.pages.post("/near-duplicates/", {"ticked": copy, "shown": twins}, follow=True)
    assert described(owner, kept) == [["sea", "Rex"], "Walk", "Kept", 4]

    owner.pages.post(undo_offered(page))
    assert described(owner, kept) == [["sea"], "", "Kept", 0]
    assert groups(owner) == [[kept, copy]]


def test_a_private_copy_gives_nothing_to_a_shared_one(owner, twins):
    kept, copy = twins
    owner.patch(f"photos/{copy}/", visibility="private")
    owner.post("near-duplicates/", keep=[kept], trash=[copy])
    assert described(owner, kept) == [["sea"], "", "Kept", 0]


def test_ticking_every_copy_or_none_changes_nothing_and_keeping_all_can_be_undone(owner, twins):
    def settle(**form):
        return owner.pages.post("/near-duplicates/", {"shown": twins, **form}, follow=True)

    assert "Every copy is ticked" in settle(ticked=twins).text
    assert "No copy is ticked" in settle().text
    assert groups(owner) == [list(twins)]
    page = settle(keep_all="")
    assert groups(owner) == []
    owner.pages.post(undo_offered(page))
    assert groups(owner) == [list(twins)]
