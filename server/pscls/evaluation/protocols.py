"""Evaluating a method on a dataset, or a trained model on another dataset."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np

from pscls.classes import ordered
from pscls.errors import InputError
from pscls.evaluation.result import Evaluation, check_protocol
from pscls.methods import Method
from pscls.models import validation
from pscls.models.choices import Choices, scaling
from pscls.models.classifier import Setting
from pscls.models.machine import class_scores, standardise, votes
from pscls.models.model import Model
from pscls.models.splits import Labelled
from pscls.models.work import Work, one_blas_thread
from pscls.parallel import Mapper, Progress, silent, thread_map

_TOP_FEATURES = 50
_FAMILY_FOLDS = 10


@one_blas_thread()
def evaluate(
    method: Method,
    X: np.ndarray,
    labels: Sequence[str],
    groups: Sequence[str],
    *,
    protocol: str = "nested",
    cv: validation.CrossValidation = "jackknife",
    shuffle_labels: bool = False,
    progress: Progress = silent,
    mapper: Mapper = thread_map,
) -> Evaluation:
    """`X` has the method's families side by side. `groups` is equal for identical sequences."""
    check_protocol(protocol, cv)
    data, work = Labelled.checked(method, X, labels, groups), Work(progress, mapper)
    if shuffle_labels:
        data = data.shuffled(method.seed)
    run = validation.nested if protocol == "nested" else validation.published
    held_out = run(method, data, cv, work)
    classes, decisions = data.classes, held_out.decisions
    scores = class_scores(method.classifier, decisions, len(classes))
    return Evaluation.of(
        classes,
        [classes[index] for index in data.y],
        [classes[index] for index in scores.argmax(axis=1)],
        protocol=protocol,
        cv=cv,
        shuffled=shuffle_labels,
        procedure=held_out.procedure,
        parameters=method.to_dict(),
        chosen=[chosen.summary() for chosen in held_out.choices],
        k_curve=[list(point) for point in held_out.curve.items()],
        family_accuracy=_family_accuracy(method, data, work.on("testing each family")),
        top_features=_top_features(method, held_out.choices),
        votes=votes(decisions, len(classes)).tolist() if method.classifier == "svm" else [],
        scores=scores.round(4).tolist() if cv == "jackknife" else [],
    )


def evaluate_model(
    model: Model, X: np.ndarray, labels: Sequence[str], related: Sequence[bool]
) -> Evaluation:
    """Test a trained model. Proteins `related` to its training set are measured apart."""
    if not set(labels) & set(model.classes):
        raise InputError(
            f"The dataset has none of the model's classes, which are {', '.join(model.classes)}."
        )
    classes = ordered([*model.classes, *labels])
    probabilities = np.zeros((len(X), len(classes)))
    probabilities[:, [classes.index(label) for label in model.classes]] = model.predict_proba(X)
    return Evaluation.of(
        classes,
        labels,
        [classes[index] for index in probabilities.argmax(axis=1)],
        related,
        protocol="test",
        cv=None,
        procedure=(
            f"The trained model predicted each protein. {sum(related):,} of the {len(labels):,} "
            "are in its training set or have a close relative there, and are measured apart."
        ),
        parameters=model.method.to_dict(),
        scores=probabilities.round(4).tolist(),
    )


def _top_features(method: Method, choices: list[Choices]) -> list[dict[str, Any]]:
    if method.selector == "none":
        return []
    columns = method.columns()
    ranks = np.array([np.argsort(chosen.order) + 1 for chosen in choices])
    best = np.argsort(np.median(ranks, axis=0), kind="stable")[:_TOP_FEATURES]
    return [{"name": columns[index], "ranks": ranks[:, index].tolist()} for index in best]


def _family_accuracy(method: Method, data: Labelled, work: Work) -> dict[str, float]:
    """Each family alone and whole, by 10-fold cross-validation at LIBSVM's default C and gamma."""
    if len(method.families) == 1:
        return {}
    edges = np.cumsum([0, *(len(family.columns()) for family in method.feature_families())])
    folds = data.folds(_FAMILY_FOLDS, method.seed)
    tasks = list(product(pairwise(edges), np.unique(folds)))
    right = work.map(partial(_right_with_family, method, data, folds), tasks)
    accuracy = np.reshape(right, (len(method.families), -1)).sum(axis=1) / len(folds)
    return dict(zip(method.families, accuracy.tolist(), strict=True))


def _right_with_family(
    method: Method, data: Labelled, folds: np.ndarray, task: tuple[tuple[int, int], int]
) -> int:
    (start, end), fold = task
    X, tested = data.X[:, start:end], folds == fold
    rows = data.sample(~tested, method.tuning_size, method.seed)
    centre, scale = scaling(X[rows])
    training, test = ((standardise(X[r], centre, scale), data.y[r]) for r in (rows, tested))
    return validation.count_right(method.classifier, training, test, Setting(1, 1 / (end - start)))
