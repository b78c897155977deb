"""Training models, choosing the default one, and moving them between servers."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update
from sqlalchemy import delete as delete_from

from pscls.errors import InputError
from pscls.models.builtin import BUILTIN_MODELS
from pscls.models.model import Model
from pscls_server.errors import Conflict
from pscls_server.lab import Lab
from pscls_server.operations import datasets, jobs, methods, named, uploads
from pscls_server.operations.access import Caller, Role
from pscls_server.operations.listing import Paging
from pscls_server.operations.uploads import FileReference
from pscls_server.store import models, tables, versions


@jobs.submits_job
def train(
    lab: Lab, caller: Caller, dataset: str, method: str, name: str, options: Mapping[str, Any]
) -> jobs.Job:
    with lab.database.read() as connection:
        _check_name(connection, caller, name)
        source = versions.find(connection, tables.datasets, dataset)
        chosen, plan = methods.for_dataset(connection, source, method, options)
        datasets.check_trainable(connection, source)
    parameters = {"name": name, **datasets.identity(source)}
    title = f"{name}: {method} on {versions.reference(source)}"
    submission = datasets.submission_of(source)
    return jobs.enqueue(lab, caller, "train", title, submission, chosen, plan, parameters)


def listing(lab: Lab, paging: Paging) -> dict[str, Any]:
    with lab.database.read() as connection:
        default = models.default(connection)
        return named.listing(connection, tables.models, paging, lambda row: _view(row, default))


def show(lab: Lab, wanted: str) -> dict[str, Any]:
    with lab.database.read() as connection:
        row = versions.find(connection, tables.models, wanted)
        return _view(row, models.default(connection)) | {"card": row.card}


def promote(lab: Lab, caller: Caller, wanted: str | None) -> dict[str, Any]:
    """Make a model the default; with None, undo the last promotion."""
    caller.require(Role.ADMIN)
    promotions = tables.promotions
    with lab.database.write() as connection:
        before = models.default(connection)
        if wanted is None:
            last = connection.scalar(select(promotions.c.id).order_by(promotions.c.id.desc()))
            if last is None:
                raise Conflict("no model was promoted, so there is nothing to undo")
            connection.execute(delete_from(promotions).where(promotions.c.id == last))
        elif (chosen := versions.find(connection, tables.models, wanted)).id != before.id:
            connection.execute(insert(promotions).values(owner=caller.name, model_id=chosen.id))
        after = models.default(connection)
    return {
        "default": versions.reference(after),
        "previous": versions.reference(before),
        "lost_classes": [c for c in before.card["classes"] if c not in after.card["classes"]],
    }


def export(lab: Lab, wanted: str) -> bytes:
    with lab.database.read() as connection:
        return models.file_of(connection, versions.find(connection, tables.models, wanted))


def import_file(lab: Lab, caller: Caller, file: FileReference, name: str | None) -> dict[str, Any]:
    caller.require(Role.MEMBER)
    with uploads.received(lab, caller, file) as (received,):
        model = Model.from_bytes(received.path.read_bytes(), received.name)
        name = name or str(model.card.get("name") or model.method.name)
        content = model.to_bytes()
        checksum = models.checksum(content)
        with lab.database.write() as connection:
            _check_name(connection, caller, name)
            row = versions.unchanged(connection, tables.models, name, checksum)
            row = row or models.add(connection, name, caller.name, model, content)
    return show(lab, versions.reference(row))


def delete(lab: Lab, caller: Caller, wanted: str) -> list[str]:
    """The results that the model made stay readable."""
    with lab.database.write() as connection:
        rows = named.to_delete(connection, caller, tables.models, wanted)
        default = models.default(connection)
        for row in rows:
            if row.owner == models.BUILTIN_OWNER:
                raise Conflict(f"{row.name} is built in and cannot be deleted")
            if row.id == default.id:
                raise Conflict(f"{versions.reference(row)} is the default; promote another first")
            gone = {"deleted": True, "file": None}
            connection.execute(update(tables.models).where(tables.models.c.id == row.id), gone)
            connection.execute(delete_from(tables.promotions).filter_by(model_id=row.id))
    return [versions.reference(row) for row in rows]


def _check_name(connection: Connection, caller: Caller, name: str) -> None:
    if name in BUILTIN_MODELS:
        raise InputError(f"{name} is the name of a built-in model; give another with --name")
    named.check_name(connection, caller, tables.models, name)


def _view(row: Row, default: Row) -> dict[str, Any]:
    # An imported card is whatever its file said, so nothing here relies on its shape.
    def stated(name: str, kind: type) -> Any:
        return value if isinstance(value := row.card.get(name), kind) else None

    return named.view(row) | {
        "method": row.card["method"]["name"],
        "classes": row.card["classes"],
        "dataset": stated("dataset", str),
        "accuracy": stated("accuracy", float),
        "accuracy_no_homolog": stated("accuracy_no_homolog", float),
        "default": row.id == default.id,
    }
