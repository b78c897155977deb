"""The rows of annotation jobs: each record with the prediction that it got."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, Row, Select, func, insert, literal, select

from pscls_server.store.database import Database
from pscls_server.store.tables import answers, predictions, records

_ROWS_PER_QUERY = 2000


def record(connection: Connection, job: Row, start: int, stop: int) -> None:
    """Note the prediction of each record in a range. One that has none was skipped."""
    made = (predictions.c.digest == records.c.digest) & (
        predictions.c.recipe == job.parameters["recipe"]
    )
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


def at(connection: Connection, job: Row, positions: Sequence[int]) -> list[Row]:
    return list(connection.execute(_of_job(job).where(answers.c.position.in_(positions))))


def stream(database: Database, job: Row) -> Iterator[Row]:
    """All rows in input order, with no transaction open between pages."""
    for start in range(0, job.next_position, _ROWS_PER_QUERY):
        stop = start + _ROWS_PER_QUERY - 1
        query = _of_job(job).where(
            answers.c.position.between(start, stop), records.c.position.between(start, stop)
        )
        with database.read() as connection:
            rows = connection.execute(query.order_by(answers.c.position)).all()
        yield from rows


def _of_job(job: Row) -> Select:
    made = (
        (predictions.c.digest == records.c.digest)
        & (predictions.c.recipe == job.parameters["recipe"])
        & answers.c.label.is_not(None)
    )
    same = (records.c.submission_id == job.submission_id) & (
        records.c.position == answers.c.position
    )
    return (
        select(records, *predictions.c["confidence", "details"], answers.c.label.label("predicted"))
        .select_from(answers.join(records, same).outerjoin(predictions, made))
        .where(answers.c.job_id == job.id)
    )
