"""SigLIP's two transformers as ONNX graphs, built from the published weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import safe_open

from apps.vision.model.graph import Graph, Precision
from apps.vision.model.source import WEIGHTS

# How much of a channel's range moves from the activations into the weights (SmoothQuant).
SMOOTHING = 0.7
# Rounding errors in the first layers can change which patches later hold the outliers.
CAREFUL_LAYERS = 2
# A second feed-forward product whose inputs pass this has outliers that one scale cannot span.
CALM_PEAK = 10

Peaks = Mapping[str, np.ndarray]


def read_weight(folder: Path, name: str, rows: slice = slice(None)) -> np.ndarray:
    # Opened for each tensor, because pages of a mapped file stay resident until it is closed.
    with safe_open(folder / WEIGHTS, "np") as file:
        return file.get_slice(name)[rows].astype(np.float32)


def weight_shape(folder: Path, name: str) -> list[int]:
    with safe_open(folder / WEIGHTS, "np") as file:
        return file.get_slice(name).get_shape()


class Tower:
    """Writes the `vision` or the `text` tower. It maps `tokens` to `vector`.

    With `peaks`, the largest input that each product's channels saw on sample inputs, most
    products are quantised whole. Without, all are in `precision`, and those peaks are outputs too.
    """

    def __init__(
        self, folder: Path, side: str, precision: Precision, peaks: Peaks | None = None
    ) -> None:
        self.folder, self.side, self.precision, self.peaks = folder, side, precision, peaks
        config = json.loads((folder / "config.json").read_bytes())[f"{side}_config"]
        self.layers = config.get("num_hidden_layers", 12)
        self.heads = config.get("num_attention_heads", 12)
        self.epsilon = config.get("layer_norm_eps", 1e-6)
        self.watched: list[str] = []

    def write(self, path: Path) -> None:
        with path.with_suffix(".weights").open("wb") as weights:
            self.graph = Graph(weights)
            positions = self._weight("embeddings.position_embedding.weight")
            x, shape = "tokens", [1, *positions.shape]
            if self.side == "vision":
                kernel, bias = self._pair("embeddings.patch_embedding")
                kernel = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
                x, shape[2] = self.graph.linear(x, kernel, bias, Precision.FULL), kernel.shape[1]
            x = self.graph.apply("Add", x, positions)
            for layer in range(self.layers):
                x = self.graph.apply("Add", x, self._attention(x, layer))
                x = self.graph.apply("Add", x, self._feed_forward(x, layer))
            pooled = self._probed(x) if self.side == "vision" else self._last_place(x)
            self.graph.apply("Identity", pooled, name="vector")
            path.write_bytes(self.graph.serialized(shape, ["vector", *self.watched]))

    def _attention(self, x: str, layer: int) -> str:
        name, precision = f"encoder.layers.{layer}", self._precision(layer)
        roles = ("q", "k", "v", "out")
        query, key, value, out = (self._pair(f"{name}.self_attn.{role}_proj") for role in roles)
        before = self._smoothing(f"{name}.qkv", np.concatenate([query[0], key[0], value[0]]))
        after = self._smoothing(f"{name}.out", out[0])
        x = self._watch(f"{name}.qkv", self._normalised(x, f"{name}.layer_norm1", before))
        value = (value[0] / after[:, None], value[1] / after)
        parts = [self.graph.linear(x, w * before, b, precision) for w, b in (query, key, value)]
        x = self.graph.apply("MultiHeadAttention", *parts, num_heads=self.heads)
        return self.graph.linear(self._watch(f"{name}.out", x), out[0] * after, out[1], precision)

    def _feed_forward(self, x: str, layer: int) -> str:
        name, precision = f"encoder.layers.{layer}", self._precision(layer)
        weight, bias = self._pair(f"{name}.mlp.fc1")
        scales = self._smoothing(f"{name}.fc1", weight)
        x = self._watch(f"{name}.fc1", self._normalised(x, f"{name}.layer_norm2", scales))
        x = self.graph.apply("FastGelu", self.graph.linear(x, weight * scales, bias, precision))
        x = self._watch(f"{name}.fc2", x)
        weight, bias = self._pair(f"{name}.mlp.fc2")
        if self.peaks and self.peaks[f"{name}.fc2"].max() > CALM_PEAK:
            precision = self.precision
        if precision is Precision.WHOLE:
            scales = self._smoothing(f"{name}.fc2", weight)
            x, weight = self.graph.apply("Mul", x, 1 / scales), weight * scales
        return self.graph.linear(x, weight, bias, precision)

    def _probed(self, x: str) -> str:
        """Attention pooling. Its query is constant, so no patch's key or value is ever formed."""
        apply = self.graph.apply
        weights = np.split(self._weight("head.attention.in_proj_weight"), 3)
        biases = np.split(self._weight("head.attention.in_proj_bias"), 3)
        probe = self._weight("head.probe").ravel()
        query = (weights[0] @ probe + biases[0]).reshape(self.heads, -1)
        keys, values = (each.reshape(*query.shape, -1) for each in weights[1:])
        probes = np.einsum("hd,hdw->wh", query, keys) / query.shape[1] ** 0.5
        x = self._normalised(x, "post_layernorm")
        shares = apply("Softmax", apply("Transpose", apply("MatMul", x, probes), perm=[2, 0, 1]))
        x = apply("MatMul", apply("MatMul", shares, x), values.transpose(0, 2, 1))
        x = apply("Add", apply("Reshape", x, np.array([1, -1])), biases[2])
        x = self._exact(x, "head.attention.out_proj")
        hidden = self._exact(self._normalised(x, "head.layernorm"), "head.mlp.fc1")
        return apply("Add", x, self._exact(apply("FastGelu", hidden), "head.mlp.fc2"))

    def _last_place(self, x: str) -> str:
        x = self.graph.apply("Gather", x, np.array(-1), axis=1)
        return self._exact(self._normalised(x, "final_layer_norm"), "head")

    def _precision(self, layer: int) -> Precision:
        return Precision.WHOLE if self.peaks and layer >= CAREFUL_LAYERS else self.precision

    def _smoothing(self, name: str, weight: np.ndarray) -> np.ndarray:
        """Return what to divide each input channel by, and multiply its weights by."""
        if not self.peaks:
            return np.ones(weight.shape[1], np.float32)
        largest = np.maximum(np.abs(weight).max(axis=0), 1e-5)
        return np.maximum(self.peaks[name], 1e-3) ** SMOOTHING / largest ** (1 - SMOOTHING)

    def _watch(self, name: str, x: str) -> str:
        if self.precision is not Precision.FULL and not self.peaks:
            sizes = self.graph.apply("Abs", x)
            peaks = self.graph.apply("ReduceMax", sizes, name=name, axes=[0, 1], keepdims=0)
            self.watched.append(peaks)
        return x

    def _normalised(self, x: str, name: str, divisors: np.ndarray | float = 1.0) -> str:
        gain, bias = (each / divisors for each in self._pair(name))
        return self.graph.apply("LayerNormalization", x, gain, bias, epsilon=self.epsilon)

    def _exact(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self._pair(name), Precision.FULL)

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _weight(self, name: str) -> np.ndarray:
        return read_weight(self.folder, f"{self.side}_model.{name}")
