"""A protein's nearest labelled neighbours among the lab's datasets."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pscls.encoder import ENCODERS
from pscls_server.lab import Lab
from pscls_server.operations import predictions
from pscls_server.operations.access import Caller
from pscls_server.store import cache, submissions, tables, versions
from pscls_server.store.database import Database

PER_REGION = 5


class _Index(NamedTuple):
    entries: list[dict[str, str]]
    centre: np.ndarray
    spread: np.ndarray
    directions: np.ndarray


def nearest(lab: Lab, caller: Caller, job_id: int, position: int) -> dict[str, Any]:
    """For each folded region, the dataset entries whose `fast` embeddings are most like its own.

    `unindexed` names the datasets left out because they have no such embeddings yet.
    """
    recipe = ENCODERS["fast"].recipe("embedding").key
    with lab.database.read() as connection:
        _, row = predictions.find(connection, caller, job_id, position)
        vectors = cache.load_vectors(connection, recipe, [row.digest] if row.details else [])
        newest = {found.name: found for found in connection.execute(_BY_VERSION)}.values()
        indexed = {
            versions.reference(dataset): dataset.submission_id
            for dataset in newest
            if submissions.all_have_vectors(connection, dataset.submission_id, recipe)
        }
    items = []
    if indexed and vectors:
        index = _index(lab.database, recipe, tuple(indexed.items()))
        folded = [(start, end) for start, end, *_, values in row.details["regions"] if values]
        for start, end in folded or [(0, row.length)]:
            if (vector := vectors.get((row.digest, (start, end)))) is None:
                continue
            similarity = index.directions @ _unit((vector - index.centre) / index.spread)
            items += [
                {"start": start + 1, "end": end, **index.entries[best]}
                | {"similarity": round(float(similarity[best]), 3)}
                for best in np.argsort(-similarity)[:PER_REGION]
            ]
    unindexed = [name for name in map(versions.reference, newest) if name not in indexed]
    return {"items": items, "unindexed": unindexed}


_BY_VERSION = versions.living(tables.datasets).order_by(tables.datasets.c.version)


@lru_cache(maxsize=1)
def _index(database: Database, recipe: str, datasets: tuple[tuple[str, int], ...]) -> _Index:
    entries, rows = [], []
    for name, submission_id in datasets:
        for page in submissions.pages(database, submission_id):
            with database.read() as connection:
                vectors = cache.load_vectors(connection, recipe, {row.digest for row in page})
            entries += [{"dataset": name, "id": row.identifier, "class": row.label} for row in page]
            rows += [vectors[row.digest, (0, row.length)] for row in page]
    matrix = np.array(rows, dtype=np.float32)
    centre, spread = matrix.mean(axis=0), matrix.std(axis=0) + 1e-3
    return _Index(entries, centre, spread, _unit((matrix - centre) / spread))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
