"""Stored models, the built-in ones, and which of them is the default."""

import hashlib

from sqlalchemy import Connection, Row, select, update

from pscls.models.builtin import BUILTIN_MODELS
from pscls.models.model import Model
from pscls_server.errors import NotFound
from pscls_server.store import versions
from pscls_server.store.database import Database
from pscls_server.store.tables import models, promotions

BUILTIN_OWNER = "(built in)"
DEFAULT_BUILTIN = "esm"


def checksum(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()


def add(connection: Connection, name: str, owner: str, model: Model, file: bytes) -> Row:
    stored = None if owner == BUILTIN_OWNER else file
    card = {**model.card, "method": model.method.to_dict(), "classes": model.classes}
    return versions.add(
        connection, models, name, checksum=checksum(file), owner=owner, card=card, file=stored
    )


def register_builtins(database: Database) -> None:
    """Give each shipped model a row. A release that retrains one makes a new version of it."""
    for name, path in BUILTIN_MODELS.items():
        file = path.read_bytes()
        with database.read() as connection:
            if versions.unchanged(connection, models, name, checksum(file)):
                continue
        with database.write() as connection:
            if not versions.unchanged(connection, models, name, checksum(file)):
                # Its results stay readable, but an older version's weights left with its release.
                connection.execute(update(models).where(models.c.name == name).values(deleted=True))
                add(connection, name, BUILTIN_OWNER, Model.from_bytes(file, name), file)


def default(connection: Connection) -> Row:
    """The model promoted last that still exists, or the built-in one."""
    query = versions.living(models).join(promotions).order_by(promotions.c.id.desc())
    promoted = connection.execute(query.limit(1)).first()
    return promoted or versions.find(connection, models, DEFAULT_BUILTIN)


def file_of(connection: Connection, row: Row) -> bytes:
    if row.owner == BUILTIN_OWNER:
        return BUILTIN_MODELS[row.name].read_bytes()
    file = connection.scalar(select(models.c.file).where(models.c.id == row.id))
    if file is None:
        raise NotFound(f"model {versions.reference(row)} was deleted")
    return file


def load(connection: Connection, wanted: str) -> Model:
    row = versions.find(connection, models, wanted)
    return Model.from_bytes(file_of(connection, row), wanted)
