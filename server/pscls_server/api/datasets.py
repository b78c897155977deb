"""The lab's labelled datasets, as NAME or NAME:VERSION."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pscls_server.api.schemas import (
    Deleted,
    File,
    PageQuery,
    Versioned,
    choice,
    file_response,
    page_of,
    paging_of,
    text,
)
from pscls_server.context import caller, download, lab
from pscls_server.operations import datasets

routes = Blueprint("datasets", __name__, description=__doc__)


class Dataset(Versioned):
    sequences = fields.Integer()
    residues = fields.Integer()
    classes = fields.Dict(values=fields.Integer())
    imported = fields.List(fields.String(), metadata={"description": "Profiles that it holds."})
    preferred = fields.List(fields.String(), metadata={"description": "Those used by default."})
    notes = fields.List(fields.String())
    credit = fields.String(allow_none=True)


class DatasetRequest(Schema):
    name = text("Other content under a name in use makes a new version", required=True)
    file = fields.Nested(File, required=True)
    labels = fields.Nested(File)
    pssm = fields.Nested(File)
    ss = fields.Nested(File)


class DatasetFileQuery(Schema):
    format = choice("fasta", "tsv", "csv", load_default="fasta")


@routes.route("/datasets")
@routes.arguments(PageQuery, location="query")
@routes.response(200, page_of(Dataset))
def listing(query: dict[str, Any]) -> dict[str, Any]:
    """Every version of every dataset."""
    return datasets.listing(lab(), paging_of(query))


@routes.route("/datasets", methods=["POST"])
@routes.arguments(DatasetRequest)
@routes.response(201, Dataset)
def submit(given: dict[str, Any]) -> dict[str, Any]:
    """Store a dataset."""
    return datasets.submit(lab(), caller(), **given)


@routes.route("/catalogue/<name>", methods=["POST"])
@routes.response(201, Dataset)
def fetch(name: str) -> dict[str, Any]:
    """Have the server download a public dataset."""
    return datasets.fetch(lab(), caller(), name)


@routes.route("/datasets/<name>")
@routes.response(200, Dataset)
def show(name: str) -> dict[str, Any]:
    """One dataset."""
    return datasets.show(lab(), name)


@routes.route("/datasets/<name>/file")
@routes.arguments(DatasetFileQuery, location="query")
@routes.doc(**file_response("text/plain", "text/tab-separated-values", "text/csv"))
def export(query: dict[str, str], name: str) -> Response:
    """Its sequences and labels."""
    return download(datasets.export(lab(), name, query["format"]), "dataset", query["format"])


@routes.route("/datasets/<name>", methods=["DELETE"])
@routes.response(200, Deleted)
def delete(name: str) -> dict[str, Any]:
    """Delete one version or, given a bare name, all."""
    return {"deleted": datasets.delete(lab(), caller(), name)}
