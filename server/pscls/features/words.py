"""Families that describe a sequence's words of one and two letters (Wang 2021).

A word that holds a letter outside the alphabet, such as X, takes up its place and is not counted.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from pscls.features.family import Family
from pscls.sequences import AMINO_ACIDS

_BY_HYDROPHILICITY = {"I": "FILMV", "E": "DEHKNQR", "A": "ACGPSTWY"}
_REDUCED = "".join(_BY_HYDROPHILICITY)
_REDUCE = str.maketrans({a: kind for kind, acids in _BY_HYDROPHILICITY.items() for a in acids})


def reduce_alphabet(sequence: str) -> str:
    """The sequence as internal, external and ambivalent residues."""
    return sequence.translate(_REDUCE)


def _words(alphabet: str) -> list[str]:
    return [*alphabet, *map("".join, product(alphabet, repeat=2))]


def _occurrences(sequence: str, alphabet: str) -> tuple[np.ndarray, np.ndarray]:
    """Each occurrence of a word: its index in `_words`, and where it starts."""
    codes = np.full(256, -1)
    codes[list(alphabet.encode())] = range(len(alphabet))
    letters = codes[np.frombuffer(sequence.encode(), np.uint8)]
    singles = np.flatnonzero(letters >= 0)
    doubles = np.flatnonzero((letters[:-1] >= 0) & (letters[1:] >= 0))
    pairs = len(alphabet) * (1 + letters[doubles]) + letters[doubles + 1]
    return np.concatenate([letters[singles], pairs]), np.concatenate([singles, doubles])


def _content(sequence: str, alphabet: str) -> np.ndarray:
    size = len(alphabet)
    words, _ = _occurrences(sequence, alphabet)
    places = np.repeat([len(sequence), max(len(sequence) - 1, 1)], [size, size**2])
    return np.bincount(words, minlength=size + size**2) / places


def _position(sequence: str, alphabet: str, max_distance: int) -> np.ndarray:
    """sqrt(D) / E: the semi-variance and semi-mean of the distances between a word's repeats."""
    size = len(alphabet) * (1 + len(alphabet))
    words, starts = _occurrences(sequence, alphabet)
    order = np.argsort(words, kind="stable")
    repeats = np.diff(words[order]) == 0
    repeated, distances = words[order][1:][repeats], np.diff(starts[order])[repeats]
    near = np.where(distances <= max_distance, distances, 0)
    count, total, squares = (np.bincount(repeated, near**power, size) for power in range(3))
    # With E = total / count and D = squares / count - E^2, in whole numbers until the root.
    return np.sqrt(count * squares - total**2) / np.maximum(total, 1)


@dataclass(frozen=True)
class Content(Family):
    """How often each word occurs."""

    name = "content"
    reads = "sequence"

    def columns(self) -> list[str]:
        return [f"content:{word}" for word in _words(AMINO_ACIDS)]

    def _values(self, profile: str) -> np.ndarray:
        return _content(profile, AMINO_ACIDS)


@dataclass(frozen=True)
class Position(Family):
    """How unevenly each word's close repeats are spaced."""

    name = "position"
    reads = "sequence"
    max_distance: int = 5

    def columns(self) -> list[str]:
        return [f"position:{word}" for word in _words(AMINO_ACIDS)]

    def _values(self, profile: str) -> np.ndarray:
        return _position(profile, AMINO_ACIDS, self.max_distance)


@dataclass(frozen=True)
class Reduced(Family):
    """Content and position of the sequence rewritten by hydrophilicity."""

    name = "reduced"
    reads = "sequence"
    max_distance: int = 5

    def columns(self) -> list[str]:
        kinds = ("content", "position")
        return [f"reduced:{kind}:{word}" for kind in kinds for word in _words(_REDUCED)]

    def _values(self, profile: str) -> np.ndarray:
        reduced = reduce_alphabet(profile)
        return np.concatenate(
            [_content(reduced, _REDUCED), _position(reduced, _REDUCED, self.max_distance)]
        )
