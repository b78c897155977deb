"""Families computed from a position-specific scoring matrix (Liu 2016)."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from pscls.features.family import Family
from pscls.sequences import AMINO_ACIDS

_PAIRS = list(product(AMINO_ACIDS, repeat=2))


def _logistic(pssm: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-pssm.astype(np.float64)))


def _pair_sums(profile: np.ndarray, distance: int) -> np.ndarray:
    """For each pair of columns, the sum of products of rows `distance` apart."""
    return (profile[:-distance].T @ profile[distance:]).ravel()


def _pair_count(profile: np.ndarray, distance: int) -> int:
    """What a sum over pairs of rows is divided by. An empty sum stays 0."""
    return max(len(profile) - distance, 1)


@dataclass(frozen=True)
class GapDPC(Family):
    """Gapped-dipeptide composition: `gapdpc:A-R:2` is A, two other residues, then R."""

    name = "gapdpc"
    reads = "pssm"
    max_gap: int = 8
    raw_sums: bool = False

    def columns(self) -> list[str]:
        return [f"gapdpc:{a}-{b}:{gap}" for gap in range(self.max_gap + 1) for a, b in _PAIRS]

    def _values(self, profile: np.ndarray) -> np.ndarray:
        p = _logistic(profile)
        return np.concatenate(
            [
                _pair_sums(p, distance) / (1 if self.raw_sums else _pair_count(p, distance))
                for distance in range(1, self.max_gap + 2)
            ]
        )


@dataclass(frozen=True)
class AadpPssm(Family):
    """The profile's column means and its dipeptide composition."""

    name = "aadp-pssm"
    reads = "pssm"

    def columns(self) -> list[str]:
        means = [f"aadp-pssm:mean:{a}" for a in AMINO_ACIDS]
        return means + [f"aadp-pssm:{a}-{b}" for a, b in _PAIRS]

    def _values(self, profile: np.ndarray) -> np.ndarray:
        p = _logistic(profile)
        return np.concatenate([p.mean(axis=0), _pair_sums(p, 1) / _pair_count(p, 1)])


@dataclass(frozen=True)
class AacPssmAc(Family):
    """The profile's column means, and each column's auto-covariance at lags 1 to `max_lag`."""

    name = "aac-pssm-ac"
    reads = "pssm"
    max_lag: int = 10

    def columns(self) -> list[str]:
        parts = ["mean", *(f"lag{lag}" for lag in range(1, self.max_lag + 1))]
        return [f"aac-pssm-ac:{part}:{a}" for part in parts for a in AMINO_ACIDS]

    def _values(self, profile: np.ndarray) -> np.ndarray:
        p = _logistic(profile)
        means = p.mean(axis=0)
        centred = p - means
        covariances = [
            (centred[:-lag] * centred[lag:]).sum(axis=0) / _pair_count(p, lag)
            for lag in range(1, self.max_lag + 1)
        ]
        return np.concatenate([means, *covariances])
