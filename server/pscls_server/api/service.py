"""The server itself: health, status, metrics, methods and uploads."""

from dataclasses import fields as dataclass_fields
from typing import Any

from flask import Response, request
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pscls.methods import METHOD_NAMES, Method
from pscls_server.api.schemas import bounded, file_response
from pscls_server.context import caller, lab
from pscls_server.operations import status, uploads

routes = Blueprint("service", __name__, description=__doc__)


class Status(Schema):
    version = fields.String()
    user = fields.String()
    role = fields.String()
    database = fields.String()
    default_model = fields.String()
    search_databases = fields.List(fields.String())
    jobs = fields.Dict(values=fields.Integer())
    computed = fields.Dict(values=fields.Integer())


class Health(Schema):
    status = fields.String()


class Methods(Schema):
    methods = fields.List(fields.String())
    options = fields.List(fields.Dict())


class Upload(Schema):
    size = fields.Integer()


class Piece(Schema):
    offset = bounded(fields.Integer, 0, 2**53, load_default=0)
    size = bounded(fields.Integer, 0, 2**53, metadata={"description": "Of the whole file."})


@routes.route("/health")
@routes.doc(security=[])
@routes.response(200, Health)
def health() -> dict[str, str]:
    """Whether the server and its database answer."""
    return status.health(lab())


@routes.route("/status")
@routes.response(200, Status)
def overview() -> dict[str, Any]:
    """Who you are, the jobs by state, and how much was ever computed."""
    return status.overview(lab(), caller())


@routes.route("/metrics")
@routes.doc(**file_response("text/plain"))
def metrics() -> Response:
    """Metrics for Prometheus."""
    from pscls_server import monitoring

    return Response(monitoring.exposition(), mimetype="text/plain")


@routes.route("/methods")
@routes.response(200, Methods)
def methods() -> dict[str, Any]:
    """Every option of training, with each method's default."""
    defaults = {name: Method.named(name).to_dict() for name in METHOD_NAMES}
    options = [
        {"option": option.name, "help": option.metadata["help"]}
        | {name: values[option.name] for name, values in defaults.items()}
        for option in dataclass_fields(Method)
        if option.name != "name"
    ]
    return {"methods": list(METHOD_NAMES), "options": options}


@routes.route("/uploads/<upload>", methods=["PUT"])
@routes.arguments(Piece, location="query")
@routes.doc(requestBody={"content": {"application/octet-stream": {"schema": {"type": "string"}}}})
@routes.response(200, Upload)
def put_piece(query: dict[str, int], upload: str) -> dict[str, int]:
    """Send a file, or a piece of one, under an id of your choice."""
    return {"size": uploads.put_piece(lab(), caller(), upload, piece=request.get_data(), **query)}
