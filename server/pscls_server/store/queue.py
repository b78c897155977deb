"""Jobs as rows: who may take which, and every change of state."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, update

from pscls_server.store.tables import jobs

QUEUED, RUNNING, DONE, FAILED, CANCELLED = "queued", "running", "done", "failed", "cancelled"
STATES = (QUEUED, RUNNING, DONE, FAILED, CANCELLED)
ACTIVE = (QUEUED, RUNNING)

_REMAINING = jobs.c.residues - jobs.c.residues_done


def smallest_waiting(connection: Connection, among: ColumnElement[bool]) -> Row | None:
    return _first_waiting(connection, among)


def take(connection: Connection, among: ColumnElement[bool], worker: str) -> Row | None:
    """The job with the least left, of the person who has the fewest running in its lane."""
    other = jobs.alias()
    alike = (other.c.owner == jobs.c.owner) & (other.c.lane == jobs.c.lane)
    busy = select(func.count()).where(alike, other.c.state == RUNNING).scalar_subquery()
    job = _first_waiting(connection, among, busy)
    if job:
        taken = {"state": RUNNING, "worker": worker, "heartbeat_at": time.time()}
        connection.execute(update(jobs).where(jobs.c.id == job.id).values(taken))
    return job


def update_held(connection: Connection, job_id: int, worker: str, /, **values: Any) -> bool:
    """Change a job only while this worker holds it; after a cancel or a takeover, it does not."""
    held = (jobs.c.id == job_id) & (jobs.c.worker == worker) & (jobs.c.state == RUNNING)
    change = update(jobs).where(held).values(heartbeat_at=time.time(), **values)
    return connection.execute(change).rowcount == 1


def running(connection: Connection) -> list[Row]:
    return list(connection.execute(select(jobs).where(jobs.c.state == RUNNING)))


def ended(state: str, error: str | None = None) -> dict[str, Any]:
    return {"state": state, "error": error, "worker": None, "finished_at": time.time()}


def waiting() -> dict[str, Any]:
    return {"state": QUEUED, "error": None, "worker": None, "finished_at": None}


def _first_waiting(connection: Connection, among: ColumnElement[bool], *order: Any) -> Row | None:
    query = select(jobs).where(jobs.c.state == QUEUED, among)
    return connection.execute(query.order_by(*order, _REMAINING, jobs.c.id).limit(1)).first()
