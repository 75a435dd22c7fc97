"""A tiny model with SigLIP 2's shape and files, which knows colours.

Its layers are random but faint, so that a picture's vector follows its colours and a text's
vector follows the colour words in it. Any other word points where no picture does.
"""

import itertools
import json

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from tests.support.files import encoded

WIDTH, HEADS, LAYERS, SIDE, PATCH, PLACES = 32, 2, 3, 32, 8, 16
COLOURS = {
    "red": (255, 0, 0),
    "green": (0, 255, 0),
    "blue": (0, 0, 255),
    "yellow": (255, 255, 0),
    "cyan": (0, 255, 255),
    "pink": (255, 0, 255),
}
# The last three are starter tags.
SYNONYMS = {
    "rojo": "red", "crimson": "red", "blau": "blue", "grass": "green", "rose": "red", "sky": "blue",
}  # fmt: skip

_seeds = itertools.count()


def coloured(colour, seed=None):
    """Return the bytes of a picture of mostly one colour, unlike any other."""
    random = np.random.default_rng(next(_seeds) + 1000 if seed is None else seed)
    blocks = np.array(COLOURS[colour]) * 0.75 + random.uniform(0, 64, (6, 6, 3))
    return encoded(Image.fromarray(blocks.astype(np.uint8)).resize((48, 48)), quality=95)


def write_model(folder, seed=0, strength=0.01):
    """`strength` scales the random layers: at 0.3 they matter, and colours are lost."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(seed)
    vocabulary, merges = _byte_pairs([*COLOURS, *SYNONYMS])
    weights = {}
    for side in ("vision", "text"):
        tower = _random_tower(side, random, strength)
        (_see_colours if side == "vision" else _read_colours)(tower, vocabulary, random)
        weights |= {f"{side}_model.{name}": weight for name, weight in tower.items()}
    save_file(
        {name: np.ascontiguousarray(each, np.float32) for name, each in weights.items()},
        folder / "model.safetensors",
    )
    shape = {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    config = {"text_config": shape, "vision_config": shape | {"image_size": SIDE}}
    (folder / "config.json").write_text(json.dumps(config))
    model = {
        "type": "BPE", "vocab": vocabulary, "merges": merges, "byte_fallback": True,
        "unk_token": "<unk>",
    }  # fmt: skip
    spaces = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    tokenizer = {"version": "1.0", "added_tokens": [], "normalizer": spaces, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("vision") / "tiny")


@pytest.fixture
def seeing(settings, tiny_model, monkeypatch):
    """Switch the tiny model on. `scheduler.run_until_idle()` then installs it and embeds."""
    settings.CACHE_FOLDER = tiny_model.parent / "cache"
    settings.VISION_MODEL = str(tiny_model)
    settings.VISION_THREADS = 1
    # So that a test gets the same pictures whichever ran before it.
    monkeypatch.setattr(f"{__name__}._seeds", itertools.count())


def _byte_pairs(words):
    tokens = ["<pad>", "<eos>", "<unk>", *(f"<0x{octet:02X}>" for octet in range(256))]
    tokens += "▁.abcdefghijklmnopqrstuvwxyz"
    merges = []
    for word in words:
        for end in range(2, len(word) + 1):
            if word[:end] not in tokens:
                tokens.append(word[:end])
                merges.append([word[: end - 1], word[end - 1]])
    return {token: number for number, token in enumerate(tokens)}, merges


def _random_tower(side, random, strength):
    tower = {}

    def linear(name, outputs=WIDTH, inputs=WIDTH, joint="."):
        tower[f"{name}{joint}weight"] = random.normal(0, strength, (outputs, inputs))
        tower[f"{name}{joint}bias"] = random.normal(0, strength / 10, outputs)

    def norm(name):
        tower[f"{name}.weight"] = random.normal(1, strength, WIDTH)
        tower[f"{name}.bias"] = random.normal(0, strength / 10, WIDTH)

    def feed_forward(name):
        linear(f"{name}.mlp.fc1", outputs=2 * WIDTH)
        linear(f"{name}.mlp.fc2", inputs=2 * WIDTH)

    for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
        for part in ("q", "k", "v", "out"):
            linear(f"{layer}.self_attn.{part}_proj")
        norm(f"{layer}.layer_norm1")
        norm(f"{layer}.layer_norm2")
        feed_forward(layer)
    places = (SIDE // PATCH) ** 2 if side == "vision" else PLACES
    tower["embeddings.position_embedding.weight"] = random.normal(0, strength / 10, (places, WIDTH))
    if side == "vision":
        norm("post_layernorm")
        norm("head.layernorm")
        linear("head.attention.in_proj", outputs=3 * WIDTH, joint="_")
        linear("head.attention.out_proj")
        feed_forward("head")
        tower["head.probe"] = random.normal(0, 1, (1, 1, WIDTH))
    else:
        norm("final_layer_norm")
        linear("head")
    return tower


def _axes():
    """Orthonormal rows that each sum to zero, so that layer norms leave their directions alone."""
    rows = np.random.default_rng(1).normal(size=(WIDTH, WIDTH))
    return np.linalg.qr(np.column_stack([np.ones(WIDTH), rows]))[0].T[1:]


def _see_colours(tower, vocabulary, random):
    colour = np.tile((_axes()[:3].T / PATCH**2)[:, :, None, None], (PATCH, PATCH))
    texture = np.einsum("aw,acyx->wcyx", _axes()[3:19], random.normal(size=(16, 3, PATCH, PATCH)))
    texture -= texture.mean(axis=(2, 3), keepdims=True)
    tower["embeddings.patch_embedding.weight"] = colour + texture * 0.15
    tower["embeddings.patch_embedding.bias"] = np.zeros(WIDTH)
    tower["head.attention.in_proj_weight"][2 * WIDTH :] += np.eye(WIDTH)
    tower["head.attention.out_proj.weight"] += np.eye(WIDTH)


def _read_colours(tower, vocabulary, random):
    table = random.normal(0, 0.1, (len(vocabulary), 12)) @ _axes()[19:]
    table[[vocabulary[token] for token in ["▁", "<pad>", "<eos>"]]] = 0
    for word, colour in ({name: name for name in COLOURS} | SYNONYMS).items():
        table[vocabulary[word]] = (np.array(COLOURS[colour]) / 127.5 - 1) @ _axes()[:3]
    tower["embeddings.token_embedding.weight"] = table
    # Even attention in the first layer carries the sum of the words to the last place.
    for part in ("v", "out"):
        tower[f"encoder.layers.0.self_attn.{part}_proj.weight"] += np.eye(WIDTH)
    tower["embeddings.position_embedding.weight"] *= 1e-3
    tower["head.weight"] += np.eye(WIDTH)
