import io
import itertools
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

_seeds = itertools.count()


def shared(relative):
    """Return a path in the research data, which may not be redistributed, or skip the test."""
    path = SHARED_DATA / relative
    if not path.exists():
        pytest.skip(f"../shared/data/{relative} is absent")
    return path


def encoded(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def picture(size=(48, 32), format="JPEG", **options):
    """Return the bytes of a picture unlike any other."""
    blocks = np.random.default_rng(next(_seeds)).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return encoded(Image.fromarray(blocks).resize(size), format, **options)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()
