"""Seeded, stratified splits in which identical sequences stay together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pscls.classes import ordered
from pscls.errors import InputError, LimitError
from pscls.methods import MIN_CLASS_SIZE, Method, check_labels

MAX_SVM_PAIR = 8000
"""Proteins in two classes: an SVM's jackknife holds several square matrices of that size."""


@dataclass(frozen=True)
class Labelled:
    """A dataset as arrays. `groups` gives, for each row, the first row with the same sequence."""

    X: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    classes: list[str]

    @classmethod
    def checked(
        cls, method: Method, X: np.ndarray, labels: Sequence[str], groups: Sequence[str]
    ) -> "Labelled":
        method.check_trainable()
        check_labels(labels, groups)
        pair = sum(size for _, size in Counter(labels).most_common(2))
        if method.classifier == "svm" and pair > MAX_SVM_PAIR:
            raise LimitError(
                f"The two largest classes have {pair:,} proteins; an SVM takes at most "
                f"{MAX_SVM_PAIR:,}. Set classifier to ridge."
            )
        expected = (len(labels), len(method.columns()))
        if X.shape != expected:
            raise InputError(f"The feature matrix is {X.shape}; the method needs {expected}.")
        if not np.isfinite(X).all():
            raise InputError("The feature matrix holds values that are not finite.")
        classes = ordered(labels)
        _, first, group = np.unique(groups, return_index=True, return_inverse=True)
        return cls(X, np.array([classes.index(label) for label in labels]), first[group], classes)

    @property
    def distinct(self) -> np.ndarray:
        """One row for each sequence."""
        return np.unique(self.groups)

    def folds(self, count: int, seed: int) -> np.ndarray:
        folds = np.empty(len(self.y), int)
        folds[self.distinct] = stratified_folds(self.y[self.distinct], count, seed)
        return folds[self.groups]

    def sample(self, allowed: np.ndarray, size: int, seed: int) -> np.ndarray:
        """At most `size` allowed rows, no two of one sequence, with classes in proportion."""
        rows = np.random.default_rng(seed).permutation(self.distinct[allowed[self.distinct]])
        turn = np.empty(len(rows))
        for label in range(len(self.classes)):
            members = self.y[rows] == label
            # The first few of every class come first, however rare it is.
            turn[members] = (np.arange(members.sum()) - MIN_CLASS_SIZE) / members.sum()
        return np.sort(rows[np.argsort(turn, kind="stable")[:size]])

    def shuffled(self, seed: int) -> "Labelled":
        """The same with labels permuted among the sequences."""
        y = self.y.copy()
        y[self.distinct] = np.random.default_rng([seed, 1]).permutation(y[self.distinct])
        return Labelled(self.X, y[self.groups], self.groups, self.classes)


def stratified_folds(y: np.ndarray, count: int, seed: int | np.random.Generator) -> np.ndarray:
    """Each row's fold: every class is shuffled, then dealt out in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    folds = np.empty(len(y), int)
    folds[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % count
    return folds
