"""Following a job to its end, with its rate and the time left."""

import sys
import time
from typing import Any

import typer

from pscls_client.cli.common import say
from pscls_client.client import Client, Json

_LOG_SECONDS = 15


def need_server(client: Client, detach: bool) -> None:
    if detach and not client.server:
        raise typer.BadParameter("it needs a server to go on working", param_hint="--detach")


def follow(client: Client, job: Json, detach: bool = False) -> Json:
    """The job when it is done. With `detach`, print its id and end the command instead."""
    for warning in job["warnings"]:
        say(f"Note: {warning}")
    if detach:
        print(job["id"])
        raise typer.Exit
    meter = _Meter()
    try:
        return client.wait(job["id"], meter.show)
    except KeyboardInterrupt:
        meter.close()
        if client.server:
            say(f"Job {job['id']} goes on: see `pscls-client job wait|results|cancel {job['id']}`.")
        else:
            say("Interrupted. What was finished is kept; run the command again to go on.")
        raise
    finally:
        meter.close()


class _Meter:
    """A bar on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""
        self._started = self._logged = 0.0
        self._initial = 0

    def show(self, job: Json) -> None:
        from tqdm import tqdm

        progress = job["progress"] or {"stage": job["state"], "done": 0, "total": None}
        stage = "queued" if job["state"] == "queued" else progress["stage"]
        done, total, now = progress["done"], progress["total"], time.monotonic()
        if stage != self._stage or done < self._initial:
            self.close()
            self._stage, self._started, self._initial = stage, now, done
            if sys.stderr.isatty():
                self._bar = tqdm(
                    desc=stage, total=total, initial=done, unit="", leave=False, smoothing=0
                )
        if self._bar is not None:
            self._bar.n = done
            self._bar.refresh()
        elif now - max(self._logged, self._started) >= _LOG_SECONDS:
            self._logged = now
            elapsed = now - self._started
            say(tqdm.format_meter(done, total, elapsed, 0, stage, unit="", initial=self._initial))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
