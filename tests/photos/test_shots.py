"""Several files as one photo: through uploads, by hand, and under Tidy."""

import io
from datetime import timedelta

import av
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from apps.backup.inventory import referenced_files
from apps.files.storage import site_storage
from apps.jobs import scheduler
from apps.photos.models import Photo, PhotoFile
from apps.photos.tasks import describe_files
from tests.support.files import picture
from tests.support.media import LOCATION, dng, exif, video, with_xmp, xmp

CLIP, RAW = video(), dng(packet=xmp(dc_subject=["raw"]))


def files_of(photo):
    return [(file["role"], file["filename"]) for file in photo["files"]]


def photos_of(person):
    return person.get("photos/").json()["results"]


def stored_names():
    return {file.name for file in site_storage().walk()}


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def apart(owner):
    """A JPEG and its RAW as an earlier release stored them."""
    ids = [
        owner.upload("still", name="a.jpg", title="Kept", visibility="public"),
        owner.upload(name="b.dng", data=RAW, title="Other", rating=4, description="Words"),
    ]
    PhotoFile.objects.filter(photo=ids[1]).update(filename="a.dng")
    PhotoFile.objects.update(stem="", is_described=False)
    describe_files.run()
    return ids


@pytest.mark.parametrize("step", [1, -1])
def test_a_raw_and_its_jpeg_become_one_photo_in_either_order(owner, other, committing, step):
    jpeg = with_xmp(picture(), dc_subject=["jpeg"])
    sent = [(jpeg, "a.JPG", "public"), (RAW, "a.dng", "shared")][::step]
    with committing():
        ids = {owner.upload(data=data, name=name, visibility=who) for data, name, who in sent}
    [photo] = photos_of(owner)
    assert ids == {photo["id"]}
    assert files_of(photo) == [("main", "a.JPG"), ("raw", "a.dng")]
    assert (photo["filename"], photo["width"], photo["visibility"]) == ("a.JPG", 48, "shared")
    assert sorted(photo["tags"]) == ["jpeg", "raw"]
    assert [owner.api.get(file["url"]).getvalue() for file in photo["files"]] == [jpeg, RAW]
    assert other.api.get(photo["files"][1]["url"]).status_code == 404
    assert [file["url"] for file in photos_of(other)[0]["files"]] == [None, None]
    with committing():
        assert owner.send_file(RAW, "a.dng").status_code == 200
    assert stored_names() == referenced_files().keys()


def test_files_of_two_members_or_with_only_a_name_in_common_stay_apart(owner, other):
    owner.upload(name="a.jpg")
    other.upload(name="a.dng", data=RAW)
    Photo.objects.update(added=timezone.now() - timedelta(days=2))
    owner.upload(name="a.mp4", data=CLIP)
    assert len(photos_of(owner)) == 3


def test_a_live_photo_plays_for_others_without_its_location(owner, other):
    owner.upload(name="a.mov", data=video("mov", creation_time="2020-05-01T10:00:00Z"))
    still = picture(exif=exif(DateTimeOriginal="2020:05:01 12:00:01"))
    owner.upload(name="a.jpg", data=still)
    [photo] = photos_of(other)
    assert (photo["taken"], photo["duration"]) == ("2020-05-01T12:00:01", None)
    assert photo["original"] == photo["preview"]
    copy = other.api.get(photo["playback"]).getvalue()
    assert LOCATION.encode() not in copy
    assert len(list(av.open(io.BytesIO(copy)).decode(video=0))) == 15
    assert b"Play the clip" in other.pages.get(f"/photos/{photo['id']}/").content


@pytest.mark.parametrize("maker", ["Google", "Samsung"])
@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_the_clip_inside_a_motion_photo_plays(owner, maker, format):
    packet = xmp(dc_title=["MotionPhoto"]) if maker == "Google" else b""
    still = picture((64, 64), format, xmp=packet)
    inside = CLIP if maker == "Google" else b"MotionPhoto_Data" + CLIP + b"SEFH\0\0\0\0SEFT"
    box = (len(inside) + 8).to_bytes(4, "big") + b"mpvd" if format == "HEIF" else b""
    photo = owner.send_file(still + box + inside).json()
    copy = owner.api.get(photo["playback"]).getvalue()
    assert LOCATION.encode() not in copy
    assert len(list(av.open(io.BytesIO(copy)).decode(video=0))) == 15
    assert owner.send_file(still, "stripped.jpg").json()["playback"] is None


def test_an_upgrade_does_not_show_visitors_the_clip_in_a_public_still(owner):
    for visibility in ("public", "shared"):
        data = picture(xmp=xmp(dc_title=["MicroVideo"])) + CLIP
        owner.upload(data=data, visibility=visibility)
    PhotoFile.objects.update(playback="", is_described=False)
    describe_files.run()
    plays = {photo["visibility"]: bool(photo["playback"]) for photo in photos_of(owner)}
    assert plays == {"public": False, "shared": True}


def test_stored_pairs_are_offered_and_joining_loses_nothing(owner, other, apart, committing):
    offered = owner.get("pairs/").json()["results"]
    assert [[photo["id"] for photo in pair["photos"]] for pair in offered] == [apart]
    assert other.get("pairs/").json()["count"] == 0
    assert other.post("photos/join/", photos=apart).status_code == 403
    with committing():
        assert owner.post("pairs/join/").status_code == 204
    [photo] = photos_of(owner)
    assert files_of(photo) == [("main", "a.jpg"), ("raw", "a.dng")]
    assert (photo["tags"], photo["rating"], photo["visibility"]) == (["still", "raw"], 4, "shared")
    assert (photo["title"], photo["description"]) == ("Kept", "Words\n\nOther")
    assert owner.finds("raw", method="exact") == [apart[0]]
    assert owner.post("photos/join/", photos=apart).status_code == 403
    assert owner.get("trash/").json()["count"] == 0
    assert stored_names() == referenced_files().keys()


def test_many_pairs_are_joined_by_a_job(owner, apart, monkeypatch):
    monkeypatch.setattr("apps.curation.services.pairs.JOINED_AT_ONCE", 0)
    assert owner.post("pairs/join/").status_code == 202
    assert b"being joined" in owner.pages.get("/pairs/").content
    scheduler.run_until_idle()
    assert len(photos_of(owner)) == 1


def test_a_declined_pair_is_not_offered_again(owner, apart):
    owner.pages.post("/pairs/", {"photos": apart, "decline": "1"})
    assert owner.get("pairs/").json()["count"] == 0
    assert len(photos_of(owner)) == 2


def test_a_split_gives_each_file_the_tags_and_is_not_offered_for_joining(owner, other):
    pk = owner.upload("cat", name="a.jpg", title="Both", visibility="private")
    owner.upload(name="a.dng", data=RAW)
    [raw] = owner.post(f"photos/{pk}/split/").json()["photos"]
    assert (raw["tags"], raw["title"], raw["visibility"]) == (["cat", "raw"], "Both", "private")
    assert (files_of(raw), raw["width"]) == ([("main", "a.dng")], 640)
    assert owner.post(f"photos/{pk}/split/").status_code == 400
    assert sorted(owner.finds("cat")) == [pk, raw["id"]]
    assert owner.get("pairs/").json()["count"] == 0
    assert stored_names() == referenced_files().keys()
    step = owner.get(f"photos/{pk}/history/").json()["results"][0]
    assert step["changes"] == {"files": {"before": ["a.jpg", "a.dng"], "after": ["a.jpg"]}}
    assert "files" in owner.post(f"photos/{pk}/history/{step['revision']}/undo/").json()["left"]


def test_not_even_an_editor_can_join_the_photos_of_others(editor, apart):
    assert editor.post("photos/join/", photos=apart).status_code == 403
    assert editor.post("photos/join/", photos=[apart[0], editor.upload()]).status_code == 403
    assert editor.get("pairs/").json()["count"] == 0


def test_three_files_are_one_photo_and_purging_removes_them_all(owner):
    sent = {"a.dng": RAW, "a.mp4": CLIP, "a.jpg": picture()}
    owner.pages.post("/upload/", {"file": [SimpleUploadedFile(*each) for each in sent.items()]})
    [photo] = photos_of(owner)
    assert [role for role, _name in files_of(photo)] == ["main", "raw", "motion"]
    call_command("verify", stdout=io.StringIO())
    owner.delete(f"photos/{photo['id']}/")
    owner.pages.post("/trash/empty/")
    assert stored_names() == set()


def test_a_file_that_is_gone_is_named_without_its_path(owner):
    photo = owner.send_file(RAW, "a.dng").json()
    default_storage.delete(PhotoFile.objects.get().stored_name)
    answer = owner.api.get(photo["original"])
    assert (answer.status_code, "a.dng" in answer.text, "/" in answer.text) == (404, True, False)


def test_a_new_picture_is_not_compared_with_the_pictures_of_its_name(owner, monkeypatch):
    owner.upload(name="default.jpg")
    monkeypatch.setattr("apps.files.shots.belongs_to", lambda *_files: pytest.fail("compared"))
    owner.upload(name="default.jpg")


def test_a_shot_has_the_people_of_each_of_its_files(owner):
    pk = owner.upload(name="a.jpg", people=["Ann"])
    owner.upload(name="a.dng", data=RAW, people=["Bob", "ann"])
    joined = owner.post("photos/join/", photos=[pk, owner.upload(people=["Cy"])]).json()
    assert joined["people"] == ["Ann", "Bob", "Cy"]


def test_undoing_a_join_does_not_show_the_private_clip_that_stays(owner, other):
    pk = owner.upload(name="a.jpg")
    owner.post("photos/join/", photos=[pk, owner.upload(data=CLIP, visibility="private")])
    step = owner.get(f"photos/{pk}/history/").json()["results"][0]
    undo = f"photos/{pk}/history/{step['revision']}/undo/"
    assert "visibility" in owner.post(undo, confirm=True).json()["left"]
    assert other.get(f"photos/{pk}/playback/").status_code == 404
    owner.post(f"photos/{pk}/split/")
    assert owner.post(undo, confirm=True).json()["restored"] == ["visibility"]


def test_files_that_cannot_be_read_after_an_upgrade_are_not_paired_by_chance(owner):
    owner.upload(name="a.jpg")
    owner.upload(name="b.dng", data=RAW)
    PhotoFile.objects.update(stem="", camera="", taken="", is_described=False)
    for file in PhotoFile.objects.all():
        default_storage.delete(file.stored_name)
    describe_files.run()
    assert owner.get("pairs/").json()["count"] == 0
