"""Searching with a picture that is not in the collection."""

import base64
import io
from typing import IO

import numpy as np
from django.utils.translation import gettext as _

from apps.accounts.models import Viewer
from apps.core.errors import RefusedError
from apps.files import isolation
from apps.files.local import on_disk
from apps.files.media import read_media
from apps.index.visible import index_for
from apps.photos.renditions import Rendition
from apps.search import selectors
from apps.search.picture_search import pictures_of, required
from apps.search.ranking.by_picture import like_vector
from apps.search.results import Results
from apps.vision import selectors as vision
from tagsite.methods.arrays import Floats, unit


def vector_of(file: IO[bytes]) -> Floats:
    active = vision.active_encoder()
    if active is None or active.encoder is None:
        raise RefusedError(vision.state().label)
    with on_disk(file) as path:
        [thumbnail] = isolation.run(read_media, path, [Rendition.THUMBNAIL.value]).jpegs
    return active.encoder.file(io.BytesIO(thumbnail))


def search(viewer: Viewer, vector: Floats, params: selectors.SearchParams) -> Results:
    index = index_for(viewer)
    pictures = required(pictures_of(index))
    if len(vector) != pictures.gallery.topics.shape[1]:
        raise RefusedError(_("This link no longer holds a picture. Choose the picture again."))
    match = selectors.narrowed_by(index, like_vector(index, pictures, vector), params)
    return Results(viewer, index, match, params.sort, params.weak)


def as_text(vector: Floats) -> str:
    """A vector rides in the address, so that its results can be paged with nothing stored."""
    levels = np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8)
    return base64.urlsafe_b64encode(levels.tobytes()).decode()


def from_text(text: str) -> Floats:
    try:
        levels = np.frombuffer(base64.urlsafe_b64decode(text), np.int8)
    except ValueError:
        levels = np.zeros(0, np.int8)
    return unit(levels.astype(np.float32))
