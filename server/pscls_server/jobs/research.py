"""The jobs that fit classifiers: training a model, and benchmarking a method or a model."""

import time
from dataclasses import replace
from typing import Any

from sqlalchemy import insert

from pscls import __version__
from pscls.errors import InputError
from pscls.evaluation.result import Evaluation
from pscls.methods import Method
from pscls_server.jobs.prepare import Table, load_table, make_features
from pscls_server.jobs.run import Run
from pscls_server.store import benchmarks, cache, models, submissions, tables, versions


def train(run: Run) -> None:
    from pscls.models import training

    given = run.job.parameters
    plan = make_features(run)
    table = load_table(run.database, run.job, plan, run.result)
    method = Method.from_dict(given["method"])
    model = training.train(
        method, table.matrix, table.labels, table.digests, progress=run.progress, mapper=run.map
    )
    origin = {
        name: given[name] for name in ("name", "dataset", "dataset_checksum", "sequences_checksum")
    }
    card = model.card | origin | plan.provenance() | {"left_out": _left_out(run, table)}
    model = replace(model, card=card)
    file = model.to_bytes()
    with run.finishing() as connection:
        row = models.add(connection, given["name"], run.job.owner, model, file)
        run.result["model"] = versions.reference(row)


def benchmark(run: Run) -> None:
    given = run.job.parameters
    with run.claims.hold({given["key"]}, run.check):
        with run.database.read() as connection:
            stored = benchmarks.id_of(connection, given["key"])
        values = {} if stored else _measure(run)
        with run.finishing() as connection:
            if not benchmarks.id_of(connection, given["key"]) and values:
                new = {"owner": run.job.owner, "key": given["key"], **values}
                connection.execute(insert(tables.benchmarks).values(new))
            run.result["benchmark"] = benchmarks.id_of(connection, given["key"])


def _measure(run: Run) -> dict[str, Any]:
    given = run.job.parameters
    plan = make_features(run)
    table = load_table(run.database, run.job, plan, run.result)
    started = time.monotonic()
    evaluation = _test_model(run, table) if given["model"] else _cross_validate(run, table)
    name, _, version = given["dataset"].partition(":")
    provenance = plan.provenance()
    summary = benchmarks.summary_of(name, evaluation) | {
        "dataset_version": int(version),
        "model": given["model"],
    }
    details = {
        "evaluation": evaluation.to_dict(),
        "ids": [record.identifier for record in table.records],
        "dataset_checksum": given["dataset_checksum"],
        "recipes": provenance["recipes"],
        "software": __version__,
        "seconds": round(time.monotonic() - started, 2),
        "left_out": _left_out(run, table),
    }
    return {"summary": summary, "details": details}


def _cross_validate(run: Run, table: Table) -> Evaluation:
    from pscls.evaluation.protocols import evaluate

    given = run.job.parameters
    return evaluate(
        Method.from_dict(given["method"]),
        table.matrix,
        table.labels,
        table.digests,
        protocol=given["protocol"],
        cv=given["cv"],
        shuffle_labels=given["shuffle_labels"],
        progress=run.progress,
        mapper=run.map,
    )


def _test_model(run: Run, table: Table) -> Evaluation:
    from pscls.evaluation.protocols import evaluate_model
    from pscls.profiles.homology import related

    given = run.job.parameters
    with run.database.read() as connection:
        model = models.load(connection, given["model"])
        trained_on = {row.digest for row in submissions.labels(connection, given["trained_on"])}
        residues = cache.residues(connection, trained_on | set(table.digests))
    if not trained_on:
        raise InputError(f"the dataset that {given['model']} was trained on has been deleted")
    run.progress("finding relatives of the training set", 0, 1)
    queries, targets = (
        [residues[key] for key in keys] for keys in (table.digests, sorted(trained_on))
    )
    return evaluate_model(model, table.matrix, table.labels, related(queries, targets, run.check))


def _left_out(run: Run, table: Table) -> int:
    """How many of the dataset's sequences could not be computed."""
    return run.job.parameters["records"] - len(table.records)
