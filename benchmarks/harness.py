"""What the measurements of the whole product share."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from pscls.formats.fasta import format_fasta, read_fasta
from pscls.sequences import Record
from pscls_server.settings import Settings

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests" / "support"))

from servers import PROGRAMS, Cluster, Postgres, Server, until  # noqa: E402

__all__ = ["PROGRAMS", "Cluster", "Server", "until"]

DATABASES = ("sqlite", "postgresql")

for name in ("PSCLS_SERVER", "PSCLS_TOKEN", "PSCLS_DATABASE_URL"):
    os.environ.pop(name, None)


def records(*files: Path) -> list[Record]:
    return [record for file in files for record in read_fasta(file, file.name)]


def fasta(some: Iterable[Record]) -> BytesIO:
    texts = (format_fasta(f"{r.id} {r.description}", r.sequence) for r in some)
    return BytesIO("".join(texts).encode())


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def empty_lab(database: str, parent: Path | None = None) -> Iterator[tuple[Settings, Any]]:
    """New settings, and the PostgreSQL server behind them if there is one."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))
        if database == "sqlite":
            yield Settings(home), None
        else:
            postgres = stack.enter_context(closing(Postgres(parent)))
            yield Settings(home, postgres.new_database()), postgres


def save(file: str, key: str, result: object) -> None:
    """Add one result to a file in benchmarks/results, so that a long run loses nothing."""
    path = ROOT / "benchmarks" / "results" / file
    results = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(results | {key: result}, indent=1, sort_keys=True) + "\n")
    print(key, json.dumps(result), flush=True)
