"""The two kinds of network that an encoder is made of."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pscls.encoder.checkpoints import Checkpoint
from pscls.encoder.runtime import Network
from pscls.encoder.tokens import tokenize, windows


@dataclass(frozen=True)
class Backbone(Network):
    """ESM-2, as deep as the last of `layers`."""

    checkpoint: Checkpoint
    layers: tuple[int, ...]
    window: int
    overlap: int

    def identity(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint.repository,
            "revision": self.checkpoint.revision,
            "layers": list(self.layers),
            "precision": "int8 with 7-bit weights",
            "window": self.window,
            "overlap": self.overlap,
        }

    def build(self) -> bytes:
        from pscls.encoder.esm import esm_graph

        return esm_graph(self.checkpoint, self.layers, self.window)

    def read(self, sequence: str) -> list[np.ndarray]:
        """The states and, from the last layer, the logits. Each has a row for every residue."""
        tokens = tokenize(sequence)
        arrays: list[np.ndarray] = []
        done = 0
        for window in windows(len(tokens), self.window, self.overlap):
            parts = [output[window.kept] for output in self.run(tokens[window.read])]
            arrays = arrays or [np.empty((len(sequence), p.shape[1]), p.dtype) for p in parts]
            for array, part in zip(arrays, parts, strict=True):
                array[done : done + len(part)] = part
            done += len(parts[0])
        return arrays


@dataclass(frozen=True)
class Head(Network):
    """A small convolutional network over a backbone's states. Its weights ship in the package."""

    name: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name("heads") / f"{self.name}.safetensors"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    def identity(self) -> dict[str, Any]:
        return {"head": self.digest}

    def build(self) -> bytes:
        from pscls.encoder.convolution import head_graph

        return head_graph(self.path)
