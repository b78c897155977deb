"""Keeps two jobs of one server from computing the same value at the same time."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from pscls_server.jobs.executors import Check


class Claims:
    def __init__(self) -> None:
        self._held: set[Hashable] = set()
        self._released = threading.Condition()

    @contextmanager
    def hold(self, keys: set[Hashable], check: Check) -> Iterator[None]:
        """Wait until all the keys are free. They are taken at once, so waits cannot form a ring."""
        with self._released:
            while not self._held.isdisjoint(keys):
                self._released.wait(0.25)
                check()
            self._held |= keys
        try:
            yield
        finally:
            with self._released:
                self._held -= keys
                self._released.notify_all()
