"""What is learned before the classifier is fitted: scaling, ranking, K, C and gamma."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pscls.methods import Method
from pscls.models import ridge, svm
from pscls.models.classifier import Classifier, Setting
from pscls.models.machine import class_scores, standardise
from pscls.models.splits import Labelled, stratified_folds
from pscls.models.work import SERIAL, Work
from pscls.selection import RelativeImportance, SvmRfe

CLASSIFIERS: dict[str, Classifier] = {"svm": svm, "ridge": ridge}

# The economies of the nested protocol, which makes these choices once for each block.
_QUICK_K_POINTS = 10
_QUICK_K_FOLDS = 5
_QUICK_FOREST_DIVISOR = 10


@dataclass(frozen=True)
class Choices:
    centre: np.ndarray
    scale: np.ndarray
    order: np.ndarray
    """Every column, best first."""
    k: int
    setting: Setting
    curve: dict[int, float]
    """Accuracy against K, on the proteins that the ranking saw."""

    def standardised(self, X: np.ndarray, k: int | None = None) -> np.ndarray:
        kept = self.order[: k or self.k]
        return standardise(X.take(kept, axis=1), self.centre[kept], self.scale[kept])

    def summary(self) -> dict[str, Any]:
        return {"k": self.k, "c": self.setting.c, "gamma": self.setting.gamma}


def choose(method: Method, data: Labelled, allowed: np.ndarray, quick: bool, work: Work) -> Choices:
    """Make every choice from the `allowed` rows alone."""
    rows = data.sample(allowed, method.tuning_size, method.seed)
    X, y, width = data.X[rows], data.y[rows], data.X.shape[1]
    centre, scale = scaling(X)
    if method.selector == "none":
        scale /= np.concatenate([family.weights() for family in method.feature_families()])
    Z = standardise(X, centre, scale)

    order, k, curve = np.arange(width), width, {}
    if method.selector != "none":
        order = _selector(method, width, quick).fit(Z, y, work.on("ranking features")).order_
        Z = Z.take(order, axis=1)
        if method.k is None:
            curve = _k_curve(method, Z, y, quick, work.on("choosing K"))
        k = min(method.k or max(curve, key=curve.__getitem__), width)
    tune = CLASSIFIERS[method.classifier].tune
    setting = tune(np.ascontiguousarray(Z[:, :k]), y, method, quick, work.on("tuning"))
    return Choices(centre, scale, order, k, setting, curve)


def scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation. A constant column keeps its scale."""
    deviation = X.std(axis=0, dtype=np.float64)
    return X.mean(axis=0, dtype=np.float64), np.where(deviation > 1e-12, deviation, 1)


def k_values(method: Method, width: int, quick: bool) -> list[int]:
    """Multiples of the step up to the largest K; too many are thinned, most among the large."""
    largest = min(method.k_max or width, width)
    values = [*range(method.k_step, largest, method.k_step), largest]
    points = min(method.k_points, _QUICK_K_POINTS) if quick else method.k_points
    if len(values) <= points:
        return values
    places = np.maximum(np.geomspace(1, len(values), points).round(), np.arange(points) + 1)
    return [values[int(place) - 1] for place in places]


def _selector(method: Method, width: int, quick: bool) -> SvmRfe | RelativeImportance:
    fewest = method.k or method.k_step
    if method.selector == "svm-rfe":
        return SvmRfe(min(fewest, method.k_step), C=method.rfe_c, step=method.rfe_step)
    forest = RelativeImportance(
        fewest,
        n_subsets=method.subsets,
        subset_size=method.subset_size,
        n_splits=method.splits,
        accuracy_power=method.accuracy_power,
        size_power=method.size_power,
        n_rounds=method.rounds,
        random_state=method.seed,
    )
    if quick:
        # Never so few that a feature is left untried.
        subsets, size = forest.forest_shape(width)
        forest.n_subsets = min(subsets, max(subsets // _QUICK_FOREST_DIVISOR, 3 * width // size))
    return forest


def _k_folds(method: Method, quick: bool) -> int | None:
    return min(method.k_folds or _QUICK_K_FOLDS, _QUICK_K_FOLDS) if quick else method.k_folds


def _pilot_k(method: Method, width: int) -> int:
    """The K whose tuned C and gamma draw the curve. Untuned, it would favour the wrong K."""
    ks = k_values(method, width, quick=False)
    return ks[len(ks) // 2]


def _k_curve(
    method: Method, ranked: np.ndarray, y: np.ndarray, quick: bool, work: Work
) -> dict[int, float]:
    ks = k_values(method, ranked.shape[1], quick)
    middle = _pilot_k(method, ranked.shape[1])
    tune = CLASSIFIERS[method.classifier].tune
    pilot = tune(np.ascontiguousarray(ranked[:, :middle]), y, method, True, work)
    folds = stratified_folds(y, _k_folds(method, quick) or len(y), method.seed)
    accuracy = partial(_accuracy, method.classifier, ranked[:, : ks[-1]], y, folds, pilot, middle)
    return dict(zip(ks, work.map(accuracy, ks), strict=True))


def _accuracy(
    classifier: str,
    ranked: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    pilot: Setting,
    pilot_k: int,
    k: int,
) -> float:
    Z, rows = np.ascontiguousarray(ranked[:, :k]), np.arange(len(y))
    setting = pilot.rescaled(pilot_k, k)
    decisions = CLASSIFIERS[classifier].leave_out(Z, y, folds, rows, setting, SERIAL)
    return float((class_scores(classifier, decisions, y.max() + 1).argmax(axis=1) == y).mean())


def describe(method: Method, data: Labelled, quick: bool) -> str:
    """How `choose` works, in sentences for a result's reader."""
    width, sentences = data.X.shape[1], []
    if len(data.distinct) > method.tuning_size:
        sentences.append(f"At most {method.tuning_size:,} proteins, drawn by class, were used.")
    if method.selector != "none":
        selector = _selector(method, width, quick)
        ranker = "SVM-RFE"
        if isinstance(selector, RelativeImportance):
            trees = selector.forest_shape(width)[0] * selector.n_splits
            ranker = f"relative importance in {trees:,} trees"
        sentences.append(f"Features were ranked by {ranker}.")
    if method.selector != "none" and method.k is None:
        ks, folds = k_values(method, width, quick), _k_folds(method, quick)
        sentences.append(
            f"K was the best of {len(ks)} values from {ks[0]} to {ks[-1]} by "
            f"{f'{folds}-fold' if folds else 'jackknife'} accuracy, with C and gamma × K as "
            f"tuned at K = {_pilot_k(method, width)}."
        )
    return " ".join([*sentences, CLASSIFIERS[method.classifier].describe_tuning(method, quick)])
