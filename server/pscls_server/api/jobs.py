"""Jobs: submit one, wait for it, and take its results."""

from typing import Any

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields, validate

from pscls_server.api.schemas import (
    ID,
    File,
    Job,
    PageQuery,
    bounded,
    choice,
    file_response,
    method_options,
    page_of,
    paging_of,
    text,
)
from pscls_server.context import MEDIA_TYPES, caller, lab
from pscls_server.jobs.kinds import KINDS
from pscls_server.operations import annotations, exports, jobs
from pscls_server.results import RESULT_FORMATS, results_download
from pscls_server.store.queue import STATES

routes = Blueprint("jobs", __name__, description=__doc__)
MAX_FILES = 10_000


class AnnotationRequest(Schema):
    files = fields.List(fields.Nested(File), required=True, validate=validate.Length(1, MAX_FILES))
    model = text("NAME or NAME:VERSION; the lab's default if left out")
    whole = fields.Boolean(metadata={"description": "Treat each sequence as one domain."})
    pssm = fields.Nested(File)
    ss = fields.Nested(File)


class ExportRequest(Schema):
    kind = choice(*exports.PROFILE_KINDS, metadata={"description": "Leave out for features."})
    dataset = text("A dataset, instead of files")
    files = fields.List(fields.Nested(File), validate=validate.Length(max=MAX_FILES))
    options = method_options()
    pssm = fields.Nested(File)
    ss = fields.Nested(File)


class JobQuery(PageQuery):
    state = choice(*STATES)
    kind = choice(*KINDS)


class WaitQuery(Schema):
    wait = bounded(fields.Float, 0, jobs.MAX_WAIT_SECONDS, load_default=0)


class ResultsQuery(Schema):
    format = choice(*RESULT_FORMATS, load_default="tsv")
    per_region = fields.Boolean(load_default=False)


@routes.route("/annotations", methods=["POST"])
@routes.arguments(AnnotationRequest)
@routes.response(202, Job)
def annotate(given: dict[str, Any]) -> jobs.Job:
    """Start annotating FASTA files."""
    return annotations.submit(lab(), caller(), **given)


@routes.route("/exports", methods=["POST"])
@routes.arguments(ExportRequest)
@routes.response(202, Job)
def export(given: dict[str, Any]) -> jobs.Job:
    """Start making profiles or feature vectors."""
    return exports.submit(lab(), caller(), **given)


@routes.route("/jobs")
@routes.arguments(JobQuery, location="query")
@routes.response(200, page_of(Job))
def listing(query: dict[str, Any]) -> dict[str, Any]:
    """Your jobs, newest first."""
    return jobs.listing(lab(), caller(), paging_of(query), **query)


@routes.route(f"/jobs/<{ID}:job_id>")
@routes.arguments(WaitQuery, location="query")
@routes.response(200, Job)
def show(query: dict[str, float], job_id: int) -> jobs.Job:
    """A job, once it has ended or `wait` seconds have passed."""
    return jobs.show(lab(), caller(), job_id, query["wait"])


@routes.route(f"/jobs/<{ID}:job_id>/cancel", methods=["POST"])
@routes.response(200, Job)
def cancel(job_id: int) -> jobs.Job:
    """Stop a job. What it computed is kept."""
    return jobs.cancel(lab(), caller(), job_id)


@routes.route(f"/jobs/<{ID}:job_id>/retry", methods=["POST"])
@routes.response(200, Job)
def retry(job_id: int) -> jobs.Job:
    """Go on with a failed or cancelled job."""
    return jobs.retry(lab(), caller(), job_id)


@routes.route(f"/jobs/<{ID}:job_id>/results")
@routes.arguments(ResultsQuery, location="query")
@routes.doc(**file_response("text/plain", *MEDIA_TYPES.values()))
def results(query: dict[str, Any], job_id: int) -> Response:
    """A finished job's annotations, profiles or feature vectors."""
    return results_download(job_id, **query)
