"""Search with the tiny model, which sees colours. See tests/support/vision.py."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.jobs import scheduler
from apps.photos.models import Photo
from tests.support.vision import coloured

pytestmark = pytest.mark.usefixtures("seeing")


def add(person, colour, count=1, *tags, **fields):
    return [person.upload(*tags, data=coloured(colour), **fields) for _ in range(count)]


@pytest.fixture
def reds(owner):
    """Three untagged red photos, among green and blue ones."""
    reds = add(owner, "red", 3)
    add(owner, "green", 3)
    add(owner, "blue", 3)
    scheduler.run_until_idle()
    return set(reds)


def by_picture(person, data, query=""):
    file = SimpleUploadedFile("query.jpg", data)
    return person.api.post(f"/api/v1/search/by-picture/{query}", {"file": file})


def ids(response):
    return [photo["id"] for photo in response.json()["results"]]


def suggested(person, photo):
    return [each["name"] for each in person.get(f"photos/{photo}/suggestions/").json()["results"]]


@pytest.mark.parametrize("method", ["default", "picture"])
def test_text_finds_untagged_photos_and_says_that_it_inferred_them(owner, reds, method):
    results = owner.search("rojo", method=method)["results"]
    assert {photo["id"] for photo in results} == reds
    assert {photo["why"] for photo in results} == {"inferred: looks like “rojo”"}


def test_literal_clauses_and_tag_methods_infer_nothing_from_pictures(owner, reds):
    assert owner.finds('"red"') == owner.finds("tag:red") == owner.finds("red", method="tags") == []
    assert len(owner.finds("-red")) == 9
    assert len(owner.finds("red OR blue")) == 6


def test_a_tagged_photo_is_never_lost_and_facets_count_every_match(owner, reds):
    [mislabelled] = add(owner, "blue", 1, "red")
    scheduler.run_until_idle()
    [not_yet_seen] = add(owner, "green", 1, "red")
    answer = owner.search("red")
    assert {photo["id"] for photo in answer["results"]} == {*reds, mislabelled, not_yet_seen}
    assert answer["facets"]["owners"][0]["count"] == answer["count"] == 5
    assert set(owner.finds("red", method="picture")) == reds


def test_an_absent_thing_has_no_match_and_guesses_stay_apart(owner, reds):
    assert owner.finds("zebra") == []
    assert [photo["weak"] for photo in owner.search("red", weak=True)["results"]] == [
        *[False] * 3,
        *[True] * 6,
    ]
    scores = [photo["score"] for photo in owner.search("red", weak=True)["results"]]
    assert scores == sorted(scores, reverse=True)
    page = owner.pages.get("/?q=zebra")
    assert (page.context["page"].paginator.count, len(page.context["guesses"])) == (0, 9)


@pytest.mark.parametrize("others", [{"blue": 1}, {"green": 2}, {"green": 6, "blue": 6}, {}])
def test_a_word_on_three_photos_finds_their_like(owner, others):
    tagged, like = add(owner, "red", 3, "Rex"), add(owner, "red", 8 if not others else 2)
    for colour, count in others.items():
        add(owner, colour, count)
    scheduler.run_until_idle()
    results = owner.search("rex")["results"]
    assert {photo["id"] for photo in results[:3]} == set(tagged)
    assert {photo["id"] for photo in results[3:]} == set(like)
    assert results[-1]["why"] == "inferred: looks like the photos tagged Rex"


def test_a_word_on_unlike_photos_infers_nothing(owner, reds):
    tagged = [add(owner, colour, 1, "2008")[0] for colour in ("red", "green", "blue")]
    scheduler.run_until_idle()
    assert set(owner.finds("2008")) == set(tagged)


def test_private_photos_teach_and_show_to_their_owner_alone(owner, other, reds):
    private = add(other, "red", 3, "Rex", visibility="private")
    scheduler.run_until_idle()
    assert set(other.finds("rex")) == {*private, *reds}
    assert owner.finds("rex") == []
    assert set(owner.finds("red")) == set(ids(by_picture(owner, coloured("red")))) == reds
    assert set(ids(owner.get(f"photos/{min(reds)}/related/"))) == reds - {min(reds)}
    assert "Rex" in suggested(other, min(reds))
    assert "Rex" not in suggested(owner, min(reds))
    assert owner.get(f"photos/{private[0]}/suggestions/").status_code == 404


def test_related_photos_join_likeness_and_tags(owner, reds):
    [source], [same_tag] = add(owner, "red", 1, "trip"), add(owner, "blue", 1, "trip")
    scheduler.run_until_idle()
    related = ids(owner.get(f"photos/{source}/related/"))
    assert (set(related[:3]), related[3:]) == (reds, [same_tag])
    assert set(ids(owner.get(f"photos/{source}/related/", method="picture"))) == reds


def test_a_picture_is_searched_with_and_not_stored(owner, reds):
    assert set(ids(by_picture(owner, coloured("red")))) == reds
    assert ids(by_picture(owner, coloured("red"), "?q=tag:nothing")) == []
    assert by_picture(owner, b"not a picture").status_code == 400
    file = SimpleUploadedFile("query.jpg", coloured("red"))
    page = owner.pages.post("/by-picture/", {"file": file}, follow=True)
    assert {hit.photo.pk for hit in page.context["page"]} == reds
    assert "Another picture" in page.text
    assert owner.pages.get("/by-picture/?like=cut-off").status_code == 400
    assert Photo.objects.count() == 9


def test_a_real_word_that_finds_pictures_is_not_taken_for_a_typo(owner, reds):
    owner.upload("dojo")
    assert owner.search("rojo")["did_you_mean"] is None
    assert owner.search("rojo", method="exact")["did_you_mean"] == "dojo"
    assert owner.search("dojjo")["did_you_mean"] == "dojo"


def test_without_the_model_tags_answer_and_the_site_says_what_is_missing(owner, settings):
    settings.VISION_MODEL = "off"
    photo = owner.upload("red")
    owner.upload("red", "rose")
    scheduler.run_until_idle()
    assert owner.search("red")["results"] == owner.search("red", method="tags")["results"]
    assert suggested(owner, photo) == ["rose"]
    assert owner.get("search/model/").json()["state"] == "off"
    assert b"switched off" in owner.pages.get("/?q=red").content
    for refusal in (owner.get("search/", q="red", method="picture"), by_picture(owner, b"x")):
        assert (refusal.status_code, "switched off" in refusal.json()["detail"]) == (400, True)


def test_an_empty_site_answers(owner):
    scheduler.run_until_idle()
    assert owner.finds("red") == ids(by_picture(owner, coloured("red"))) == []
    photo = owner.upload()
    scheduler.run_until_idle()
    assert ids(owner.get(f"photos/{photo}/related/")) == []


def test_a_new_collection_gets_starter_tags_and_later_its_own(owner, reds):
    photo = min(reds)
    assert suggested(owner, photo)[0] == "rose"
    add(owner, "red", 3, "roses", "Rex")
    scheduler.run_until_idle()
    assert set(suggested(owner, photo)[:2]) == {"roses", "Rex"}
    assert "rose" not in suggested(owner, photo)
    assert owner.get(f"photos/{photo}/").json()["tags"] == []


def test_a_suggestion_says_when_only_private_photos_carry_its_tag(owner, reds):
    for _ in range(3):
        owner.upload("surprise", data=coloured("red"), visibility="private")
    hidden, shown = (
        owner.upload(data=coloured("red"), visibility=each) for each in ("private", "shared")
    )
    scheduler.run_until_idle()

    def reason(photo):
        suggestions = owner.get(f"photos/{photo}/suggestions/").json()["results"]
        return next(each["why"] for each in suggestions if each["name"] == "surprise")

    assert "only on your private photos" in reason(shown)
    assert "private" not in reason(hidden)


def test_accepting_tags_a_photo_and_rejecting_is_remembered(owner, other, reds):
    accepted, rejected, _open = sorted(reds)
    decision = {"name": "Rose", "accept": [accepted], "reject": [rejected]}
    assert other.post("suggestions/decisions/", **decision).status_code == 403
    assert owner.post("suggestions/decisions/", **decision).status_code == 204
    assert owner.get(f"photos/{accepted}/").json()["tags"] == ["Rose"]
    assert "Rose" not in suggested(owner, accepted) + suggested(owner, rejected)
    assert accepted in owner.finds("rose")
    assert rejected not in owner.finds("rose")
    owner.patch(f"photos/{rejected}/", tags=["rose"])
    assert rejected in owner.finds("rose")


def test_a_rejection_is_learnt_from(owner, reds):
    add(owner, "red", 2, "rose")
    rejected, like_it = add(owner, "pink", 2)
    scheduler.run_until_idle()
    assert like_it in owner.finds("rose")
    assert "rose" in suggested(owner, like_it)
    owner.post("suggestions/decisions/", name="rose", reject=[rejected])
    assert like_it not in owner.finds("rose")
    assert "rose" not in suggested(owner, like_it)
    assert reds < set(owner.finds("rose"))


def test_an_own_word_combines_with_other_words(owner, reds):
    add(owner, "red", 3, "Rex")
    [on_trip] = add(owner, "red", 1, "trip")
    add(owner, "blue", 1, "trip")
    scheduler.run_until_idle()
    [hit] = owner.search("Rex on a trip")["results"]
    assert hit["id"] == on_trip
    assert hit["why"] == "inferred: looks like the photos tagged Rex; tagged trip"


def test_a_sentence_finds_its_photos_with_a_reason_and_an_absent_scene_none(owner, reds):
    results = owner.search("something crimson is lying on a table")["results"]
    assert {photo["id"] for photo in results} == reds
    assert all(photo["why"].startswith("inferred: looks like") for photo in results)
    assert owner.finds("a zebra is lying on a table") == []


def test_a_site_that_has_not_seen_every_photo_does_not_call_itself_ready(owner, reds):
    assert owner.get("search/model/").json()["state"] == "ready"
    add(owner, "pink")
    assert owner.get("search/model/").json()["state"] != "ready"
