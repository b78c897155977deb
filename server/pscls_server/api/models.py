"""The lab's models, as NAME or NAME:VERSION."""

from io import BytesIO
from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pscls.methods import METHOD_NAMES
from pscls_server.api.schemas import (
    Deleted,
    File,
    Job,
    PageQuery,
    Versioned,
    choice,
    file_response,
    method_options,
    page_of,
    paging_of,
    text,
)
from pscls_server.context import caller, download, lab
from pscls_server.operations import models

routes = Blueprint("models", __name__, description=__doc__)


class Model(Versioned):
    method = fields.String()
    classes = fields.List(fields.String())
    dataset = fields.String(allow_none=True)
    accuracy = fields.Float(allow_none=True)
    accuracy_no_homolog = fields.Float(allow_none=True)
    default = fields.Boolean()
    card = fields.Dict()


class TrainingRequest(Schema):
    dataset = text("NAME or NAME:VERSION", required=True)
    method = choice(*METHOD_NAMES, load_default="esm")
    name = text("The new model's name", required=True)
    options = method_options()


class ImportRequest(Schema):
    file = fields.Nested(File, required=True)
    name = text("The name it was trained under, if left out", load_default=None)


class PromotionRequest(Schema):
    model = text("NAME or NAME:VERSION", required=True)


class Promotion(Schema):
    accuracy_no_homolog = fields.Float(allow_none=True)
    default = fields.String()
    previous = fields.String()
    lost_classes = fields.List(fields.String())


@routes.route("/trainings", methods=["POST"])
@routes.arguments(TrainingRequest)
@routes.response(202, Job)
def train(given: dict[str, Any]) -> dict[str, Any]:
    """Start training a model."""
    return models.train(lab(), caller(), **given)


@routes.route("/models")
@routes.arguments(PageQuery, location="query")
@routes.response(200, page_of(Model))
def listing(query: dict[str, Any]) -> dict[str, Any]:
    """Every version of every model."""
    return models.listing(lab(), paging_of(query))


@routes.route("/models", methods=["POST"])
@routes.arguments(ImportRequest)
@routes.response(201, Model)
def import_file(given: dict[str, Any]) -> dict[str, Any]:
    """Import a model that another server exported."""
    return models.import_file(lab(), caller(), **given)


@routes.route("/models/<name>")
@routes.response(200, Model)
def show(name: str) -> dict[str, Any]:
    """One model, with its card."""
    return models.show(lab(), name)


@routes.route("/models/<name>/file")
@routes.doc(**file_response("application/octet-stream"))
def export(name: str) -> Response:
    """The model as one file of plain arrays."""
    return download(BytesIO(models.export(lab(), name)), "model", "safetensors")


@routes.route("/models/<name>", methods=["DELETE"])
@routes.response(200, Deleted)
def delete(name: str) -> dict[str, Any]:
    """Delete one version or, given a bare name, all."""
    return {"deleted": models.delete(lab(), caller(), name)}


@routes.route("/promotions", methods=["POST"])
@routes.arguments(PromotionRequest)
@routes.response(200, Promotion)
def promote(given: dict[str, str]) -> dict[str, Any]:
    """Make a model the lab's default."""
    return models.promote(lab(), caller(), given["model"])


@routes.route("/promotions/last", methods=["DELETE"])
@routes.response(200, Promotion)
def undo_promotion() -> dict[str, Any]:
    """Go back to the default before."""
    return models.promote(lab(), caller(), None)
