"""The site over one person's embedded data, behind a link that works once."""

import secrets
import threading

from flask import Blueprint, Flask, request, session
from werkzeug import Response
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from pscls_server.errors import Unauthorized
from pscls_server.operations import access
from pscls_server.web import site
from pscls_server.web.rendering import go_to

_ADVICE = "use the link that `pscls-client open` printed; it works once, so run it again if need be"


def install(app: Flask) -> str:
    """Returns the link's path and query."""
    token, unused = secrets.token_urlsafe(32), threading.Lock()
    door = Blueprint("door", __name__)

    @door.get("/enter")
    def enter() -> Response:
        given = request.args.get("token", "")
        if secrets.compare_digest(given.encode(), token.encode()) and unused.acquire(False):
            session["entered"] = True
        return go_to("annotate.form")

    site.install(app, secrets.token_bytes(32), door, _identify)
    # A browser sends a cookie to every port of a host, where other people may be listening, but
    # only under the cookie's path. So the site lives under a path that they cannot guess.
    root = app.config["SESSION_COOKIE_PATH"] = f"/{secrets.token_urlsafe(12)}"
    elsewhere = Response(f"Please {_ADVICE}.\n", 401)
    app.wsgi_app = DispatcherMiddleware(elsewhere, {root: app.wsgi_app})  # type: ignore[method-assign]
    return f"{root}/enter?token={token}"


def _identify() -> access.Caller:
    if not session.get("entered"):
        raise Unauthorized(_ADVICE)
    return access.EMBEDDED
