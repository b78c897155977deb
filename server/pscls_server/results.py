"""A finished job as a file to download, for the API and the pages alike."""

from flask import Response

from pscls.errors import InputError
from pscls_server.context import caller, download, lab
from pscls_server.operations import annotations, exports, jobs

FORMATS_BY_KIND = {
    "annotate": ("tsv", "csv", "json", "gff3", "html"),
    "profiles": ("pssm", "ss2", "fasta"),
    "features": ("tsv", "npz", "libsvm"),
}
RESULT_FORMATS = sorted({name for names in FORMATS_BY_KIND.values() for name in names})


def results_download(job_id: int, format: str, per_region: bool = False) -> Response:
    kind, stem = jobs.show(lab(), caller(), job_id)["kind"], f"pscls-job-{job_id}"
    if format not in FORMATS_BY_KIND.get(kind, ()):
        possible = ", ".join(FORMATS_BY_KIND.get(kind, ["no file"]))
        raise InputError(f"job {job_id} ({kind}) gives {possible}, not {format}")
    if kind == "profiles":
        file = exports.profiles_file(lab(), caller(), job_id, format)
        return download(file, stem, "fasta" if format == "fasta" else "zip")
    if kind == "features":
        return download(exports.features_file(lab(), caller(), job_id, format), stem, format)
    if format == "html":
        from pscls_server.web.report import report

        return download(report(lab(), caller(), job_id), stem, format)
    return download(annotations.results(lab(), caller(), job_id, format, per_region), stem, format)
