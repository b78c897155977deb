"""The Flask application."""

from flask import Flask

from pscls_server import api
from pscls_server.lab import Lab
from pscls_server.operations.uploads import MAX_REQUEST_BYTES


def embedded_app(lab: Lab) -> Flask:
    """The API alone and without tokens, for a client in this same process. Never serve it."""
    app = _bare_app(lab)
    api.install(app, trusted=True)
    return app


def served_app(lab: Lab) -> Flask:
    """The API and the pages, for callers with tokens."""
    from pscls_server import monitoring
    from pscls_server.web import sign_in

    app = _bare_app(lab)
    monitoring.install(app)
    api.install(app, trusted=False)
    sign_in.install(app, lab.settings.home)
    return app


def local_app(lab: Lab) -> tuple[Flask, str]:
    """The pages alone, for one person's embedded data, and the path of the one-time link."""
    from pscls_server.web import local

    app = _bare_app(lab)
    return app, local.install(app)


def _bare_app(lab: Lab) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["lab"] = lab
    return app
