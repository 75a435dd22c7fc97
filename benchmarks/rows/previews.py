"""Both renditions of 12-megapixel JPEGs on every core, against libvips' `thumbnail`."""

import io
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyvips
from PIL import Image
from skimage import data

from apps.files import isolation
from apps.files.media import read_media
from apps.files.pictures import JPEG_QUALITY
from apps.photos.renditions import BOXES
from benchmarks.harness import Row, best_time

SIZE = (4032, 3024)
# Mean difference between the two sides' pictures, in grey levels out of 255.
MOST_DIFFERENCE = 2


def ours(path: Path) -> list[bytes]:
    return isolation.run(read_media, path, BOXES).jpegs


def peer(path: Path) -> list[bytes]:
    """One decoding serves both sizes, as it does on our side."""
    (width, height), *smaller = BOXES
    largest = pyvips.Image.thumbnail(str(path), width, height=height, size="down").copy_memory()
    images = [largest, *(largest.thumbnail_image(w, height=h, size="down") for w, h in smaller)]
    return [image.jpegsave_buffer(Q=JPEG_QUALITY, keep="none") for image in images]


def camera_jpeg(scene: np.ndarray, path: Path) -> Path:
    """Enlarge a photograph and add a sensor's noise, to weigh what a phone's file does."""
    pixels = np.asarray(Image.fromarray(scene).resize(SIZE, Image.Resampling.BICUBIC))
    noise = np.random.default_rng(0).integers(-5, 6, (*pixels.shape[:2], 1), dtype=np.int16)
    Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8)).save(path, quality=92)
    return path


def run(scale: float) -> list[Row]:
    pyvips.cache_set_max(0)  # Otherwise a repeat is answered from memory.
    pyvips.concurrency_set(1)  # A photo on each core is its faster way to use them.
    count = max(round(60 * scale), 2 * isolation.CORES)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(isolation.CORES) as pool:
        scenes = [data.astronaut(), data.coffee(), data.chelsea()]
        files = [camera_jpeg(scene, Path(folder, f"{n}.jpg")) for n, scene in enumerate(scenes)]
        megabytes = np.mean([path.stat().st_size for path in files]) / 1e6
        difference = max(max(map(_difference, ours(path), peer(path))) for path in files)
        assert difference < MOST_DIFFERENCE, difference
        batch = [files[number % len(files)] for number in range(count)]

        def time_of(make: Callable[[Path], list[bytes]]) -> float:
            return best_time(lambda: list(pool.map(make, batch))) / count

        note = f"for each photo of {megabytes:.1f} MB; pictures differ by {difference:.1f} of 255"
        name = "libvips thumbnail"
        return [Row("previews", time_of(ours), time_of(peer), name, "ms", count, note)]


def _difference(one: bytes, other: bytes) -> float:
    a, b = (np.asarray(Image.open(io.BytesIO(jpeg)), dtype=np.int16) for jpeg in (one, other))
    return float(np.abs(a - b).mean())
