"""Accepting, watching, cancelling and retrying jobs. A job is private to its owner and admins."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from sqlalchemy import Connection, Row, func, insert, select, update

from pscls.errors import LimitError
from pscls.methods import Method
from pscls_server.errors import Conflict, NotFound, Unavailable
from pscls_server.jobs.plan import Plan
from pscls_server.jobs.workers import lane_for
from pscls_server.lab import Lab
from pscls_server.operations.access import Caller, Role
from pscls_server.operations.listing import Paging, timestamp
from pscls_server.store import queue
from pscls_server.store.submissions import Submission
from pscls_server.store.tables import jobs

MAX_ACTIVE_JOBS = 200
"""For one person."""
MAX_WAIT_SECONDS = 10

Given = ParamSpec("Given")
Job = dict[str, Any]
Submit = Callable[Concatenate[Lab, Caller, Given], Job]


def submits_job(submit: Submit[Given]) -> Submit[Given]:
    """Check the role and the queue before any work, and answer a repeated request with its job."""

    @wraps(submit)
    def guarded(lab: Lab, caller: Caller, /, *given: Given.args, **named: Given.kwargs) -> Job:
        caller.require(Role.MEMBER)
        with lab.requests.hold({(caller.name, caller.request_key or object())}, lambda: None):
            with lab.database.read() as connection:
                if earlier := _submitted_before(connection, caller):
                    return view(earlier)
                _check_room(connection, caller.name)
            return submit(lab, caller, *given, **named)

    return guarded


def enqueue(
    lab: Lab,
    caller: Caller,
    kind: str,
    title: str,
    submission: Submission,
    method: Method,
    plan: Plan,
    parameters: dict[str, Any],
    *,
    recipe: str | None = None,
    known_result: dict[str, Any] | None = None,
) -> Job:
    """Queue a job, or record it as done when its result is known already."""
    shared = {"method": method.to_dict(), "plan": plan.key, "records": submission.records}
    slow = plan.searches or kind in ("train", "benchmark")
    start = {**queue.ended(queue.DONE), "result": known_result} if known_result else queue.waiting()
    new = insert(jobs).values(
        owner=caller.name,
        request_key=caller.request_key,
        kind=kind,
        recipe=recipe,
        title=title,
        parameters=parameters | shared,
        submission_id=submission.id,
        residues=submission.residues,
        lane=lane_for(submission.residues, slow=slow),
        **start,
    )
    with lab.database.write() as connection:
        _check_room(connection, caller.name)
        job = _submitted_before(connection, caller) or connection.execute(new.returning(jobs)).one()
    lab.workers.announce(job.id)
    return view(job)


def show(lab: Lab, caller: Caller, job_id: int, wait: float = 0) -> Job:
    """The job, once it has ended or `wait` seconds have passed."""
    deadline = time.monotonic() + wait
    _notice_interruptions(lab)
    while True:
        seen = lab.workers.changes
        with lab.database.read() as connection:
            job = find(connection, caller, job_id)
        if job.state in queue.ACTIVE and (reason := lab.workers.unsaved_errors.get(job_id)):
            raise Unavailable(f"job {job_id} has stopped: {reason}")
        left = deadline - time.monotonic()
        if job.state not in queue.ACTIVE or left <= 0:
            return view(job)
        lab.workers.wait_for_change(seen, min(left, 1.0))


def listing(
    lab: Lab, caller: Caller, paging: Paging, state: str | None = None, kind: str | None = None
) -> dict[str, Any]:
    _notice_interruptions(lab)
    filters = {name: value for name, value in {"state": state, "kind": kind}.items() if value}
    query = select(jobs).filter_by(**filters).where(caller.sees(jobs)).order_by(jobs.c.id.desc())
    with lab.database.read() as connection:
        return paging.page([view(job) for job in connection.execute(paging.of_query(query))])


def cancel(lab: Lab, caller: Caller, job_id: int) -> Job:
    caller.require(Role.MEMBER)
    with lab.database.write() as connection:
        job = find(connection, caller, job_id)
        if job.state in (queue.DONE, queue.FAILED):
            raise Conflict(f"job {job_id} has ended already ({job.state})")
        connection.execute(update(jobs).where(jobs.c.id == job_id), queue.ended(queue.CANCELLED))
    lab.workers.interrupt(job_id)
    return show(lab, caller, job_id)


def retry(lab: Lab, caller: Caller, job_id: int) -> Job:
    """Go on with a failed or cancelled job, from its last finished chunk."""
    caller.require(Role.MEMBER)
    _notice_interruptions(lab)
    with lab.database.write() as connection:
        job = find(connection, caller, job_id)
        if job.state == queue.DONE:
            raise Conflict(f"job {job_id} is done; there is nothing to retry")
        if job.state not in queue.ACTIVE:
            _check_room(connection, job.owner)
            afresh = {**queue.waiting(), "errors": 0, "deaths": 0}
            connection.execute(update(jobs).where(jobs.c.id == job_id), afresh)
    lab.workers.announce(job_id)
    return show(lab, caller, job_id)


def find(connection: Connection, caller: Caller, job_id: int) -> Row:
    job = connection.execute(select(jobs).where(jobs.c.id == job_id, caller.sees(jobs))).first()
    if job is None:
        raise NotFound(f"you have no job {job_id}; see `pscls-client job list`")
    return job


def finished(lab: Lab, caller: Caller, job_id: int, kind: str) -> Row:
    with lab.database.read() as connection:
        job = find(connection, caller, job_id)
    if job.kind != kind:
        raise Conflict(f"job {job_id} is of the kind {job.kind}, not {kind}")
    if job.state != queue.DONE:
        advice = "wait" if job.state in queue.ACTIVE else "retry"
        raise Conflict(f"job {job_id} is {job.state}; run `pscls-client job {advice} {job_id}`")
    return job


def view(job: Row) -> Job:
    result = {name: value for name, value in job.result.items() if name != "failures"}
    return {
        "id": job.id,
        "kind": job.kind,
        "title": job.title,
        "owner": job.owner,
        "state": job.state,
        "records": job.parameters["records"],
        "files": job.parameters.get("files", []),
        "model": job.parameters.get("model"),
        "profile": job.parameters.get("profile"),
        "classes": job.parameters.get("classes", []),
        "warnings": job.parameters.get("warnings", []),
        "progress": job.progress or None,
        "result": result if job.state == queue.DONE else None,
        "error": job.error,
        "created": timestamp(job.created_at),
        "finished": timestamp(job.finished_at),
    }


def _notice_interruptions(lab: Lab) -> None:
    # A server watches all the time; an embedded lab only when it is asked.
    if not lab.workers.serving:
        lab.workers.recover()


def _submitted_before(connection: Connection, caller: Caller) -> Row | None:
    if caller.request_key is None:
        return None
    query = select(jobs).filter_by(owner=caller.name, request_key=caller.request_key)
    return connection.execute(query).first()


def _check_room(connection: Connection, owner: str) -> None:
    active = select(func.count()).where(jobs.c.owner == owner, jobs.c.state.in_(queue.ACTIVE))
    if (connection.scalar(active) or 0) >= MAX_ACTIVE_JOBS:
        raise LimitError(
            f"one person may have {MAX_ACTIVE_JOBS} unfinished jobs; wait or cancel some"
        )
