"""Submissions: the records of somebody's files, in order."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
from sqlalchemy import Connection, Row, delete, exists, insert, select, update

from pscls.recipe import Recipe
from pscls.sequences import Record, digest
from pscls_server.store import cache
from pscls_server.store.database import Database, insert_new
from pscls_server.store.tables import datasets, features, jobs, records, sequences, submissions

Item = TypeVar("Item")
Imports = Mapping[str, Mapping[str, np.ndarray]]
"""Imported profiles by kind (`pssm`, `structure`), then by digest."""

RECORDS_PER_TRANSACTION = 2000


class Submitted(NamedTuple):
    file: str
    record: Record
    label: str | None = None


class Submission(NamedTuple):
    id: int
    records: int
    residues: int


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def id_key(identifier: str) -> str:
    return identifier[:100].lower()


def import_recipe(kind: str, arrays: Mapping[str, np.ndarray]) -> Recipe:
    """Imported profiles are known by their content, so no import can replace another."""
    content = hashlib.sha256()
    for key in sorted(arrays):
        content.update(key.encode() + arrays[key].tobytes())
    return Recipe(f"imported-{kind}", 1, {"content": content.hexdigest()})


def create(
    database: Database, owner: str, entries: Iterable[Submitted], imports: Imports
) -> Submission:
    """Store the entries in short transactions, so that a huge file holds up nobody."""
    with database.write() as connection:
        created = insert(submissions).values(owner=owner, imports={})
        submission_id = connection.execute(created.returning(submissions.c.id)).scalar_one()
    count = residues = 0
    for batch in batched(entries, RECORDS_PER_TRANSACTION):
        rows, distinct = [], {}
        for position, (file, record, label) in enumerate(batch, count):
            key = None if record.skipped else digest(record.sequence)
            if key:
                distinct[key] = record.sequence
                residues += len(record.sequence)
            rows.append(
                {
                    "submission_id": submission_id,
                    "position": position,
                    "file": file,
                    "identifier": record.id,
                    "id_key": id_key(record.id),
                    "description": record.description,
                    "length": len(record.sequence),
                    "note": record.note,
                    "digest": key,
                    "label": label,
                }
            )
        count += len(batch)
        with database.write() as connection:
            new = [{"digest": key, "residues": text} for key, text in distinct.items()]
            insert_new(connection, sequences, new)
            connection.execute(insert(records), rows)
    _store_imports(database, submission_id, imports)
    return Submission(submission_id, count, residues)


def imports_of(connection: Connection, submission_id: int) -> dict[str, Recipe]:
    query = select(submissions.c.imports).where(submissions.c.id == submission_id)
    keys = connection.scalar(query) or {}
    return {kind: cache.load_recipe(connection, key) for kind, key in keys.items()}


def page(connection: Connection, submission_id: int, start: int) -> list[Row]:
    """The next records from position `start` on."""
    query = select(records).where(
        records.c.submission_id == submission_id,
        records.c.position.between(start, start + RECORDS_PER_TRANSACTION - 1),
    )
    return list(connection.execute(query.order_by(records.c.position)))


def pages(database: Database, submission_id: int) -> Iterator[list[Row]]:
    """All the records, with no transaction open between pages."""
    start = 0
    while True:
        with database.read() as connection:
            rows = page(connection, submission_id, start)
        if not rows:
            return
        yield rows
        start += len(rows)


def labels(connection: Connection, submission_id: int) -> list[Row]:
    query = select(*records.c["label", "digest"]).where(records.c.submission_id == submission_id)
    return list(connection.execute(query))


def all_have_vectors(connection: Connection, submission_id: int, recipe_key: str) -> bool:
    stored = exists().where(features.c.digest == records.c.digest, features.c.recipe == recipe_key)
    lacking = select(records.c.position).where(records.c.submission_id == submission_id, ~stored)
    return connection.execute(lacking.limit(1)).first() is None


UNUSED = ~exists().where(jobs.c.submission_id == submissions.c.id) & ~exists().where(
    datasets.c.submission_id == submissions.c.id
)


def delete_if_unused(connection: Connection, submission_id: int) -> None:
    connection.execute(delete(submissions).where(submissions.c.id == submission_id, UNUSED))


def _store_imports(database: Database, submission_id: int, imports: Imports) -> None:
    keys = {}
    for kind, arrays in imports.items():
        recipe = import_recipe(kind, arrays)
        keys[kind] = recipe.key
        for some in batched(arrays.items(), RECORDS_PER_TRANSACTION):
            batch = cache.Batch()
            for key, array in some:
                batch.add_profile(key, recipe, array)
            with database.write() as connection:
                batch.store(connection, computed=False)
    if keys:
        with database.write() as connection:
            this = submissions.c.id == submission_id
            connection.execute(update(submissions).where(this).values(imports=keys))
