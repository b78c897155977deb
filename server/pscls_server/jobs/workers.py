"""The threads that take jobs from the queue, and what happens when one fails or dies."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil
from sqlalchemy import ColumnElement, Row
from sqlalchemy.exc import DBAPIError

from pscls.errors import PsclsError
from pscls_server.errors import describe
from pscls_server.jobs.claims import Claims
from pscls_server.jobs.executors import Executor
from pscls_server.jobs.kinds import KINDS
from pscls_server.jobs.run import Run, Stopped
from pscls_server.store import queue
from pscls_server.store.database import Database
from pscls_server.store.tables import jobs

log = logging.getLogger(__name__)

LANES = {"quick": 2, "bulk": 1, "slow": 2}
"""Workers per lane. A few proteins never wait for a proteome, nor a proteome for training."""
QUICK_RESIDUES = 50_000
LEASE_SECONDS = 30
MAX_ERRORS = 3
MAX_DEATHS = 25
"""Both count from the last saved progress. A death is seldom the job's own fault."""
_POLL_SECONDS = 1.0
_INTERRUPTED = "interrupted; run the command again, and it goes on from where it stopped"


def lane_for(residues: int, *, slow: bool) -> str:
    return "slow" if slow else "quick" if residues <= QUICK_RESIDUES else "bulk"


class Workers:
    """Until `serve` is called, runs only the jobs that are announced to it."""

    def __init__(self, database: Database, executor: Executor) -> None:
        self.database = database
        self.executor = executor
        self.serving = False
        self.unsaved_errors: dict[int, str] = {}
        """Why jobs stopped, while the database cannot take the news."""
        self._claims = Claims()
        self._name = f"{socket.gethostname()}/{os.getpid()}/{secrets.token_hex(4)}"
        self._turns: dict[str, Run | None] = {}
        self._threads: list[threading.Thread] = []
        self._closing = threading.Event()
        self._changed = threading.Condition()
        self.changes = 0

    def serve(self) -> None:
        self.serving = True
        self._spawn(self._watch)
        for lane, count in LANES.items():
            for _ in range(count):
                self._spawn(self._work_lane, jobs.c.lane == lane)

    def announce(self, job_id: int) -> None:
        """A job was queued."""
        if self.serving:
            self._notify()
        else:
            self._spawn(self._work_alone, job_id)

    def interrupt(self, job_id: int) -> None:
        """A job was cancelled. A worker in another process learns it from its heartbeat."""
        for run in list(self._turns.values()):
            if run and run.job.id == job_id:
                run.stop.set()
        self._notify()

    def wait_for_change(self, since: int, seconds: float) -> None:
        """Sleep until a job of this process is queued or ends, unless one has since `changes`."""
        with self._changed:
            self._changed.wait_for(lambda: self.changes != since, seconds)

    def recover(self) -> None:
        """Deal with the jobs of dead workers."""
        with self.database.read() as connection:
            orphans = [job for job in queue.running(connection) if self._is_dead(job)]
        for job in orphans:
            if not self.serving:
                outcome = _INTERRUPTED
            elif job.deaths + 1 >= MAX_DEATHS:
                outcome = f"its worker died {MAX_DEATHS} times in a row; is memory short?"
            else:
                outcome = ""
            change = queue.ended(queue.FAILED, outcome) if outcome else queue.waiting()
            self._release(job.id, job.worker, deaths=job.deaths + 1, **change)

    def close(self, seconds: float = 5.0) -> None:
        """Hand back the running jobs. Their finished chunks are kept."""
        self._closing.set()
        runs = [run for run in list(self._turns.values()) if run]
        for run in runs:
            run.stop.set()
        self._notify()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        self.executor.close()

    def _work_lane(self, among: ColumnElement[bool]) -> None:
        while not self._closing.is_set():
            seen = self.changes
            with suppress(DBAPIError):
                if self._take_turn(among):
                    continue
            self.wait_for_change(seen, _POLL_SECONDS)

    def _work_alone(self, job_id: int) -> None:
        self.unsaved_errors.pop(job_id, None)
        try:
            while not self._closing.is_set() and self._take_turn(jobs.c.id == job_id):
                pass
        except DBAPIError as error:
            self.unsaved_errors[job_id] = describe(error)

    def _watch(self) -> None:
        while not self._closing.is_set():
            try:
                self.recover()
            except DBAPIError as error:
                log.warning("%s", describe(error))
            self._closing.wait(_POLL_SECONDS)

    def _take_turn(self, among: ColumnElement[bool]) -> bool:
        with self.database.read() as connection:
            if not queue.smallest_waiting(connection, among):
                return False
        worker = f"{self._name}/{secrets.token_hex(4)}"
        self._turns[worker] = None  # Before the row names it, or it would look dead.
        try:
            with self.database.write() as connection:
                job = queue.take(connection, among, worker)
            if job:
                run = Run(self.database, self.executor, self._claims, job, worker)
                run.gives_way = self.serving
                self._turns[worker] = run
                self._work(run)
        finally:
            del self._turns[worker]
            self._notify()
        return True

    def _work(self, run: Run) -> None:
        log.info("job %d (%s) runs", run.job.id, run.job.kind)
        threading.Thread(target=run.beat, daemon=True).start()
        try:
            KINDS[run.job.kind](run)
            log.info("job %d is done", run.job.id)
            return
        except Stopped:
            change = queue.waiting() if self.serving else queue.ended(queue.FAILED, _INTERRUPTED)
        except Exception as error:
            change = self._after_error(run, error)
        finally:
            run.stop.set()
        try:
            self._release(run.job.id, run.worker, **change)
        except DBAPIError as error:
            self.unsaved_errors[run.job.id] = describe(error)

    def _after_error(self, run: Run, error: Exception) -> dict[str, Any]:
        reason = describe(error)
        log.warning("job %d failed: %s", run.job.id, reason)
        log.debug("Where it failed", exc_info=error)
        if isinstance(error, PsclsError) or run.errors + 1 >= MAX_ERRORS:
            return queue.ended(queue.FAILED, reason)
        self._closing.wait(_POLL_SECONDS * 2**run.errors)
        return {**queue.waiting(), "errors": run.errors + 1}

    def _release(self, job_id: int, holder: str, /, **change: Any) -> None:
        with self.database.write() as connection:
            queue.update_held(connection, job_id, holder, **change)
        self.unsaved_errors.pop(job_id, None)
        self._notify()

    def _is_dead(self, job: Row) -> bool:
        if job.worker.startswith(self._name):
            return job.worker not in self._turns
        host, pid, *_ = job.worker.split("/")
        if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
            return True
        return time.time() - job.heartbeat_at > LEASE_SECONDS

    def _spawn(self, target: Callable[..., None], *arguments: Any) -> None:
        thread = threading.Thread(target=target, args=arguments, daemon=True)
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        thread.start()

    def _notify(self) -> None:
        with self._changed:
            self.changes += 1
            self._changed.notify_all()
