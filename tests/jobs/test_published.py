from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.jobs.models import Publication
from apps.jobs.published import ModelStore

pytestmark = pytest.mark.django_db


def store(format=1):
    return ModelStore(
        "numbers", format=format, build=lambda arrays, facts: arrays["values"].tolist()
    )


def file_of(publication):
    return Path(default_storage.path(f"{publication.folder}/values.npy"))


def test_readers_get_the_newest_version_of_their_format():
    reader = store()
    assert reader.current() is None
    for size in (0, 3):
        store().publish({"values": np.arange(size)})
        assert reader.current() == list(range(size))
    assert store(format=2).current() is None


def test_a_damaged_version_is_withdrawn():
    store().publish({"values": np.arange(3)}, revision=7)
    file = file_of(store().latest())
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    assert store().current() is None
    assert store().facts() == {}


def test_a_replaced_version_is_removed_after_a_while():
    for _ in range(2):
        store().publish({"values": np.arange(3)})
    first = Publication.objects.earliest("id")
    Publication.objects.update(created=timezone.now() - timedelta(hours=1))
    store().publish({"values": np.arange(3)})
    assert not file_of(first).exists()
    assert Publication.objects.count() == 2


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"")])
def test_damage_is_noticed_by_a_reader_that_has_the_version_open(harm):
    reader = store()
    reader.publish({"values": np.arange(3)})
    assert reader.current() == [0, 1, 2]
    harm(file_of(reader.latest()))
    assert reader.current() is None
    assert reader.latest() is None


def test_a_damaged_version_leaves_the_healthy_one_before_it():
    for size in (2, 3):
        store().publish({"values": np.arange(size)})
    file_of(store().latest()).write_bytes(b"")
    store().current()
    assert store().current() == [0, 1]
