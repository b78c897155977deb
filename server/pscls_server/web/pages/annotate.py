"""The first page: submitting proteins, and files too large for one request."""

from flask import Blueprint, request
from werkzeug import Response

from pscls.errors import InputError
from pscls_server.api.jobs import AnnotationRequest
from pscls_server.api.service import Piece
from pscls_server.context import caller, lab
from pscls_server.operations import annotations, jobs, models, uploads
from pscls_server.operations.listing import MAX_PAGE, Paging
from pscls_server.web import forms
from pscls_server.web.rendering import go_to, page

routes = Blueprint("annotate", __name__)


@routes.get("/")
def form() -> str:
    return page(
        "annotate.html",
        models=models.listing(lab(), Paging(MAX_PAGE))["items"],
        recent=jobs.listing(lab(), caller(), Paging(5), kind="annotate")["items"],
    )


@routes.post("/")
@forms.refused_on(form)
def submit() -> Response:
    files = forms.files("files")
    if (text := request.form.get("sequences", "")).strip():
        files.insert(0, {"name": "pasted sequences", "text": text})
    if not files:
        raise InputError("paste at least one sequence, or choose a FASTA file")
    given = forms.posted(AnnotationRequest, files=files, **forms.single_files("pssm", "ss"))
    return go_to("jobs.show", job_id=annotations.submit(lab(), forms.submitter(), **given)["id"])


@routes.put("/uploads/<upload>")
def put_piece(upload: str) -> Response:
    uploads.put_piece(lab(), caller(), upload, piece=request.get_data(), **forms.query(Piece))
    return Response(status=204)
