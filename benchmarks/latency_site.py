"""The steps of `latency` that run inside the site. Each prints what it has to tell as JSON."""

import json
import os
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tagsite.settings"
django.setup()

import numpy as np
from django.conf import settings
from django.test import Client

from apps.accounts.models import Member
from apps.accounts.services import first_admin, reset_password
from apps.core.batches import batched
from apps.curation.models import Album
from apps.index import cooccurrence, live
from apps.photos import writing
from apps.photos.models import Event, Photo
from apps.photos.selectors import integer_columns
from apps.photos.services.trash import trash_photo
from apps.photos.writing import Cause, changing_photos
from apps.vision.model import source
from benchmarks.collection import Collection
from benchmarks.filling import fill_site
from benchmarks.pictures import fill_vectors, fill_visual_words

LISTED = 100


def fill(size: int) -> dict:
    collection, seconds = Collection.generate(size), {}
    fill_site(collection)
    fill_lists(collection)
    for name, learner in (
        ("learning the tags", cooccurrence.learn),
        ("building the index", live.rebuild),
    ):
        start = time.monotonic()
        learner()
        seconds[name] = time.monotonic() - start
    if source.configured():
        fill_vectors(collection)
    fill_visual_words(collection)
    # Or `serve` would give the admin one, which ends their sessions.
    reset_password(member=first_admin())
    client = Client()
    client.force_login(first_admin(), settings.AUTHENTICATION_BACKENDS[-1])
    [visible] = integer_columns(Photo.objects.visible_to(first_admin()), "id")
    return {
        "seconds": seconds,
        "session": client.cookies["sessionid"].value,
        "tags": collection.rare_to_common(200),
        "photos": np.random.default_rng(4).choice(visible, 200).tolist(),
        "visible": len(visible),
    }


def fill_lists(collection: Collection) -> None:
    """Give the admin a full page of albums, and one of trash."""
    if Album.objects.exists():
        return
    admin = first_admin()
    for tag in dict.fromkeys(collection.rare_to_common(LISTED)):
        Album.objects.create(owner=admin, name=tag, key=tag, q=tag, method="default", sort="date")
    for photo in Photo.objects.filter(owner=admin).order_by("-id")[:LISTED]:
        trash_photo(actor=admin, photo=photo)


def change(size: int) -> dict:
    """Describe and tag some photos."""
    ids = list(Photo.objects.order_by("id").values_list("pk", flat=True)[:size])
    name = f"edited {time.time():.0f}"
    for some in batched(ids, 1000):
        with changing_photos():
            before = writing.read(Photo.objects.filter(pk__in=some), ["tags", "description"])
            wanted = {pk: {"description": name, "tags": [*before[pk]["tags"], name]} for pk in some}
            writing.write(Cause(Event.Cause.BULK_EDIT, Member.objects.get(pk=1)), before, wanted)
    return {}


def check(size: int) -> dict:
    return {
        "is_stale": live.store.facts()["revision"]
        < Event.objects.filter(photo=1).latest("revision").pk
    }


if __name__ == "__main__":
    print(
        json.dumps({"fill": fill, "change": change, "check": check}[sys.argv[1]](int(sys.argv[2])))
    )
