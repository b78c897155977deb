"""Recursive feature elimination with a linear SVM (Guyon 2002)."""

from functools import partial
from numbers import Integral, Real

import numpy as np
from sklearn.utils import check_scalar

from pscls.models.binary import solve
from pscls.models.machine import class_pairs
from pscls.models.svm import Pair, members
from pscls.models.work import Work
from pscls.selection.ranker import Ranker


class SvmRfe(Ranker):
    """Fits a linear SVM, drops the features with the smallest squared weights, and repeats.

    The weights are added over the one-against-one machines. Standardise the features first.

    Parameters
    ----------
    n_features_to_select : Where elimination stops. None is half of the features.
    C : The SVM's.
    step : Features dropped each round: a whole number of them, or a share of those left.

    Attributes
    ----------
    order_ : Every feature, best first. Those dropped together are in order of their last weights.
    ranking_ : As in scikit-learn's `RFE`: 1 for those kept, 2 for those dropped last, and so on.
    """

    _dtype = np.float64

    def __init__(self, n_features_to_select: int | None = None, *, C: float = 1, step: float = 0.1):
        self.n_features_to_select = n_features_to_select
        self.C = C
        self.step = step

    def _order(self, X: np.ndarray, y: np.ndarray, work: Work) -> np.ndarray:
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.step, "step", Real, min_val=0, include_boundaries="neither")
        sizes = self._schedule(X.shape[1])
        pairs = class_pairs(y.max() + 1)
        order = np.arange(X.shape[1])
        self.ranking_ = np.ones(len(order), int)
        gram = X @ X.T
        for done, (size, kept) in enumerate(zip(sizes, [*sizes[1:], sizes[-1]], strict=True)):
            duals = work.local(done, len(sizes)).map(partial(_duals, gram, y, self.C), pairs)
            importance = ((np.array(duals) @ X) ** 2).sum(axis=0)
            left = np.sort(order[:size])
            order[:size] = left[np.argsort(importance[left], kind="stable")[::-1]]
            if kept < size:
                self.ranking_[order[kept:]] += 1
                # Taking the dropped features out of the kernel is far cheaper than rebuilding it.
                dropped = X[:, order[kept:size]]
                gram -= dropped @ dropped.T
        return order

    def _schedule(self, size: int) -> list[int]:
        """How many features each round's SVM has."""
        sizes = [size]
        while size > self.n_features_:
            step = self.step if isinstance(self.step, Integral) else self.step * size
            size = max(size - max(int(step), 1), self.n_features_)
            sizes.append(size)
        return sizes


def _duals(gram: np.ndarray, y: np.ndarray, c: float, pair: Pair) -> np.ndarray:
    rows, positive = members(y, pair)
    duals = np.zeros(len(y))
    duals[rows] = solve(gram[rows].take(rows, axis=1), positive, c).coefficients
    return duals
