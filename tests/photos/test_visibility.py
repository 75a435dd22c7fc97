import io

import pytest
from PIL import ExifTags, Image

from apps.core.admin import FirstRows
from tests.support.files import picture


@pytest.mark.parametrize("path", ["", "thumbnail/", "preview/", "original/"])
def test_a_private_photo_is_its_owners_alone(owner, other, admin, path):
    photo = owner.upload(visibility="private")
    answers = [person.get(f"photos/{photo}/{path}").status_code for person in (owner, other, admin)]
    assert answers == [200, 404, 404]


def test_django_admin_hides_private_photos_and_their_tags(owner, admin):
    owner.upload("hidden", title="hidden", visibility="private")
    owner.upload("seen", title="seen")
    for address in ("/admin/photos/photo/", "/admin/photos/tag/"):
        listing = admin.pages.get(address).text
        assert ">seen<" in listing
        assert ">hidden<" not in listing


def test_django_admin_stops_counting_a_long_list_and_says_so(owner, admin, monkeypatch):
    for name in ("first", "second", "third"):
        owner.upload(name)
    for address in ("/admin/photos/photo/", "/admin/photos/tag/"):
        for most, count in ((4, 3), (2, 2)):
            monkeypatch.setattr(FirstRows, "most", most)
            page = admin.pages.get(address)
            assert page.context["cl"].result_count == count
            assert ("The list stops here" in page.text) == (count == most)


def test_visitors_see_only_public_photos_and_only_on_an_open_site(owner, visitor, settings):
    public = owner.upload(visibility="public")
    owner.upload()
    assert visitor.get("photos/").status_code == 401
    assert visitor.get(f"photos/{public}/thumbnail/").status_code == 401
    settings.OPEN_TO_VISITORS = True
    assert [photo["id"] for photo in visitor.get("photos/").json()["results"]] == [public]
    assert visitor.send_file(picture()).status_code == 401


def test_other_members_get_no_camera_data(owner, other, editor):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Pinhole 9"
    photo = owner.upload(data=picture(exif=exif, comment="Pinhole 9"))
    assert other.get(f"photos/{photo}/original/").status_code == 404
    offered = other.api.get(other.get(f"photos/{photo}/").json()["original"]).getvalue()
    assert Image.open(io.BytesIO(offered)).size == (48, 32)
    assert b"Pinhole" not in offered
    assert b"Pinhole" in editor.get(f"photos/{photo}/original/").getvalue()


def test_editors_edit_but_only_the_owner_widens(owner, other, editor):
    address = f"photos/{owner.upload()}/"
    assert other.patch(address, title="x").status_code == 403
    assert other.delete(address).status_code == 403
    assert editor.patch(address, title="x").status_code == 200
    assert editor.patch(address, visibility="public").status_code == 403
    assert owner.patch(address, visibility="public").status_code == 200


def test_a_browser_asks_again_before_it_shows_a_page_or_picture_that_it_has(owner, other):
    photo = owner.upload()
    assert "no-store" in other.pages.get(f"/photos/{photo}/")["Cache-Control"]
    address = other.get(f"photos/{photo}/").json()["preview"]
    seen = other.pages.get(address)
    again = {"If-None-Match": seen["ETag"]}
    assert "no-cache" in seen["Cache-Control"]
    assert other.pages.get(address, headers=again).status_code == 304

    owner.patch(f"photos/{photo}/", visibility="private")
    assert other.pages.get(address, headers=again).status_code == 404
