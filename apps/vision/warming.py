"""Keeping a web process ready for text queries, while the model arrives and changes."""

import logging
import threading
import time

import numpy as np
from django.db import connection

from apps.vision import selectors
from apps.vision.model import loading, source
from tagsite.methods.pictures.vectors import Vectors

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 5
WAIT_AFTER_FAILURE_SECONDS = 300


def keep_warm() -> None:
    if source.configured():
        threading.Thread(target=_watch, name="vision-warming", daemon=True).start()


def warm() -> None:
    """Load what a search needs. A machine that lacks the serving model installs it here."""
    active, name = selectors.active_encoder(), source.configured()
    if active is None or name is None:
        return
    if active.encoder:
        active.encoder.words(["photo"])
    elif active.model.key == source.model_key(name):
        loading.install(name)
    for vectors in (active.photos, active.tags):
        vectors.slots_of(np.zeros(1, np.int64))


def _compile_kernels() -> None:
    vectors = Vectors.of(np.ones(1), np.ones((1, 2)))
    query, none = np.ones(2, np.float32), np.zeros(0, np.int64)
    vectors.rough(vectors.slots_of(none), query)
    vectors.exact(none, query)
    vectors.at(none)


def _watch() -> None:
    _compile_kernels()
    while True:
        pause = LOOK_EVERY_SECONDS
        try:
            warm()
        except Exception:
            logger.exception("The picture model could not be made ready")
            pause = WAIT_AFTER_FAILURE_SECONDS
        connection.close()
        time.sleep(pause)
