"""The rows of annotation jobs: each record with the prediction that it got."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, FromClause, Row, Select, func, insert, literal, select

from pscls_server.store.database import Database
from pscls_server.store.tables import answers, jobs, predictions, records

_ROWS_PER_QUERY = 2000


def record(connection: Connection, job: Row, start: int, stop: int) -> None:
    """Note the prediction of each record in a range. One that has none was skipped."""
    made = (predictions.c.digest == records.c.digest) & (predictions.c.recipe == job.recipe)
    rows = (
        select(
            literal(job.id),
            records.c.position,
            predictions.c.label,
            func.coalesce(predictions.c.confidence, 0.0),
        )
        .select_from(records.outerjoin(predictions, made))
        .where(records.c.submission_id == job.submission_id)
        .where(records.c.position.between(start, stop - 1))
    )
    connection.execute(insert(answers).from_select(list(answers.c), rows))


def class_counts(connection: Connection, job_id: int) -> dict[str, int]:
    query = select(answers.c.label, func.count()).where(
        answers.c.job_id == job_id, answers.c.label.is_not(None)
    )
    return dict(connection.execute(query.group_by(answers.c.label)).all())


def at(connection: Connection, job: Row, position: int) -> Row | None:
    this = (answers.c.job_id == job.id) & (answers.c.position == position)
    return connection.execute(_rows().where(this)).first()


def among(connection: Connection, keys: Select, order: Sequence[Any]) -> list[Row]:
    """The rows for a query of (job_id, position)."""
    chosen = keys.subquery()
    same = (answers.c.job_id == chosen.c.job_id) & (answers.c.position == chosen.c.position)
    return list(connection.execute(_rows(chosen.join(answers, same)).order_by(*order)))


def stream(database: Database, job: Row) -> Iterator[Row]:
    """All rows in input order, with no transaction open between pages."""
    for start in range(0, job.next_position, _ROWS_PER_QUERY):
        stop = start + _ROWS_PER_QUERY - 1
        query = _rows().where(
            answers.c.job_id == job.id,
            answers.c.position.between(start, stop),
            records.c.position.between(start, stop),
        )
        with database.read() as connection:
            rows = connection.execute(query.order_by(answers.c.position)).all()
        yield from rows


def _rows(source: FromClause = answers) -> Select:
    submitted = (records.c.submission_id == jobs.c.submission_id) & (
        records.c.position == answers.c.position
    )
    made = (
        (predictions.c.digest == records.c.digest)
        & (predictions.c.recipe == jobs.c.recipe)
        & answers.c.label.is_not(None)
    )
    joined = source.join(jobs, jobs.c.id == answers.c.job_id).join(records, submitted)
    return select(
        answers.c.job_id,
        answers.c.label.label("predicted"),
        records,
        *predictions.c["confidence", "details"],
    ).select_from(joined.outerjoin(predictions, made))
