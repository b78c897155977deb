"""Queries over stored predictions, which are reached only through one's own jobs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Select, func, or_, select, true

from pscls.formats.structure import states
from pscls_server.errors import NotFound
from pscls_server.lab import Lab
from pscls_server.operations import jobs
from pscls_server.operations.access import Caller, Role
from pscls_server.operations.annotations import protein_of
from pscls_server.operations.listing import Paging
from pscls_server.store import answers, cache, submissions, tables

_ANSWERS, _RECORDS, _JOBS = tables.answers.c, tables.records.c, tables.jobs.c
SKIPPED = "skipped"
SORTS = {
    "position": _ANSWERS.position,
    "id": _RECORDS.id_key,
    "length": _RECORDS.length,
    "class": _ANSWERS.label,
    "confidence": _ANSWERS.confidence,
}


@dataclass(frozen=True)
class Filters:
    job: int | None = None
    id: str | None = None
    label: str | None = None
    """A class, or `skipped`."""
    min_confidence: float | None = None
    max_confidence: float | None = None
    model: str | None = None
    search: str | None = None
    """Text anywhere in the id or the description."""
    sort: str | None = None
    """One of SORTS, with `-` in front for descending."""


def listing(lab: Lab, caller: Caller, paging: Paging, filters: Filters) -> dict[str, Any]:
    with lab.database.read() as connection:
        keys, order = _matching(connection, caller, filters)
        rows = answers.among(connection, paging.of_query(keys.order_by(*order)), order)
        theirs = select(*_JOBS["id", "parameters", "result"]).where(
            _JOBS.id.in_({row.job_id for row in rows})
        )
        found = {job.id: job for job in connection.execute(theirs)}
    return paging.page([protein_of(found[row.job_id], row) for row in rows])


def show(lab: Lab, caller: Caller, job_id: int, position: int) -> dict[str, Any]:
    """One protein with its sequence, its secondary structure and, if one is stored, its PSSM."""
    with lab.database.read() as connection:
        job, row = find(connection, caller, job_id, position)
        protein = protein_of(job, row)
        if not row.details:
            return protein | dict.fromkeys(
                ("sequence", "structure", "structure_confidence", "pssm")
            )
        recipe = cache.load_recipe(connection, job.recipe).parameters["structure"]
        structure = cache.load_profiles(connection, recipe, [row.digest])[row.digest]
        return protein | {
            "sequence": cache.residues(connection, [row.digest])[row.digest],
            "structure": states(structure),
            "structure_confidence": np.round(structure.max(axis=1) / 255, 2).tolist(),
            "pssm": _stored_pssm(connection, job, row.digest),
        }


def find(connection: Connection, caller: Caller, job_id: int, position: int) -> tuple[Row, Row]:
    job = jobs.find(connection, caller, job_id)
    row = answers.at(connection, job, position)
    if row is None:
        raise NotFound(f"job {job_id} has no prediction at position {position}")
    return job, row


def _matching(connection: Connection, caller: Caller, filters: Filters) -> tuple[Select, list]:
    """The keys of the matching rows, and an order in which an index can give them."""
    query = select(_ANSWERS.job_id, _ANSWERS.position).where(*_conditions(filters))
    sort = filters.sort or _natural_order(filters)
    column = SORTS[sort.removeprefix("-")]
    order = [] if column is _ANSWERS.position else [column]
    if filters.job is None:
        submission = _JOBS.submission_id
        order.append(_ANSWERS.job_id)
    else:
        submission = jobs.find(connection, caller, filters.job).submission_id
        query = query.where(_ANSWERS.job_id == filters.job)
    scans_records = filters.search and filters.job is not None and column is _ANSWERS.position
    order.append(_RECORDS.position if scans_records else column.table.c.position)

    if filters.model or (filters.job is None and not caller.has(Role.ADMIN)):
        wanted = select(_JOBS.id).where(caller.sees(tables.jobs), _made_by(filters.model))
        query = query.where(_ANSWERS.job_id.in_(wanted.correlate(None)))
    if filters.search:
        query = query.where(_holding(connection, filters.search))
    if filters.id or filters.search or column.table is tables.records:
        query = query.where(
            _RECORDS.submission_id == submission, _RECORDS.position == _ANSWERS.position
        )
        if filters.job is None:
            query = query.where(_JOBS.id == _ANSWERS.job_id)
    return query, [key.desc() if sort.startswith("-") else key for key in order]


def _holding(connection: Connection, text: str) -> ColumnElement[bool]:
    # SQLite's LIKE ignores case as it is, and lowering both sides would treble its time.
    holds = (
        ColumnElement.contains if connection.dialect.name == "sqlite" else ColumnElement.icontains
    )
    columns = (_RECORDS.identifier, _RECORDS.description)
    return or_(*(holds(column, text, autoescape=True) for column in columns))


def _natural_order(filters: Filters) -> str:
    if filters.job is not None:
        return "position"
    if filters.min_confidence is not None:
        return "-confidence"
    return "-position" if filters.max_confidence is None else "confidence"


def _made_by(model: str | None) -> ColumnElement[bool]:
    if model is None:
        return true()
    used = _JOBS.parameters["model"].as_string()
    return or_(used == model, func.substr(used, 1, len(model) + 1) == f"{model}:")


def _conditions(filters: Filters) -> list[ColumnElement[bool]]:
    conditions = []
    if filters.id:
        conditions.append(_RECORDS.id_key == submissions.id_key(filters.id))
        conditions.append(_RECORDS.identifier == filters.id)
    if filters.label:
        skipped = filters.label == SKIPPED
        conditions.append(_ANSWERS.label.is_(None) if skipped else _ANSWERS.label == filters.label)
    if filters.min_confidence is not None:
        conditions.append(_ANSWERS.confidence >= filters.min_confidence)
    if filters.max_confidence is not None:
        conditions += [_ANSWERS.confidence <= filters.max_confidence, _ANSWERS.label.is_not(None)]
    return conditions


def _stored_pssm(connection: Connection, job: Row, digest: str) -> dict[str, Any] | None:
    """The job's own import, else a search's, else the model's; never somebody else's import."""
    own = submissions.imports_of(connection, job.submission_id).get("pssm")
    found = []
    for recipe, array in cache.all_profiles(connection, digest):
        if own and recipe.key == own.key:
            found.append((0, "imported", array))
        elif "database" in recipe.parameters:
            found.append((1, recipe.stage, array))
        elif recipe.stage == "pssm":
            found.append((2, "language model", array))
    if not found:
        return None
    _, source, scores = min(found, key=lambda choice: choice[0])
    return {"source": source, "scores": scores.tolist()}
