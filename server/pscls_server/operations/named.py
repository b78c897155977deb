"""What datasets and models have in common: names, versions, owners."""

import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Row, Table

from pscls.errors import InputError
from pscls_server.operations.access import Caller
from pscls_server.operations.listing import Paging, timestamp
from pscls_server.store import versions


def check_name(connection: Connection, caller: Caller, table: Table, name: str) -> None:
    """A new version changes what the name means for everyone, so only its owner may add one."""
    if not re.fullmatch(r"\w([\w.+ -]{0,62}[\w+])?", name):
        raise InputError(f"{name!r} cannot be a name: use up to 64 letters, digits and . + - _")
    if current := versions.newest(connection, table, name):
        caller.require_owner(current.owner, f"the name {name}")


def view(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "version": row.version,
        "owner": row.owner,
        "created": timestamp(row.created_at),
        "checksum": row.checksum,
    }


def listing(
    connection: Connection, table: Table, paging: Paging, view_of: Callable[[Row], dict[str, Any]]
) -> dict[str, Any]:
    query = versions.living(table).order_by(table.c.name, table.c.version.desc())
    return paging.page([view_of(row) for row in connection.execute(paging.of_query(query))])


def to_delete(connection: Connection, caller: Caller, table: Table, wanted: str) -> list[Row]:
    """The version named, or every version of a bare name."""
    found = versions.find(connection, table, wanted)
    every = connection.execute(versions.living(table).where(table.c.name == wanted)).all()
    for row in every or [found]:
        caller.require_owner(row.owner, versions.reference(row))
    return list(every or [found])
