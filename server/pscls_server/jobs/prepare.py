"""Jobs that fill the cache for an export, and the feature matrix of a whole submission."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Row

from pscls.errors import InputError
from pscls_server.jobs.chunk import load_matrix
from pscls_server.jobs.plan import Plan, plan_of
from pscls_server.jobs.run import Run
from pscls_server.jobs.walk import walk
from pscls_server.store import submissions
from pscls_server.store.database import Database


class Table(NamedTuple):
    """The records that have features, and their whole-sequence vectors."""

    records: list[Row]
    matrix: np.ndarray

    @property
    def labels(self) -> list[str]:
        return [record.label for record in self.records]

    @property
    def digests(self) -> list[str]:
        return [record.digest for record in self.records]


def profiles(run: Run) -> None:
    with run.database.read() as connection:
        plan = plan_of(connection, run.job)
    (source,) = plan.sources.values()
    walk(run, plan, "profiles", lambda chunk: chunk.make_profiles(source))
    _finish(run)


def features(run: Run) -> None:
    make_features(run)
    _finish(run)


def make_features(run: Run) -> Plan:
    with run.database.read() as connection:
        plan = plan_of(connection, run.job)
    walk(run, plan, "profiles and features", lambda chunk: chunk.make_features(plan))
    return plan


def usable(page: list[Row], result: dict) -> list[Row]:
    failures = result.get("failures", {})
    return [record for record in page if record.digest and record.digest not in failures]


def load_table(database: Database, job: Row, plan: Plan, result: dict) -> Table:
    records: list[Row] = []
    matrix = np.empty((job.parameters["records"], len(plan.columns())), np.float32)
    for page in submissions.pages(database, job.submission_id):
        if some := usable(page, result):
            with database.read() as connection:
                block = load_matrix(connection, plan, [(r.digest, (0, r.length)) for r in some])
            matrix[len(records) : len(records) + len(some)] = block
            records += some
    if not records:
        raise InputError("no record has a usable sequence")
    return Table(records, matrix[: len(records)])


def _finish(run: Run) -> None:
    pages = submissions.pages(run.database, run.job.submission_id)
    kept = sum(len(usable(page, run.result)) for page in pages)
    with run.finishing():
        run.result["skipped"] = run.job.parameters["records"] - kept
