"""Files on their way in. They arrive in pieces, and are removed once they have been read."""

import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pscls.errors import InputError, LimitError, PsclsError
from pscls.limits import MAX_UPLOAD_BYTES
from pscls.recipe import content_key
from pscls_server.errors import Conflict, NotFound
from pscls_server.lab import Lab
from pscls_server.operations.access import Caller, Role

MAX_REQUEST_BYTES = 64 * 2**20
MAX_WAITING_BYTES = 4 * MAX_UPLOAD_BYTES
"""For one person's uploads that no submission has used yet."""
UPLOAD_ID = re.compile("[A-Za-z0-9_-]{1,64}")

FileReference = Mapping[str, str]
"""`name`, with either `upload` (an id) or `text` (the content itself)."""


class File(NamedTuple):
    path: Path
    name: str


def put_piece(
    lab: Lab, caller: Caller, upload: str, offset: int, piece: bytes, size: int = 0
) -> int:
    """Write a piece and return the file's size so far. Sending a piece again is harmless.

    With the whole file's `size`, one that is too large is refused at its first piece.
    """
    caller.require(Role.MEMBER)
    path = _path(lab, caller, upload)
    if max(size, offset + len(piece)) > MAX_UPLOAD_BYTES:
        raise LimitError(
            f"a file may have at most {MAX_UPLOAD_BYTES:,} bytes; split or compress it"
        )
    remove_abandoned(path.parent)
    if len(piece) + sum(map(_size, path.parent.iterdir())) > MAX_WAITING_BYTES:
        raise LimitError(f"your unused uploads may take at most {MAX_WAITING_BYTES:,} bytes")
    if offset > _size(path):
        raise Conflict(f"the upload has {_size(path)} bytes, so no piece can start at {offset}")
    path.touch(mode=0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(piece)
    return _size(path)


@contextmanager
def received(lab: Lab, caller: Caller, *references: FileReference | None) -> Iterator[list]:
    """A `File` for each reference, and None for None.

    They are removed once accepted or refused. After a fault of the server they stay, for the
    client's next try.
    """
    files = [_receive(lab, caller, reference) if reference else None for reference in references]
    try:
        yield files
    except PsclsError:
        _remove(files)
        raise
    _remove(files)


def remove_abandoned(folder: Path) -> int:
    """Remove the uploads under a folder that nobody has added to for a day."""
    removed = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < time.time() - 86_400:
                path.unlink()
                removed += 1
    return removed


def _receive(lab: Lab, caller: Caller, reference: FileReference) -> File:
    upload = reference.get("upload")
    if upload is None:
        upload = secrets.token_hex(16)
        put_piece(lab, caller, upload, 0, reference.get("text", "").encode())
    path = _path(lab, caller, upload)
    if not path.exists():
        raise NotFound(f"there is no upload {upload!r}; send {reference['name']} again")
    return File(path, reference["name"])


def _remove(files: list[File | None]) -> None:
    for file in filter(None, files):
        file.path.unlink(missing_ok=True)


def _path(lab: Lab, caller: Caller, upload: str) -> Path:
    if not UPLOAD_ID.fullmatch(upload):
        raise InputError("an upload's id has 1 to 64 letters, digits, - or _")
    lab.settings.folder("uploads")
    return lab.settings.folder(f"uploads/{content_key(caller.name)[:32]}") / upload


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
