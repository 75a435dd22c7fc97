import numpy as np
import pytest
from django.core.files.storage import default_storage

from apps.jobs import scheduler
from apps.jobs.models import Job, Publication
from apps.photos import renditions
from apps.photos.models import Photo, Tag
from apps.vision import selectors, services, store
from apps.vision.models import PhotoVector, PictureModel
from tests.support.vision import coloured, write_model

pytestmark = pytest.mark.usefixtures("seeing")


def likeness(photo_ids, word):
    active = selectors.active_encoder()
    has_vector, vectors = active.photos.find(photo_ids)
    assert has_vector.all()
    return vectors @ active.encoder.words([word])[0]


def test_photos_and_tags_get_vectors_without_being_asked(owner):
    photo = owner.upload("crimson", data=coloured("red"))
    assert selectors.state() == "installing"
    scheduler.run_until_idle()
    assert selectors.state() == "ready"
    assert likeness([photo], "red") > 0.8
    _found, tags = selectors.active_encoder().tags.find([Tag.objects.get().pk])
    assert tags[0] @ selectors.active_encoder().encoder.words(["red"])[0] > 0.95
    assert owner.get("status/").json()["jobs_pending"] == 0


def test_nothing_runs_while_the_model_is_off(owner, settings):
    settings.VISION_MODEL = "off"
    owner.upload()
    scheduler.run_until_idle()
    assert (selectors.active_encoder(), selectors.state()) == (None, "off")
    assert not Job.objects.filter(task__startswith="vision").exists()


def test_a_model_that_cannot_be_had_fails_once_and_says_why(admin, settings, tmp_path):
    settings.VISION_MODEL = str(tmp_path / "nowhere")
    scheduler.run_until_idle()
    assert selectors.state() == "failed"
    assert admin.get("status/").json() == {"jobs_pending": 0, "jobs_failed": 1}
    assert "nowhere lacks" in admin.get("jobs/").json()["results"][0]["error"]


def test_the_newest_photos_go_first_and_work_resumes_where_it_stopped(owner, monkeypatch):
    photos = [owner.upload() for _ in range(5)]
    services.install_configured_model()
    with monkeypatch.context() as patch:
        patch.setattr(services, "SAVED_AT_ONCE", 2)
        patch.setattr(services, "_within_slice", lambda steps: [next(steps)])
        services.embed_photos()
    done = dict(PhotoVector.objects.values_list("subject", "pk"))
    assert set(done) == set(photos[-2:])
    scheduler.run_until_idle()
    assert PhotoVector.objects.count() == 5
    assert done.items() <= dict(PhotoVector.objects.values_list("subject", "pk")).items()


def test_published_and_newer_vectors_read_as_one(owner, monkeypatch):
    monkeypatch.setattr(store, "SHORTEST_TAIL", 3)
    photos = [owner.upload(data=coloured("red")) for _ in range(3)]
    scheduler.run_until_idle()
    photos.append(owner.upload(data=coloured("blue")))
    scheduler.run_until_idle()
    vectors = selectors.active_encoder().photos
    assert (len(vectors), len(vectors.tail)) == (4, 1)
    assert (likeness(photos, "red") > 0.8).tolist() == [True, True, True, False]
    for publication in Publication.objects.filter(name__startswith="photo-vectors"):
        publication.delete()
    assert np.allclose(
        selectors.active_encoder().photos.find(photos)[1], vectors.find(photos)[1], atol=1e-3
    )


def test_the_old_model_serves_until_the_new_one_has_caught_up(owner, settings, tmp_path):
    photos = [owner.upload("red", data=coloured("red"))]
    scheduler.run_until_idle()
    old = selectors.active_encoder().model
    settings.VISION_MODEL = str(write_model(tmp_path / "newer", seed=1))
    services.install_configured_model()
    photos.append(owner.upload(data=coloured("red")))
    services.embed_photos()
    services.publish_vectors()
    assert selectors.active_encoder().model == old
    assert (likeness(photos, "red") > 0.8).all()
    scheduler.run_until_idle()
    assert selectors.active_encoder().model == PictureModel.objects.get() != old
    assert (likeness(photos, "red") > 0.8).all()
    assert PhotoVector.objects.count() == 2


def test_a_photo_whose_files_are_lost_holds_up_no_other(owner):
    kept, lost = owner.upload(), Photo.objects.get(pk=owner.upload())
    default_storage.delete(renditions.original_path(lost.main_file.sha256))
    default_storage.delete(renditions.Rendition.THUMBNAIL.path(lost.main_file.sha256))
    scheduler.run_until_idle()
    assert selectors.active_encoder().photos.find([kept, lost.pk])[0].tolist() == [True, False]
    assert owner.get("status/").json() == {"jobs_pending": 0, "jobs_failed": 0}


def test_past_the_limit_a_tag_is_read_once_it_is_used_twice(owner, monkeypatch):
    monkeypatch.setattr(services, "RARE_TAGS_UP_TO", 0)
    owner.upload("rare")
    scheduler.run_until_idle()
    assert len(selectors.active_encoder().tags) == 0
    owner.upload("rare")
    scheduler.run_until_idle()
    assert len(selectors.active_encoder().tags) == 1
