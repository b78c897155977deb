"""Sessions on a lab's server. They rest on its tokens, and end when the token is revoked."""

import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Flask, abort, redirect, request, session
from werkzeug import Response
from werkzeug.urls import iri_to_uri

from pscls_server.context import lab
from pscls_server.errors import Unauthorized
from pscls_server.operations import access
from pscls_server.web import forms, site
from pscls_server.web.rendering import go_to, page

door = Blueprint("door", __name__)
_WITHIN_THE_SITE = re.compile(r"/(?![/\\])[!-~]*")


def install(app: Flask, home: Path) -> None:
    site.install(app, _key(home / "session.key"), door, _identify)


@door.get("/sign-in")
def form() -> str:
    return page("sign_in.html", wanted=request.values.get("next", ""))


@door.post("/sign-in")
@forms.refused_on(form)
def sign_in() -> Response:
    token = request.form.get("token", "").strip()
    access.authenticate(lab(), token)
    session.clear()
    session.permanent = True
    # The cookie is signed but readable, so it never holds the token itself.
    session["fingerprint"] = access.fingerprint(token)
    wanted = request.form.get("next", "")
    return redirect(wanted, 303) if _WITHIN_THE_SITE.fullmatch(wanted) else go_to("annotate.form")


@door.post("/sign-out")
def sign_out() -> Response:
    session.clear()
    return go_to("door.form")


def _identify() -> access.Caller:
    try:
        return access.recognise(lab(), session.get("fingerprint", ""))
    except Unauthorized:
        if request.method not in ("GET", "HEAD"):
            raise Unauthorized("you are not signed in, or your token was revoked") from None
        abort(go_to("door.form", next=iri_to_uri(request.full_path.removesuffix("?"))))


def _key(file: Path) -> bytes:
    """Made once, for its owner's eyes only, and never seen half written."""
    if not file.exists():
        with tempfile.NamedTemporaryFile(dir=file.parent) as new, suppress(FileExistsError):
            new.write(secrets.token_bytes(32))
            new.flush()
            file.hardlink_to(new.name)
    return file.read_bytes()
