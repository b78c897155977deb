"""Ranking by relative importance in a forest of trees on random subsets of features (Wang 2021)."""

import math
from functools import partial
from numbers import Integral

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state, check_scalar

from pscls.models.splits import stratified_folds
from pscls.models.work import Work
from pscls.selection.ranker import Ranker

_VALUES_A_TASK = 2_000_000


class RelativeImportance(Ranker):
    """Credits each feature with the information that it gains in trees, by how well they predict.

    Each tree sees a random subset of the features, grows on half of the samples and is scored on
    the other half by w, the mean of the classes' recalls. A node that splits on a feature adds
    `w ** accuracy_power * gain * (its share of the samples) ** size_power` to its importance.

    Parameters
    ----------
    n_features_to_select : None is half of the features.
    n_subsets : The paper's s. None puts each feature in 100 subsets, on average.
    subset_size : The paper's m. None is the square root of the number of features.
    n_splits : The paper's t: trees for each subset, each on its own split of the samples.
    accuracy_power, size_power : The paper's u and v.
    n_rounds : Each round after the first ranks the better half of the last one's features again.
    random_state : As in scikit-learn.

    Attributes
    ----------
    order_ : Every feature, best first.
    importances_ : Each feature's relative importance, in the last round that it took part in.
    """

    _dtype = np.float32

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_subsets: int | None = None,
        subset_size: int | None = None,
        n_splits: int = 5,
        accuracy_power: float = 1,
        size_power: float = 1,
        n_rounds: int = 1,
        random_state: int | np.random.RandomState | None = None,
    ):
        self.n_features_to_select = n_features_to_select
        self.n_subsets = n_subsets
        self.subset_size = subset_size
        self.n_splits = n_splits
        self.accuracy_power = accuracy_power
        self.size_power = size_power
        self.n_rounds = n_rounds
        self.random_state = random_state

    def forest_shape(self, features: int) -> tuple[int, int]:
        """The number of subsets and their size, for that many features."""
        size = min(self.subset_size or round(math.sqrt(features)), features)
        return self.n_subsets or math.ceil(100 * features / size), size

    def _order(self, X: np.ndarray, y: np.ndarray, work: Work) -> np.ndarray:
        for name in "n_subsets", "subset_size", "n_splits", "n_rounds":
            if (value := getattr(self, name)) is not None:
                check_scalar(value, name, Integral, min_val=1)
        random = check_random_state(self.random_state)
        order = left = np.arange(X.shape[1])
        self.importances_ = np.zeros(len(order))
        for _ in range(self.n_rounds):
            self.importances_[left] = self._importances(X[:, left], y, random, work)
            order[: len(left)] = left[np.argsort(-self.importances_[left], kind="stable")]
            left = order[: max(len(left) // 2, self.n_features_)]
        return order

    def _importances(
        self, X: np.ndarray, y: np.ndarray, random: np.random.RandomState, work: Work
    ) -> np.ndarray:
        count, size = self.forest_shape(X.shape[1])
        subsets = _subsets(X.shape[1], count, size, random)
        trees = [
            (subset, random.randint(2**31)) for subset in subsets for _ in range(self.n_splits)
        ]
        batch = 1 + min(_VALUES_A_TASK // (len(y) * size), 200)
        batches = [trees[start : start + batch] for start in range(0, len(trees), batch)]
        grow = partial(_grow, np.ascontiguousarray(X.T), y, self.accuracy_power, self.size_power)
        return sum(work.each(grow, batches), np.zeros(X.shape[1]))


def _subsets(features: int, count: int, size: int, random: np.random.RandomState) -> np.ndarray:
    """Random subsets, dealt from shuffled decks so that no feature is credited for luck."""
    a_deck = features // size
    decks = [random.permutation(features)[: a_deck * size] for _ in range(-(-count // a_deck))]
    return np.reshape(decks, (-1, size))[:count]


def _grow(
    columns: np.ndarray,
    y: np.ndarray,
    accuracy_power: float,
    size_power: float,
    trees: list[tuple[np.ndarray, int]],
) -> np.ndarray:
    importances = np.zeros(len(columns))
    for subset, seed in trees:
        X, grown = columns[subset].T, stratified_folds(y, 2, seed) == 0
        tree = DecisionTreeClassifier(criterion="entropy", random_state=seed)
        with sklearn.config_context(skip_parameter_validation=True):
            tree.fit(X[grown], y[grown], check_input=False)
        truth = y[~grown]
        right = tree.predict(X[~grown], check_input=False) == truth
        sizes = np.bincount(truth)
        accuracy = (np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0]).mean()
        features, credit = node_credit(tree, size_power)
        np.add.at(importances, subset[features], accuracy**accuracy_power * credit)
    return importances


def node_credit(tree: DecisionTreeClassifier, size_power: float) -> tuple[np.ndarray, np.ndarray]:
    """The feature that each node splits on, and its gain weighted by its share of the samples."""
    nodes = tree.tree_
    splits = np.flatnonzero(nodes.children_left >= 0)
    sizes = nodes.n_node_samples
    bits = nodes.impurity * sizes
    gained = bits[splits] - bits[nodes.children_left[splits]] - bits[nodes.children_right[splits]]
    return nodes.feature[splits], gained / sizes[splits] * (sizes[splits] / sizes[0]) ** size_power
