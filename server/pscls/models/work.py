"""How training spreads its loops, and reports on them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from pscls.parallel import Mapper, Progress, silent, thread_map

Result = TypeVar("Result")


@dataclass(frozen=True)
class Work:
    """A mapper and a progress callback, with the name of the stage that they serve."""

    progress: Progress = silent
    mapper: Mapper = thread_map
    stage: str = ""

    def on(self, step: str) -> "Work":
        return replace(self, stage=f"{self.stage}: {step}" if self.stage else step)

    def report(self, done: int, total: int) -> None:
        self.progress(self.stage, done, total)

    def local(self, done: int, total: int) -> "Work":
        """For one step of a loop whose arrays are too big, for its work, to send to a cluster."""
        return Work(lambda *_: self.report(done, total))

    def each(self, function: Callable[[Any], Result], items: Sequence[Any]) -> Iterator[Result]:
        self.report(0, len(items))
        results = self.mapper(partial(_run_task, function), items)
        try:
            for done, result in enumerate(results, 1):
                self.report(done, len(items))
                yield result
        finally:
            # A traceback would otherwise keep a cancelled mapper alive, and working.
            del results

    def map(self, function: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
        return list(self.each(function, items))


THREADS = Work()
SERIAL = Work(mapper=map)
"""For the inside of a task, since mappers must not nest."""

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keeps BLAS from competing with the mapper, and its rounding the same on any number of cores.

    The limit belongs to the process, so it is lifted when the last of its users leaves.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def _run_task(function: Callable[[Any], Result], item: Any) -> Result:
    """The task may be in another process, where BLAS is not yet limited."""
    with one_blas_thread():
        return function(item)
