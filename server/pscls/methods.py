"""A method is data: its profiles, feature families, selector and classifier, and their options."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import Field, asdict, dataclass, field, fields
from typing import Any, get_args

from pscls.errors import InputError, LimitError
from pscls.features import FAMILIES, Family

MAX_PROTEINS = 20_000
MAX_CLASSES = 50
MIN_CLASS_SIZE = 5
MAX_TREES = 1_000_000

_DEFAULTS: dict[str, dict[str, Any]] = {
    "esm": {"families": ("embedding",), "selector": "none", "classifier": "ridge"},
    "gapdpc": {"families": ("gapdpc",), "selector": "svm-rfe", "classifier": "svm"},
    "forest": {
        "families": ("content", "position", "reduced", "structure"),
        "selector": "forest",
        "classifier": "svm",
        "k_max": None,
        "k_points": 20,
        "k_folds": None,
        "c_min": -10,
        "c_max": 10,
        "gamma_min": -10,
        "gamma_max": 10,
        "grid_folds": 10,
    },
}
METHOD_NAMES = tuple(_DEFAULTS)


def _choice(default: Any, choices: Sequence[str], help: str) -> Any:
    return field(default=default, metadata={"help": help, "choices": tuple(choices)})


def _number(default: float | None, low: float, high: float, help: str) -> Any:
    return field(default=default, metadata={"help": help, "range": (low, high)})


@dataclass(frozen=True)
class Method:
    """Everything that decides how a model is trained. `named` gives each method's defaults."""

    name: str = _choice("esm", METHOD_NAMES, "The method whose defaults the options change")
    families: tuple[str, ...] = _choice(("embedding",), tuple(FAMILIES), "Feature families")
    selector: str = _choice("none", ("svm-rfe", "forest", "none"), "How features are ranked")
    classifier: str = _choice("ridge", ("svm", "ridge", "network"), "RBF SVM or RBF kernel ridge")
    encoder: str = _choice("fast", ("fast", "full", "accurate"), "The encoder of the embedding")
    pssm_source: str = field(
        default="lm", metadata={"help": "lm, imported, psiblast:DATABASE or mmseqs:DATABASE"}
    )
    structure_source: str = _choice(
        "predicted", ("predicted", "imported"), "Where secondary structure comes from"
    )
    seed: int = _number(0, 0, 2**32 - 1, "Seed of every random choice")

    max_gap: int = _number(8, 0, 20, "gapdpc: the widest gap between two residues")
    raw_sums: bool = field(
        default=False, metadata={"help": "gapdpc: do not divide by the number of residue pairs"}
    )
    max_lag: int = _number(10, 1, 50, "aac-pssm-ac: the longest lag of the auto-covariance")
    max_distance: int = _number(5, 1, 1000, "position, reduced: the longest distance counted, t")

    rfe_c: float = _number(1.0, 1e-6, 10, "svm-rfe: C of the linear SVM")
    rfe_step: float = _number(0.1, 0.01, 0.9, "svm-rfe: the share of features dropped a round")
    subsets: int | None = _number(None, 1, 50_000, "forest: feature subsets, s; none is 100 d / m")
    subset_size: int | None = _number(None, 1, 500, "forest: their size, m; none is sqrt(d)")
    splits: int = _number(5, 1, 20, "forest: trees for each subset, t")
    accuracy_power: float = _number(1.0, 0, 10, "forest: exponent of a tree's accuracy, u")
    size_power: float = _number(1.0, 0, 10, "forest: exponent of a node's share of samples, v")
    rounds: int = _number(1, 1, 10, "forest: rankings, each of the better half of the last")

    k: int | None = _number(None, 1, 20_000, "Features to keep; none takes the K curve's best")
    k_step: int = _number(10, 1, 1000, "K curve: K is a multiple of this")
    k_max: int | None = _number(500, 1, 20_000, "K curve: the largest K; none is all features")
    k_points: int = _number(50, 2, 200, "K curve: the most values of K to try")
    k_folds: int | None = _number(5, 2, 20, "K curve: folds; none is the jackknife")

    c_min: int = _number(-5, -15, 15, "svm: log2 of the smallest C")
    c_max: int = _number(15, -15, 15, "svm: log2 of the largest C")
    gamma_min: int = _number(-15, -20, 10, "svm: log2 of the smallest gamma")
    gamma_max: int = _number(3, -20, 10, "svm: log2 of the largest gamma")
    grid_step: int = _number(2, 1, 10, "svm: the step between exponents")
    grid_folds: int = _number(5, 2, 20, "svm: folds of the grid search")
    tuning_size: int = _number(2000, 500, 4000, "The most proteins that ranking and tuning use")

    @classmethod
    def named(cls, name: str, /, **options: object) -> "Method":
        """A method with its paper's settings, changed by `options`, which may be text."""
        if not isinstance(name, str) or name not in _DEFAULTS:
            raise InputError(f"There is no method {name!r}; choose from {', '.join(_DEFAULTS)}.")
        if "name" in options:
            raise InputError("A method's name is not one of its options.")
        method = cls.from_dict({"name": name, **_DEFAULTS[name], **options})
        method.check_trainable()
        return method

    @classmethod
    def from_dict(cls, values: Mapping[str, object]) -> "Method":
        known = {option.name: option for option in fields(cls)}
        if unknown := [name for name in values if name not in known]:
            choices = ", ".join(name for name in known if name != "name")
            raise InputError(f"There is no option {unknown[0]!r}; choose from {choices}.")
        method = cls(**{name: _read(known[name], value) for name, value in values.items()})
        method._check_together()
        return method

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"families": list(self.families)}

    def feature_families(self) -> list[Family]:
        """The families, each given the options that it has a field for."""
        kinds = [FAMILIES[name] for name in self.families]
        return [kind(**{f.name: getattr(self, f.name) for f in fields(kind)}) for kind in kinds]

    def columns(self) -> list[str]:
        """The names of the feature matrix's columns: the families' side by side."""
        return [name for family in self.feature_families() for name in family.columns()]

    def check_trainable(self) -> None:
        if self.classifier == "network":
            raise InputError("Only built-in models have a network; choose svm or ridge.")

    def _check_together(self) -> None:
        for low, high in ("c_min", "c_max"), ("gamma_min", "gamma_max"):
            if getattr(self, low) > getattr(self, high):
                raise InputError(f"Option {low} is above {high}.")
        if self.k is not None and self.selector == "none":
            raise InputError("Option k needs a selector to rank the features: svm-rfe or forest.")
        if self.selector == "forest":
            # With the default number of subsets, small ones mean many trees.
            subsets = self.subsets or 100 * len(self.columns()) // (self.subset_size or 30)
            if subsets * self.splits * self.rounds > MAX_TREES:
                raise LimitError(f"These options would grow more than {MAX_TREES:,} trees.")


def _read(option: Field[Any], value: object) -> Any:
    """An option's value as its declared type, from JSON or from command-line text."""
    kinds = get_args(option.type) or (option.type,)
    if type(None) in kinds and value in (None, "none"):
        return None
    if "range" in option.metadata:
        return _read_number(option, kinds[0], value)
    choices = option.metadata.get("choices", ())
    if option.type is bool:
        if isinstance(value, bool | str) and str(value).lower() in ("true", "false"):
            return str(value).lower() == "true"
        raise _wrong(option, "true or false", value)
    if option.type is str:
        if not choices and isinstance(value, str) and 0 < len(value) <= 200:
            return value
        if value in choices:
            return value
        raise _wrong(option, "one of " + (", ".join(choices) or option.metadata["help"]), value)
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else value
    if isinstance(names, list | tuple) and names and all(name in choices for name in names):
        return tuple(dict.fromkeys(names))
    raise _wrong(option, f"one or more of {', '.join(choices)}", value)


def _read_number(option: Field[Any], kind: Any, value: object) -> float:
    low, high = option.metadata["range"]
    try:
        number = kind(str(value))
    except ValueError:
        number = math.nan
    if not low <= number <= high:
        noun = "a whole number" if kind is int else "a number"
        raise _wrong(option, f"{noun} from {low} to {high}", value)
    return number


def _wrong(option: Field[Any], expected: str, value: object) -> InputError:
    return InputError(f"Option {option.name} must be {expected}, not {value!r:.60}.")


def check_labels(labels: Sequence[str], groups: Sequence[str]) -> None:
    """Refuse a dataset that cannot be cross-validated. `groups` identifies each sequence."""
    # A sequence that is listed under several labels counts for its first.
    first_labels = dict(zip(reversed(groups), reversed(labels), strict=True))
    sizes = Counter(dict.fromkeys(labels, 0))
    sizes.update(first_labels.values())
    if len(sizes) < 2:
        found = f"only one class, {labels[0]!r}" if sizes else "no proteins"
        raise InputError(f"The dataset has {found}; a classifier needs at least two classes.")
    if len(sizes) > MAX_CLASSES:
        raise LimitError(f"The dataset has {len(sizes)} classes; the limit is {MAX_CLASSES}.")
    if len(labels) > MAX_PROTEINS:
        raise LimitError(
            f"The dataset has {len(labels):,} proteins; the limit is {MAX_PROTEINS:,}."
        )
    if small := sorted(label for label, size in sizes.items() if size < MIN_CLASS_SIZE):
        listed = ", ".join(f"{label!r} has {sizes[label]}" for label in small)
        raise InputError(
            f"Cross-validation needs {MIN_CLASS_SIZE} different sequences in each class: {listed}."
        )
