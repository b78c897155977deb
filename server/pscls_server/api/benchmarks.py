"""Benchmark runs, beside the project's reference results and the literature's figures."""

from io import BytesIO
from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields

from pscls.evaluation.result import PROTOCOLS
from pscls.methods import METHOD_NAMES
from pscls_server.api.schemas import (
    Deleted,
    Job,
    PageQuery,
    PlotQuery,
    choice,
    file_response,
    method_options,
    page_of,
    paging_of,
    text,
)
from pscls_server.context import caller, download, lab
from pscls_server.operations import benchmarks, leaderboard

routes = Blueprint("benchmarks", __name__, description=__doc__)
EXTENSIONS = {"text": "txt", "markdown": "md", "latex": "tex"}


def _loose(description: str) -> fields.Raw:
    return fields.Raw(allow_none=True, metadata={"description": description})


class Result(Schema):
    id = _loose("A number for this lab's runs, text for those that come with pscls")
    dataset = fields.String()
    dataset_version = fields.Integer(allow_none=True)
    method = fields.String()
    options = fields.Dict(metadata={"description": "Those that differ from the method's defaults."})
    model = fields.String(allow_none=True)
    label = fields.String()
    sources = fields.Dict()
    protocol = choice(*PROTOCOLS, "test", "reported")
    caution = fields.String(allow_none=True)
    cv = _loose("`jackknife`, or a number of folds")
    shuffled = fields.Boolean()
    accuracy = fields.Float(allow_none=True)
    interval = fields.List(fields.Float(), allow_none=True)
    count = fields.Integer(allow_none=True)
    per_class = fields.Dict()
    origin = choice(*leaderboard.ORIGINS)
    by = fields.String()
    created = fields.String(allow_none=True)


class WholeResult(Result):
    classes = fields.List(fields.String())
    confusion = _loose("True classes down, predicted across")
    chance = fields.Float(allow_none=True)
    on_related = _loose("In a test, the measures of the relatives of the training set")
    related_confusion = _loose("Their confusion matrix")
    procedure = fields.String()
    parameters = fields.Dict()
    chosen = _loose("K, C and gamma")
    k_curve = _loose("Pairs of K and accuracy")
    family_accuracy = fields.Dict()
    top_features = _loose("Best first")
    dataset_checksum = fields.String()
    recipes = fields.Dict()
    software = fields.String()
    seconds = fields.Float()
    left_out = fields.Integer()
    proteins = _loose("Each one's id, true and predicted class, and votes or scores")


class McNemar(Schema):
    first = fields.Nested(Result)
    second = fields.Nested(Result)
    only_first = fields.Integer()
    only_second = fields.Integer()
    p_value = fields.Float()


class BenchmarkRequest(Schema):
    dataset = text("NAME or NAME:VERSION", required=True)
    method = choice(*METHOD_NAMES)
    model = text("A trained model to test, instead of a method to cross-validate")
    protocol = choice(*PROTOCOLS)
    cv = text("`jackknife`, or a number of folds", 9)
    shuffle_labels = fields.Boolean()
    options = method_options()


class BenchmarkQuery(PageQuery):
    dataset = text("NAME or NAME:VERSION")
    method = text("A method's name")
    protocol = choice(*PROTOCOLS, "test", "reported")
    origin = choice(*leaderboard.ORIGINS)
    sort = choice(*leaderboard.SORTS, *(f"-{name}" for name in leaderboard.SORTS))


class BenchmarkPlotQuery(PlotQuery):
    kind = choice("k", "families", "confusion", "features", load_default="confusion")


class ComparisonQuery(Schema):
    format = choice("text", "tsv", "markdown", "latex", "png", "svg", load_default="text")


@routes.route("/benchmarks", methods=["POST"])
@routes.arguments(BenchmarkRequest)
@routes.response(202, Job)
def submit(given: dict[str, Any]) -> dict[str, Any]:
    """Start a run. The job is done at once if its result is stored."""
    return benchmarks.submit(lab(), caller(), **given)


@routes.route("/benchmarks")
@routes.arguments(BenchmarkQuery, location="query")
@routes.response(200, page_of(Result))
def listing(query: dict[str, Any]) -> dict[str, Any]:
    """Results, by dataset and then best first, unless sorted otherwise."""
    return leaderboard.listing(lab(), paging_of(query), **query)


@routes.route("/benchmarks/<result>")
@routes.response(200, WholeResult)
def show(result: str) -> dict[str, Any]:
    """One result, whole."""
    return leaderboard.show(lab(), result)


@routes.route("/benchmarks/<result>", methods=["DELETE"])
@routes.response(200, Deleted)
def delete(result: str) -> dict[str, Any]:
    """Delete one of this lab's results."""
    return {"deleted": leaderboard.delete(lab(), caller(), result)}


@routes.route("/benchmarks/<result>/plot")
@routes.arguments(BenchmarkPlotQuery, location="query")
@routes.doc(**file_response("image/png", "image/svg+xml"))
def plot(query: dict[str, str], result: str) -> Response:
    """A picture of one result."""
    picture = leaderboard.plot(lab(), result, **query)
    return download(BytesIO(picture), query["kind"], query["format"])


@routes.route("/benchmarks/<result>/mcnemar/<other>")
@routes.response(200, McNemar)
def mcnemar(result: str, other: str) -> dict[str, Any]:
    """McNemar's exact test between two runs on the same proteins."""
    return leaderboard.mcnemar(lab(), result, other)


@routes.route("/comparisons/<dataset>")
@routes.arguments(ComparisonQuery, location="query")
@routes.doc(
    **file_response("text/plain", "text/tab-separated-values", "image/png", "image/svg+xml")
)
def comparison(query: dict[str, str], dataset: str) -> Response:
    """All results on a dataset, as a table like the papers' or as a chart."""
    format = query["format"]
    content = BytesIO(leaderboard.comparison(lab(), dataset, format))
    return download(content, "comparison", EXTENSIONS.get(format, format))
