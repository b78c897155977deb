"""ESM-2 as an ONNX graph, built straight from its checkpoint."""

from collections.abc import Sequence

import numpy as np
from safetensors import safe_open

from pscls.encoder.checkpoints import Checkpoint
from pscls.encoder.graph import Graph

_HEADS = 20
_EMBEDDINGS = "esm.embeddings.word_embeddings.weight"
_FREQUENCIES = "esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq"
_UNMASKED_SHARE = np.float32(1 - 0.15 * 0.8)  # ESM's token dropout, when nothing is masked


def esm_graph(checkpoint: Checkpoint, layers: Sequence[int], window: int) -> bytes:
    """From tokens (1, n) to the normalised states of `layers` side by side, (1, n, values).

    A graph that reaches the last layer also gives the logits of the tokens.
    """
    with safe_open(checkpoint.weights(), "numpy") as weights:
        model = _Esm(weights, checkpoint.width, window)
        states = [model.embed()]
        for index in range(max(layers)):
            states.append(model.layer(states[-1], f"esm.encoder.layer.{index}"))
        outputs = [model.side_by_side([states[layer] for layer in layers])]
        if max(layers) == checkpoint.depth:
            outputs.append(model.logits(states[-1]))
    return model.graph.serialise(outputs)


class _Esm:
    def __init__(self, weights: safe_open, width: int, window: int) -> None:
        self.graph = Graph(np.int64)
        self._tensor = weights.get_tensor
        self._width = width
        # ESM rotates each value with its partner in the other half of the head. With partners
        # made neighbours, one call rotates all heads. Their dot products stay the same.
        self._partners = np.arange(width).reshape(_HEADS, 2, -1).transpose(0, 2, 1).ravel()
        angles = np.outer(np.arange(window), np.tile(self._tensor(_FREQUENCIES), _HEADS))
        first_position = np.zeros(1, np.int64)
        tables = (np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32))
        self._rotation = [self.graph.constant(array) for array in (first_position, *tables)]

    def embed(self) -> str:
        return self.graph.node("Gather", self._tensor(_EMBEDDINGS) * _UNMASKED_SHARE, Graph.input)

    def layer(self, state: str, name: str) -> str:
        state = self.graph.node("Add", state, self._attention(state, f"{name}.attention"))
        return self.graph.node("Add", state, self._feed_forward(state, name))

    def side_by_side(self, states: list[str]) -> str:
        ones, zeros = np.ones(self._width, np.float32), np.zeros(self._width, np.float32)
        normalised = [self.graph.norm(state, ones, zeros) for state in states]
        return self.graph.node("Concat", *normalised, axis=-1)

    def logits(self, state: str) -> str:
        graph = self.graph
        value = graph.norm(state, *self._parameters("esm.encoder.emb_layer_norm_after"))
        value = graph.node("Gelu", graph.linear(value, *self._parameters("lm_head.dense")))
        value = graph.norm(value, *self._parameters("lm_head.layer_norm"))
        return graph.linear(value, self._tensor(_EMBEDDINGS), self._tensor("lm_head.bias"))

    def _attention(self, state: str, name: str) -> str:
        graph = self.graph
        projections = (
            [array[self._partners] for array in self._parameters(f"{name}.self.query")],
            [array[self._partners] for array in self._parameters(f"{name}.self.key")],
            self._parameters(f"{name}.self.value"),
        )
        packed = map(np.concatenate, zip(*projections, strict=True))
        normalised = graph.norm(state, *self._parameters(f"{name}.LayerNorm"))
        query, key, value = graph.split(graph.int8_linear(normalised, *packed), 3)
        query, key = (
            graph.node("RotaryEmbedding", vectors, *self._rotation, interleaved=1, num_heads=1)
            for vectors in (query, key)
        )
        mixed = graph.node("MultiHeadAttention", query, key, value, num_heads=_HEADS)
        return graph.int8_linear(mixed, *self._parameters(f"{name}.output.dense"))

    def _feed_forward(self, state: str, name: str) -> str:
        graph = self.graph
        value = graph.norm(state, *self._parameters(f"{name}.LayerNorm"))
        value = graph.int8_linear(value, *self._parameters(f"{name}.intermediate.dense"))
        value = graph.node("Gelu", value)
        return graph.int8_linear(value, *self._parameters(f"{name}.output.dense"))

    def _parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
