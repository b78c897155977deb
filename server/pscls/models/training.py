"""Training a model: its nested accuracy, its calibration, and the final fit."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from pscls import __version__
from pscls.evaluation.result import Evaluation
from pscls.methods import Method
from pscls.models.choices import CLASSIFIERS, choose, describe
from pscls.models.machine import RESOLUTION, class_scores
from pscls.models.model import Model
from pscls.models.splits import Labelled
from pscls.models.validation import nested
from pscls.models.work import Work, one_blas_thread
from pscls.parallel import Mapper, Progress, silent, thread_map


@one_blas_thread()
def train(
    method: Method,
    X: np.ndarray,
    labels: Sequence[str],
    groups: Sequence[str],
    *,
    progress: Progress = silent,
    mapper: Mapper = thread_map,
) -> Model:
    """`X` has the method's families side by side. `groups` is equal for identical sequences."""
    data, work = Labelled.checked(method, X, labels, groups), Work(progress, mapper)
    held_out = nested(method, data, "jackknife", work)
    scores = class_scores(method.classifier, held_out.decisions, len(data.classes))
    predictions = [data.classes[index] for index in scores.argmax(axis=1)]
    measured = Evaluation.of(data.classes, labels, predictions, protocol="nested", cv="jackknife")

    work = work.on("final model")
    chosen = choose(method, data, np.ones(len(X), bool), False, work)
    Z, kept = chosen.standardised(X), chosen.order[: chosen.k]
    fit = CLASSIFIERS[method.classifier].fit
    coefficients, intercepts = fit(Z, data.y, chosen.setting, work.on("fitting"))
    support = coefficients.any(axis=1)
    arrays = {
        "features": kept.astype(np.int64),
        "centre": chosen.centre[kept],
        "scale": chosen.scale[kept],
        "support": (Z * RESOLUTION).astype(np.int16)[support],
        "coefficients": coefficients[support],
        "intercepts": intercepts,
        "gamma": np.array([chosen.setting.gamma]),
        "sharpness": np.array([sharpness(scores, data.y)]),
    }
    columns = method.columns() if method.selector != "none" else []
    card = {
        "software": __version__,
        "proteins": len(X),
        "class_sizes": dict(zip(data.classes, np.bincount(data.y).tolist(), strict=True)),
        "parameters": method.to_dict(),
        "chosen": chosen.summary(),
        "procedure": describe(method, data, quick=False),
        "selected_features": [columns[index] for index in kept] if columns else [],
        "accuracy": measured.accuracy,
        "interval": measured.interval,
        "per_class": measured.per_class,
        "validation": held_out.procedure,
        "k_curve": [list(point) for point in held_out.curve.items()],
    }
    return Model(method, data.classes, arrays, card)


def sharpness(scores: np.ndarray, y: np.ndarray) -> float:
    """The factor that makes the softmax of held-out scores calibrated (temperature scaling).

    The labels are softened as Platt's are, so a few proteins all predicted right do not buy
    certainty.
    """
    count, classes = scores.shape
    targets = (np.eye(classes)[y] * count + 1) / (count + classes)

    def loss(exponent: float) -> float:
        return -(targets * log_softmax(np.exp(exponent) * scores, axis=1)).sum()

    return float(np.exp(minimize_scalar(loss, bounds=(-7, 12), method="bounded").x))
