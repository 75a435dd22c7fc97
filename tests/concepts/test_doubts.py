import pytest

from apps.jobs.scheduler import run_until_idle
from tests.support.concepts import add_concept
from tests.support.tidying import undo_offered
from tests.support.vision import coloured


def doubts_of(person):
    return person.get("concepts/doubts/").json()["results"]


def flagged(person):
    return [(doubt["photo"], doubt["tag"]) for doubt in doubts_of(person)]


@pytest.fixture
def colours(owner, seeing):
    for tag, colour in (("poppy", "red"), ("sky", "blue"), ("lawn", "green")):
        for _ in range(12):
            owner.upload(tag, "2019", data=coloured(colour))


def test_a_tag_that_fits_nothing_is_flagged_to_its_owner_alone(owner, other, editor, colours):
    wrong = owner.upload("poppy", data=coloured("blue"))
    private = other.upload("lawn", data=coloured("red"), visibility="private")
    run_until_idle()
    assert (flagged(owner), flagged(other)) == ([(wrong, "poppy")], [(private, "lawn")])
    assert flagged(editor) == []
    doubt = doubts_of(owner)[0]["id"]
    assert editor.post(f"concepts/doubts/{doubt}/remove/").status_code == 404
    assert "Is this “poppy”?" in owner.pages.get("/doubtful-tags/").text

    owner.pages.post(f"/doubtful-tags/{doubt}/", {"answer": "remove"})
    assert (flagged(owner), owner.get(f"photos/{wrong}/").json()["tags"]) == ([], [])


def test_undoing_a_removal_puts_the_tag_back_in_its_place(owner, colours):
    photo = owner.upload("first", "poppy", "last", data=coloured("blue"))
    run_until_idle()
    address = f"/doubtful-tags/{doubts_of(owner)[0]['id']}/"
    page = owner.pages.post(address, {"answer": "remove"}, follow=True)
    owner.patch(f"photos/{photo}/", tags=["first", "last", "since"])
    run_until_idle()
    owner.pages.post(undo_offered(page))
    assert owner.get(f"photos/{photo}/").json()["tags"] == ["first", "poppy", "last", "since"]


def test_a_kept_tag_is_never_doubted_again(owner, colours):
    odd = owner.upload("poppy", data=coloured("blue"))
    run_until_idle()
    assert owner.post(f"concepts/doubts/{doubts_of(owner)[0]['id']}/keep/").status_code == 204
    owner.patch(f"photos/{odd}/", tags=["poppy", "rare"])
    run_until_idle()
    assert flagged(owner) == []


def test_another_tag_can_speak_for_one(owner, colours):
    for _ in range(3):
        owner.upload("poppy", "papaver", data=coloured("red"))
    owner.upload("poppy", "papaver", data=coloured("blue"))
    run_until_idle()
    assert flagged(owner) == []


def test_a_large_site_checks_the_changed_photos(owner, colours, monkeypatch):
    first = owner.upload("poppy", data=coloured("blue"))
    run_until_idle()
    monkeypatch.setattr("apps.concepts.net.doubts.ALWAYS_CHECKED_WHOLE", 0)
    second = owner.upload("sky", data=coloured("green"))
    run_until_idle()
    assert sorted(flagged(owner)) == [(first, "poppy"), (second, "sky")]


def test_visual_words_judge_where_there_is_no_picture_model(owner):
    for tag, angle in (("fence", 0), ("blinds", 90), ("stairs", 45), ("roof", 135), ("gate", 20)):
        add_concept(owner, tag, angle=angle)
    [wrong] = add_concept(owner, "fence", angle=90, count=1)
    run_until_idle()
    assert flagged(owner) == [(wrong, "fence")]
