"""Profiles and feature vectors as files for other programs."""

import re
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
from sqlalchemy import Row

from pscls.errors import InputError, LimitError
from pscls.formats.fasta import format_fasta
from pscls.formats.structure import format_ss2, states
from pscls_server.jobs import prepare
from pscls_server.jobs.plan import make_plan, plan_of
from pscls_server.lab import Lab
from pscls_server.operations import datasets, intake, jobs, methods, uploads
from pscls_server.operations.access import Caller
from pscls_server.operations.uploads import FileReference
from pscls_server.store import cache, submissions, tables, versions

MAX_EXPORTED_VALUES = 1_000_000_000
PROFILE_KINDS = {"pssm": "pssm", "ss": "structure"}
PROFILE_FORMATS = {"pssm": ("pssm",), "structure": ("ss2", "fasta")}


@jobs.submits_job
def submit(
    lab: Lab,
    caller: Caller,
    options: Mapping[str, Any],
    kind: str | None = None,
    dataset: str | None = None,
    files: Sequence[FileReference] = (),
    pssm: FileReference | None = None,
    ss: FileReference | None = None,
) -> jobs.Job:
    """Make one `kind` of profile or, with None, the options' families, for a dataset or files."""
    profile = PROFILE_KINDS[kind] if kind else None
    job_kind = "profiles" if profile else "features"
    with uploads.received(lab, caller, pssm, ss, *files) as (pssm_file, ss_file, *fasta_files):
        if bool(dataset) == bool(files) or (dataset and (pssm or ss)):
            raise InputError("give either a dataset, or FASTA files with any profiles to import")
        entries = intake.Fasta(fasta_files)
        imports = intake.read_imports(entries, {"pssm": pssm_file, "structure": ss_file})
        with lab.database.read() as connection:
            source = versions.find(connection, tables.datasets, dataset) if dataset else None
            recipes = intake.recipes_of(imports)
            if source:
                recipes = submissions.imports_of(connection, source.submission_id)
            preferred = source.card["preferred"] if source else imports
            name = "gapdpc" if profile == "pssm" else "esm"
            method = methods.choose(connection, name, options, preferred)
            plan = make_plan(connection, method, recipes, profile)
        intake.refuse_unused(imports, plan, "this export")
        rows = source.card["sequences"] if source else len(entries)
        if rows * len(plan.columns()) > MAX_EXPORTED_VALUES:
            raise LimitError(f"an export may hold {MAX_EXPORTED_VALUES:,} values; split the input")
        if source:
            title, submission = versions.reference(source), datasets.submission_of(source)
        else:
            title = intake.title([file.name for file in fasta_files])
            matched = intake.skipping_unmatched(entries, imports)
            submission = submissions.create(lab.database, caller.name, matched, imports)
        parameters = {"profile": profile}
        return jobs.enqueue(lab, caller, job_kind, title, submission, method, plan, parameters)


def profiles_file(lab: Lab, caller: Caller, job_id: int, format: str) -> BinaryIO:
    """A FASTA file of states, or a zip with a file for each record."""
    from pscls.formats.pssm import format_pssm

    job = jobs.finished(lab, caller, job_id, "profiles")
    possible = PROFILE_FORMATS[job.parameters["profile"]]
    if format not in possible:
        raise InputError(f"these profiles can be written as {' or '.join(possible)}, not {format}")
    file = _scratch_file(lab)
    if format == "fasta":
        for record, _, profile in _profiles(lab, job):
            file.write(format_fasta(record.identifier, states(profile)).encode())
    else:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            taken: set[str] = set()
            for record, sequence, profile in _profiles(lab, job):
                if format == "pssm":
                    text = format_pssm(sequence, profile)
                else:
                    text = format_ss2(sequence, profile / profile.sum(axis=1, keepdims=True))
                archive.writestr(f"{_file_stem(record, taken)}.{format}", text)
    file.seek(0)
    return file


def features_file(lab: Lab, caller: Caller, job_id: int, format: str) -> BinaryIO:
    from pscls.formats.features import write_features

    job = jobs.finished(lab, caller, job_id, "features")
    with lab.database.read() as connection:
        plan = plan_of(connection, job)
    table = prepare.load_table(lab.database, job, plan, job.result)
    ids = [record.identifier for record in table.records]
    labels = table.labels if all(table.labels) else None
    file = _scratch_file(lab)
    write_features(file, format, ids, labels, plan.columns(), table.matrix)
    file.seek(0)
    return file


def _profiles(lab: Lab, job: Row) -> Iterator[tuple[Row, str, np.ndarray]]:
    with lab.database.read() as connection:
        (source,) = plan_of(connection, job).sources.values()
    for page in submissions.pages(lab.database, job.submission_id):
        records = prepare.usable(page, job.result)
        digests = {record.digest for record in records}
        with lab.database.read() as connection:
            residues = cache.residues(connection, digests)
            profiles = cache.load_profiles(connection, source.recipe.key, digests)
        for record in records:
            yield record, residues[record.digest], profiles[record.digest]


def _file_stem(record: Row, taken: set[str]) -> str:
    """The id, made safe as a file name and distinct even where letter case is ignored."""
    stem = re.sub(r"^[.-]|[^A-Za-z0-9._+-]", "_", record.identifier)[:200] or "_"
    while stem.lower() in taken:
        stem += f"_{record.position + 1}"
    taken.add(stem.lower())
    return stem


def _scratch_file(lab: Lab) -> BinaryIO:
    return tempfile.TemporaryFile(dir=lab.settings.folder("uploads"))
