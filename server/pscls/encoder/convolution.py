"""A head as an ONNX graph: a projection, then residual convolutions that see ever further."""

from itertools import count
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from pscls.encoder.graph import Graph


def head_graph(path: Path) -> bytes:
    """From states (1, n, values) to logits (1, n, outputs). `training/head.py` fits the weights."""
    weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}

    def parameters(name: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    graph = Graph(np.float32)
    state = graph.int8_linear(graph.input, *parameters("project"))
    for index in count():
        if f"convolutions.{index}.weight" not in weights:
            break
        kernel, bias = parameters(f"convolutions.{index}")
        dilation = 2**index
        padding = dilation * (kernel.shape[-1] // 2)
        value = graph.node("Gelu", graph.norm(state, *parameters(f"norms.{index}")))
        value = graph.node("Transpose", value, perm=[0, 2, 1])
        value = graph.node("Conv", value, kernel, bias, dilations=[dilation], pads=[padding] * 2)
        state = graph.node("Add", state, graph.node("Transpose", value, perm=[0, 2, 1]))
    value = graph.node("Gelu", graph.norm(state, *parameters("norm")))
    return graph.serialise([graph.linear(value, *parameters("output"))])
