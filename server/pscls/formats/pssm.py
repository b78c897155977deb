"""PSI-BLAST's ASCII position-specific scoring matrices (`-out_ascii_pssm`)."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from pscls.errors import InputError
from pscls.formats.profile import Profile, check_position, residues_of
from pscls.sequences import AMINO_ACIDS

_COLUMNS = re.compile(r"\s*+((?:[A-Z]\s++){19}[A-Z])(?!\S)")
# Scores can touch, as in -10-11.
_ROW = re.compile(
    r"\s*+(\d{1,9})\s*+([A-Za-z*-])((?:(?:\s*+-|\s++)\d{1,6}+){20})(?![^\s-])", re.ASCII
)
_TITLE = (
    "Last position-specific scoring matrix computed, weighted observed percentages rounded down, "
    "information per position, and relative weight of gapless real matches to pseudocounts"
)
# Readers count on these columns and lines. They hold zeros, and BLOSUM62's own K and lambda.
_ROW_END = " " + "   0" * 20 + "  0.00 0.00"
_FOOTER = """
                      K         Lambda
Standard Ungapped    0.1340     0.3176
Standard Gapped      0.0410     0.2670
PSI Ungapped         0.1340     0.3176
PSI Gapped           0.0410     0.2670
"""


def parse_pssms(lines: Iterable[str], name: str) -> Iterator[Profile]:
    """Each matrix, as (L, 20) int8 in the order of `AMINO_ACIDS`; none if this is no PSSM."""
    columns: list[str] = []
    letters: list[str] = []
    scores: list[str] = []
    for number, line in enumerate(lines, 1):
        if columns and line.lstrip()[:1].isdigit():
            where = f"{name}, line {number}"
            if not (row := _ROW.match(line)):
                raise InputError(f"{where}: expected a position, a residue and 20 whole scores")
            check_position(int(row[1]), len(letters), where)
            letters.append(row[2])
            scores.append(row[3])
        elif (header := _COLUMNS.match(line)) and set(header[1].split()) == set(AMINO_ACIDS):
            if columns:
                yield _profile(columns, letters, scores, name)
            columns, letters, scores = header[1].split(), [], []
    if columns:
        yield _profile(columns, letters, scores, name)


def format_pssm(sequence: str, scores: np.ndarray) -> str:
    header = " " * 9 + "".join(f"{letter:>4}" for letter in AMINO_ACIDS * 2)
    layout = "%5d %s  " + "%4d" * 20 + _ROW_END
    rows = [
        layout % (position, residue, *row)
        for position, (residue, row) in enumerate(zip(sequence, scores.tolist(), strict=True), 1)
    ]
    return "\n".join(["", _TITLE, header, *rows, _FOOTER])


def _profile(columns: list[str], letters: list[str], scores: list[str], name: str) -> Profile:
    # psiblast gives a row to the * that ends a translated gene.
    residues = "".join(letters).rstrip("*")
    if not residues:
        raise InputError(f"{name}: the PSSM has a header but no rows")
    matrix = np.fromstring("".join(scores[: len(residues)]).replace("-", " -"), np.int32, sep=" ")
    ordered = matrix.reshape(-1, 20)[:, [columns.index(letter) for letter in AMINO_ACIDS]]
    values = np.ascontiguousarray(ordered.clip(-128, 127), dtype=np.int8)
    return Profile(residues_of(residues), values)
