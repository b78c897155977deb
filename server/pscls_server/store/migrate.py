"""Opening a database: create it, upgrade it, or refuse one from a newer release."""

import logging
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import URL, Connection, inspect, text

from pscls import __version__
from pscls.errors import SetupError
from pscls_server.store import tables
from pscls_server.store.database import Database, journal_mode

if TYPE_CHECKING:
    from alembic.config import Config

log = logging.getLogger(__name__)


def open_database(url: URL) -> Database:
    database = Database(url)
    try:
        if not _is_ready(database):
            _prepare(database)
    except BaseException:
        database.close()
        raise
    return database


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def alembic_config(connection: Connection) -> "Config":
    import pscls_migrations
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "metadata": tables.metadata})
    folder = str(Path(pscls_migrations.__file__).parent)
    config.set_main_option("script_location", folder.replace("%", "%%"))
    return config


def _is_ready(database: Database) -> bool:
    with database.read() as connection:
        if revision_of(connection) != tables.REVISION:
            return False
        return not database.file or journal_mode(database.file) == connection.scalar(
            text("PRAGMA journal_mode")
        )


def _prepare(database: Database) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory
    from filelock import FileLock

    # A change of journal mode does not wait for SQLite's lock, so first starts take turns.
    file = database.file
    with FileLock(f"{file}.lock", mode=0o600) if file else nullcontext():
        if file:
            database.close()
            with database.engine.connect() as connection:
                connection.exec_driver_sql(f"PRAGMA journal_mode = {journal_mode(file)}")
        with database.write() as connection:
            config, found = alembic_config(connection), revision_of(connection)
            known = {step.revision for step in ScriptDirectory.from_config(config).walk_revisions()}
            if found and found not in known:
                raise SetupError(
                    f"the database (format {found}) was written by a newer pscls than this one "
                    f"({__version__}); upgrade pscls"
                )
            if file and found and found != tables.REVISION:
                _keep_copy(file, file.with_name(f"{file.name}.format-{found}"))
            command.upgrade(config, tables.REVISION)


def _keep_copy(file: Path, copy: Path) -> None:
    log.warning("Upgrading the database; a copy from before the upgrade is kept as %s", copy)
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
