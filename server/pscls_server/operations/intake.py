"""From uploaded files to a stored submission. Everything is checked before anything is stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from pscls.errors import InputError, LimitError
from pscls.formats.fasta import read_fasta
from pscls.limits import MAX_RECORDS
from pscls.recipe import Recipe
from pscls.sequences import digest
from pscls_server.jobs.plan import IMPORT_OPTIONS, PROFILE_NAMES, Plan
from pscls_server.operations.uploads import File
from pscls_server.store.submissions import Imports, Submitted, import_recipe

_RECORDS_KEPT_IN_MEMORY = 10_000


class Fasta:
    """The records of FASTA files that are known to be sound. Large ones are read anew."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        entries = self._read()
        self._start = list(islice(entries, _RECORDS_KEPT_IN_MEMORY))
        self._count = len(self._start) + sum(1 for _ in islice(entries, MAX_RECORDS))
        if self._count > MAX_RECORDS:
            raise LimitError(f"a job may have at most {MAX_RECORDS:,} records; split the input")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Submitted]:
        return iter(self._start) if self._count == len(self._start) else self._read()

    def _read(self) -> Iterator[Submitted]:
        for file in self._files:
            for record in read_fasta(*file):
                yield Submitted(file.name, record)


def read_imports(
    entries: Iterable[Submitted], files: Mapping[str, File | None]
) -> dict[str, dict[str, np.ndarray]]:
    """The profiles in the given files, by kind, matched to the entries' sequences."""
    imports = {}
    for kind, file in files.items():
        if file:
            from pscls.profiles.imported import match_profiles

            usable = ((e.record.id, e.record.sequence) for e in entries if not e.record.skipped)
            imports[kind] = match_profiles(kind, file.path, file.name, usable)
            if not imports[kind]:
                raise InputError(f"{file.name} holds no {PROFILE_NAMES[kind]} of these sequences")
    return imports


def recipes_of(imports: Imports) -> dict[str, Recipe]:
    return {kind: import_recipe(kind, arrays) for kind, arrays in imports.items()}


def refuse_unused(imports: Imports, plan: Plan, user: str) -> None:
    """Profiles that would be ignored are refused, so that nobody believes they were used."""
    for kind in imports:
        if kind not in plan.sources or plan.sources[kind].maker:
            raise InputError(
                f"{user} does not use imported {PROFILE_NAMES[kind]} profiles; "
                f"leave out {IMPORT_OPTIONS[kind]}"
            )


def lacking(entry: Submitted, imports: Imports) -> str | None:
    """Which imported profile the entry has none of."""
    missing = (kind for kind in imports if digest(entry.record.sequence) not in imports[kind])
    return None if entry.record.skipped else PROFILE_NAMES.get(next(missing, ""))


def skipping_unmatched(entries: Iterable[Submitted], imports: Imports) -> Iterator[Submitted]:
    for entry in entries:
        if imports and (profile := lacking(entry, imports)):
            record = entry.record._replace(skipped=True, note=f"no {profile} was given for it")
            yield entry._replace(record=record)
        else:
            yield entry


def title(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more files"
