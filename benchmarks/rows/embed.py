"""A photo to its vector, against the same model in fp32 on ONNX Runtime, as Immich runs it."""

import io

import numpy as np
from PIL import Image
from skimage import data

from apps.files.pictures import to_jpeg
from apps.photos.renditions import Rendition
from apps.vision.model import loading, source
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
    pictures.append(Image.fromarray(data.stereo_motorcycle()[0]))
    # Both sides start from the same small file. Immich reads a larger one, at more cost.
    files = [to_jpeg(picture, Rendition.THUMBNAIL.value) for picture in pictures]

    def vectors(encoder) -> np.ndarray:
        return np.array([encoder.file(io.BytesIO(file)) for file in files])

    worst = float(np.vecdot(vectors(ours), vectors(peer)).min())
    assert worst >= LEAST_COSINE, worst
    return [
        Row(
            "embed",
            ours=best_time(lambda: vectors(ours), 5) / len(files),
            peer=best_time(lambda: vectors(peer), 5) / len(files),
            peer_name="the same model in fp32 on ONNX Runtime",
            unit="ms",
            size=len(files),
            note=f"for one photo; worst cosine {worst:.4f}",
        )
    ]
