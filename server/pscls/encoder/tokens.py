"""A sequence as ESM-2's tokens, and the overlapping windows that it is read in."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_START, _END, _UNKNOWN = 0, 2, 3
_LETTERS = b"LAGVSERTIDPKQNFYMHWCX"
_TOKENS = np.full(256, _UNKNOWN, np.int64)
_TOKENS[list(_LETTERS)] = range(4, 4 + len(_LETTERS))


def letter_tokens(letters: str) -> np.ndarray:
    return _TOKENS[np.frombuffer(letters.encode("ascii"), np.uint8)]


def tokenize(sequence: str) -> np.ndarray:
    return np.concatenate([[_START], letter_tokens(sequence), [_END]])


class Window(NamedTuple):
    read: slice
    """The tokens that the model is given."""
    kept: slice
    """Those of its outputs that are used. Together they cover each residue once."""


def windows(tokens: int, size: int, overlap: int) -> list[Window]:
    """The fewest windows of about equal length, none longer than `size`."""
    count = max(1, math.ceil((tokens - overlap) / (size - overlap)))
    starts = [(tokens - overlap) * index // count for index in range(count + 1)]
    return [
        Window(
            read=slice(start, following + overlap),
            kept=slice(
                overlap // 2 if index > 0 else 1,
                -(overlap // 2) if index < count - 1 else -1,
            ),
        )
        for index, (start, following) in enumerate(pairwise(starts))
    ]
