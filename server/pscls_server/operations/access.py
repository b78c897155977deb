"""Who is asking, and what their role lets them do."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Table, insert, select, true, update

from pscls.errors import InputError
from pscls_server.errors import Forbidden, NotFound, Unauthorized
from pscls_server.lab import Lab
from pscls_server.operations.listing import timestamp
from pscls_server.store.tables import tokens


class Role(StrEnum):
    """In rising order: each may do all that the one before may."""

    READER = "reader"
    MEMBER = "member"
    ADMIN = "admin"


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    request_key: str | None = None
    """The client's name for this request. A submission repeated under it makes no second job."""

    def has(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)

    def require(self, role: Role) -> None:
        if not self.has(role):
            raise Forbidden(f"this needs the role {role}, and {self.name} is a {self.role}")

    def may_change(self, owner: str) -> bool:
        return self.has(Role.ADMIN) or (self.has(Role.MEMBER) and owner == self.name)

    def require_owner(self, owner: str, what: str) -> None:
        if not self.may_change(owner):
            raise Forbidden(f"{what} belongs to {owner}; only its owner or an admin may do this")

    def sees(self, table: Table) -> ColumnElement[bool]:
        """The private rows that this caller may see."""
        return true() if self.has(Role.ADMIN) else table.c.owner == self.name


EMBEDDED = Caller("(local)", Role.ADMIN)
"""Whoever runs the client with no server: the files are theirs. No token can have this name."""


def authenticate(lab: Lab, token: str | None) -> Caller:
    if not token:
        raise Unauthorized(
            "this server needs a token: ask its administrator, then run `pscls-client login`"
        )
    return recognise(lab, fingerprint(token))


def recognise(lab: Lab, token_fingerprint: str) -> Caller:
    query = select(tokens).where(tokens.c.hash == token_fingerprint, tokens.c.revoked_at.is_(None))
    with lab.database.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise Unauthorized("the token is unknown or revoked; ask the server's administrator")
    return Caller(row.owner, Role(row.role))


def create_token(lab: Lab, name: str, role: Role) -> str:
    if not re.fullmatch(r"[^\W\d][\w.@+ -]{0,63}", name):
        raise InputError(
            "a person's name starts with a letter and has up to 64 of: letters, digits, . @ + - _"
        )
    token = f"pscls_{secrets.token_urlsafe(32)}"
    with lab.database.write() as connection:
        connection.execute(insert(tokens).values(owner=name, role=role, hash=fingerprint(token)))
    return token


def list_tokens(lab: Lab) -> list[dict[str, Any]]:
    with lab.database.read() as connection:
        rows = connection.execute(select(tokens).order_by(tokens.c.id)).all()
    return [
        {
            "id": row.id,
            "name": row.owner,
            "role": row.role,
            "created": timestamp(row.created_at),
            "revoked": timestamp(row.revoked_at),
        }
        for row in rows
    ]


def revoke_tokens(lab: Lab, which: str) -> int:
    """Revoke one token by its id, or all of a person's by their name."""
    chosen = (
        tokens.c.id == int(which) if re.fullmatch("[0-9]{1,9}", which) else tokens.c.owner == which
    )
    change = update(tokens).where(chosen, tokens.c.revoked_at.is_(None))
    with lab.database.write() as connection:
        revoked = connection.execute(change.values(revoked_at=time.time())).rowcount
    if not revoked:
        raise NotFound(f"no valid token has the id or name {which!r}")
    return revoked


def fingerprint(token: str) -> str:
    # A token is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()
