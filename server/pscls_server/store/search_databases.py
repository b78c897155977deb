"""The databases that the administrator registered for PSI-BLAST and MMseqs2."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from pscls_server.store.tables import search_databases

if TYPE_CHECKING:
    from pscls.profiles.search import SearchDatabase


def names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(search_databases.c.name).order_by("name")))


def everything(connection: Connection) -> "list[SearchDatabase]":
    from pscls.profiles.search import SearchDatabase

    query = select(search_databases.c.details).order_by(search_databases.c.name)
    return [SearchDatabase.from_dict(details) for details in connection.scalars(query)]


def find(connection: Connection, name: str) -> "SearchDatabase | None":
    return next((known for known in everything(connection) if known.name == name), None)
