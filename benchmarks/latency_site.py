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

from apps.accounts.services import first_admin, reset_password
from apps.concepts import cooccurrence
from apps.photos.changes import changing_photos
from apps.photos.models import Photo
from apps.search.index import live
from apps.vision.model import source
from benchmarks.collection import VIEWER, Collection
from benchmarks.filling import fill_site
from benchmarks.pictures import fill_vectors, fill_visual_words


def fill(size: int) -> dict:
    collection, seconds = Collection.generate(size), {}
    fill_site(collection)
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
    visible = collection.lists.ids[~collection.is_private | (collection.owners == VIEWER)]
    return {
        "seconds": seconds,
        "session": client.cookies["sessionid"].value,
        "tags": collection.rare_to_common(200),
        "photos": np.random.default_rng(4).choice(visible, 200).tolist(),
        "visible": len(visible),
    }


def change(size: int) -> dict:
    ids = list(Photo.objects.order_by("id").values_list("pk", flat=True)[:size])
    with changing_photos() as changed:
        Photo.objects.filter(pk__lte=ids[-1]).update(description=f"Edited at {time.time()}")
        changed.update(ids)
    return {}


if __name__ == "__main__":
    print(json.dumps({"fill": fill, "change": change}[sys.argv[1]](int(sys.argv[2]))))
