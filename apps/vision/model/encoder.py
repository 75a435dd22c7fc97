"""Running a converted model: pictures and texts in, unit vectors out."""

import json
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from django.conf import settings
from PIL import Image

from apps.files import pictures
from apps.vision.model.tokenizer import Tokenizer

GPU_PROVIDERS = [
    "CUDAExecutionProvider",
    "MIGraphXExecutionProvider",
    "ROCMExecutionProvider",
    "DmlExecutionProvider",
]
REMEMBERED_TEXTS = 4096
PIECES_OF_STRANGE_WORD = 3
# A thumbnail's box: the model's square needs no more.
DECODED_BOX = (960, 480)


def read_pixels(file: IO[bytes]) -> Image.Image:
    return pictures.decode(file, DECODED_BOX).pixels


def gpu_providers() -> list[str]:
    import onnxruntime

    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


def open_session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False  # which would keep its peak for ever
    # Between runs, idle threads would otherwise spin on the cores that pages need.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, [*gpu_providers(), "CPUExecutionProvider"])


class Encoder:
    """An installed model. Each tower is loaded on first use, and any thread may call it.

    A tower is an ONNX graph from what `picture_tokens` or `text_tokens` gives to one vector.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        facts = json.loads((folder / "facts.json").read_bytes())
        self.side: int = facts["side"]
        self.patch: int | None = facts["patch"]  # None for a stock export, which cuts its own
        self.places: int = facts["places"]
        self.dimensions: int = facts["dimensions"]
        self.text = lru_cache(REMEMBERED_TEXTS)(self._text)
        self._sessions: dict[tuple[str, int], Any] = {}
        self._loading = threading.Lock()

    def picture(self, pixels: Image.Image) -> np.ndarray:
        return self._run("vision", self.picture_tokens(pixels), settings.VISION_THREADS)

    def pictures(self, many: Iterable[Image.Image]) -> list[np.ndarray]:
        """A picture on each core is a third quicker than all cores on each picture."""
        with ThreadPoolExecutor(settings.VISION_THREADS) as cores:
            return list(
                cores.map(lambda one: self._run("vision", self.picture_tokens(one), 1), many)
            )

    def file(self, file: IO[bytes]) -> np.ndarray:
        return self.picture(read_pixels(file))

    def texts(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self._text(text) for text in texts]).reshape(-1, self.dimensions)

    def words(self, words: Iterable[str]) -> np.ndarray:
        """Return the unit direction of each tag or phrase: see `directions`."""
        return self.directions(np.array([self.text(word.replace("_", " ")) for word in words]))

    def scene(self, text: str) -> np.ndarray:
        """Return the query for a sentence: halfway between its own vector and its direction."""
        vector = self.text(text.replace("_", " "))
        return (vector + self.directions(vector)[0]) / 2

    def is_strange(self, text: str) -> bool:
        """Whether a text's words have to be spelt out in pieces, as made-up ones do."""
        pieces = self._tokenizer.count(text.lower())
        return text.isascii() and pieces >= PIECES_OF_STRANGE_WORD * len(text.split())

    def knows(self, word: str) -> bool:
        """Whether the model has a word whole, as it has the common ones of many languages."""
        return self._tokenizer.count(word.lower()) == 1

    def directions(self, text_vectors: np.ndarray) -> np.ndarray:
        """Take out what all words have in common, and what only tells the language."""
        centred = text_vectors.reshape(-1, self.dimensions) - self._any_word
        centred -= centred @ self._languages.T @ self._languages
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    @cached_property
    def starter_tags(self) -> list[str]:
        """General words, for a collection that has few of its own."""
        return json.loads((self.folder / "starter.json").read_bytes())

    @cached_property
    def topics(self) -> np.ndarray:
        """The directions of the starter tags."""
        return self.directions(self._mapped("starter"))

    def picture_tokens(self, pixels: Image.Image) -> np.ndarray:
        """Squeeze a picture into the model's square and cut it into rows of patches."""
        square = pixels.convert("RGB").resize((self.side,) * 2, Image.Resampling.BILINEAR)
        if self.patch is None:
            return np.asarray(square).transpose(2, 0, 1)[None] / np.float32(127.5) - 1
        across = self.side // self.patch
        levels = np.asarray(square)[: across * self.patch, : across * self.patch]
        patches = levels.reshape(across, self.patch, across, -1).swapaxes(1, 2)
        return patches.reshape(1, across**2, -1) / np.float32(127.5) - 1

    def text_tokens(self, text: str) -> np.ndarray:
        ids = self._tokenizer.encode(" ".join(text.lower().split()), self.places)
        if self.patch is None:
            return np.array([ids], np.int64)
        # Mapped afresh each time, or every page ever read of its 400 MB would stay resident.
        return self._mapped("tokens")[ids].astype(np.float32)[None]

    def keep_only(self, side: str) -> None:
        """Free the other tower, in a process that uses one at a time."""
        with self._loading:
            self._sessions = {key: kept for key, kept in self._sessions.items() if key[0] == side}

    def _text(self, text: str) -> np.ndarray:
        return self._run("text", self.text_tokens(text), settings.VISION_THREADS)

    def _run(self, side: str, tokens: np.ndarray, threads: int) -> np.ndarray:
        with self._loading:
            if (side, threads) not in self._sessions:
                self._sessions[side, threads] = open_session(self.folder / f"{side}.onnx", threads)
            session = self._sessions[side, threads]
        # SigLIP attends to its padding too, so an export that asks for a mask gets ones.
        names, ones = [each.name for each in session.get_inputs()], np.ones_like(tokens)
        inputs = {name: ones if name == "attention_mask" else tokens for name in names}
        vector = session.run(None, inputs)[0].ravel()
        return vector / np.linalg.norm(vector)

    @cached_property
    def _languages(self) -> np.ndarray:
        return self._mapped("languages")

    @cached_property
    def _any_word(self) -> np.ndarray:
        return self._mapped("starter").mean(axis=0)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(*(self._mapped(field.name) for field in fields(Tokenizer)))

    def _mapped(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))
