"""Benchmark results: a small summary for listings, and the whole evaluation beside it."""

from typing import Any

from sqlalchemy import Connection, select

from pscls.evaluation.reference import Entry
from pscls.evaluation.result import Evaluation
from pscls.methods import Method
from pscls_server.store.tables import benchmarks

_SHOWN_AS_SOURCES = ("pssm_source", "structure_source", "encoder")


def id_of(connection: Connection, key: str) -> int | None:
    return connection.scalar(select(benchmarks.c.id).where(benchmarks.c.key == key))


def summary_of(dataset: str, evaluation: Evaluation) -> dict[str, Any]:
    return summarise(Entry.measured(dataset, evaluation))


def summarise(entry: Entry) -> dict[str, Any]:
    run = entry.evaluation
    return {
        "dataset": entry.dataset,
        "dataset_version": None,
        "method": entry.method,
        "options": _changed_options(run.parameters) if run and run.protocol != "test" else {},
        "model": None,
        "sources": entry.sources,
        "protocol": entry.protocol,
        "cv": entry.cv,
        "shuffled": entry.shuffled,
        "accuracy": entry.accuracy,
        "interval": run.interval if run else None,
        "count": run.count if run else None,
        "per_class": entry.per_class,
    }


def _changed_options(parameters: dict[str, Any]) -> dict[str, Any]:
    """A variant of a method must not pass for the method itself."""
    defaults = Method.named(parameters["name"]).to_dict()
    return {
        name: value
        for name, value in parameters.items()
        if value != defaults.get(name) and name not in _SHOWN_AS_SOURCES
    }
