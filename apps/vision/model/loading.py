"""This machine's converted models. All its sites share them, in the cache folder."""

import shutil
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from apps.vision.model.encoder import Encoder, gpu_providers
from apps.vision.model.source import Progress, fetch, model_key

# Raise it when `conversion` writes something else. Stored vectors stay valid.
FORMAT = 1


def installed(key: str) -> Encoder | None:
    """Return a model if it is ready on this machine. Never downloads or converts."""
    folder = _folder(key, quantised=not gpu_providers())
    return _encoder(folder) if folder.is_dir() else None


def install(
    source: str, progress: Progress | None = None, *, quantised: bool | None = None
) -> Encoder:
    """Return a model, first downloading and converting it if need be. A GPU gets it unquantised."""
    quantised = not gpu_providers() if quantised is None else quantised
    folder = _folder(model_key(source), quantised=quantised)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "install.lock"):
        if not folder.is_dir():
            from apps.vision.model.conversion import convert

            aside = folder.with_suffix(".part")
            shutil.rmtree(aside, ignore_errors=True)
            aside.mkdir()
            convert(fetch(source, progress), aside, quantised=quantised)
            aside.rename(folder)
    return _encoder(folder)


def _folder(key: str, *, quantised: bool) -> Path:
    return settings.CACHE_FOLDER / "models" / key / f"{'int8' if quantised else 'fp32'}-{FORMAT}"


# Two, since the old model serves while a new one takes over.
_encoder = lru_cache(2)(Encoder)
