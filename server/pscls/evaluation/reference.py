"""Rows of a leaderboard, and those that ship: the literature's figures and this project's own."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from pscls.classes import SCOP_CLASSES
from pscls.evaluation.result import Evaluation
from pscls.methods import Method

MEASURED_FILE = "reference.json"


@dataclass(frozen=True)
class Entry:
    """One method's result on one dataset. Measures are shares, not percentages."""

    dataset: str
    method: str
    protocol: str
    """An `Evaluation`'s, or `reported` for a figure that is quoted, not measured."""
    cv: str | int | None
    accuracy: float | None
    per_class: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """As in `Evaluation`, with only the measures that are known."""
    sources: dict[str, str] = field(default_factory=dict)
    """Where each kind of profile came from: `pssm`, `structure`, `embedding`."""
    citation: str = ""
    """Who reports the figure."""
    evaluation: Evaluation | None = None

    @classmethod
    def measured(cls, dataset: str, evaluation: Evaluation, citation: str = "") -> "Entry":
        method = Method.from_dict(evaluation.parameters)
        sources = {
            "pssm": method.pssm_source,
            "structure": method.structure_source,
            "embedding": method.encoder,
        }
        read = {family.reads for family in method.feature_families()}
        return cls(
            dataset,
            method.name,
            evaluation.protocol,
            evaluation.cv,
            evaluation.accuracy,
            evaluation.per_class,
            {kind: source for kind, source in sources.items() if kind in read},
            citation,
            evaluation,
        )

    @property
    def shuffled(self) -> bool:
        return self.evaluation is not None and self.evaluation.shuffled


def reference_results() -> list[Entry]:
    """The literature's figures, then the results that benchmarks/reproduce.py measured."""
    runs = json.loads(_read(MEASURED_FILE))
    return _literature() + [
        Entry.measured(run["dataset"], Evaluation.from_dict(run["evaluation"]), run["software"])
        for run in runs
    ]


def _literature() -> list[Entry]:
    measures: dict[tuple[str, str], dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
    overall = _rows("published.tsv")
    # The first table's class columns are sensitivities. The second may give them more exactly.
    for row in overall + _rows("published_per_class.tsv"):
        measure = row.get("measure", "sensitivity")
        for label in filter(row.get, SCOP_CLASSES.values()):
            value = float(row[label]) if measure == "mcc" else _from_percent(row[label])
            measures[row["dataset"], row["method"]][label][measure] = value
    return [
        Entry(
            row["dataset"],
            row["method"],
            "reported",
            "jackknife" if row["test"] == "jackknife" else int(row["test"].removesuffix("-fold")),
            _from_percent(row["overall"]),
            dict(measures[row["dataset"], row["method"]]),
            citation=row["reported_in"],
        )
        for row in overall
    ]


def _from_percent(text: str) -> float:
    return round(float(text) / 100, 6)


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(_read(name).splitlines(), delimiter="\t"))


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
