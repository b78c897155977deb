"""Reading forms and queries through the API's own schemas."""

import hashlib
import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any

from flask import g, request
from flask.typing import ResponseReturnValue
from marshmallow import EXCLUDE, Schema, ValidationError

from pscls.errors import InputError, PsclsError
from pscls.recipe import content_key
from pscls_server.context import caller, explain, lab
from pscls_server.operations import uploads
from pscls_server.operations.access import Caller

View = Callable[..., ResponseReturnValue]


def query(schema: type[Schema]) -> dict[str, Any]:
    return _load(schema, request.args)


def posted(schema: type[Schema], **others: Any) -> dict[str, Any]:
    """The form's fields, with `others` in place of those that are more than one text."""
    return _load(schema, request.form.to_dict() | others)


def files(field: str) -> list[dict[str, str]]:
    """References to a field's files: those in the form, or those that site.js sent ahead."""
    found = []
    for file in filter(None, request.files.getlist(field)):
        upload = secrets.token_hex(16)
        uploads.put_piece(lab(), caller(), upload, 0, file.read())
        found.append((file.filename or field, upload))
    names, ids = (request.form.getlist(f"{field}.{part}") for part in ("name", "upload"))
    found += zip(names, ids, strict=False)
    return [{"name": name, "upload": upload} for name, upload in found]


def single_files(*fields: str) -> dict[str, dict[str, str] | None]:
    return {field: next(iter(files(field)), None) for field in fields}


def method_options() -> dict[str, str]:
    options = {}
    for setting in request.form.get("options", "").split():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"{setting[:60]!r} is not OPTION=VALUE")
        options[name] = value
    return options


def submitter() -> Caller:
    """The caller, with a key under which a form that is sent twice makes one job.

    The content is part of the key: a form that was gone back to and changed is a new request.
    """
    digests = []
    for name, file in request.files.items(multi=True):
        file.seek(0)
        digests.append([name, file.filename, hashlib.sha256(file.read()).hexdigest()])
    content = [request.path, list(request.form.items(multi=True)), digests]
    return replace(caller(), request_key=content_key(content))


def refused_on(form_page: View) -> Callable[[View], View]:
    """Show a refusal on the form's own page, with what was typed still there."""

    def decorate(view: View) -> View:
        @wraps(view)
        def attempt(**address: Any) -> Any:
            try:
                return view(**address)
            except (PsclsError, ValidationError) as error:
                status, g.refusal = explain(error)
                return form_page(**address), status

        return attempt

    return decorate


def _load(schema: type[Schema], given: Mapping[str, Any]) -> dict[str, Any]:
    filled = {name: value for name, value in given.items() if value not in ("", None)}
    return schema(unknown=EXCLUDE).load(filled)
