import io
import json
import shutil

import numpy as np
import onnx
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import load_file
from scipy.special import softmax

from apps.core.errors import RefusedError
from apps.evaluation import vector_cache
from apps.jobs import scheduler
from apps.vision.model import loading, tokenizer
from tests.support.vision import HEADS, LAYERS, PATCH, PLACES, SIDE, coloured, write_model

pytestmark = pytest.mark.usefixtures("seeing")


class SlowTower:
    """The transformer as its paper writes it."""

    def __init__(self, folder, side):
        weights = load_file(folder / "model.safetensors").items()
        self.w = {name.removeprefix(f"{side}_model."): each for name, each in weights}

    def linear(self, x, name):
        return x @ self.w[f"{name}.weight"].T + self.w[f"{name}.bias"]

    def norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * self.w[f"{name}.weight"] + self.w[f"{name}.bias"]

    def mlp(self, x, name):
        x = self.linear(x, f"{name}.mlp.fc1")
        x = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
        return self.linear(x, f"{name}.mlp.fc2")

    def attend(self, *qkv):
        heads = zip(*(np.split(part, HEADS, axis=1) for part in qkv), strict=True)
        return np.hstack([softmax(q @ k.T / q.shape[1] ** 0.5, axis=1) @ v for q, k, v in heads])

    def encode(self, x):
        x = x + self.w["embeddings.position_embedding.weight"]
        for name in (f"encoder.layers.{layer}" for layer in range(LAYERS)):
            h = self.norm(x, f"{name}.layer_norm1")
            h = self.attend(*(self.linear(h, f"{name}.self_attn.{part}_proj") for part in "qkv"))
            x = x + self.linear(h, f"{name}.self_attn.out_proj")
            x = x + self.mlp(self.norm(x, f"{name}.layer_norm2"), name)
        return x

    def picture(self, image):
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)) / 127.5 - 1
        kernel, starts = self.w["embeddings.patch_embedding.weight"], range(0, SIDE, PATCH)
        patches = [pixels[y : y + PATCH, x : x + PATCH] for y in starts for x in starts]
        x = self.norm(self.encode(np.einsum("pyxc,wcyx->pw", patches, kernel)), "post_layernorm")
        w, b = (np.split(self.w[f"head.attention.in_proj_{n}"], 3) for n in ("weight", "bias"))
        x = self.attend(
            self.w["head.probe"][0] @ w[0].T + b[0], x @ w[1].T + b[1], x @ w[2].T + b[2]
        )
        x = self.linear(x, "head.attention.out_proj")
        return (x + self.mlp(self.norm(x, "head.layernorm"), "head"))[0]

    def text(self, tokens):
        return self.linear(self.norm(self.encode(tokens), "final_layer_norm")[-1], "head")


@pytest.mark.parametrize(("quantised", "least"), [(False, 0.99999), (True, 0.98)])
def test_both_towers_match_a_plain_transformer(tmp_path, quantised, least):
    folder = write_model(tmp_path / "strong", seed=3, strength=0.15)
    encoder = loading.install(str(folder), quantised=quantised)
    image = Image.open(io.BytesIO(coloured("pink", seed=1)))
    pairs = [
        (encoder.picture(image), SlowTower(folder, "vision").picture(image)),
        (encoder.text("a red"), SlowTower(folder, "text").text(encoder.text_tokens("a red")[0])),
    ]
    for vector, expected in pairs:
        assert vector @ expected / np.linalg.norm(expected) > least


@pytest.fixture(scope="module")
def both_tokenizers(tiny_model):
    path = tiny_model / "tokenizer.json"
    ours = tokenizer.Tokenizer(**tokenizer.tables(json.loads(path.read_text())))
    return ours, tokenizers.Tokenizer.from_file(str(path)).compile()


@given(st.lists(st.sampled_from(["red", "re", "green", " ", "o", "犬", "é", "🐕", "rojo"])))
def test_tokens_match_the_tokenizers_library(both_tokenizers, parts):
    ours, library = both_tokenizers
    expected = [*list(library.encode("".join(parts)).ids)[: PLACES - 1], 1]
    assert ours.encode("".join(parts), PLACES) == expected + [0] * (PLACES - len(expected))


def test_texts_lie_near_the_pictures_that_they_describe():
    pictures = vector_cache.file_vectors([coloured("red"), coloured("blue")])
    words = vector_cache.configured_encoder().words(["Red", "blau", "zebra"])
    red, blue, zebra = words @ pictures.T
    assert red[0] > 0.8 > 0 > red[1]
    assert blue[1] > 0.8 > 0 > blue[0]
    assert np.abs(zebra).max() < 0.3


def test_a_folder_that_is_not_a_model_is_refused_by_name(tmp_path):
    with pytest.raises(RefusedError, match=r"lacks config\.json"):
        loading.install(str(tmp_path))
    broken = write_model(tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(RefusedError, match="damaged"):
        loading.install(str(broken))


def write_export(folder, model, kernel, table):
    """A stock export in one file: the pixels' mean colour, and the mean of the tokens' rows."""
    graph = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17]>
        both (int64[n, p] input_ids, float[m, 3, h, w] pixel_values, int64[n, p] attention_mask)
            => (float[n, m] logits, float[n, d] text_embeds, float[m, d] image_embeds) {
            colours = ReduceMean <axes = [2, 3], keepdims = 0> (pixel_values)
            image_embeds = MatMul(colours, kernel)
            shown = Mul(input_ids, attention_mask)
            rows = Gather(table, shown)
            text_embeds = ReduceMean <axes = [1], keepdims = 0> (rows)
            turned = Transpose(image_embeds)
            logits = MatMul(text_embeds, turned)
        }""")
    weights = {"kernel": kernel, "table": table}
    graph.graph.initializer.extend(onnx.numpy_helper.from_array(weights[n], n) for n in weights)
    (folder / "onnx").mkdir(parents=True)
    onnx.save(graph, folder / "onnx" / "model.onnx")
    shutil.copy(model / "tokenizer.json", folder)
    text = {"hidden_size": kernel.shape[1], "max_position_embeddings": PLACES}
    config = {"text_config": text, "vision_config": {"image_size": SIDE}}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_a_stock_onnx_export_serves_the_site(owner, settings, tiny_model, tmp_path):
    ids = json.loads((tiny_model / "tokenizer.json").read_text())["model"]["vocab"]
    kernel = np.eye(3, 32, dtype=np.float32)
    table = np.random.default_rng(0).normal(size=(len(ids), 32)).astype(np.float32)
    table[:, :3], table[:2] = 0, 0
    table[[ids["red"], ids["blue"]]] = 2 * kernel[[0, 2]] - kernel.sum(axis=0)
    settings.VISION_MODEL = str(write_export(tmp_path / "export", tiny_model, kernel, table))

    red, blue = owner.upload(data=coloured("red")), owner.upload(data=coloured("blue"))
    scheduler.run_until_idle()
    assert owner.get("search/model/").json()["state"] == "ready"
    assert (owner.finds("red", weak=True)[0], owner.finds("blue", weak=True)[0]) == (red, blue)

    (tmp_path / "export/onnx/model.onnx").write_bytes(b"half a download")
    broken = shutil.copytree(tmp_path / "export", tmp_path / "broken")
    with pytest.raises(RefusedError, match="damaged"):
        loading.install(str(broken))
