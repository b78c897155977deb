"""Installing the site in an application: its guards, its headers and its error pages."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from flask import Blueprint, Flask, Response, g, get_flashed_messages, request, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect, generate_csrf

from pscls.errors import InputError
from pscls_server import api
from pscls_server.context import explain
from pscls_server.operations.access import EMBEDDED, Caller, Role
from pscls_server.operations.uploads import MAX_REQUEST_BYTES
from pscls_server.web.pages import annotate, benchmarks, datasets, jobs, models, proteins
from pscls_server.web.rendering import page, url_with
from pscls_server.web.templating import templates

SESSION_DAYS = 14
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Cookie(SecureCookieSessionInterface):
    def get_cookie_name(self, app: Flask) -> str:
        # Browsers keep one set of cookies for all the ports of a host.
        return f"{'__Host-' * request.is_secure}pscls-{request.environ['SERVER_PORT']}"

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask, key: bytes, door: Blueprint, identify: Callable[[], Caller]) -> None:
    """`door` has the routes that begin and end a session. Every other page needs `identify`."""
    app.secret_key, app.session_interface = key, _Cookie()
    app.config.update(
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        PERMANENT_SESSION_LIFETIME=timedelta(days=SESSION_DAYS),
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        WTF_CSRF_CHECK_DEFAULT=False,  # The API takes no cookies, so it needs none.
        WTF_CSRF_SSL_STRICT=False,  # A proxy may rewrite Host, and the cookie is host-only.
        WTF_CSRF_TIME_LIMIT=None,
    )
    csrf = CSRFProtect(app)
    pages = Blueprint("pages", __name__, static_folder="static", static_url_path="/static")
    pages.register_blueprint(door)
    for module in (annotate, jobs, proteins, datasets, models, benchmarks):
        pages.register_blueprint(module.routes)

    @pages.before_request
    def guard() -> None:
        if request.blueprint not in (pages.name, f"{pages.name}.{door.name}"):
            g.caller = identify()
            if request.method not in ("GET", "HEAD", "OPTIONS"):
                g.caller.require(Role.MEMBER)
        if "\0" in request.path:
            raise InputError("the address holds a NUL character")
        csrf.protect()

    app.register_blueprint(pages)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _error_response)
    templates.globals.update(
        EMBEDDED=EMBEDDED,
        csrf_token=generate_csrf,
        g=g,
        messages=get_flashed_messages,
        nonce=secrets.token_hex,
        request=request,
        url_for=url_for,
        url_with=url_with,
    )


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint != "pages.static":
        response.headers["Cache-Control"] = "no-store"
    return response


def _error_response(error: Exception) -> ResponseReturnValue:
    if request.path.startswith(api.PREFIX):
        return api.error_response(error)
    status, message = explain(error)
    if isinstance(error, CSRFError):
        message = "this form is out of date; go back, reload the page and send it again"
    return page("error.html", status=status, message=message), status
