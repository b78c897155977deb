"""Labels for full-length proteins, made by homology and by hydrophobicity."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from training.data import Domain, class_index
from training.homology import Hit

MEMBRANE = class_index("f")

_E_VALUE = 1e-4
_COVERAGE = 0.75
_OVERLAP = 15
_TAIL = 45  # a signal peptide or an anchor helix fits in it
_LINKER = 30

_HELIX = 19
_KYTE_DOOLITTLE = dict(
    zip(
        "IVLFCMAGTSWYPHEQDNKRX",
        (
            *(4.5, 4.2, 3.8, 2.8, 2.5, 1.9, 1.8, -0.4, -0.7, -0.8, -0.9),
            *(-1.3, -1.6, -3.2, -3.5, -3.5, -3.5, -3.5, -3.9, -4.5, 0.0),
        ),
        strict=True,
    )
)
_LIKELY_HELIX, _LEADER, _SURE_HELIX = 1.2, 1.5, 1.9
_LOOP = 70


class Part(NamedTuple):
    """A stretch of known class, and the SCOPe domain that it is, or is related to, if any."""

    start: int
    end: int
    label: int
    domain: Domain | None = None


def carried(hits: Iterable[Hit], domains: Mapping[str, Domain]) -> dict[str, list[Part]]:
    """For each protein, its best hits that cover most of a domain and do not overlap."""
    parts: dict[str, list[Part]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: (-hit.bits, hit.query)):
        domain = domains[hit.query]
        coverage = (hit.query_end - hit.query_start) / len(domain.sequence)
        if hit.e_value <= _E_VALUE and coverage >= _COVERAGE:
            part = Part(hit.target_start, hit.target_end, domain.label, domain)
            if not _overlaps(part, parts[hit.target]):
                parts[hit.target].append(part)
    return dict(parts)


def membrane_bundles(sequence: str) -> list[Part]:
    """Runs of hydrophobic helices joined by short loops. A lone helix is not one."""
    if len(sequence) < 2 * _HELIX:
        return []
    hydropathy = _hydropathy(sequence)
    free, starts = hydropathy.copy(), []
    while free.max() >= _LIKELY_HELIX:
        starts.append(int(free.argmax()))
        free[max(0, starts[-1] - _HELIX - 2) : starts[-1] + _HELIX + 3] = -np.inf
    starts.sort()
    bundles = np.split(np.array(starts, int), np.flatnonzero(np.diff(starts) > _HELIX + _LOOP) + 1)
    return [
        Part(int(bundle[0]), int(bundle[-1]) + _HELIX, MEMBRANE)
        for bundle in bundles
        if (sure := (hydropathy[bundle] >= _SURE_HELIX).sum()) >= 2
        and (len(bundle) >= 3 or bundle[-1] - bundle[0] < 2 * _HELIX + 10)
        and sure >= len(bundle) / 4
    ]


def leader(sequence: str) -> str:
    """The start of a protein, if it looks like a signal peptide or an anchor helix."""
    if len(sequence) < 2 * _TAIL:
        return ""
    hydropathy = _hydropathy(sequence[:_TAIL])
    return sequence[: hydropathy.argmax() + _HELIX + 3] if hydropathy.max() >= _LEADER else ""


def protein_parts(sequence: str, by_homology: list[Part]) -> list[Part]:
    """In order, and grown over short tails and linkers, which belong to the domain beside them."""
    bundles = [part for part in membrane_bundles(sequence) if not _overlaps(part, by_homology)]
    parts = sorted(by_homology + bundles, key=lambda part: part.start)
    if parts and parts[0].start <= _TAIL:
        parts[0] = parts[0]._replace(start=0)
    if parts and len(sequence) - parts[-1].end <= _TAIL:
        parts[-1] = parts[-1]._replace(end=len(sequence))
    for index in range(len(parts) - 1):
        left, right = parts[index : index + 2]
        if right.start - left.end <= _LINKER:
            middle = (left.end + right.start) // 2
            parts[index : index + 2] = left._replace(end=middle), right._replace(start=middle)
    return parts


def _hydropathy(sequence: str) -> np.ndarray:
    values = [_KYTE_DOOLITTLE[letter] for letter in sequence]
    return np.convolve(values, np.ones(_HELIX) / _HELIX, "valid")


def _overlaps(part: Part, others: Iterable[Part]) -> bool:
    return any(min(part.end, o.end) - max(part.start, o.start) > _OVERLAP for o in others)
