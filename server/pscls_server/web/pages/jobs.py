"""Jobs: the list, one job's progress, and its results."""

from flask import Blueprint
from werkzeug import Response

from pscls_server.api.jobs import JobQuery, ResultsQuery, WaitQuery
from pscls_server.api.predictions import PredictionQuery
from pscls_server.api.schemas import ID, paging_of
from pscls_server.context import caller, lab
from pscls_server.operations import exports, jobs, predictions
from pscls_server.results import FORMATS_BY_KIND, results_download
from pscls_server.web import forms
from pscls_server.web.rendering import go_to, page

routes = Blueprint("jobs", __name__, url_prefix="/jobs")
ONE = f"/<{ID}:job_id>"


@routes.get("")
def listing() -> str:
    query = forms.query(JobQuery)
    paging = paging_of(query)
    return page("jobs.html", found=jobs.listing(lab(), caller(), paging, **query), paging=paging)


@routes.get(ONE)
def show(job_id: int) -> str:
    job = jobs.show(lab(), caller(), job_id, **forms.query(WaitQuery))
    formats = exports.PROFILE_FORMATS.get(job["profile"]) or FORMATS_BY_KIND.get(job["kind"], ())
    if job["kind"] != "annotate" or job["state"] != "done":
        return page("job.html", job=job, formats=formats)
    query = forms.query(PredictionQuery)
    query["job"] = job_id
    paging = paging_of(query)
    found = predictions.listing(lab(), caller(), paging, predictions.Filters(**query))
    return page("results.html", job=job, formats=formats, found=found, paging=paging)


@routes.get(f"{ONE}/results")
def download(job_id: int) -> Response:
    return results_download(job_id, **forms.query(ResultsQuery))


@routes.post(f"{ONE}/cancel")
@forms.refused_on(show)
def cancel(job_id: int) -> Response:
    jobs.cancel(lab(), caller(), job_id)
    return go_to("jobs.show", job_id=job_id)


@routes.post(f"{ONE}/retry")
@forms.refused_on(show)
def retry(job_id: int) -> Response:
    jobs.retry(lab(), caller(), job_id)
    return go_to("jobs.show", job_id=job_id)
