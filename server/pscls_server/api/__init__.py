"""The HTTP API under /api/v1: a blueprint for each resource, and one error shape."""

from dataclasses import replace

from flask import Flask, Response, g, jsonify, request
from flask_smorest import Api

from pscls import __version__
from pscls.errors import InputError
from pscls.recipe import content_key
from pscls_server.api import benchmarks, datasets, jobs, models, predictions, service
from pscls_server.api.schemas import Error
from pscls_server.context import explain, lab
from pscls_server.operations import access

PREFIX = "/api/v1"
PUBLIC = (f"{PREFIX}/health", f"{PREFIX}/openapi.json")


class _Api(Api):
    ERROR_SCHEMA = Error

    def _register_error_handlers(self) -> None:
        """`install` registers one handler, for every kind of failure."""


def install(app: Flask, *, trusted: bool) -> None:
    """`trusted` takes every request for the machine's own user, with no token."""
    app.config.update(
        API_TITLE="pscls",
        API_VERSION=__version__,
        OPENAPI_VERSION="3.1.0",
        OPENAPI_URL_PREFIX=PREFIX,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    api = _Api(app, spec_kwargs={"security": [{"token": []}]})
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for resource in (service, jobs, predictions, datasets, models, benchmarks):
        api.register_blueprint(resource.routes, url_prefix=PREFIX)
    app.register_error_handler(Exception, error_response)

    @app.before_request
    def identify() -> None:
        if not request.path.startswith(PREFIX) or request.path in PUBLIC:
            return
        token = request.authorization.token if request.authorization else None
        caller = access.EMBEDDED if trusted else access.authenticate(lab(), token)
        key = request.headers.get("Idempotency-Key")
        g.caller = replace(caller, request_key=content_key(key) if key else None)
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            caller.require(access.Role.MEMBER)
        if "\0" in request.path:
            raise InputError("the address holds a NUL character")


def error_response(error: Exception) -> tuple[Response, int, dict[str, str]]:
    status, message = explain(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if allowed := getattr(error, "valid_methods", None):
        headers["Allow"] = ", ".join(allowed)
    return jsonify(error={"status": status, "message": message}), status, headers
