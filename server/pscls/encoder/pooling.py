"""One vector for a stretch of residues: statistics of its states and of its secondary structure."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

_HELIX, _STRAND = 0, 1
_SHORTEST_ELEMENT = np.array([4, 2, np.inf])  # a run of coil is never an element
_PRIOR_RESIDUES = 3
_PAIRS = ["".join(word) for word in product("HE", repeat=2)]
_TRIPLES = ["".join(word) for word in product("HE", repeat=3)]
_MEASURES = [
    "log-length",
    *(f"{state}{moment}" for moment in ("", "-squared") for state in ("helix", "strand", "coil")),
    *(f"{word}-{scale}" for scale in ("share", "log-count") for word in _PAIRS + _TRIPLES),
    *(
        f"{state}-{measure}"
        for state in ("helix", "strand")
        for measure in ("log-count", "log-longest", "mean-length")
    ),
]


class Pooling(NamedTuple):
    """The layers that each statistic is taken of."""

    mean: tuple[int, ...]
    helix: tuple[int, ...]
    """The mean, weighted by the probability of helix."""
    strand: tuple[int, ...]
    max: tuple[int, ...]

    def names(self) -> list[str]:
        return [
            f"layer{layer}-{kind}" for kind, layers in self._asdict().items() for layer in layers
        ]

    def columns(self, width: int) -> list[str]:
        states = [f"{name}:{index}" for name in self.names() for index in range(width)]
        return states + [f"structure:{measure}" for measure in _MEASURES]

    def pool(self, states: Mapping[int, np.ndarray], structure: np.ndarray) -> np.ndarray:
        parts = [
            *(states[layer].mean(axis=0) for layer in self.mean),
            *(_weighted_mean(states[layer], structure[:, _HELIX]) for layer in self.helix),
            *(_weighted_mean(states[layer], structure[:, _STRAND]) for layer in self.strand),
            *(states[layer].max(axis=0) for layer in self.max),
            _measures(structure),
        ]
        return np.concatenate(parts).astype(np.float16)


def _weighted_mean(states: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Tends to the plain mean where the weights vanish."""
    weights = weights + np.float32(_PRIOR_RESIDUES / len(weights))
    # Not a matrix product, which would start BLAS's threads beside the encoder's.
    return np.einsum("r,rv->v", weights / weights.sum(), states)


def _measures(structure: np.ndarray) -> np.ndarray:
    """The content of helix and strand, and the order and sizes of their elements."""
    states = structure.argmax(axis=1)
    edges = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
    kinds, lengths = states[edges[:-1]], np.diff(edges)
    is_element = lengths >= _SHORTEST_ELEMENT[kinds]
    kinds, lengths = kinds[is_element], lengths[is_element]
    pairs = 2 * kinds[:-1] + kinds[1:]
    triples = 2 * pairs[:-1] + kinds[2:]
    words = np.concatenate([np.bincount(pairs, minlength=4), np.bincount(triples, minlength=8)])
    sizes = [
        (np.log1p(len(runs)), np.log1p(runs.max(initial=0)), runs.sum() / (len(runs) + 1))
        for runs in (lengths[kinds == _HELIX], lengths[kinds == _STRAND])
    ]
    return np.concatenate(
        [
            [np.log(len(states))],
            structure.mean(axis=0),
            np.square(structure).mean(axis=0),
            words / (len(kinds) + 1),
            np.log1p(words),
            *sizes,
        ]
    )
