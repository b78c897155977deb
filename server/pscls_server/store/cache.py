"""Profiles, feature vectors and predictions, under their sequence's digest and their recipe."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Select, Table, select, update

from pscls.annotation import Span
from pscls.recipe import Recipe
from pscls_server.store.database import insert_new
from pscls_server.store.tables import counters, features, predictions, profiles, recipes, sequences

COUNTERS = ("encoder_passes", "profiles", "features", "predictions")
_KEYS_PER_QUERY = 2000


@dataclass
class Batch:
    """Values to be stored in one transaction."""

    recipes: dict[str, Recipe] = field(default_factory=dict)
    rows: dict[Table, list[dict[str, Any]]] = field(default_factory=dict)
    encoder_passes: int = 0

    def add_profile(
        self, digest: str, recipe: Recipe, array: np.ndarray, note: str | None = None
    ) -> None:
        self._add(profiles, digest, recipe, array=_pack(array), note=note)

    def add_vector(self, digest: str, recipe: Recipe, span: Span, vector: np.ndarray) -> None:
        self._add(features, digest, recipe, start=span[0], end=span[1], array=_pack(vector))

    def add_prediction(self, digest: str, recipe: Recipe, **values: Any) -> None:
        self._add(predictions, digest, recipe, **values)

    def store(self, connection: Connection, *, computed: bool = True) -> None:
        """Write what is not stored yet. `computed` work also goes on the counters."""
        described = [
            {
                "key": key,
                "stage": made.stage,
                "version": made.version,
                "parameters": made.parameters,
            }
            for key, made in self.recipes.items()
        ]
        insert_new(connection, recipes, described)
        for table, rows in self.rows.items():
            insert_new(connection, table, rows)
        if computed:
            work = Counter({table.name: len(rows) for table, rows in self.rows.items()})
            _count(connection, work + Counter(encoder_passes=self.encoder_passes))

    def _add(self, table: Table, digest: str, recipe: Recipe, **values: Any) -> None:
        self.recipes[recipe.key] = recipe
        self.rows.setdefault(table, []).append({"digest": digest, "recipe": recipe.key, **values})


def residues(connection: Connection, digests: Collection[str]) -> dict[str, str]:
    found = _lookup(connection, sequences, select(sequences), digests)
    return {row.digest: row.residues for row in found}


def having(
    connection: Connection, table: Table, recipe_key: str, digests: Collection[str]
) -> set[str]:
    """Those of the sequences for which the table holds a value made by this recipe."""
    query = select(table.c.digest).where(table.c.recipe == recipe_key)
    return {row.digest for row in _lookup(connection, table, query, digests)}


def stored_spans(
    connection: Connection, recipe_key: str, digests: Collection[str]
) -> set[tuple[str, Span]]:
    query = select(*features.c["digest", "start", "end"]).where(features.c.recipe == recipe_key)
    return {
        (row.digest, (row.start, row.end)) for row in _lookup(connection, features, query, digests)
    }


def load_profiles(
    connection: Connection, recipe_key: str, digests: Collection[str]
) -> dict[str, np.ndarray]:
    query = select(*profiles.c["digest", "array"]).where(profiles.c.recipe == recipe_key)
    return {row.digest: _unpack(row.array) for row in _lookup(connection, profiles, query, digests)}


def all_profiles(connection: Connection, digest: str) -> list[tuple[Recipe, np.ndarray]]:
    rows = connection.execute(select(profiles).where(profiles.c.digest == digest)).all()
    return [(load_recipe(connection, row.recipe), _unpack(row.array)) for row in rows]


def profile_notes(
    connection: Connection, recipe_key: str, digests: Collection[str]
) -> dict[str, str]:
    query = select(*profiles.c["digest", "note"]).where(
        profiles.c.recipe == recipe_key, profiles.c.note.is_not(None)
    )
    return {row.digest: row.note for row in _lookup(connection, profiles, query, digests)}


def load_vectors(
    connection: Connection, recipe_key: str, digests: Collection[str]
) -> dict[tuple[str, Span], np.ndarray]:
    query = select(features).where(features.c.recipe == recipe_key)
    return {
        (row.digest, (row.start, row.end)): _unpack(row.array)
        for row in _lookup(connection, features, query, digests)
    }


def load_recipe(connection: Connection, key: str) -> Recipe:
    row = connection.execute(select(recipes).where(recipes.c.key == key)).one()
    return Recipe(row.stage, row.version, row.parameters)


def work_done(connection: Connection) -> dict[str, int]:
    """How many values of each kind were ever computed."""
    stored = {row.name: row.value for row in connection.execute(select(counters))}
    return {name: stored.get(name, 0) for name in COUNTERS}


def _count(connection: Connection, work: Counter[str]) -> None:
    insert_new(connection, counters, [{"name": name, "value": 0} for name in work])
    for name, amount in work.items():
        more = counters.c.value + amount
        connection.execute(update(counters).where(counters.c.name == name).values(value=more))


def _lookup(
    connection: Connection, table: Table, query: Select, digests: Iterable[str]
) -> Iterator[Row]:
    keys = list(digests)
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        some = keys[start : start + _KEYS_PER_QUERY]
        yield from connection.execute(query.where(table.c.digest.in_(some))).all()


def _pack(array: np.ndarray) -> bytes:
    """A line with the type and the shape, such as `<f2 1920`, then the values."""
    header = " ".join([array.dtype.str, *map(str, array.shape)])
    return f"{header}\n".encode() + array.tobytes()


def _unpack(data: bytes) -> np.ndarray:
    header, _, values = data.partition(b"\n")
    dtype, *shape = header.decode().split()
    return np.frombuffer(values, dtype).reshape([int(size) for size in shape])
