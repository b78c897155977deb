"""A leaderboard for each dataset, and each run's own page."""

from collections import defaultdict
from io import BytesIO

from flask import Blueprint, flash
from werkzeug import Response

from pscls_server.api.benchmarks import EXTENSIONS, BenchmarkPlotQuery, ComparisonQuery
from pscls_server.api.schemas import MAX_ID, PageQuery, paging_of
from pscls_server.context import caller, download, lab
from pscls_server.operations import leaderboard
from pscls_server.operations.leaderboard import Result
from pscls_server.operations.listing import Paging
from pscls_server.web import forms
from pscls_server.web.rendering import go_to, page

routes = Blueprint("benchmarks", __name__)


@routes.get("/benchmarks")
def listing() -> str:
    return page("benchmarks.html", boards=_boards())


@routes.get("/leaderboards/<dataset>")
def board(dataset: str) -> str:
    name, kinds = next(iter(_boards(dataset=dataset).items()), (dataset, {}))
    return page("leaderboard.html", dataset=name, kinds=kinds)


@routes.get("/leaderboards/<dataset>/file")
def comparison(dataset: str) -> Response:
    format = forms.query(ComparisonQuery)["format"]
    content = BytesIO(leaderboard.comparison(lab(), dataset, format))
    return download(content, "comparison", EXTENSIONS.get(format, format))


@routes.get("/benchmarks/<result>")
def show(result: str) -> str:
    run, paging = leaderboard.show(lab(), result), paging_of(forms.query(PageQuery))
    wrong = [protein for protein in run["proteins"] if protein["true"] != protein["predicted"]]
    found = paging.page(paging.of_list(wrong))
    return page("run.html", run=run, kind=_kind(run), wrong=len(wrong), found=found, paging=paging)


@routes.get("/benchmarks/<result>/plot")
def plot(result: str) -> Response:
    query = forms.query(BenchmarkPlotQuery)
    picture = leaderboard.plot(lab(), result, **query)
    return download(BytesIO(picture), query["kind"], query["format"])


@routes.post("/benchmarks/<result>/delete")
def delete(result: str) -> Response:
    leaderboard.delete(lab(), caller(), result)
    flash(f"Deleted run {result}.")
    return go_to("benchmarks.listing")


def _boards(**filters: str) -> dict[str, dict[str, list[Result]]]:
    """Results by dataset and then by kind, best first. Kinds are never ranked together."""
    boards: dict[str, dict[str, list[Result]]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for result in leaderboard.listing(lab(), Paging(MAX_ID), **filters)["items"]:
        name = spellings.setdefault(result["dataset"].casefold(), result["dataset"])
        boards[name].setdefault(_kind(result), []).append(result)
    return boards


def _kind(result: Result) -> str:
    return "shuffled" if result["shuffled"] else result["protocol"]
