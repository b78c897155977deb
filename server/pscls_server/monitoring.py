"""The request log and the Prometheus metrics."""

import logging
import shutil
import time
from collections.abc import Iterator

from flask import Flask, Response, current_app, g, request
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pscls_server.context import caller, lab
from pscls_server.operations import status

log = logging.getLogger("pscls_server.requests")


def install(app: Flask) -> None:
    registry = app.extensions["metrics"] = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_LabCollector())
    durations = Histogram(
        "pscls_request_seconds", "Time to answer", ["route", "status"], registry=registry
    )

    @app.before_request
    def start_clock() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        # The route's pattern, never the address itself, which can hold what a user typed.
        route = f"{request.method} {request.url_rule}" if request.url_rule else "unknown"
        seconds = time.perf_counter() - g.started
        durations.labels(route, response.status_code).observe(seconds)
        who = g.caller.name if "caller" in g else "-"
        log.info("%s %s %d %.3fs", who, route, response.status_code, seconds)
        return response


def exposition() -> bytes:
    return generate_latest(current_app.extensions["metrics"])


class _LabCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        overview = status.overview(lab(), caller())
        jobs = GaugeMetricFamily("pscls_jobs", "Jobs by state", labels=["state"])
        for state, count in overview["jobs"].items():
            jobs.add_metric([state], count)
        computed = CounterMetricFamily("pscls_computed", "Values computed", labels=["kind"])
        for kind, count in overview["computed"].items():
            computed.add_metric([kind], count)
        free = shutil.disk_usage(lab().settings.home).free
        yield from (jobs, computed, GaugeMetricFamily("pscls_disk_free_bytes", "In the home", free))
