"""Matching a user's own PSSMs or secondary structure to their sequences."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from pscls import limits
from pscls.errors import InputError
from pscls.formats.archive import is_zip, open_zip, read_member
from pscls.formats.ids import IdIndex
from pscls.formats.profile import Profile
from pscls.formats.pssm import parse_pssms
from pscls.formats.structure import parse_structures
from pscls.formats.text import NotTextError, quote, read_bytes, read_lines, too_large
from pscls.sequences import digest


class _Kind(NamedTuple):
    title: str
    parse: Callable[[Iterable[str], str], Iterator[Profile]]
    suffixes: tuple[str, ...]
    """A file so named must be a profile. Where two files fit a sequence, the later suffix wins."""


_KINDS = {
    "pssm": _Kind("PSI-BLAST ASCII PSSM (-out_ascii_pssm)", parse_pssms, (".pssm",)),
    "structure": _Kind(
        "secondary structure (.ss2, .horiz, .spd3, or FASTA of H, E and C)",
        parse_structures,
        (".horiz", ".spd3", ".ss2"),
    ),
}


def match_profiles(
    kind: str, path: Path, name: str, records: Iterable[tuple[str, str]]
) -> dict[str, np.ndarray]:
    """The profile of each (id, sequence) that has one in a zip or a single file, by digest."""
    matcher = _Matcher(records)
    first: tuple[str, Profile] | None = None
    for file, where, profile in _profiles(_KINDS[kind], path, name):
        first = first or (where, profile)
        matcher.offer(profile, file, where, _preference(_KINDS[kind], file))
    if first is None:
        raise InputError(f"{name}: found no {_KINDS[kind].title}")
    for sequence, message in matcher.mismatches.items():
        if sequence not in matcher.matched:
            raise InputError(message)
    if matcher.sequences_of and not matcher.matched:
        id, (sequence, *_) = next(iter(matcher.sequences_of.items()))
        raise InputError(f"{_mismatch(*first, id, sequence)}, and no profile fits any sequence")
    return {digest(sequence): values for sequence, (_, values) in matcher.matched.items()}


class _Matcher:
    def __init__(self, records: Iterable[tuple[str, str]]) -> None:
        self.sequences_of: dict[str, list[str]] = defaultdict(list)
        self.of_length: dict[int, set[str]] = defaultdict(set)
        for id, sequence in records:
            self.sequences_of[id].append(sequence)
            self.of_length[len(sequence)].add(sequence)
        self.ids = IdIndex(self.sequences_of)
        self.matched: dict[str, tuple[tuple[int, bool], np.ndarray]] = {}
        self.mismatches: dict[str, str] = {}

    def offer(self, profile: Profile, file: PurePosixPath, where: str, preference: int) -> None:
        id = next(filter(None, map(self.ids.find, _names(profile, file))), None)
        named = self.sequences_of[id] if id else []
        fitting = {sequence for sequence in named if _fits(profile, sequence)}
        if id and not fitting:
            self.mismatches.setdefault(named[0], _mismatch(where, profile, id, named[0]))
        if profile.residues is None:
            if len(fitting) > 1:
                raise InputError(f"{where}: several sequences have the id {id!r} and this length")
        elif profile.residues in (alike := self.of_length[len(profile.residues)]):
            fitting.add(profile.residues)
        elif not fitting and 0 < profile.residues.count("X") < len(profile.residues) / 5:
            fitting = {sequence for sequence in alike if _fits(profile, sequence)}
        for sequence in fitting:
            rank = preference, sequence in named
            if sequence not in self.matched or rank > self.matched[sequence][0]:
                self.matched[sequence] = rank, profile.values


def _profiles(kind: _Kind, path: Path, name: str) -> Iterator[tuple[PurePosixPath, str, Profile]]:
    """Each profile, after its file's name and the words that place it in a message."""
    if not is_zip(path):
        for profile in kind.parse(read_lines(path, name, limits.MAX_DATASET_BYTES), name):
            yield PurePosixPath(name), name, profile
        return
    for file, where, content in _members(path, name):
        found = False
        try:
            for profile in kind.parse(read_lines(content, where, len(content)), where):
                found = True
                yield file, where, profile
        except NotTextError:
            # Tools leave logs and binary checkpoints beside their profiles.
            if found or _preference(kind, file):
                raise
        if not found and _preference(kind, file):
            raise InputError(f"{where}: this is no {kind.title}")


def _members(path: Path, name: str) -> Iterator[tuple[PurePosixPath, str, bytes]]:
    size = 0
    with open_zip(path, name, limits.MAX_DECOMPRESSED_BYTES) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            file = PurePosixPath(member.filename.replace("\\", "/"))
            if (
                member.filename.endswith("/")
                or file.name.startswith(".")
                or "__MACOSX" in file.parts
            ):
                continue
            where = f"{file} in {name}"
            if member.file_size > limits.MAX_PROFILE_BYTES:
                raise too_large(where, limits.MAX_PROFILE_BYTES)
            stored = read_member(archive, member, name)
            content = b"".join(read_bytes(stored, where, limits.MAX_PROFILE_BYTES))
            size += len(content)
            if size > limits.MAX_DECOMPRESSED_BYTES:
                raise too_large(name, limits.MAX_DECOMPRESSED_BYTES)
            yield file, where, content


def _preference(kind: _Kind, file: PurePosixPath) -> int:
    suffix = PurePosixPath(file.name.lower().removesuffix(".gz")).suffix
    return kind.suffixes.index(suffix) + 1 if suffix in kind.suffixes else 0


def _names(profile: Profile, file: PurePosixPath) -> list[str]:
    """What the profile may be called: its own id, or its file's name less some suffixes."""
    if profile.id:
        return [profile.id]
    return [file.name.rsplit(".", suffixes)[0] for suffixes in range(4)]


def _fits(profile: Profile, sequence: str) -> bool:
    if len(profile.values) != len(sequence):
        return False
    return profile.residues in (None, sequence) or _difference(profile, sequence) is None


def _difference(profile: Profile, sequence: str) -> int | None:
    """The first position that differs. Programs write X for a residue that they mask."""
    pairs = enumerate(zip(profile.residues or "", sequence, strict=False))
    return next((at for at, pair in pairs if pair[0] != pair[1] and "X" not in pair), None)


def _mismatch(where: str, profile: Profile, id: str, sequence: str) -> str:
    at = _difference(profile, sequence)
    if len(profile.values) != len(sequence):
        cause = f"it has {len(profile.values)} residues and the sequence has {len(sequence)}"
    elif profile.residues and at is not None:
        cause = (
            f"residue {at + 1} is {profile.residues[at]} in it and {sequence[at]} in the sequence"
        )
    else:
        cause = "it has neither the sequence's id nor its residues"
    return f"{where} does not match the sequence {quote(id)}: {cause}"
