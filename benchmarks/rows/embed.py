"""A photo to its vector, against the same model in fp32 on ONNX Runtime, as Immich runs it."""

import io

import numpy as np
from PIL import Image
from skimage import data

from apps.files.pictures import to_jpeg
from apps.photos.renditions import Rendition
from apps.vision.model import loading, source
from apps.vision.model.encoder import read_pixels
from benchmarks.harness import Row, best_time

# None of these calibrates the model.
SAMPLES = ["camera", "coins", "retina", "immunohistochemistry", "clock", "grass", "logo", "moon"]
LEAST_COSINE = 0.98


def run(scale: float) -> list[Row]:
    name = source.configured()
    if name is None:
        return []
    ours, peer = loading.install(name), loading.install(name, quantised=False)
    pictures = [Image.fromarray(getattr(data, each)()).convert("RGB") for each in SAMPLES]
    pictures += map(Image.fromarray, data.stereo_motorcycle()[:2])
    # Both sides start from the same small file. Immich reads a larger one, at more cost.
    files = [to_jpeg(picture, Rendition.THUMBNAIL.value) for picture in pictures]

    def in_turn(encoder) -> list[np.ndarray]:
        return [encoder.file(io.BytesIO(file)) for file in files]

    def side_by_side(encoder) -> list[np.ndarray]:
        return encoder.pictures(read_pixels(io.BytesIO(file)) for file in files)

    def time_of(way, encoder) -> float:
        return best_time(lambda: way(encoder), 5) / len(files)

    worst = float(np.vecdot(side_by_side(ours), in_turn(peer)).min())
    assert worst >= LEAST_COSINE, worst
    peer_times = [time_of(way, peer) for way in (in_turn, side_by_side)]
    return [
        Row(
            "embed",
            ours=time_of(side_by_side, ours),
            peer=min(peer_times),
            peer_name="the same model in fp32 on ONNX Runtime",
            unit="ms",
            size=len(files),
            note=(
                f"for each photo; worst cosine {worst:.4f}. The peer's better of all cores on a "
                f"photo ({peer_times[0]:.0f} ms) and a photo on each core ({peer_times[1]:.0f} ms)"
            ),
        )
    ]
