"""Submitting proteins for annotation, and their results as a whole."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from pscls.classes import SCOP_CLASSES
from pscls.formats.annotations import Protein, annotation_lines
from pscls.methods import Method
from pscls_server.jobs.annotate import prediction_recipe
from pscls_server.jobs.plan import make_plan
from pscls_server.lab import Lab
from pscls_server.operations import intake, jobs, uploads
from pscls_server.operations.access import Caller
from pscls_server.operations.uploads import FileReference
from pscls_server.store import answers, models, submissions, tables, versions


@jobs.submits_job
def submit(
    lab: Lab,
    caller: Caller,
    files: Sequence[FileReference],
    model: str | None = None,
    whole: bool = False,
    pssm: FileReference | None = None,
    ss: FileReference | None = None,
) -> jobs.Job:
    with uploads.received(lab, caller, pssm, ss, *files) as (pssm_file, ss_file, *fasta_files):
        with lab.database.read() as connection:
            chosen = (
                versions.find(connection, tables.models, model)
                if model
                else models.default(connection)
            )
        name, method = versions.reference(chosen), Method.from_dict(chosen.card["method"])
        entries = intake.Fasta(fasta_files)
        imports = intake.read_imports(entries, {"pssm": pssm_file, "structure": ss_file})
        with lab.database.read() as connection:
            plan = make_plan(connection, method, intake.recipes_of(imports))
        plan.check_same_as(chosen.card, name)
        intake.refuse_unused(imports, plan, f"model {name}")
        submission = submissions.create(
            lab.database, caller.name, intake.skipping_unmatched(entries, imports), imports
        )
        names = [file.name for file in fasta_files]
        parameters = {
            "files": names,
            "model": name,
            "classes": chosen.card["classes"],
            "whole": whole,
            "warnings": _blind_spots(name, chosen.card["classes"]),
        }
        title = intake.title(names)
        recipe = prediction_recipe(chosen.checksum, plan, whole=whole).key
        return jobs.enqueue(
            lab, caller, "annotate", title, submission, method, plan, parameters, recipe=recipe
        )


def proteins(lab: Lab, caller: Caller, job_id: int) -> Iterator[Protein]:
    """Every row of a finished job, in input order."""
    job = jobs.finished(lab, caller, job_id, "annotate")
    return (protein_of(job, row) for row in answers.stream(lab.database, job))


def results(
    lab: Lab, caller: Caller, job_id: int, format: str, per_region: bool = False
) -> Iterator[str]:
    given = jobs.finished(lab, caller, job_id, "annotate").parameters
    return annotation_lines(
        proteins(lab, caller, job_id),
        given["classes"],
        format,
        per_region=per_region,
        with_file=len(given["files"]) > 1,
    )


def protein_of(job: Row, row: Row) -> Protein:
    classes, details = job.parameters["classes"], row.details or {}
    failure = None if details else job.result.get("failures", {}).get(row.digest)
    return {
        "job": job.id,
        "position": row.position,
        "file": row.file,
        "id": row.identifier,
        "description": row.description,
        "length": row.length,
        "class": row.predicted,
        "confidence": row.confidence,
        "probabilities": dict(zip(classes, details.get("probabilities", ()), strict=False)),
        "regions": [_region(classes, *stored) for stored in details.get("regions", ())],
        "domains": details.get("domains"),
        "disordered": details.get("disordered"),
        "helix": details.get("helix"),
        "strand": details.get("strand"),
        "status": "ok" if details else "skipped",
        "note": "; ".join(filter(None, (row.note, details.get("note"), failure))),
        "model": job.parameters["model"],
    }


def _region(
    classes: list[str], start: int, end: int, label: str, confidence: float, values: list[float]
) -> dict[str, Any]:
    return {
        "start": start + 1,
        "end": end,
        "class": label,
        "confidence": confidence,
        "probabilities": dict(zip(classes, values, strict=False)),
    }


def _blind_spots(model: str, classes: list[str]) -> list[str]:
    missing = [name for name in SCOP_CLASSES.values() if name not in classes]
    if not missing or not set(classes) <= set(SCOP_CLASSES.values()):
        return []
    return [
        f"model {model} cannot say {', '.join(missing)}: "
        f"such proteins get one of its {len(classes)} classes instead"
    ]
