"""Turning a model's published files into the folder that an `Encoder` reads."""

import json
from pathlib import Path

import numpy as np
import onnx
from django.conf import settings
from django.utils.translation import gettext as _
from google.protobuf.message import DecodeError
from PIL import Image
from safetensors import SafetensorError
from skimage import data as samples

from apps.core.errors import RefusedError
from apps.vision.model import tokenizer
from apps.vision.model.encoder import Encoder, open_session
from apps.vision.model.graph import Precision
from apps.vision.model.source import WEIGHTS, weights_in
from apps.vision.model.towers import Peaks, Tower, read_weight, weight_shape

TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
TOKENS_AT_ONCE = 8192
# What each tower's inputs and its vector are called in the exports that Optimum makes.
EXPORT_ENDS = {
    "vision": ({"pixel_values"}, {"image_embeds", "pooler_output"}),
    "text": ({"input_ids", "attention_mask"}, {"text_embeds", "pooler_output"}),
}
# Taking out more axes than one in this many would take meaning with them.
DIMENSIONS_PER_AXIS = 50
# Outliers sit in the same channels whatever the input, so a few samples find them.
SAMPLE_PICTURES = ["astronaut", "coffee", "chelsea", "rocket", "page", "hubble_deep_field"]
SAMPLE_TEXTS = [
    "sunset",
    "this is a photo of a dog.",
    "zwei kinder bauen am strand eine sandburg",
    "雪の中の赤い鳥居",
    "a black and white portrait of an old man who reads the newspaper in a café, 1962",
]


def convert(source: Path, target: Path, *, quantised: bool) -> None:
    try:
        description = json.loads((source / "tokenizer.json").read_bytes())
        for name, array in tokenizer.tables(description).items():
            np.save(target / f"{name}.npy", array)
        if weights_in(source).name == WEIGHTS:
            _write_towers(source, target, quantised)
        else:
            _adopt_export(source, target)
        _write_word_tables(target)
    except (SafetensorError, DecodeError, KeyError, ValueError, TypeError) as error:
        message = _("%(folder)s is damaged, or is not a fixed-resolution SigLIP 2 model: %(cause)r")
        raise RefusedError(message % {"folder": source, "cause": error}) from error


def _write_towers(source: Path, target: Path, quantised: bool) -> None:
    _write_token_table(source, target)
    _write_facts(source, target)
    for side in ("vision", "text"):
        path = target / f"{side}.onnx"
        if quantised:
            Tower(source, side, Precision.BLOCKS, _measure_peaks(source, path, side)).write(path)
        else:
            Tower(source, side, Precision.FULL).write(path)


def _adopt_export(source: Path, target: Path) -> None:
    """Cut each tower out of a stock ONNX export. It runs at the precision that it has."""
    for side in EXPORT_ENDS:
        onnx.save(_tower_in(onnx.load(weights_in(source, side)), side), target / f"{side}.onnx")
    config = json.loads((source / "config.json").read_bytes())
    text = config["text_config"]
    facts = {
        "side": config["vision_config"].get("image_size", 224),
        "patch": None,
        "places": text.get("max_position_embeddings", 64),
        "dimensions": text.get("projection_size") or text.get("hidden_size", 768),
    }
    (target / "facts.json").write_text(json.dumps(facts))


def _tower_in(model: onnx.ModelProto, side: str) -> onnx.ModelProto:
    inputs, outputs = EXPORT_ENDS[side]
    taken = [each.name for each in model.graph.input if each.name in inputs]
    given = min({each.name for each in model.graph.output} & outputs)
    return onnx.utils.Extractor(model).extract_model(taken, [given])


def _write_facts(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    facts = {
        "side": config["vision_config"].get("image_size", 224),
        "patch": weight_shape(source, "vision_model.embeddings.patch_embedding.weight")[2],
        "places": weight_shape(source, "text_model.embeddings.position_embedding.weight")[0],
        "dimensions": weight_shape(source, "text_model.head.bias")[0],
    }
    (target / "facts.json").write_text(json.dumps(facts))


def _write_token_table(source: Path, target: Path) -> None:
    count, width = weight_shape(source, TOKEN_TABLE)
    with (target / "tokens.npy").open("wb") as file:
        header = {"descr": "<f2", "fortran_order": False, "shape": (count, width)}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, count, TOKENS_AT_ONCE):
            rows = slice(start, min(start + TOKENS_AT_ONCE, count))
            file.write(read_weight(source, TOKEN_TABLE, rows).astype("<f2").tobytes())


def _write_word_tables(target: Path) -> None:
    encoder = Encoder(target)
    names = [name for line in _lists_in("starter-tags.txt") for name in line]
    (target / "starter.json").write_text(json.dumps(names))
    np.save(target / "starter.npy", encoder.texts(names))
    # The same phrases in each language, English first. What differs is the language itself.
    means = np.array([encoder.texts(line).mean(axis=0) for line in _lists_in("translations.txt")])
    _left, _sizes, axes = np.linalg.svd(means[1:] - means[0], full_matrices=False)
    np.save(target / "languages.npy", axes[: encoder.dimensions // DIMENSIONS_PER_AXIS])


def _lists_in(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split(", ") for line in lines]


def _measure_peaks(source: Path, path: Path, side: str) -> Peaks:
    tower = Tower(source, side, Precision.BLOCKS)
    tower.write(path)
    encoder, session = Encoder(path.parent), open_session(path, settings.VISION_THREADS)
    if side == "vision":
        pictures = (Image.fromarray(getattr(samples, name)()) for name in SAMPLE_PICTURES)
        inputs = map(encoder.picture_tokens, pictures)
    else:
        inputs = map(encoder.text_tokens, SAMPLE_TEXTS)
    runs = [session.run(tower.watched, {"tokens": tokens}) for tokens in inputs]
    return {name: np.max(seen, axis=0) for name, *seen in zip(tower.watched, *runs, strict=True)}
