"""Backups. One is an SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, text, update
from sqlalchemy.exc import DatabaseError

from pscls.errors import InputError
from pscls_server.errors import Conflict
from pscls_server.settings import sqlite_url
from pscls_server.store.database import Database
from pscls_server.store.migrate import open_database, revision_of
from pscls_server.store.models import BUILTIN_OWNER
from pscls_server.store.tables import metadata, tokens

_ROWS_AT_ONCE = 500


def back_up(database: Database, file: Path) -> None:
    """Write one consistent snapshot, while the server keeps working."""
    if file.exists():
        raise Conflict(f"{file} exists already; a backup never replaces a file")
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        unfinished = Path(folder, "backup")
        copy = open_database(sqlite_url(unfinished))
        try:
            with database.read() as source, copy.write() as target:
                _copy(source, target)
        finally:
            copy.close()
        unfinished.rename(file)


def restore(database: Database, file: Path, scratch: Path, *, replace: bool) -> None:
    """Make the database equal to the backup, in one transaction. Revoked tokens stay revoked."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        # An older backup is upgraded in a copy; the file itself is never changed.
        copy = _open_copy(file, Path(folder, "backup"))
        try:
            with copy.read() as source, database.write() as target:
                if not replace and _holds_data(target):
                    raise Conflict("the database holds data; give --replace to overwrite it")
                is_revoked = tokens.c.revoked_at.is_not(None)
                revoked = target.execute(select(tokens).where(is_revoked)).all()
                for table in reversed(metadata.sorted_tables):
                    target.execute(delete(table))
                _copy(source, target)
                for token in revoked:
                    same = update(tokens).where(tokens.c.hash == token.hash)
                    target.execute(same.values(revoked_at=token.revoked_at))
        finally:
            copy.close()


def _open_copy(file: Path, copy: Path) -> Database:
    if file.with_name(f"{file.name}-wal").exists():
        raise InputError(f"{file} is a database in use; make a file with `pscls-server backup`")
    shutil.copyfile(file, copy)
    unchecked = Database(sqlite_url(copy))
    try:
        with unchecked.read() as connection:
            sound = (
                revision_of(connection) and connection.scalar(text("PRAGMA quick_check")) == "ok"
            )
    except DatabaseError:
        sound = False
    finally:
        unchecked.close()
    if not sound:
        raise InputError(f"{file} is not a pscls backup, or it is damaged")
    return open_database(sqlite_url(copy))


def _holds_data(connection: Connection) -> bool:
    made_by_people = (
        select(table.c.id).where(table.c.owner != BUILTIN_OWNER).limit(1)
        for table in metadata.sorted_tables
        if "owner" in table.c
    )
    return any(connection.scalar(query) for query in made_by_people)


def _copy(source: Connection, target: Connection) -> None:
    for table in metadata.sorted_tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for some in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in some])
        if "id" in table.c and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, "id")
            following = func.coalesce(func.max(table.c.id), 0) + 1
            target.execute(select(func.setval(sequence, following, False)))
