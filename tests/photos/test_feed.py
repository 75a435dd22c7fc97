from random import Random

import pytest

from apps.photos.changes import current_revision


def feed(person, since=0):
    entries = person.get("changes/", since=since, limit=500).json()["results"]
    return [(entry["photo"], entry["kind"]) for entry in entries]


def test_the_feed_tells_of_photos_as_they_come_change_and_go(owner):
    photo = owner.upload()
    owner.patch(f"photos/{photo}/", title="New")
    before_deleting = current_revision()
    owner.delete(f"photos/{photo}/")
    assert feed(owner) == [(photo, "added"), (photo, "changed"), (photo, "removed")]
    owner.delete(f"trash/{photo}/")
    assert feed(owner, before_deleting) == [(photo, "removed")]


def test_nobody_hears_of_a_photo_that_they_never_had(owner, other, admin):
    hidden, briefly_shared = owner.upload(visibility="private"), owner.upload()
    had_it = current_revision()
    owner.patch(f"photos/{hidden}/", title="New")
    owner.patch(f"photos/{briefly_shared}/", visibility="private")
    owner.patch(f"photos/{briefly_shared}/", title="New")
    assert feed(other) == feed(admin) == []
    assert feed(other, had_it) == [(briefly_shared, "removed")]


@pytest.mark.parametrize("since", ["x", "-1", "1" * 30])
def test_a_revision_that_is_no_number_is_refused(owner, since):
    assert "since" in owner.get("changes/", since=since).json()["detail"]


@pytest.mark.parametrize("seed", range(4))
def test_a_program_that_follows_the_feed_holds_what_its_member_sees(owner, other, seed):
    random, copy, since = Random(seed), {}, 0
    photos = [owner.upload(visibility=random.choice(["private", "shared"])) for _ in range(4)]
    for step in range(40):
        photo = random.choice(photos)
        random.choice([
            lambda pk: owner.patch(f"photos/{pk}/", title=str(random.random())),
            lambda pk: owner.patch(f"photos/{pk}/", visibility="private"),
            lambda pk: owner.patch(f"photos/{pk}/", visibility="shared"),
            lambda pk: owner.delete(f"photos/{pk}/"),
            lambda pk: owner.post(f"trash/{pk}/restore/"),
        ])(photo)  # fmt: skip
        if step % 5 == 4:
            address = f"/api/v1/changes/?since={since}&limit=2"
            while address:
                page = other.api.get(address).json()
                for entry in page["results"]:
                    since = entry["revision"]
                    copy[entry["photo"]] = (
                        other.get(f"photos/{entry['photo']}/").json().get("title")
                    )
                address = page["next"]
            seen = {each["id"]: each["title"] for each in other.get("photos/").json()["results"]}
            assert {pk: title for pk, title in copy.items() if title is not None} == seen
