"""From the region head's outputs to regions."""

from typing import NamedTuple

import numpy as np

from pscls.annotation import Region
from pscls.classes import SCOP_CLASSES
from pscls.encoder.logits import log_softmax

BLOCK = 4
"""The region head reads and labels blocks of this many residues."""

NOT_FOLDED = len(SCOP_CLASSES)
"""The head's outputs are the seven classes, this state, and whether a domain starts here."""
BOUNDARY = NOT_FOLDED + 1


class Settings(NamedTuple):
    shortest: int = 8
    """The fewest blocks in a region."""
    boundary_weight: float = 2.0
    """A cut scores its log-odds of being a boundary, times this. A block's state counts once."""


DEFAULTS = Settings()


def block_means(values: np.ndarray) -> np.ndarray:
    """The last residues are left out when they do not fill a block."""
    blocks = len(values) // BLOCK
    return values[: blocks * BLOCK].reshape(blocks, BLOCK, *values.shape[1:]).mean(axis=1)


def segment(logits: np.ndarray, length: int, settings: Settings = DEFAULTS) -> list[Region]:
    """The best division into stretches of one state each."""
    scores = log_softmax(logits[:, :BOUNDARY])
    disorder = np.exp(scores[:, NOT_FOLDED])
    cuts = settings.boundary_weight * logits[:, BOUNDARY]
    return [
        Region(
            start * BLOCK,
            end * BLOCK if end < len(logits) else length,
            state != NOT_FOLDED,
            float(disorder[start:end].mean()),
        )
        for start, end, state in _best_path(scores, cuts, min(settings.shortest, len(logits)))
    ]


def _best_path(scores: np.ndarray, cuts: np.ndarray, shortest: int) -> list[tuple[int, int, int]]:
    """(start, end, state) of the stretches whose scores and cuts sum highest, in linear time."""
    blocks, states = scores.shape
    totals = np.concatenate([np.zeros((1, states)), scores.cumsum(axis=0, dtype=np.float64)])
    # A stretch is worth totals[end] - totals[start]. `opening` is the best score of all before
    # a start, less that second term; `best_opening` is its running maximum.
    opening = np.full_like(totals, -np.inf)
    opening[0] = 0
    best_opening = np.zeros_like(totals)
    # No stretch is shorter than a step, so a step's ends depend on earlier steps alone.
    for first in range(shortest, blocks - shortest + 1, shortest):
        ends = np.arange(first, min(first + shortest, blocks - shortest + 1))
        best = (best_opening[ends - shortest] + totals[ends]).max(axis=1) + cuts[ends]
        opening[ends] = best[:, None] - totals[ends]
        best_opening[ends] = np.maximum(
            np.maximum.accumulate(opening[ends]), best_opening[first - 1]
        )

    path: list[tuple[int, int, int]] = []
    end = blocks
    while end:
        state = int((best_opening[end - shortest] + totals[end]).argmax())
        start = int(opening[: end - shortest + 1, state].argmax())
        if path and state == path[-1][2] == NOT_FOLDED:
            end = path.pop()[1]
        path.append((start, end, state))
        end = start
    return path[::-1]
