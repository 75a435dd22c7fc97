"""Splitting, joining and playing files that lie in a linked folder."""

from apps.jobs import scheduler
from apps.photos.services.upkeep import to_convert
from apps.photos.tasks import convert_videos
from tests.support.folders import checksums, keyworded
from tests.support.media import dng, video


def files_of(library):
    photos = library.photos().items()
    return {name: [file["filename"] for file in photo["files"]] for name, photo in photos}


def test_linked_files_stay_split_and_joined_through_scans(library, owner):
    library.put("a.jpg", keyworded("cat"))
    library.put("a.dng", dng())
    library.put("b.jpg", keyworded("dog"))
    before = checksums(library.root)
    library.link()
    [raw] = owner.post(f"photos/{library.ids()['a.jpg']}/split/").json()["photos"]
    assert owner.api.get(raw["thumbnail"]).status_code == 200
    library.scan()
    assert files_of(library) == {name: [name] for name in ("a.jpg", "a.dng", "b.jpg")}
    owner.post("photos/join/", photos=[raw["id"], library.ids()["b.jpg"]])
    scheduler.run_until_idle()
    library.scan()
    assert files_of(library) == {"a.jpg": ["a.jpg"], "b.jpg": ["b.jpg", "a.dng"]}
    assert library.tags("b.jpg") == ["dog", "cat"]
    assert checksums(library.root) == before


def test_a_folder_that_is_away_gives_a_message_and_its_videos_wait(library, owner):
    library.put("a.jpg")
    library.put("a.mp4", video())
    library.put("b.mov", video("mov", "mjpeg"))
    library.link()
    photo = library.photos()["a.jpg"]
    away = library.root.rename(library.root.with_name("away"))
    answers = [owner.api.get(url) for url in (photo["playback"], photo["files"][1]["url"])]
    for answer in [*answers, owner.post(f"photos/{photo['id']}/split/")]:
        assert (answer.status_code, "linked folder" in answer.text) == (404, True)
        assert str(library.root.parent) not in answer.text
    convert_videos.run()
    away.rename(library.root)
    library.scan()
    scheduler.run_until_idle()
    played = [owner.api.get(each["playback"]) for _name, each in sorted(library.photos().items())]
    assert [answer["Content-Type"] for answer in played] == ["video/mp4", "video/webm"]


def test_a_video_that_is_away_holds_up_no_other(library, owner):
    library.put("a.mov", video("mov", "mjpeg"))
    path = library.put("b.mov", video("mov", "mjpeg"))
    library.link()
    path.unlink()
    convert_videos.run()
    assert owner.api.get(library.photos()["a.mov"]["playback"]).status_code == 200
    assert not to_convert().exists()
