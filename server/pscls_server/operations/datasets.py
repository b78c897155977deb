"""The lab's labelled datasets. Each version is immutable."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, update

from pscls.classes import ordered
from pscls.errors import InputError
from pscls.methods import check_labels
from pscls.recipe import content_key
from pscls.sequences import Record, digest
from pscls_server.errors import NotFound
from pscls_server.lab import Lab
from pscls_server.operations import intake, named, uploads
from pscls_server.operations.access import Caller, Role
from pscls_server.operations.listing import Paging
from pscls_server.operations.uploads import File, FileReference
from pscls_server.store import cache, submissions, versions
from pscls_server.store.submissions import Submission, Submitted
from pscls_server.store.tables import datasets


def submit(
    lab: Lab,
    caller: Caller,
    name: str,
    file: FileReference,
    labels: FileReference | None = None,
    pssm: FileReference | None = None,
    ss: FileReference | None = None,
) -> dict[str, Any]:
    caller.require(Role.MEMBER)
    with uploads.received(lab, caller, file, labels, pssm, ss) as files:
        return _add(lab, caller, name, *files)


def fetch(lab: Lab, caller: Caller, name: str) -> dict[str, Any]:
    """Download a public dataset from its pinned address."""
    from pscls.catalogue import CATALOGUE, download

    caller.require(Role.MEMBER)
    known = {key.lower(): key for key in CATALOGUE}.get(name.lower())
    if known is None:
        raise NotFound(f"{name!r} cannot be fetched; these can: {', '.join(CATALOGUE)}")
    with tempfile.TemporaryDirectory(dir=lab.settings.folder("uploads")) as folder:
        file = File(download(known, Path(folder)), known)
        return _add(lab, caller, known, file, credit=CATALOGUE[known].credit)


def fetchable() -> list[str]:
    from pscls.catalogue import CATALOGUE

    return list(CATALOGUE)


def listing(lab: Lab, paging: Paging) -> dict[str, Any]:
    with lab.database.read() as connection:
        return named.listing(connection, datasets, paging, view)


def show(lab: Lab, wanted: str) -> dict[str, Any]:
    with lab.database.read() as connection:
        return view(versions.find(connection, datasets, wanted))


def export(lab: Lab, wanted: str, format: str) -> Iterator[str]:
    from pscls.formats.datasets import Entry, format_dataset
    from pscls.formats.structure import states

    with lab.database.read() as connection:
        dataset = versions.find(connection, datasets, wanted)
        imported = submissions.imports_of(connection, dataset.submission_id).get("structure")
    entries = []
    for page in submissions.pages(lab.database, dataset.submission_id):
        digests = {row.digest for row in page}
        with lab.database.read() as connection:
            residues = cache.residues(connection, digests)
            profiles = cache.load_profiles(connection, imported.key, digests) if imported else {}
        for row in page:
            structure = states(profiles[row.digest]) if imported else None
            entries.append(
                Entry(row.identifier, row.description, residues[row.digest], row.label, structure)
            )
    return format_dataset(entries, format)


def delete(lab: Lab, caller: Caller, wanted: str) -> list[str]:
    """Models and benchmark results that came from the dataset stay."""
    with lab.database.write() as connection:
        rows = named.to_delete(connection, caller, datasets, wanted)
        for row in rows:
            gone = {"deleted": True, "submission_id": None}
            connection.execute(update(datasets).where(datasets.c.id == row.id), gone)
            submissions.delete_if_unused(connection, row.submission_id)
    return [versions.reference(row) for row in rows]


def submission_of(dataset: Row) -> Submission:
    return Submission(dataset.submission_id, dataset.card["sequences"], dataset.card["residues"])


def identity(dataset: Row) -> dict[str, str]:
    """How a model or a result names its dataset. The checksums also hold on another server."""
    return {
        "dataset": versions.reference(dataset),
        "dataset_checksum": dataset.checksum,
        "sequences_checksum": dataset.card["sequences_checksum"],
    }


def check_trainable(connection: Connection, dataset: Row) -> None:
    rows = submissions.labels(connection, dataset.submission_id)
    try:
        check_labels([row.label for row in rows], [row.digest for row in rows])
    except InputError as error:
        raise InputError(f"dataset {versions.reference(dataset)}: {error}") from error


def view(row: Row) -> dict[str, Any]:
    return named.view(row) | row.card


def _add(
    lab: Lab,
    caller: Caller,
    name: str,
    file: File,
    labels: File | None = None,
    pssm: File | None = None,
    ss: File | None = None,
    credit: str | None = None,
) -> dict[str, Any]:
    from pscls.formats.datasets import read_dataset
    from pscls.formats.structure import one_hot

    read = read_dataset(file.path, file.name, labels)
    entries = [
        Submitted(file.name, Record(e.id, e.description, e.sequence, "", False), e.label)
        for e in read.entries
    ]
    imports = intake.read_imports(entries, {"pssm": pssm, "structure": ss})
    # Strings that merely came along in a table are kept, but used only when asked for: a model
    # trained on them would need such strings for every protein it annotates.
    preferred = list(imports)
    if not ss and all(entry.structure for entry in read.entries):
        imports["structure"] = {
            digest(e.sequence): one_hot(e.structure or "") for e in read.entries
        }
    for entry in entries:
        if profile := intake.lacking(entry, imports):
            raise InputError(f"{file.name}: no {profile} was given for {entry.record.id}")

    recipes = {kind: recipe.key for kind, recipe in intake.recipes_of(imports).items()}
    content = [(e.id, e.sequence, e.label) for e in read.entries]
    checksum = content_key([content, recipes, preferred])
    with lab.database.read() as connection:
        if same := versions.unchanged(connection, datasets, name, checksum):
            return view(same)
        named.check_name(connection, caller, datasets, name)

    submission = submissions.create(lab.database, caller.name, entries, imports)
    counts = Counter(entry.label for entry in read.entries)
    card = {
        "sequences": submission.records,
        "residues": submission.residues,
        "classes": {label: counts[label] for label in ordered(counts)},
        "sequences_checksum": content_key(sorted({digest(e.sequence) for e in read.entries})),
        "imported": list(imports),
        "preferred": preferred,
        "notes": read.notes,
        "credit": credit,
    }
    with lab.database.write() as connection:
        named.check_name(connection, caller, datasets, name)
        values = {"owner": caller.name, "card": card, "submission_id": submission.id}
        return view(
            versions.unchanged(connection, datasets, name, checksum)
            or versions.add(connection, datasets, name, checksum=checksum, **values)
        )
