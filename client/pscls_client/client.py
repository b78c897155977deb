"""The HTTP API as Python methods. Objects are the API's JSON, as dictionaries."""

import json
import os
from collections.abc import Callable, Iterator
from typing import IO, Any, Self
from urllib.parse import quote

from pscls_client import login
from pscls_client.errors import ClientError

Json = dict[str, Any]
Source = str | os.PathLike[str] | IO[bytes]
"""A file's path, a folder of profiles, or a stream opened in binary mode."""

_PAGE = 5000


class Client:
    """Talks to a server or, when none is configured, runs pscls in this process.

    Methods named `start_...` return a job, for `wait`. Those that return a file leave it open.
    """

    def __init__(self, server: str | None = None, token: str | None = None) -> None:
        from pscls_client.connection import Connection

        self.server, token = login.resolve(server, token)
        self._api = Connection(self.server, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._api.close()

    def status(self) -> Json:
        return self._api.get("/status")

    def methods(self) -> Json:
        return self._api.get("/methods")

    # Annotation

    def annotate(self, *files: Source, **options: Any) -> list[Json]:
        """A row for each record, with the columns of the TSV. Options as for `start_annotation`."""
        job = self.wait(self.start_annotation(*files, **options)["id"])
        with self.results(job["id"], "json") as file:
            return json.load(file)

    def start_annotation(
        self,
        *files: Source,
        model: str | None = None,
        whole: bool = False,
        pssm: Source | None = None,
        ss: Source | None = None,
    ) -> Json:
        sent = [self._api.upload(file) for file in files]
        profiles = self._uploaded(pssm=pssm, ss=ss)
        return self._api.submit("/annotations", files=sent, model=model, whole=whole, **profiles)

    def start_export(
        self,
        *files: Source,
        dataset: str | None = None,
        kind: str | None = None,
        pssm: Source | None = None,
        ss: Source | None = None,
        **options: Any,
    ) -> Json:
        """Make profiles of a `kind` (`pssm`, `ss`), or else the feature `families` in `options`."""
        sent = [self._api.upload(file) for file in files]
        profiles = self._uploaded(pssm=pssm, ss=ss)
        return self._api.submit(
            "/exports", files=sent, dataset=dataset, kind=kind, options=options, **profiles
        )

    def predictions(self, **filters: Any) -> Iterator[Json]:
        return self._all("/predictions", **filters)

    def prediction(self, job: int, position: int) -> Json:
        return self._api.get(f"/predictions/{job}/{position}")

    def neighbours(self, job: int, position: int) -> Json:
        return self._api.get(f"/predictions/{job}/{position}/neighbours")

    def prediction_plot(self, job: int, position: int, format: str = "png") -> IO[bytes]:
        return self._api.download(f"/predictions/{job}/{position}/plot", format=format)

    # Jobs

    def jobs(self, **filters: Any) -> Iterator[Json]:
        return self._all("/jobs", **filters)

    def job(self, job: int) -> Json:
        return self._api.get(f"/jobs/{job}")

    def wait(self, job: int, on_progress: Callable[[Json], None] | None = None) -> Json:
        """The job once it is done. One that fails or is cancelled raises."""
        while (found := self._api.get(f"/jobs/{job}", wait=1))["state"] in ("queued", "running"):
            if on_progress:
                on_progress(found)
        if found["state"] == "cancelled":
            raise ClientError(f"job {job} was cancelled")
        if found["state"] == "failed":
            raise ClientError(f"job {job} failed: {found['error']}")
        return found

    def results(self, job: int, format: str = "tsv", *, per_region: bool = False) -> IO[bytes]:
        return self._api.download(f"/jobs/{job}/results", format=format, per_region=per_region)

    def cancel(self, job: int) -> Json:
        return self._api.change("POST", f"/jobs/{job}/cancel")

    def retry(self, job: int) -> Json:
        return self._api.change("POST", f"/jobs/{job}/retry")

    # Datasets

    def submit_dataset(
        self,
        file: Source,
        name: str,
        *,
        labels: Source | None = None,
        pssm: Source | None = None,
        ss: Source | None = None,
    ) -> Json:
        files = self._uploaded(file=file, labels=labels, pssm=pssm, ss=ss)
        return self._api.change("POST", "/datasets", name=name, **files)

    def fetch_dataset(self, name: str) -> Json:
        return self._api.change("POST", _at("catalogue", name))

    def datasets(self, **paging: Any) -> Iterator[Json]:
        return self._all("/datasets", **paging)

    def dataset(self, name: str) -> Json:
        return self._api.get(_at("datasets", name))

    def export_dataset(self, name: str, format: str = "fasta") -> IO[bytes]:
        return self._api.download(_at("datasets", name, "file"), format=format)

    def delete_dataset(self, name: str) -> list[str]:
        return self._api.change("DELETE", _at("datasets", name))["deleted"]

    # Models

    def start_training(self, dataset: str, method: str, name: str, /, **options: Any) -> Json:
        return self._api.submit(
            "/trainings", dataset=dataset, method=method, name=name, options=options
        )

    def models(self, **paging: Any) -> Iterator[Json]:
        return self._all("/models", **paging)

    def model(self, name: str) -> Json:
        return self._api.get(_at("models", name))

    def promote(self, name: str) -> Json:
        return self._api.change("POST", "/promotions", model=name)

    def undo_promotion(self) -> Json:
        return self._api.change("DELETE", "/promotions/last")

    def export_model(self, name: str) -> IO[bytes]:
        return self._api.download(_at("models", name, "file"))

    def import_model(self, file: Source, name: str | None = None) -> Json:
        return self._api.change("POST", "/models", file=self._api.upload(file), name=name)

    def delete_model(self, name: str) -> list[str]:
        return self._api.change("DELETE", _at("models", name))["deleted"]

    # Benchmarks

    def start_benchmark(
        self,
        dataset: str,
        method: str | None = None,
        *,
        model: str | None = None,
        protocol: str | None = None,
        cv: str | int | None = None,
        shuffle_labels: bool = False,
        **options: Any,
    ) -> Json:
        """Cross-validate a `method` on the dataset, or test a trained `model` on it."""
        return self._api.submit(
            "/benchmarks",
            dataset=dataset,
            method=method,
            model=model,
            protocol=protocol,
            cv=None if cv is None else str(cv),
            shuffle_labels=shuffle_labels,
            options=options,
        )

    def benchmarks(self, **filters: Any) -> Iterator[Json]:
        return self._all("/benchmarks", **filters)

    def benchmark(self, result: int | str) -> Json:
        return self._api.get(_at("benchmarks", result))

    def benchmark_plot(self, result: int | str, kind: str, format: str = "png") -> IO[bytes]:
        return self._api.download(_at("benchmarks", result, "plot"), kind=kind, format=format)

    def comparison(self, dataset: str, format: str = "text") -> IO[bytes]:
        """All that is known about a dataset, as a table or, as `png` or `svg`, a chart."""
        return self._api.download(_at("comparisons", dataset), format=format)

    def mcnemar(self, first: int | str, second: int | str) -> Json:
        return self._api.get(_at("benchmarks", first, "mcnemar", second))

    def delete_benchmark(self, result: int | str) -> None:
        self._api.change("DELETE", _at("benchmarks", result))

    def _uploaded(self, **sources: Source | None) -> Json:
        return {name: self._api.upload(source) for name, source in sources.items()}

    def _all(self, path: str, limit: int | None = None, **query: Any) -> Iterator[Json]:
        """Up to `limit` items, a page at a time."""
        offset, left = 0, float("inf") if limit is None else limit
        while offset is not None and left > 0:
            page = self._api.get(path, offset=offset, limit=min(left, _PAGE), **query)
            yield from page["items"]
            offset, left = page["next"], left - len(page["items"])


def _at(*parts: int | str) -> str:
    # An escaped dot cannot be taken for a step up the path.
    return "".join("/" + quote(str(part), safe="").replace(".", "%2E") for part in parts)
