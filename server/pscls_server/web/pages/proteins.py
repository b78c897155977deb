"""One protein, with the evidence for its class."""

from io import BytesIO

from flask import Blueprint
from werkzeug import Response

from pscls import protein_plot
from pscls.sequences import AMINO_ACIDS
from pscls_server.api.schemas import ID, PlotQuery
from pscls_server.context import caller, download, lab
from pscls_server.errors import NotFound
from pscls_server.operations import jobs, neighbours, predictions
from pscls_server.web import forms
from pscls_server.web.rendering import page

routes = Blueprint("proteins", __name__, url_prefix=f"/jobs/<{ID}:job_id>/proteins")
ONE = f"/<{ID}:position>"
_CURVE_POINTS = 600
_MOST_TICKS = 7


@routes.get(ONE)
def show(job_id: int, position: int) -> str:
    protein = predictions.show(lab(), caller(), job_id, position)
    job = jobs.show(lab(), caller(), job_id)
    if protein["status"] != "ok":
        return page("skipped_protein.html", job=job, protein=protein)
    return page(
        "protein.html",
        job=job,
        protein=protein,
        neighbours=neighbours.nearest(lab(), caller(), job_id, position),
        elements=protein_plot.elements(protein["structure"]),
        element_colours=protein_plot.ELEMENT_COLOURS,
        curve=protein_plot.averaged(protein["structure_confidence"], _CURVE_POINTS),
        ticks=_ticks(protein["length"]),
        amino_acids=AMINO_ACIDS,
        pssm_scale=protein_plot.PSSM_SCALE,
    )


@routes.get(f"{ONE}/plot")
def plot(job_id: int, position: int) -> Response:
    format = forms.query(PlotQuery)["format"]
    picture = protein_plot.plot_protein(predictions.show(lab(), caller(), job_id, position), format)
    return download(BytesIO(picture), "protein", format)


@routes.get(f"{ONE}/pssm")
def pssm(job_id: int, position: int) -> Response:
    stored = predictions.show(lab(), caller(), job_id, position)["pssm"]
    if not stored:
        raise NotFound("no PSSM is stored for this protein")
    return download(BytesIO(protein_plot.pssm_heat_map(stored["scores"])), "pssm", "png")


def _ticks(length: int) -> list[int]:
    steps = (digit * 10**power for power in range(7) for digit in (1, 2, 5))
    step = next(step for step in steps if length / step <= _MOST_TICKS)
    return sorted({1, *range(step, length + 1, step)})
