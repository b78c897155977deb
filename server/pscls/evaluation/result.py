"""The whole result of one benchmark run, and the comparison of two."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from pscls.errors import InputError

PROTOCOLS = ("nested", "published")
MAX_FOLDS = 20
MEASURES = ("sensitivity", "specificity", "f1", "mcc")
_Z_95 = 1.959963984540054


def check_protocol(protocol: str, cv: str | int) -> None:
    if protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {protocol!r}; choose nested or published.")
    if cv != "jackknife" and not (isinstance(cv, int) and 2 <= cv <= MAX_FOLDS):
        raise InputError(f"cv must be jackknife or from 2 to {MAX_FOLDS} folds, not {cv!r}.")


@dataclass(frozen=True)
class Evaluation:
    """Every field is plain JSON. A measure that is undefined, such as 0 of 0, is None."""

    protocol: str
    """`nested`, `published`, or `test` for a trained model on another dataset."""
    cv: str | int | None
    classes: list[str]
    confusion: list[list[int]]
    """True classes down, predicted across. It leaves out the proteins marked `related`."""
    shuffled: bool = False
    procedure: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    chosen: list[dict[str, Any]] = field(default_factory=list)
    """K, C and gamma: for each block if nested, once if published."""
    k_curve: list[list[float]] = field(default_factory=list)
    """Pairs of K and accuracy."""
    family_accuracy: dict[str, float] = field(default_factory=dict)
    top_features: list[dict[str, Any]] = field(default_factory=list)
    """Best first: each one's `name`, and its `ranks` from 1, in the order of `chosen`."""
    related_confusion: list[list[int]] | None = None

    # One item for each protein, in the dataset's order; empty where the run has no such thing.
    truth: list[str] = field(default_factory=list)
    predictions: list[str] = field(default_factory=list)
    votes: list[list[int]] = field(default_factory=list)
    """An SVM's one-against-one wins for each class."""
    scores: list[list[float]] = field(default_factory=list)
    """For each class: leave-one-out scores in a jackknife, probabilities in a test."""
    related: list[bool] = field(default_factory=list)
    """In a test: whether the model was trained on this protein or a close relative."""

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        truth: Sequence[str],
        predictions: Sequence[str],
        related: Sequence[bool] = (),
        **details: Any,
    ) -> "Evaluation":
        index = {label: place for place, label in enumerate(classes)}
        rest, apart = ([[0] * len(classes) for _ in classes] for _ in range(2))
        flags = [bool(flag) for flag in related]
        for true, predicted, flag in zip(
            truth, predictions, flags or [False] * len(truth), strict=True
        ):
            (apart if flag else rest)[index[true]][index[predicted]] += 1
        return cls(
            classes=list(classes),
            confusion=rest,
            related_confusion=apart if flags else None,
            truth=list(truth),
            predictions=list(predictions),
            related=flags,
            **details,
        )

    @property
    def count(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def accuracy(self) -> float | None:
        """None only in a test whose every protein is related to the training set."""
        return _share(sum(row[i] for i, row in enumerate(self.confusion)), self.count)

    @property
    def interval(self) -> list[float] | None:
        """Wilson's 95% confidence interval of the accuracy."""
        if self.accuracy is None:
            return None
        p, prior = self.accuracy, _Z_95**2 / self.count
        spread = math.sqrt(prior * (p * (1 - p) + prior / 4))
        low, high = ((p + prior / 2 + side * spread) / (1 + prior) for side in (-1, 1))
        return [max(low, 0.0), min(high, 1.0)]

    @property
    def chance(self) -> float | None:
        """The accuracy of always naming the largest class, which guessing cannot beat."""
        return _share(max(map(sum, self.confusion)), self.count)

    @property
    def per_class(self) -> dict[str, dict[str, float | None]]:
        """Each class's `MEASURES`, against all the other classes."""
        return {label: self._measures(index) for index, label in enumerate(self.classes)}

    def _measures(self, index: int) -> dict[str, float | None]:
        count, hits = self.count, self.confusion[index][index]
        true, called = sum(self.confusion[index]), sum(row[index] for row in self.confusion)
        spread = math.sqrt(true * called * (count - true) * (count - called))
        return {
            "sensitivity": _share(hits, true),
            "specificity": _share(count - true - called + hits, count - true),
            "f1": _share(2 * hits, true + called),
            "mcc": _share(count * hits - true * called, spread),
        }

    @property
    def on_related(self) -> "Evaluation | None":
        """In a test, the measures of the proteins that were set apart."""
        if self.related_confusion is None:
            return None
        return Evaluation(self.protocol, self.cv, self.classes, self.related_confusion)

    def without_proteins(self) -> "Evaluation":
        return replace(self, truth=[], predictions=[], votes=[], scores=[], related=[])

    def to_dict(self) -> dict[str, Any]:
        """The fields, with the measures that follow from them."""
        apart = self.on_related
        stored = {item.name: getattr(self, item.name) for item in fields(self)}
        return self._summary() | {"on_related": apart._summary() if apart else None} | stored

    def _summary(self) -> dict[str, Any]:
        names = ("count", "accuracy", "interval", "chance", "per_class")
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Evaluation":
        return cls(**{item.name: values[item.name] for item in fields(cls) if item.name in values})


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class McNemar(NamedTuple):
    """How many proteins only one of two runs got right, and the exact two-sided p-value."""

    only_first: int
    only_second: int
    p_value: float


def mcnemar(first: Evaluation, second: Evaluation) -> McNemar:
    """McNemar's test between two runs on one dataset, without proteins that either set apart."""
    if not first.truth or not second.truth:
        raise InputError("McNemar's test needs each protein's prediction, which a run here lacks.")
    if first.truth != second.truth:
        raise InputError("McNemar's test needs two runs on the same proteins and labels.")
    apart = {i for run in (first, second) for i, related in enumerate(run.related) if related}
    rows = enumerate(zip(first.truth, first.predictions, second.predictions, strict=True))
    outcomes = [(a == true, b == true) for i, (true, a, b) in rows if i not in apart]
    only_first, only_second = outcomes.count((True, False)), outcomes.count((False, True))
    count, ways, tail = only_first + only_second, 1, 0
    for wins in range(min(only_first, only_second) + 1):
        tail += ways
        ways = ways * (count - wins) // (wins + 1)
    return McNemar(only_first, only_second, min(2 * tail / 2**count, 1.0))
