"""The schema. Change it together with a migration; a test compares the two."""

import time
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0001"
"""The newest migration. Stated here so that a current database opens without loading Alembic."""

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _required(name: str, *details: Any, **options: Any) -> Column[Any]:
    return Column(name, *details, nullable=False, **options)


def _key(name: str, *details: Any) -> Column[Any]:
    return Column(name, *details, primary_key=True)


def _owned(name: str, *columns: Any) -> Table:
    """A table of things that people make. Ids are never reused; times are Unix seconds."""
    return Table(
        name,
        metadata,
        _key("id", Integer),
        _required("owner", Text),
        _required("created_at", Double, default=time.time),
        *columns,
        sqlite_autoincrement=True,
    )


# The cache: what was computed from a sequence, and by which recipe. Rows are never changed.

sequences = Table("sequences", metadata, _key("digest", Text), _required("residues", Text))

recipes = Table(
    "recipes",
    metadata,
    _key("key", Text),
    _required("stage", Text),
    _required("version", Integer),
    _required("parameters", JSON),
)


def _cached(name: str, *columns: Any) -> Table:
    return Table(
        name,
        metadata,
        _key("digest", Text, ForeignKey(sequences.c.digest, ondelete="CASCADE")),
        _key("recipe", Text, ForeignKey(recipes.c.key)),
        *columns,
    )


profiles = _cached("profiles", Column("note", Text), _required("array", LargeBinary))

features = _cached(
    "features", _key("start", Integer), _key("end", Integer), _required("array", LargeBinary)
)

predictions = _cached(
    "predictions",
    _required("label", Text),
    _required("confidence", Double),
    _required("details", JSON),
)

counters = Table("counters", metadata, _key("name", Text), _required("value", BigInteger))

# What people submitted. Identifiers and descriptions live here, not with the sequence.

submissions = _owned(
    "submissions",
    # The recipe of each kind of imported profile that came with it.
    _required("imports", JSON),
)

records = Table(
    "records",
    metadata,
    _key("submission_id", Integer, ForeignKey(submissions.c.id, ondelete="CASCADE")),
    _key("position", Integer),
    _required("file", Text),
    _required("identifier", Text),
    _required("description", Text),
    _required("length", Integer),
    _required("note", Text),
    # No digest: the record was skipped. No label: it is not part of a dataset.
    Column("digest", Text, ForeignKey(sequences.c.digest), index=True),
    Column("label", Text),
    # The identifier's start, to find and sort by: PostgreSQL cannot index a very long one.
    _required("id_key", Text, index=True),
    Index(None, "submission_id", "id_key", "position"),
    Index(None, "submission_id", "length", "position"),
)

jobs = _owned(
    "jobs",
    _required("kind", Text),
    _required("title", Text),
    _required("parameters", JSON),
    _required("submission_id", Integer, ForeignKey(submissions.c.id), index=True),
    # An annotation job's predictions are those made by this recipe.
    Column("recipe", Text),
    Column("request_key", Text),
    _required("state", Text, index=True),
    _required("lane", Text),
    _required("residues", BigInteger),
    # The last finished chunk: the next record's position, and the residues before it.
    _required("next_position", Integer, default=0),
    _required("residues_done", BigInteger, default=0),
    _required("progress", JSON, default=dict),
    _required("result", JSON, default=dict),
    Column("error", Text),
    Column("worker", Text),
    Column("heartbeat_at", Double),
    _required("errors", Integer, default=0),
    _required("deaths", Integer, default=0),
    Column("finished_at", Double),
    UniqueConstraint("owner", "request_key"),
)

# Which prediction each record of a job got, indexed so that a page of any job is quick.
answers = Table(
    "answers",
    metadata,
    _key("job_id", Integer, ForeignKey(jobs.c.id, ondelete="CASCADE")),
    _key("position", Integer),
    Column("label", Text),
    _required("confidence", Double),
    Index(None, "label", "job_id", "position"),
    Index(None, "job_id", "label", "position"),
    Index(None, "job_id", "confidence", "position"),
    Index(None, "confidence", "job_id", "position"),
    Index(None, "label", "confidence", "job_id", "position"),
)

# What the lab shares. A deleted dataset or model keeps its row, so its version is never reused.


def _versioned(name: str, *columns: Any) -> Table:
    return _owned(
        name,
        _required("name", Text),
        _required("version", Integer),
        _required("checksum", Text),
        _required("card", JSON),
        _required("deleted", Boolean, default=False),
        UniqueConstraint("name", "version"),
        *columns,
    )


datasets = _versioned("datasets", Column("submission_id", Integer, ForeignKey(submissions.c.id)))

# A built-in model's file is in the package, not here.
models = _versioned("models", Column("file", LargeBinary))

promotions = _owned("promotions", _required("model_id", Integer, ForeignKey(models.c.id)))

benchmarks = _owned(
    "benchmarks",
    _required("key", Text, unique=True),
    _required("summary", JSON),
    _required("details", JSON),
)

search_databases = Table(
    "search_databases", metadata, _key("name", Text), _required("details", JSON)
)

tokens = _owned(
    "tokens",
    _required("role", Text),
    _required("hash", Text, unique=True),
    Column("revoked_at", Double),
)
