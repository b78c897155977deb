"""Stored predictions, from your own jobs."""

from io import BytesIO
from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pscls.limits import MAX_HEADER_LENGTH
from pscls_server.api.schemas import (
    ID,
    MAX_ID,
    PageQuery,
    PlotQuery,
    bounded,
    choice,
    file_response,
    page_of,
    paging_of,
    text,
)
from pscls_server.context import caller, download, lab
from pscls_server.operations import neighbours, predictions

routes = Blueprint("predictions", __name__, description=__doc__)
ONE = f"/predictions/<{ID}:job_id>/<{ID}:position>"


class Call(Schema):
    label = fields.String(attribute="class", data_key="class", allow_none=True)
    confidence = fields.Float(allow_none=True)
    probabilities = fields.Raw(metadata={"type": "object", "description": "By class."})


class Region(Call):
    start = fields.Integer()
    end = fields.Integer()


class Protein(Call):
    job = fields.Integer()
    position = fields.Integer(metadata={"description": "In the job's input, from 0."})
    file = fields.String()
    id = fields.String()
    description = fields.String()
    length = fields.Integer()
    regions = fields.List(fields.Nested(Region))
    domains = fields.Integer(allow_none=True)
    disordered = fields.Float(allow_none=True)
    helix = fields.Float(allow_none=True)
    strand = fields.Float(allow_none=True)
    status = choice("ok", "skipped")
    note = fields.String()
    model = fields.String()


class Evidence(Protein):
    sequence = fields.String(allow_none=True)
    structure = fields.String(allow_none=True)
    structure_confidence = fields.List(fields.Float(), allow_none=True)
    pssm = fields.Dict(allow_none=True)


class Neighbours(Schema):
    items = fields.List(fields.Dict())
    unindexed = fields.List(fields.String())


class PredictionQuery(PageQuery):
    job = bounded(fields.Integer, 0, MAX_ID)
    id = text("A record's id", MAX_HEADER_LENGTH)
    label = text("A class, or `skipped`", data_key="class")
    min_confidence = bounded(fields.Float, 0, 1)
    max_confidence = bounded(fields.Float, 0, 1)
    model = text("NAME or NAME:VERSION")
    search = text("Text anywhere in the id or the description")
    sort = choice(*predictions.SORTS, *(f"-{name}" for name in predictions.SORTS))


@routes.route("/predictions")
@routes.arguments(PredictionQuery, location="query")
@routes.response(200, page_of(Protein))
def listing(query: dict[str, Any]) -> dict[str, Any]:
    """Predictions that match every filter.

    A job's come in input order. Across jobs, they come by confidence if it is filtered on, and
    otherwise newest first.
    """
    return predictions.listing(lab(), caller(), paging_of(query), predictions.Filters(**query))


@routes.route(ONE)
@routes.response(200, Evidence)
def show(job_id: int, position: int) -> dict[str, Any]:
    """One protein with its sequence and profiles."""
    return predictions.show(lab(), caller(), job_id, position)


@routes.route(f"{ONE}/neighbours")
@routes.response(200, Neighbours)
def nearest(job_id: int, position: int) -> dict[str, Any]:
    """Each region's nearest labelled neighbours among the lab's datasets."""
    return neighbours.nearest(lab(), caller(), job_id, position)


@routes.route(f"{ONE}/plot")
@routes.arguments(PlotQuery, location="query")
@routes.doc(**file_response("image/png", "image/svg+xml"))
def plot(query: dict[str, str], job_id: int, position: int) -> Response:
    """The protein's regions, secondary structure and class probabilities as a picture."""
    from pscls.protein_plot import plot_protein

    picture = plot_protein(predictions.show(lab(), caller(), job_id, position), query["format"])
    return download(BytesIO(picture), "protein", query["format"])
