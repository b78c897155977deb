"""One worker's turn at one job."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Row
from sqlalchemy.exc import DBAPIError

from pscls_server.jobs.claims import Claims
from pscls_server.jobs.executors import Executor
from pscls_server.store import queue
from pscls_server.store.database import Database

HEARTBEAT_SECONDS = 1.0


class Stopped(BaseException):
    """The turn is over: the job was cancelled or overtaken, or the server is shutting down."""


class Run:
    def __init__(
        self, database: Database, executor: Executor, claims: Claims, job: Row, worker: str
    ) -> None:
        self.database = database
        self.executor = executor
        self.claims = claims
        self.job = job
        self.worker = worker
        self.result: dict[str, Any] = dict(job.result)
        self.errors: int = job.errors
        self.gives_way = False
        """Whether the turn ends, between chunks, when a smaller job waits."""
        self.stop = threading.Event()
        self._progress: dict[str, Any] = dict(job.progress)

    def check(self) -> None:
        if self.stop.is_set():
            raise Stopped

    def progress(self, stage: str, done: int, total: int) -> None:
        self._progress = {"stage": stage, "done": int(done), "total": int(total)}
        self.check()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any], /) -> Iterator[Any]:
        return self.executor.map(function, items, self.check, priority=-self.job.residues)

    @contextmanager
    def saving(self, **values: Any) -> Iterator[Connection]:
        """A transaction that also saves the job's progress, if the job is still ours."""
        with self.database.write() as connection:
            yield connection
            if not self._update(connection, result=self.result, errors=0, deaths=0, **values):
                raise Stopped
        self.errors = 0

    @contextmanager
    def finishing(self) -> Iterator[Connection]:
        """A job's product and its end commit together, so no restart can make it twice."""
        with self.saving(**queue.ended(queue.DONE)) as connection:
            yield connection

    def beat(self) -> None:
        """Show until the turn ends that this worker is alive, and notice a cancellation."""
        while not self.stop.wait(HEARTBEAT_SECONDS):
            with suppress(DBAPIError), self.database.write() as connection:
                if not self._update(connection):
                    self.stop.set()

    def _update(self, connection: Connection, **values: Any) -> bool:
        return queue.update_held(
            connection, self.job.id, self.worker, progress=self._progress, **values
        )
