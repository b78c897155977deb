"""Recursive feature elimination with a linear SVM (Guyon 2002)."""

from functools import partial
from numbers import Integral, Real
from time import perf_counter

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
        gram = X @ X.T
        machines = [_Machine(gram, y, pair, self.C) for pair in class_pairs(y.max() + 1)]
        order, dropped = np.arange(X.shape[1]), X[:, :0]
        self.ranking_ = np.ones(len(order), int)
        for done, (size, kept) in enumerate(zip(sizes, [*sizes[1:], sizes[-1]], strict=True)):
            # The slowest first, so that no core is left waiting for it at the end.
            queue = sorted(machines, key=lambda machine: -machine.seconds)
            work.local(done, len(sizes)).map(partial(_Machine.refit, dropped=dropped), queue)
            importance = ((np.array([machine.duals for machine in machines]) @ X) ** 2).sum(axis=0)
            left = np.sort(order[:size])
            order[:size] = left[np.argsort(importance[left], kind="stable")[::-1]]
            dropped = X.take(order[kept:size], axis=1)
            self.ranking_[order[kept:]] += kept < size
        return order

    def _schedule(self, size: int) -> list[int]:
        """How many features each round's SVM has."""
        sizes = [size]
        while size > self.n_features_:
            step = self.step if isinstance(self.step, Integral) else self.step * size
            size = max(size - max(int(step), 1), self.n_features_)
            sizes.append(size)
        return sizes


class _Machine:
    """The linear SVM of one pair of classes, from round to round."""

    def __init__(self, gram: np.ndarray, y: np.ndarray, pair: Pair, c: float):
        self.rows, self.positive = members(y, pair)
        self.kernel = gram[self.rows].take(self.rows, axis=1)
        self.c = c
        self.duals = np.zeros(len(y))
        self.seconds = 0.0

    def refit(self, dropped: np.ndarray) -> None:
        """Taking the dropped columns out of the kernel is far cheaper than rebuilding it."""
        start, values = perf_counter(), dropped[self.rows]
        self.kernel -= values @ values.T
        self.duals[self.rows] = solve(self.kernel, self.positive, self.c).coefficients
        self.seconds = perf_counter() - start
