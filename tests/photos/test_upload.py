import pytest
from PIL import ExifTags, Image

from tests.support.files import picture


def test_an_upload_keeps_its_details_and_its_bytes(owner):
    data = picture((60, 40))
    response = owner.send_file(
        data, "trip/Ke\u0301k.jpg", tags=["Big Ben", "花", "f/2.8"], title="Dusk"
    )
    photo = response.json()
    assert response.status_code == 201
    assert (photo["filename"], photo["title"], photo["visibility"]) == ("Kék.jpg", "Dusk", "shared")
    assert (photo["width"], photo["height"], photo["taken"]) == (60, 40, None)
    assert photo["tags"] == ["Big Ben", "花", "f/2.8"]
    assert owner.api.get(photo["original"]).getvalue() == data


def test_the_date_is_the_cameras_clock(owner, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2023:12:31 23:30:00"
    assert owner.send_file(picture(exif=exif)).json()["taken"] == "2023-12-31T23:30:00"


def test_the_same_bytes_are_one_photo_that_gains_the_new_tags(owner, other):
    data = picture()
    first = owner.upload("sea", data=data)
    again = owner.send_file(data, tags=["SEA", "boat"], visibility="public")
    assert again.status_code == 200
    assert [again.json()[key] for key in ("id", "tags", "visibility")] == [
        first,
        ["sea", "boat"],
        "shared",
    ]
    assert other.upload(data=data) != first


def test_uploading_a_deleted_photo_brings_it_back(owner):
    data = picture()
    photo = owner.upload(data=data)
    owner.delete(f"photos/{photo}/")
    assert owner.send_file(data).json()["id"] == photo
    assert owner.get(f"photos/{photo}/").status_code == 200


def test_a_tag_is_one_tag_whatever_its_case_or_composition(owner):
    owner.upload("Café")
    photo = owner.upload("cafe\u0301", " CAFÉ ", "cafe", "")
    assert owner.get(f"photos/{photo}/").json()["tags"] == ["Café", "cafe"]


def test_a_private_photos_spelling_is_not_shown_to_others(owner, other):
    owner.upload("SeCrEt", visibility="private")
    assert other.get(f"photos/{other.upload('secret')}/").json()["tags"] == ["secret"]


@pytest.mark.parametrize(
    ("data", "fields", "cause"),
    [
        (b"", {}, "empty"),
        (b"<svg onload='alert(1)'/>", {}, "not a readable"),
        (picture(), {"tags": ["x" * 201]}, "longer than 200"),
        (picture(), {"tags": list(range(501))}, "at most 500"),
        (picture(), {"visibility": "friends"}, "Use one of: private, shared, public"),
    ],
    ids=["empty", "not a picture", "long tag", "many tags", "visibility"],
)
def test_a_bad_upload_is_refused_with_its_cause(owner, data, fields, cause):
    response = owner.send_file(data, **fields)
    assert response.status_code == 400
    assert cause in response.text
    assert owner.get("photos/").json()["count"] == 0


def test_too_many_pixels_are_refused(owner, settings):
    settings.MAX_PIXELS = 10**6
    assert owner.send_file(picture((2000, 1000))).status_code == 413


def test_a_mistyped_field_is_refused_and_a_photo_can_be_sent_back(owner):
    refused = owner.send_file(picture(), private="true")
    assert (refused.status_code, list(refused.json())) == (400, ["private", "detail"])
    assert owner.finds() == []
    address = f"photos/{owner.upload('a')}/"
    assert owner.patch(address, tag=["b"]).status_code == 400
    hit = owner.search("a")["results"][0]
    assert owner.patch(address, **hit | {"title": "New"}).json()["title"] == "New"


def test_an_upload_can_state_its_date(owner):
    photo = owner.send_file(picture(), taken="2020-02-03T10:00").json()
    assert photo["taken"] == "2020-02-03T10:00:00"


def test_a_write_without_the_last_slash_does_not_look_like_success(owner):
    answer = owner.post("photos")
    assert (answer.status_code, "/api/v1/photos/" in answer.json()["detail"]) == (404, True)
    assert owner.get("photos", limit=1).url == "/api/v1/photos/?limit=1"
