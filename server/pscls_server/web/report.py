"""A finished annotation job as one HTML file that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from itertools import islice

from markupsafe import Markup

from pscls.formats.annotations import Protein
from pscls_server.lab import Lab
from pscls_server.operations import annotations, jobs
from pscls_server.operations.access import Caller
from pscls_server.web.templating import templates

ROWS_SHOWN = 100
"""At a time. The rest are compact data, which keeps a large report small and quick to open."""


def report(lab: Lab, caller: Caller, job_id: int) -> Iterable[str]:
    first = list(islice(annotations.proteins(lab, caller, job_id), ROWS_SHOWN))
    job = jobs.show(lab, caller, job_id)
    several = len(job["files"]) > 1
    style, script = _static("site.css"), _static("report.js")
    return templates.get_template("report.html").generate(
        job=job,
        first=first,
        by_file=_compositions(annotations.proteins(lab, caller, job_id)) if several else {},
        rows=(_compact(protein, several) for protein in annotations.proteins(lab, caller, job_id)),
        logo=_static("logo.svg"),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
    )


def _compositions(proteins: Iterable[Protein]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = {}
    for protein in proteins:
        counts = found.setdefault(protein["file"], Counter())
        if protein["class"]:
            counts[protein["class"]] += 1
    return found


def _compact(protein: Protein, with_file: bool) -> list:
    """In the order that report.js unpacks."""
    plain = ("id", "description", "length", "class", "confidence", "note")
    regions = [(region["start"], region["end"], region["class"]) for region in protein["regions"]]
    return [*map(protein.get, plain), regions, *([protein["file"]] if with_file else [])]


def _static(name: str) -> Markup:
    return Markup((files(__package__) / "static" / name).read_text(encoding="utf-8"))


def _hash(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
