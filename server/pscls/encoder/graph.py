"""A small builder of ONNX graphs, with the project's one way of quantising a linear layer."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

# Without VNNI, x86 adds two products of an unsigned and a signed byte in 16 bits. With weights
# of 7 bits that sum cannot saturate (2 * 255 * 63 < 2**15), so all processors get the same one.
WEIGHT_LIMIT = 63

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention", "RotaryEmbedding"}


class Graph:
    """Values are known by their names. An array given as an input becomes a constant."""

    input = "input"

    def __init__(self, input_type: type[np.generic]) -> None:
        self._input_type = helper.np_dtype_to_tensor_dtype(np.dtype(input_type))
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        return self._node("Split", (value,), parts, {"axis": -1, "num_outputs": parts})

    def norm(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.node("LayerNormalization", value, weight, bias, epsilon=1e-5)

    def linear(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.node("Add", self.node("MatMul", value, weight.T), bias)

    def int8_linear(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """Weights get a scale for each output; activations get one for each call."""
        scale = np.abs(weight).max(axis=1) / WEIGHT_LIMIT
        integers = np.round(weight.T / scale).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", value, integers, scale, "", bias)

    def serialise(self, outputs: list[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "pscls",
            [helper.make_tensor_value_info(self.input, self._input_type, None)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()

    def _node(
        self,
        operator: str,
        inputs: tuple[str | np.ndarray, ...],
        count: int,
        attributes: dict[str, Any],
    ) -> list[str]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{index}" for index in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs
