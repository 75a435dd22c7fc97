"""Writing an ONNX graph one operator at a time, with matrix products in three precisions."""

from enum import Enum, auto
from pathlib import Path
from typing import IO, Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"
CONTRIBUTED = {"DynamicQuantizeMatMul", "FastGelu", "MatMulNBits", "MultiHeadAttention"}
INLINE_BYTES = 1024
PAGE_BYTES = 2**16
BLOCK = 128
# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LEVELS = 63


class Precision(Enum):
    FULL = auto()
    BLOCKS = auto()  # 8 bits, with a scale for each block of a token: outliers do little harm
    WHOLE = auto()  # 8 bits, with one scale for all tokens: the fastest


class Graph:
    """Weights go straight to the file `weights`, so that a whole tower is never in memory."""

    def __init__(self, weights: IO[bytes]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def apply(self, operator: str, *inputs: str | np.ndarray, name: str = "", **how: Any) -> str:
        """Add an operator and return the name of its result."""
        name = name or f"result{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = MICROSOFT if operator in CONTRIBUTED else ""
        self._nodes.append(helper.make_node(operator, names, [name], domain=domain, **how))
        return name

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray, precision: Precision) -> str:
        """Return x @ weight.T + bias."""
        if precision is Precision.FULL:
            return self.apply("Add", self.apply("MatMul", x, weight.T), bias)
        if precision is Precision.WHOLE:
            levels, scales = _rounded(weight, WEIGHT_LEVELS)
            weights = levels.astype(np.int8).T
            return self.apply("DynamicQuantizeMatMul", x, weights, scales, "", bias)
        outputs, inputs = weight.shape
        blocks = np.pad(weight, [(0, 0), (0, -inputs % BLOCK)]).reshape(outputs, -1, BLOCK)
        levels, scales = _rounded(blocks, 127)
        return self.apply(
            "MatMulNBits", x, (levels + 128).astype(np.uint8), scales, "", "", bias,
            K=inputs, N=outputs, bits=8, block_size=BLOCK, accuracy_level=4,
        )  # fmt: skip

    def serialized(self, input_shape: list[int], outputs: list[str]) -> bytes:
        """Return the model. Its one input is called `tokens`."""
        inputs = [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, input_shape)]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "tower", inputs, results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes <= INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % PAGE_BYTES))
        tensor = TensorProto(name=name, dims=array.shape, data_location=TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        file = Path(self._weights.name).name
        place = {"location": file, "offset": self._weights.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._weights.write(array.tobytes())
        self._constants.append(tensor)
        return name


def _rounded(weights: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Return whole numbers within ±levels, and for each run along the last axis their scale."""
    scales = np.maximum(np.abs(weights).max(axis=-1), 1e-12) / levels
    return np.rint(weights / scales[..., None]), scales
