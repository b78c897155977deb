"""How the library spreads work, reports progress and is told to stop."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total). It stops the computation by raising."""


class Mapper(Protocol):
    """Like `map`, in order. The function is pure and picklable, so a cluster can run it."""

    def __call__(
        self, function: Callable[[Any], Result], items: Iterable[Any], /
    ) -> Iterator[Result]: ...


def usable_cores() -> int:
    """The cores this process may run on, which a scheduler may have restricted."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(function: Callable[[Any], Result], items: Iterable[Any], /) -> Iterator[Result]:
    """The default `Mapper`: a thread for each core."""
    pool = ThreadPoolExecutor(usable_cores())
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


def silent(stage: str, done: int, total: int) -> None:
    """The default `Progress`."""
