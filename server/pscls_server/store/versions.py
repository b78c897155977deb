"""Datasets and models: immutable, and known as NAME or NAME:VERSION."""

import re
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, func, insert, select

from pscls_server.errors import NotFound

_REFERENCE = re.compile(r"(?P<name>[^:]+)(?::(?P<version>[0-9]{1,9}))?")


def reference(row: Row) -> str:
    return f"{row.name}:{row.version}"


def living(table: Table) -> Select:
    """The versions that are not deleted, without a model's bulky file."""
    return select(*(column for column in table.c if column.name != "file")).where(~table.c.deleted)


def newest(connection: Connection, table: Table, name: str) -> Row | None:
    query = living(table).where(table.c.name == name).order_by(table.c.version.desc())
    return connection.execute(query.limit(1)).first()


def find(connection: Connection, table: Table, wanted: str) -> Row:
    """The version asked for; the newest when only a name is given."""
    row = None
    if match := _REFERENCE.fullmatch(wanted):
        if match["version"]:
            exact = (table.c.name == match["name"]) & (table.c.version == int(match["version"]))
            row = connection.execute(living(table).where(exact)).first()
        else:
            row = newest(connection, table, match["name"])
    if row is None:
        noun = table.name.removesuffix("s")
        raise NotFound(f"there is no {noun} {wanted!r}; see `pscls-client {noun} list`")
    return row


def unchanged(connection: Connection, table: Table, name: str, checksum: str) -> Row | None:
    """The newest version, if it has this content."""
    current = newest(connection, table, name)
    return current if current and current.checksum == checksum else None


def add(connection: Connection, table: Table, name: str, **values: Any) -> Row:
    last = connection.scalar(select(func.max(table.c.version)).where(table.c.name == name)) or 0
    connection.execute(insert(table).values(name=name, version=last + 1, **values))
    return find(connection, table, name)
