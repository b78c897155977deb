"""The administrator's chores: search databases, clearing out, and checking the machine."""

import re
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, delete, exists, insert, select, text

from pscls.encoder import ENCODERS
from pscls.errors import InputError, SetupError
from pscls.profiles.search import SearchDatabase, register_database
from pscls_server.errors import Conflict, NotFound, describe
from pscls_server.lab import Lab
from pscls_server.operations import uploads
from pscls_server.store import search_databases, submissions, tables

DAY = 86_400
MIN_FREE_BYTES = 2**30
_UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def add_search_database(lab: Lab, name: str, source: Path) -> list[str]:
    """Returns the PSSM sources that it can serve."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
        raise InputError(f"{name!r} cannot be a name: use up to 64 letters, digits and . - _")
    with lab.database.read() as connection:
        if search_databases.find(connection, name):
            raise Conflict(f"{name} is registered already; remove it first, or use another name")
    known = register_database(name, source, lab.settings.folder("search"))
    with lab.database.write() as connection:
        connection.execute(
            insert(tables.search_databases).values(name=name, details=known.to_dict())
        )
    return [f"{program}:{name}" for program in _programs(known)]


def list_search_databases(lab: Lab) -> list[dict[str, Any]]:
    with lab.database.read() as connection:
        return [known.to_dict() for known in search_databases.everything(connection)]


def remove_search_database(lab: Lab, name: str) -> None:
    """Removes our indexes of it. The administrator's own files and the stored profiles stay."""
    with lab.database.write() as connection:
        known = search_databases.find(connection, name)
        if known is None:
            raise NotFound(f"no search database {name!r} is registered")
        connection.execute(delete(tables.search_databases).filter_by(name=name))
    known.remove_files()


def _programs(known: SearchDatabase) -> list[str]:
    indexes = {"psiblast": known.blast, "mmseqs": known.mmseqs}
    return [program for program, index in indexes.items() if index]


def prune(lab: Lab, job_days: float | None, *, unused_cache: bool) -> dict[str, int]:
    """Delete jobs that ended that many days ago, and what was computed for nobody who is left."""
    now, jobs = time.time(), tables.jobs
    removed = dict.fromkeys(("jobs", "sequences", "uploads"), 0)
    if job_days is not None:
        with lab.database.read() as connection:
            ended = jobs.c.finished_at < now - job_days * DAY
            old = connection.execute(select(*jobs.c["id", "submission_id"]).where(ended)).all()
        for job in old:
            with lab.database.write() as connection:
                gone = connection.execute(delete(jobs).where(jobs.c.id == job.id, ended))
                submissions.delete_if_unused(connection, job.submission_id)
            removed["jobs"] += gone.rowcount
    # Younger ones may still be on their way in.
    abandoned = submissions.UNUSED & (tables.submissions.c.created_at < now - DAY)
    _delete(lab, tables.submissions, abandoned, 1)
    removed["uploads"] = uploads.remove_abandoned(lab.settings.folder("uploads"))
    if unused_cache:
        unused = ~exists().where(tables.records.c.digest == tables.sequences.c.digest)
        removed["sequences"] = _delete(lab, tables.sequences, unused, 1000)
    return removed


def _delete(lab: Lab, table: Table, condition: ColumnElement[bool], at_once: int) -> int:
    """In short transactions, so that the server goes on working."""
    (key,) = table.primary_key
    with lab.database.read() as connection:
        keys = list(connection.scalars(select(key).where(condition)))
    count = 0
    for some in submissions.batched(keys, at_once):
        with lab.database.write() as connection:
            count += connection.execute(delete(table).where(key.in_(some), condition)).rowcount
    return count


class Finding(NamedTuple):
    subject: str
    ok: bool
    detail: str


def check(lab: Lab) -> Iterator[Finding]:
    checks: dict[str, Callable[[Lab], str]] = {
        "database": _check_database,
        "encoder": _check_encoder,
        "programs": _check_programs,
        "disk": _check_disk,
    }
    for subject, examine in checks.items():
        try:
            yield Finding(subject, True, examine(lab))
        except Exception as error:
            yield Finding(subject, False, describe(error))


def _check_database(lab: Lab) -> str:
    with lab.database.read() as connection:
        if lab.database.file and (verdict := connection.scalar(text("PRAGMA quick_check"))) != "ok":
            raise SetupError(f"damaged ({verdict}); restore a backup")
    with lab.database.write() as connection:
        return f"{connection.dialect.name}, format {tables.REVISION}"


def _check_encoder(lab: Lab) -> str:
    ENCODERS["fast"].read(_UBIQUITIN).regions()
    return "fast runs"


def _check_programs(lab: Lab) -> str:
    found = {name: shutil.which(name) for name in ("psiblast", "makeblastdb", "mmseqs")}
    with lab.database.read() as connection:
        registered = search_databases.everything(connection)
    for known in registered:
        for program in _programs(known):
            if not found[program]:
                raise SetupError(f"{program} is not installed, and database {known.name} is for it")
    return ", ".join(
        f"{name} {'found' if path else 'not installed'}" for name, path in found.items()
    )


def _check_disk(lab: Lab) -> str:
    folders = [lab.settings.home, *([lab.database.file.parent] if lab.database.file else [])]
    free = min(shutil.disk_usage(folder).free for folder in folders)
    if free < MIN_FREE_BYTES:
        raise SetupError(f"only {free / 2**20:.0f} MiB is free")
    return f"{free / 2**30:.1f} GiB free"
