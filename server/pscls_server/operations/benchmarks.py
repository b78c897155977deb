"""Starting a benchmark run. Asking for the same one again gives the stored result."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row

from pscls import __version__
from pscls.errors import InputError
from pscls.evaluation.result import check_protocol
from pscls.methods import Method
from pscls.recipe import content_key
from pscls_server.jobs.plan import Plan, make_plan
from pscls_server.lab import Lab
from pscls_server.operations import datasets, jobs, methods
from pscls_server.operations.access import Caller
from pscls_server.store import benchmarks, submissions, tables, versions


@jobs.submits_job
def submit(
    lab: Lab,
    caller: Caller,
    dataset: str,
    options: Mapping[str, Any],
    method: str | None = None,
    model: str | None = None,
    protocol: str | None = None,
    cv: str | None = None,
    shuffle_labels: bool = False,
) -> jobs.Job:
    """Cross-validate a `method` on the dataset, or test a trained `model` on it."""
    if model and (method or options or protocol or cv or shuffle_labels):
        raise InputError("a trained model is tested as it is: give no method, protocol or options")
    with lab.database.read() as connection:
        source = versions.find(connection, tables.datasets, dataset)
        if model:
            chosen, plan, how = _test_of(connection, source, model)
        else:
            chosen, plan = methods.for_dataset(connection, source, method or "esm", options)
            datasets.check_trainable(connection, source)
            how = _cross_validation(protocol or "nested", cv or "jackknife", shuffle_labels)
        how |= datasets.identity(source)
        key = content_key([how, chosen.to_dict(), plan.key, __version__])
        stored = benchmarks.id_of(connection, key)
    return jobs.enqueue(
        lab,
        caller,
        "benchmark",
        f"{how['model'] or chosen.name} on {how['dataset']}",
        datasets.submission_of(source),
        chosen,
        plan,
        how | {"key": key},
        known_result={"benchmark": stored} if stored else None,
    )


def _cross_validation(protocol: str, cv: str, shuffle_labels: bool) -> dict[str, Any]:
    folds = int(cv) if cv.isdecimal() else cv
    check_protocol(protocol, folds)
    return {"model": None, "protocol": protocol, "cv": folds, "shuffle_labels": shuffle_labels}


def _test_of(
    connection: Connection, source: Row, wanted: str
) -> tuple[Method, Plan, dict[str, Any]]:
    model = versions.find(connection, tables.models, wanted)
    name, method = versions.reference(model), Method.from_dict(model.card["method"])
    plan = make_plan(connection, method, submissions.imports_of(connection, source.submission_id))
    plan.check_same_as(model.card, name)
    return (
        method,
        plan,
        {"model": name, "trained_on": _training_set(connection, model).submission_id},
    )


def _training_set(connection: Connection, model: Row) -> Row:
    """Without it, test sequences that the model has seen could not be told from the rest."""
    from pscls.catalogue import CATALOGUE

    name, table = str(model.card.get("dataset")), tables.datasets
    for dataset in connection.execute(versions.living(table)):
        if dataset.card["sequences_checksum"] == model.card.get("sequences_checksum"):
            return dataset
    advice = f"`pscls-client dataset fetch {name}`" if name in CATALOGUE else "`dataset submit`"
    raise InputError(
        f"to tell which test sequences {versions.reference(model)} has seen, this server needs "
        f"its training set, {name}; add it with {advice}"
    )
