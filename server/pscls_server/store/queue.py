"""Jobs as rows: who may take which, and every change of state."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, update

from pscls_server.store.tables import jobs

QUEUED, RUNNING, DONE, FAILED, CANCELLED = "queued", "running", "done", "failed", "cancelled"
STATES = (QUEUED, RUNNING, DONE, FAILED, CANCELLED)
ACTIVE = (QUEUED, RUNNING)

_REMAINING = jobs.c.residues - jobs.c.residues_done


def smallest_waiting(connection: Connection, among: ColumnElement[bool]) -> Row | None:
    query = select(jobs).where(jobs.c.state == QUEUED, among).order_by(_REMAINING, jobs.c.id)
    return connection.execute(query.limit(1)).first()


def take(connection: Connection, among: ColumnElement[bool], worker: str) -> Row | None:
    job = smallest_waiting(connection, among)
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
