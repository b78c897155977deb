"""Where pure functions run: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, Protocol

from pscls.errors import SetupError
from pscls.parallel import usable_cores

Check = Callable[[], None]
"""Raises when the work is no longer wanted."""

_CHECK_SECONDS = 0.25
_check: ContextVar[Check] = ContextVar("check")


def check_wanted() -> None:
    """For a long function to call now and then, wherever it runs."""
    _check.get()()


class Executor(Protocol):
    def slots(self) -> int:
        """How many functions run at once."""

    def map(
        self, function: Callable[[Any], Any], items: Iterable[Any], check: Check, priority: int
    ) -> Iterator[Any]:
        """The results, in order."""

    def close(self) -> None: ...


class Threads:
    """Each job gets a thread per core, so the system's scheduler lets a small job straight in."""

    def slots(self) -> int:
        return usable_cores()

    def map(
        self, function: Callable[[Any], Any], items: Iterable[Any], check: Check, priority: int
    ) -> Iterator[Any]:
        pool = ThreadPoolExecutor(self.slots(), initializer=_check.set, initargs=(check,))
        try:
            yield from _results([pool.submit(function, item) for item in items], check)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        pass


class Dask:
    """Workers get functions and sequences, never the database."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client

            self._client = Client(address, set_as_default=False)
        except ImportError as error:
            raise SetupError("--dask needs Dask: install pscls[dask]") from error
        except (OSError, ValueError) as error:
            raise SetupError(f"no Dask scheduler answers at {address}: {error}") from error

    def slots(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def map(
        self, function: Callable[[Any], Any], items: Iterable[Any], check: Check, priority: int
    ) -> Iterator[Any]:
        # As a task of its own, the function and the matrices it holds travel once, and the
        # scheduler can remake them when a worker dies.
        shared = self._client.submit(_unbox, _Box(function), pure=False, priority=priority)
        boxes = [_Box(item) for item in items]
        futures = self._client.map(
            _run_on_worker, [shared] * len(boxes), boxes, pure=False, priority=priority
        )
        try:
            yield from _results(futures, check)
        finally:
            for future in [shared, *futures]:
                future.release()

    def close(self) -> None:
        self._client.close()


def _results(futures: list[Any], check: Check) -> Iterator[Any]:
    futures.reverse()
    while futures:
        check()
        try:
            result = futures[-1].result(_CHECK_SECONDS)
        except TimeoutError:
            if not futures[-1].done():
                continue
            result = futures[-1].result()
        futures.pop()  # Lets go of the result's memory.
        yield result


class _Box:
    """Keeps Dask from searching a value for task keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unbox(box: _Box) -> Any:
    return box.value


def _run_on_worker(function: Callable[[Any], Any], item: _Box) -> Any:
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def check() -> None:
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            raise InterruptedError("the task was cancelled")

    _check.set(check)
    return function(item.value)
