"""The lab's datasets, and starting work on one."""

from dataclasses import fields

from flask import Blueprint, flash
from werkzeug import Response

from pscls.methods import Method
from pscls_server.api.benchmarks import BenchmarkRequest
from pscls_server.api.datasets import DatasetFileQuery, DatasetRequest
from pscls_server.api.models import TrainingRequest
from pscls_server.api.schemas import PageQuery, paging_of
from pscls_server.context import caller, download, lab
from pscls_server.operations import benchmarks, datasets, exports, models
from pscls_server.operations.listing import MAX_PAGE, Paging
from pscls_server.web import forms
from pscls_server.web.rendering import go_to, page

routes = Blueprint("datasets", __name__)


@routes.get("/datasets")
def listing() -> str:
    paging = paging_of(forms.query(PageQuery))
    found = datasets.listing(lab(), paging)
    return page("datasets.html", found=found, paging=paging, public=datasets.fetchable())


@routes.post("/datasets")
@forms.refused_on(listing)
def submit() -> Response:
    given = forms.posted(DatasetRequest, **forms.single_files("file", "labels", "pssm", "ss"))
    return go_to("datasets.show", name=datasets.submit(lab(), caller(), **given)["name"])


@routes.post("/catalogue/<name>")
def fetch(name: str) -> Response:
    return go_to("datasets.show", name=datasets.fetch(lab(), caller(), name)["name"])


@routes.get("/datasets/<name>")
def show(name: str) -> str:
    return page(
        "dataset.html",
        dataset=datasets.show(lab(), name),
        models=models.listing(lab(), Paging(MAX_PAGE))["items"],
        options={item.name: item.metadata["help"] for item in fields(Method)[1:]},
    )


@routes.get("/datasets/<name>/file")
def export(name: str) -> Response:
    format = forms.query(DatasetFileQuery)["format"]
    return download(datasets.export(lab(), name, format), "dataset", format)


@routes.post("/datasets/<name>/train")
@forms.refused_on(show)
def train(name: str) -> Response:
    given = forms.posted(TrainingRequest, dataset=name, options=forms.method_options())
    return go_to("jobs.show", job_id=models.train(lab(), forms.submitter(), **given)["id"])


@routes.post("/datasets/<name>/benchmark")
@forms.refused_on(show)
def benchmark(name: str) -> Response:
    given = forms.posted(BenchmarkRequest, dataset=name, options=forms.method_options())
    return go_to("jobs.show", job_id=benchmarks.submit(lab(), forms.submitter(), **given)["id"])


@routes.post("/datasets/<name>/embed")
def embed(name: str) -> Response:
    job = exports.submit(lab(), forms.submitter(), dataset=name, options={})
    flash(f"Once this job is done, each protein has its nearest neighbours from {name}.")
    return go_to("jobs.show", job_id=job["id"])


@routes.post("/datasets/<name>/delete")
def delete(name: str) -> Response:
    flash(f"Deleted {', '.join(datasets.delete(lab(), caller(), name))}.")
    return go_to("datasets.listing")
