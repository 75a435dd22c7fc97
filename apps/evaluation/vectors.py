"""Compare the site's vectors with those of `transformers`, from the `reference` extra."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from apps.core.commands import with_progress
from apps.core.errors import RefusedError
from apps.evaluation import vector_cache
from apps.evaluation.results import Result
from apps.vision.model import source
from apps.vision.model.encoder import read_pixels
from tagsite.methods.arrays import unit

# None of these calibrates the model.
SAMPLE_PICTURES = ["camera", "coins", "moon", "text", "brick", "grass", "retina", "clock", "logo"]
TEXTS = [
    "dog", "Child with a red kite", "Hund am Strand", "un chat noir sur le canapé", "桜と富士山",
    "закат над морем", "قطة نائمة", "जंगल में बाघ", "🐕 on a skateboard", "nikon d80 50mm f/1.8",
    "two old friends play chess in a park while " * 10,
]  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pictures", type=Path, nargs="*", help="default: scikit-image's samples")


def run(options: Namespace) -> Iterator[Result]:
    try:
        import torch
        from transformers import AutoModel, PreTrainedTokenizerFast, SiglipImageProcessorPil
    except ImportError as error:
        message = "This needs torch and transformers: pip install '.[reference]'"
        raise RefusedError(message) from error
    encoder, folder = vector_cache.configured_encoder(), source.fetch(source.configured() or "")
    model = AutoModel.from_pretrained(folder)
    description = str(folder / "tokenizer.json")
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=description, pad_token="<pad>")
    # As the model's preprocessor_config.json has it. The class's own default is bicubic.
    size = {"height": encoder.side, "width": encoder.side}
    processor = SiglipImageProcessorPil(size=size, resample=Image.Resampling.BILINEAR)

    def picture_cosine(picture: Image.Image) -> float:
        theirs = model.vision_model(**processor(picture.convert("RGB"), return_tensors="pt"))
        return encoder.picture(picture) @ unit(theirs.pooler_output[0].numpy())

    def text_cosine(text: str) -> float:
        fixed = {"padding": "max_length", "max_length": encoder.places, "truncation": True}
        tokens = tokenizer(text.lower().strip(), return_tensors="pt", **fixed)
        theirs = model.text_model(tokens.input_ids)
        return encoder.text(text) @ unit(theirs.pooler_output[0].numpy())

    with torch.no_grad():
        paths = options.pictures
        pictures = with_progress(_pictures(paths), "Pictures", len(paths) or None)
        cosines = {"pictures": list(map(picture_cosine, pictures))}
        cosines["texts"] = list(map(text_cosine, TEXTS))
    figures = {
        kind: {"count": len(each), "worst": float(np.min(each)), "mean": float(np.mean(each))}
        for kind, each in cosines.items()
    }
    yield Result("vectors", "Cosine with the vectors from transformers", figures)


def _pictures(paths: list[Path]) -> Iterator[Image.Image]:
    from skimage import data

    if not paths:
        yield from (Image.fromarray(getattr(data, name)()) for name in SAMPLE_PICTURES)
    for path in paths:
        try:
            with path.open("rb") as file:
                yield read_pixels(file)
        except (OSError, RefusedError) as error:
            raise RefusedError(f"{path}: {error}") from error
