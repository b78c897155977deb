"""What the readers of PSSMs and of secondary structure share."""

from typing import NamedTuple

import numpy as np

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.sequences import AMINO_ACIDS, NEAREST


class Profile(NamedTuple):
    """One row of `values` for each residue."""

    residues: str | None
    """Normalised; None where the file does not give them."""
    values: np.ndarray
    id: str | None = None


def residues_of(letters: str) -> str:
    """Normalise in place: every letter keeps its row."""
    return "".join(
        letter if letter in AMINO_ACIDS else NEAREST.get(letter, "X")
        for letter in letters.encode("ascii", "replace").upper().decode()
    )


def check_position(position: int, rows: int, where: str) -> None:
    """Rows are numbered from 1, so a lost or repeated one shows."""
    if position != rows + 1:
        raise InputError(f"{where}: the row of residue {position} comes where {rows + 1} should")
    check_length(position, where)


def check_length(length: int, where: str) -> None:
    if length > limits.MAX_SEQUENCE_LENGTH:
        raise LimitError(f"{where}: over the limit of {limits.MAX_SEQUENCE_LENGTH:,} residues")
