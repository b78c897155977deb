"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event

from pscls.errors import SetupError

LOCK_TIMEOUT_SECONDS = 300
_WRITER_LOCK_ID = 0x7073636C73
_LOCAL_FILESYSTEMS = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs", "ntfs"}
)


class Database:
    """Any number of readers and one writer at a time.

    Writes are short, and running them one after another rules out deadlocks and the races of
    check-then-insert on both databases.
    """

    def __init__(self, url: URL) -> None:
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.engine = _sqlite_engine(url, self.file) if self.file else _postgresql_engine(url)
        # SQLite polls for its lock, which starves threads; this one queues them.
        self._writer = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one snapshot."""
        with self.engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is committed whole or not at all."""
        with self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self.file
                else f"SELECT pg_advisory_xact_lock({_WRITER_LOCK_ID})"
            )
            yield connection

    def close(self) -> None:
        self.engine.dispose()


def insert_new(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows whose keys the table does not hold yet."""
    if rows:
        dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
        connection.execute(dialect.insert(table).on_conflict_do_nothing(), rows)


def journal_mode(file: Path) -> str:
    """WAL shares memory between processes, which corrupts a database on a network filesystem."""
    path = file.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    # Of several mounts on one point, the last is the one in use.
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return "wal" if nearest and nearest.fstype.lower() in _LOCAL_FILESYSTEMS else "delete"


def _sqlite_engine(url: URL, file: Path) -> Engine:
    if not file.exists():
        file.touch(mode=0o600)  # SQLite gives its journals the same permissions.
    engine = create_engine(
        url, connect_args={"timeout": LOCK_TIMEOUT_SECONDS}, max_overflow=-1, hide_parameters=True
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # `read` and `write` begin their own transactions.
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA journal_size_limit = 67108864")

    return engine


def _postgresql_engine(url: URL) -> Engine:
    try:
        return create_engine(
            url,
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=30,
            pool_timeout=LOCK_TIMEOUT_SECONDS,
            hide_parameters=True,
            # A prepared statement's generic plan cannot know which job is the large one.
            connect_args={"connect_timeout": 10, "prepare_threshold": None},
        )
    except ImportError as error:
        raise SetupError("PostgreSQL needs its driver: install pscls[postgresql]") from error
