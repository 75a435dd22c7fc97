import hashlib
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from apps.photos import renditions
from apps.photos.models import Photo
from apps.photos.renditions import original_path
from apps.photos.services.trash import purge_expired
from tests.support.files import picture
from tests.support.tidying import undo_offered


def test_a_deleted_photo_waits_in_the_trash_and_can_return(owner, other):
    photo = owner.upload("kept")
    assert owner.delete(f"photos/{photo}/").status_code == 204
    assert owner.get(f"photos/{photo}/").status_code == 404
    assert other.get(f"photos/{photo}/thumbnail/").status_code == 404
    assert other.post(f"trash/{photo}/restore/").status_code == 404
    assert "photo.jpg" in owner.pages.get("/trash/").text
    owner.post(f"trash/{photo}/restore/")
    assert other.get(f"photos/{photo}/").json()["tags"] == ["kept"]


def test_the_trash_keeps_photos_for_thirty_days(owner):
    old, recent = owner.upload(), owner.upload()
    for photo, days in ((old, 31), (recent, 29)):
        Photo.objects.filter(pk=photo).update(trashed=timezone.now() - timedelta(days=days))
    purge_expired()
    assert [photo["id"] for photo in owner.get("trash/").json()["results"]] == [recent]


def test_a_file_goes_with_the_last_photo_that_uses_it(owner, other):
    data = picture()
    for person in (owner, other):
        person.delete(f"photos/{person.upload(data=data)}/")
    path = original_path(Photo.objects.first().main_file.sha256)
    owner.post("trash/empty/")
    assert default_storage.exists(path)
    other.post("trash/empty/")
    assert not default_storage.exists(path)


def test_an_editor_cannot_destroy_anothers_photo(owner, editor):
    photo = owner.upload()
    editor.delete(f"photos/{photo}/")
    assert editor.delete(f"trash/{photo}/").status_code == 403
    editor.post("trash/empty/")
    assert owner.post(f"trash/{photo}/restore/").status_code == 204


def test_deleting_on_the_page_offers_an_undo_that_leads_back_to_the_photo(owner):
    photo = owner.upload(title="<b>Rex</b>")
    page = owner.pages.post(f"/photos/{photo}/delete/", {"next": "//else.invalid/"}, follow=True)
    assert page.redirect_chain == [("/", 302)]
    assert "<b>" not in page.text
    assert owner.pages.post(undo_offered(page)).url == f"/photos/{photo}/"
    assert owner.finds() == [photo]


def test_files_that_are_being_deleted_are_not_adopted_and_hold_up_no_other_write(owner):
    data = picture()
    with renditions.removing([hashlib.sha256(data).hexdigest()]):
        assert owner.send_file(data).status_code == 409
        assert owner.send_file(picture()).status_code == 201
    assert owner.send_file(data).status_code == 201
