"""Prediction with a trained RBF kernel machine, SVM or ridge, from its plain arrays.

Standardised features are rounded to multiples of 1/512. Distances between them are then exact in
double precision in any order of summation, so they do not depend on the batch, the number of
threads or the processor, and a support vector fits in 16-bit integers.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

RESOLUTION = 512
_CHUNK = 1024


def standardise(X: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    steps = (X - centre) * (RESOLUTION / scale)
    np.clip(np.rint(steps, out=steps), -(2**15), 2**15 - 1, out=steps)
    steps /= RESOLUTION
    return steps


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    distances = A @ B.T
    distances *= -2
    distances += np.einsum("ij,ij->i", A, A)[:, None]
    distances += np.einsum("ij,ij->i", B, B)
    return distances


def rbf(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    kernel = squared_distances(A, B)
    kernel *= -gamma
    return np.exp(kernel, out=kernel)


def class_pairs(classes: int) -> list[tuple[int, int]]:
    """The one-against-one machines, in LIBSVM's order. A positive decision is for the first."""
    return list(combinations(range(classes), 2))


def votes(decisions: np.ndarray, classes: int) -> np.ndarray:
    """How many of its one-against-one machines each class wins."""
    first, second = np.eye(classes, dtype=int)[np.transpose(class_pairs(classes))]
    return (decisions > 0) @ first + (decisions <= 0) @ second


def class_scores(classifier: str, decisions: np.ndarray, classes: int) -> np.ndarray:
    """A score for each class, highest for the one predicted.

    For an SVM it is the class's worst margin against another. Only when no class beats all others
    can that disagree with the votes; the winner of the votes is then put just ahead.
    """
    if classifier == "ridge":
        return decisions
    scores = np.full((len(decisions), classes), np.inf)
    for (first, second), decision in zip(class_pairs(classes), decisions.T, strict=True):
        scores[:, first] = np.minimum(scores[:, first], decision)
        scores[:, second] = np.minimum(scores[:, second], -decision)
    winners = votes(decisions, classes).argmax(axis=1)
    scores[np.arange(len(scores)), winners] = scores.max(axis=1) + 1e-6
    return scores


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def decisions(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
    """One column for each class (ridge) or pair of classes (SVM)."""
    result = np.tile(arrays["intercepts"], (len(X), 1))
    for start in range(0, len(arrays["support"]), _CHUNK):
        support = arrays["support"][start : start + _CHUNK] / RESOLUTION
        weights = np.ascontiguousarray(arrays["coefficients"][start : start + _CHUNK].T)
        for first in range(0, len(X), _CHUNK):
            batch = X[first : first + _CHUNK, arrays["features"]]
            points = standardise(batch, arrays["centre"], arrays["scale"])
            # Row by row, since a matrix product rounds differently in batches of different sizes.
            for row, kernel in enumerate(rbf(points, support, arrays["gamma"][0]), first):
                result[row] += (weights * kernel).sum(axis=1)
    return result


def probabilities(
    classifier: str, arrays: Mapping[str, np.ndarray], X: np.ndarray, classes: int
) -> np.ndarray:
    return softmax(arrays["sharpness"] * class_scores(classifier, decisions(arrays, X), classes))


def fits_together(
    classifier: str, arrays: Mapping[str, np.ndarray], width: int, classes: int
) -> bool:
    """Whether these are a machine's arrays, for feature vectors of that width."""
    count, kept = arrays["support"].shape
    outputs = classes if classifier == "ridge" else len(class_pairs(classes))
    expected = {
        "features": ("int64", (kept,)),
        "centre": ("float64", (kept,)),
        "scale": ("float64", (kept,)),
        "support": ("int16", (count, kept)),
        "coefficients": ("float64", (count, outputs)),
        "intercepts": ("float64", (outputs,)),
        "gamma": ("float64", (1,)),
        "sharpness": ("float64", (1,)),
    }
    return (
        {name: (array.dtype.name, array.shape) for name, array in arrays.items()} == expected
        and 0 <= arrays["features"].min() <= arrays["features"].max() < width
        and all((arrays[name] > 0).all() for name in ("scale", "gamma", "sharpness"))
    )
