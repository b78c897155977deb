"""What every request handler needs, in the API and in the pages."""

import logging
from collections.abc import Iterable, Iterator
from typing import IO, Any

from flask import Response, current_app, g, send_file
from marshmallow import ValidationError
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException

from pscls.errors import PsclsError
from pscls_server.errors import describe, status_of
from pscls_server.lab import Lab
from pscls_server.operations.access import Caller

log = logging.getLogger(__name__)

MEDIA_TYPES = {
    "tsv": "text/tab-separated-values",
    "csv": "text/csv",
    "json": "application/json",
    "html": "text/html",
    "png": "image/png",
    "svg": "image/svg+xml",
    "zip": "application/zip",
    "npz": "application/octet-stream",
    "safetensors": "application/octet-stream",
}
_PIECE_CHARACTERS = 2**16


def lab() -> Lab:
    return current_app.extensions["lab"]


def caller() -> Caller:
    return g.caller


def explain(error: Exception) -> tuple[int, str]:
    """The status and the message for any failure."""
    if isinstance(error, PsclsError):
        return status_of(error), str(error)
    if isinstance(error, ValidationError):
        return 422, "; ".join(_faults(error.messages))
    if isinstance(error, HTTPException):
        if places := getattr(error, "data", {}).get("messages"):
            faults = (fault for place in places.values() for fault in _faults(place))
            return error.code or 422, "; ".join(faults)
        return error.code or 500, error.description or error.name
    if isinstance(error, OperationalError | OSError):
        log.warning("%s", describe(error))
        where = "pscls could not use its own files: " if isinstance(error, OSError) else ""
        return 503, where + describe(error)
    log.error("A request failed", exc_info=error)
    return 500, "the server met a fault of its own; its log has the details"


def download(content: Iterable[str] | IO[bytes], stem: str, extension: str) -> Response:
    """A file to save, sent in pieces."""
    media_type, name = MEDIA_TYPES.get(extension, "text/plain"), f"{stem}.{extension}"
    if hasattr(content, "read"):
        return send_file(content, media_type, as_attachment=True, download_name=name)  # type: ignore[arg-type]
    response = Response(_pieces(content), mimetype=media_type)
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _faults(found: Any, *path: str) -> Iterator[str]:
    if isinstance(found, dict):
        for name, inner in found.items():
            yield from _faults(inner, *path, str(name))
    else:
        yield f"{'.'.join(path) or 'request'}: {' '.join(map(str, found))}"


def _pieces(lines: Iterable[str]) -> Iterator[str]:
    held, size = [], 0
    for line in lines:
        held.append(line)
        size += len(line)
        if size >= _PIECE_CHARACTERS:
            yield "".join(held)
            held, size = [], 0
    yield "".join(held)
