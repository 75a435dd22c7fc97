"""Where a model's published files come from: the hub, or a folder that the operator names."""

import io
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import xxhash
from django.conf import settings
from django.utils.translation import gettext as _

from apps.core.errors import RefusedError

PINNED = {"google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"}
WEIGHTS = "model.safetensors"
FILES = ["config.json", "tokenizer.json", WEIGHTS]
# Where a stock ONNX export keeps a tower: in a file of its own, or in one with the other.
EXPORT_FILES = ["{}_model.onnx", "onnx/{}_model.onnx", "model.onnx", "onnx/model.onnx"]
SAMPLE_BYTES = 2**20

Progress = Callable[[int, int], None]


def configured() -> str | None:
    """Return the model that the operator chose, or None if it is switched off."""
    return None if settings.VISION_MODEL.lower() == "off" else settings.VISION_MODEL


def weights_in(folder: Path, side: str = "vision") -> Path:
    """Return the file that holds a tower: the published weights, or else an ONNX export."""
    paths = (folder / name.format(side) for name in (WEIGHTS, *EXPORT_FILES))
    return next(filter(Path.is_file, paths), folder / WEIGHTS)


@cache
def model_key(source: str) -> str:
    """Name a model's vector space. A folder is named by its weights, so that it can be moved."""
    weights = weights_in(Path(source).expanduser())
    if not weights.is_file():
        return xxhash.xxh3_64_hexdigest("@".join(_name_and_revision(source)).encode())
    with weights.open("rb") as file:
        start = file.read(SAMPLE_BYTES)
        file.seek(max(file.seek(0, io.SEEK_END) - SAMPLE_BYTES, 0))
        return xxhash.xxh3_64_hexdigest(start + file.read())


def fetch(source: str, progress: Progress | None = None) -> Path:
    """Return the folder that holds a model's files, downloading those that are missing."""
    folder = Path(source).expanduser()
    if folder.is_absolute() or folder.is_dir() or source.startswith("."):
        needed = [folder / name for name in FILES[:2]] + [weights_in(folder)]
        if missing := [path.name for path in needed if not path.is_file()]:
            message = _("The model folder %(folder)s lacks %(names)s.")
            raise RefusedError(message % {"folder": folder, "names": ", ".join(missing)})
        return folder
    folder = settings.CACHE_FOLDER / "models" / model_key(source) / "download"
    for name in FILES:
        if not (folder / name).is_file():
            _download(source, name, folder, progress)
    return folder


def _name_and_revision(source: str) -> tuple[str, str]:
    name, _at, revision = source.partition("@")
    return name, revision or PINNED.get(name, "main")


def _download(source: str, filename: str, folder: Path, progress: Progress | None) -> None:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if progress and self.total:
                progress(self.n >> 20, self.total >> 20)

    name, revision = _name_and_revision(source)
    try:
        hf_hub_download(name, filename, revision=revision, local_dir=folder, tqdm_class=Reporter)
    except Exception as error:  # The hub's client raises the errors of whichever library it uses.
        raise DownloadError(
            _(
                "%(name)s could not be downloaded (%(cause)s). Set TAGSITE_VISION_MODEL to a "
                "folder that holds %(files)s, or to “off”."
            )
            % {"name": name, "cause": str(error).split("\n")[0], "files": ", ".join(FILES)}
        ) from error


class DownloadError(RefusedError):
    """The hub could not be reached, or does not give out the model."""
