"""Held-out decisions for every protein, under either protocol."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from pscls.methods import Method
from pscls.models.choices import CLASSIFIERS, Choices, choose, describe, k_values
from pscls.models.classifier import Setting
from pscls.models.machine import class_scores, rbf
from pscls.models.splits import Labelled
from pscls.models.work import SERIAL, Work

CrossValidation = Literal["jackknife"] | int

_BLOCKS = 10
_CHUNK = 1024


@dataclass(frozen=True)
class HeldOut:
    decisions: np.ndarray
    choices: list[Choices]
    curve: dict[int, float]
    procedure: str


def nested(method: Method, data: Labelled, cv: CrossValidation, work: Work) -> HeldOut:
    """No choice that a protein's prediction rests on has seen that protein."""
    # When half of the proteins fill the tuning sample, more blocks would not enlarge it.
    count = _BLOCKS if len(data.distinct) < 2 * method.tuning_size else 2
    blocks = data.folds(count if cv == "jackknife" else cv, method.seed)
    count = blocks.max() + 1
    ks = k_values(method, data.X.shape[1], quick=True) if method.selector != "none" else []
    choices, decisions, right = [], [], np.zeros(len(ks))
    for block in range(count):
        tested, step = blocks == block, work.on(f"block {block + 1} of {count}")
        chosen = choose(method, data, ~tested, True, step)
        choices.append(chosen)
        decisions.append(_test(method, data, chosen, tested, cv, step.on("testing")))
        rows = data.sample(~tested, method.tuning_size, method.seed)
        right_with_k = partial(_right_with_k, method.classifier, data, chosen, rows, tested)
        right += step.on("testing each K").map(right_with_k, ks)

    if cv == "jackknife":
        fitted = "then each of its proteins was predicted by a classifier fitted on all the others"
    else:
        fitted = "and so was the classifier"
    procedure = (
        f"The proteins were split into {count} blocks, identical sequences together. For each "
        f"block, scaling and every choice were fitted without it, {fitted}. "
        + describe(method, data, quick=True)
    )
    curve = dict(zip(ks, (right / len(blocks)).tolist(), strict=True))
    return HeldOut(_in_row_order(decisions, blocks), choices, curve, procedure)


def published(method: Method, data: Labelled, cv: CrossValidation, work: Work) -> HeldOut:
    """The papers' procedure: every choice has seen every protein."""
    chosen = choose(method, data, np.ones(len(data.y), bool), False, work)
    folds = np.zeros(len(data.y), int) if cv == "jackknife" else data.folds(cv, method.seed)
    decisions = [
        _test(method, data, chosen, folds == fold, cv, work.on("testing"))
        for fold in range(folds.max() + 1)
    ]
    procedure = (
        "Scaling and every choice were fitted on the whole dataset, the tested proteins included, "
        "so the accuracy is too high. Only the classifier was refitted without each "
        f"{'protein' if cv == 'jackknife' else 'fold'}, identical sequences together. "
        + describe(method, data, quick=False)
    )
    return HeldOut(_in_row_order(decisions, folds), [chosen], chosen.curve, procedure)


def _in_row_order(parts: list[np.ndarray], folds: np.ndarray) -> np.ndarray:
    return np.vstack(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def _test(
    method: Method,
    data: Labelled,
    chosen: Choices,
    tested: np.ndarray,
    cv: CrossValidation,
    work: Work,
) -> np.ndarray:
    Z = chosen.standardised(data.X)
    if cv == "jackknife":
        leave_out = CLASSIFIERS[method.classifier].leave_out
        return leave_out(Z, data.y, data.groups, np.flatnonzero(tested), chosen.setting, work)
    return _fit_and_decide(
        method.classifier, Z[~tested], data.y[~tested], Z[tested], chosen.setting, work
    )


def _fit_and_decide(
    classifier: str, Z: np.ndarray, y: np.ndarray, unseen: np.ndarray, setting: Setting, work: Work
) -> np.ndarray:
    coefficients, intercepts = CLASSIFIERS[classifier].fit(Z, y, setting, work)
    decisions = []
    for start in range(0, len(unseen), _CHUNK):
        work.report(start, len(unseen))
        decisions.append(rbf(unseen[start : start + _CHUNK], Z, setting.gamma) @ coefficients)
    return np.vstack(decisions) + intercepts


def count_right(
    classifier: str,
    training: tuple[np.ndarray, np.ndarray],
    test: tuple[np.ndarray, np.ndarray],
    setting: Setting,
) -> int:
    """Fit on one pair of features and labels, and count the right predictions of the other."""
    decisions = _fit_and_decide(classifier, *training, test[0], setting, SERIAL)
    predicted = class_scores(classifier, decisions, training[1].max() + 1).argmax(axis=1)
    return int((predicted == test[1]).sum())


def _right_with_k(
    classifier: str, data: Labelled, chosen: Choices, rows: np.ndarray, tested: np.ndarray, k: int
) -> int:
    Z = chosen.standardised(data.X, k)
    setting = chosen.setting.rescaled(chosen.k, k)
    return count_right(classifier, (Z[rows], data.y[rows]), (Z[tested], data.y[tested]), setting)
