"""Vectors of files and texts outside the site, kept by content so that experiments are quick."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing

import numpy as np

from apps.core.errors import RefusedError
from apps.vision.model import loading, source
from apps.vision.model.encoder import Encoder


def configured_encoder() -> Encoder:
    name = source.configured()
    if name is None:
        raise RefusedError("This needs the picture model, and TAGSITE_VISION_MODEL is “off”.")
    return loading.install(name)


def file_vectors(files: Iterable[bytes]) -> np.ndarray:
    """Return the unit vector of each picture file."""
    return _cached(files, lambda encoder, data: encoder.file(io.BytesIO(data)))


def text_vectors(texts: Iterable[str]) -> np.ndarray:
    """Return the unit vector of each text, taken as it is."""
    return _cached(map(str.encode, texts), lambda encoder, data: encoder.text(data.decode()))


def word_directions(words: Iterable[str]) -> np.ndarray:
    """Return what `Encoder.words` does."""
    return configured_encoder().directions(text_vectors(word.replace("_", " ") for word in words))


def _cached(items: Iterable[bytes], embed: Callable[[Encoder, bytes], np.ndarray]) -> np.ndarray:
    encoder = configured_encoder()
    vectors = []
    with closing(sqlite3.connect(encoder.folder / "seen.sqlite3", 60, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous=OFF")
        db.execute("CREATE TABLE IF NOT EXISTS seen (digest BLOB PRIMARY KEY, vector BLOB)")
        for data in items:
            digest = hashlib.sha256(data).digest()
            row = db.execute("SELECT vector FROM seen WHERE digest = ?", [digest]).fetchone()
            if row is None:
                row = [embed(encoder, data).astype("<f2").tobytes()]
                db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", [digest, row[0]])
            vectors.append(np.frombuffer(row[0], "<f2"))
    return np.array(vectors, np.float32).reshape(-1, encoder.dimensions)
