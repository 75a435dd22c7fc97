import io
import os
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.backup.verify import verify
from apps.files.storage import site_storage
from apps.jobs import scheduler
from apps.jobs.models import Publication
from apps.jobs.registry import TASKS
from apps.photos.models import Photo
from apps.photos.renditions import Rendition, original_path
from apps.vision import store
from apps.vision.models import PhotoVector
from apps.vision.selectors import active_encoder
from tests.support.files import picture


def run(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def on_disk(name):
    return Path(default_storage.path(name))


def hash_of(photo):
    return Photo.objects.get(pk=photo).main_file.sha256


def cut_short(name):
    on_disk(name).write_bytes(on_disk(name).read_bytes()[:-3])


def test_verify_names_each_missing_damaged_and_orphaned_file(owner):
    gone, flipped, cut = (hash_of(owner.upload()) for _ in range(3))
    default_storage.delete(original_path(gone))
    file = on_disk(original_path(flipped))
    file.write_bytes(file.read_bytes().replace(b"JFIF", b"JFIG"))
    cut_short(Rendition.THUMBNAIL.path(cut))
    default_storage.save("originals/00/stray", ContentFile(b"x"))

    found = verify()
    assert {file.name: fault for file, fault in found.faults.items()} == {
        original_path(gone): "missing",
        original_path(flipped): "damaged",
        Rendition.THUMBNAIL.path(cut): "damaged",
    }
    assert found.orphans == ["originals/00/stray"]
    with pytest.raises(CommandError):
        run("verify")


def test_only_old_orphans_in_the_sites_own_folders_are_removed(owner):
    owner.upload()
    for name in ("originals/00/old", "originals/00/new", "not-ours/old"):
        default_storage.save(name, ContentFile(b"x"))
    for found in site_storage().walk():
        if not found.name.endswith("new"):
            os.utime(on_disk(found.name), (0, 0))
    assert "3 orphaned" in run("verify")
    run("verify", "--remove-orphans")
    assert (verify().orphans, verify().faults) == (["not-ours/old", "originals/00/new"], {})


def test_rebuild_mends_all_that_is_derived(owner, seeing):
    photo = owner.upload("cat", "dog")
    scheduler.run_until_idle()
    models = set(Publication.objects.values_list("name", flat=True))
    for stored in Publication.stored_files():
        cut_short(stored.name)
    cut_short(Rendition.THUMBNAIL.path(hash_of(photo)))
    PhotoVector.objects.all().delete()

    run("rebuild")
    assert (verify().faults, verify().orphans) == ({}, [])
    assert set(Publication.objects.values_list("name", flat=True)) == models
    assert active_encoder().photos.find([photo])[0].all()


def test_rebuild_fails_when_an_original_that_it_needs_is_lost(owner):
    sha256 = hash_of(owner.upload())
    default_storage.delete(original_path(sha256))
    default_storage.delete(Rendition.THUMBNAIL.path(sha256))
    with pytest.raises(CommandError, match="cannot be made again"):
        run("rebuild")


@pytest.mark.parametrize("others", [0, 1])
def test_emptying_the_trash_leaves_no_file_or_vector_behind(owner, seeing, others):
    photo, kept = owner.upload("cat"), [owner.upload("dog") for _ in range(others)]
    sha256 = hash_of(photo)
    scheduler.run_until_idle()
    store.PHOTOS.publish(active_encoder().model)
    owner.delete(f"photos/{photo}/")
    owner.pages.post("/trash/empty/")
    scheduler.run_until_idle()
    TASKS["vision.tidy"].run()
    Publication.objects.update(created=timezone.now() - timedelta(hours=1))
    TASKS["jobs.tidy"].run()

    assert [found.name for found in site_storage().walk() if sha256 in found.name] == []
    assert list(PhotoVector.objects.values_list("subject", flat=True)) == kept
    published = Publication.objects.filter(name__startswith="photo-vectors")
    assert [pk for each in published for pk in np.load(on_disk(each.file_of("ids")))] == kept


def test_an_original_and_its_name_are_on_disk_before_its_row_exists(owner, monkeypatch):
    flushed, fsync = set(), os.fsync

    def record(handle):
        fsync(handle)
        if not Photo.objects.exists():
            flushed.add(os.fstat(handle).st_ino)

    monkeypatch.setattr(os, "fsync", record)
    file = on_disk(original_path(hash_of(owner.upload(data=picture()))))
    assert {path.stat().st_ino for path in (file, *file.parents[:3])} <= flushed


def test_orphans_that_outnumber_the_files_in_use_are_kept(owner):
    owner.upload()
    names = ["originals/00/first", "originals/00/second"]
    for name in names:
        os.utime(on_disk(default_storage.save(name, ContentFile(b"x"))), (0, 0))
    run("verify", "--remove-orphans")
    assert verify().orphans == names
