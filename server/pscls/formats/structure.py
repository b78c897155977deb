"""Secondary structure: PSIPRED's .ss2 and .horiz, SPIDER's .spd3, and strings of states.

A profile is (L, 3) float32 probabilities in the order of `STATES`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from pscls.errors import InputError
from pscls.formats.fasta import split_fasta, split_header
from pscls.formats.profile import Profile, check_length, check_position, residues_of
from pscls.formats.text import quote

STATES = "HEC"

_REDUCED = str.maketrans("HGIEBCTSLP-~._", "HHHEECCCCCCCCC")
_STRING = re.compile(r"[HGIEBCTSLP~._-]+")
_ROW = re.compile(r"\s*+\d{1,9}\s+[A-Za-z*]\s+[HEChec]\s+-?\d", re.ASCII)
_HORIZ = re.compile(r"\s*+(Pred|AA):(.*)")
_RECOGNISED_WITHIN = 50
_PSIPRED_COLUMNS = [4, 5, 3]
_SPIDER_COLUMNS = [10, 9, 8]
# More than rounding to three decimals, or to a byte, can undo.
_MARGIN = 0.01


def states(profile: np.ndarray) -> str:
    """The most probable state of each residue."""
    return np.frombuffer(STATES.encode(), np.uint8)[profile.argmax(axis=1)].tobytes().decode()


def one_hot(string: str) -> np.ndarray:
    """The profile of a string of H, E and C."""
    codes = np.frombuffer(string.encode(), np.uint8)
    return (codes[:, None] == np.frombuffer(STATES.encode(), np.uint8)).astype(np.float32)


def three_states(text: str) -> str | None:
    """Reduce DSSP's states (HGI to H, EB to E, the rest to C); None if these are not states."""
    text = text.upper()
    # DSSP itself leaves coil blank. Beside another sign for coil, or no turn, a space is layout.
    blank_is_coil = re.search("[TS]", text) and not re.search("[CL~._-]", text)
    text = re.sub(r"\s", "", text.replace(" ", "C") if blank_is_coil else text)
    return text.translate(_REDUCED) if _STRING.fullmatch(text) else None


def parse_structures(lines: Iterable[str], name: str) -> Iterator[Profile]:
    """Each profile in a file of any of the formats; none if it is in none of them."""
    rest = iter(lines)
    head = list(islice(rest, _RECOGNISED_WITHIN))
    lines = chain(head, rest)
    content = [line for line in head if line.lstrip()[:1] not in ";#"]
    if any(map(_ROW.match, head)):
        return _parse_rows(lines, name)
    if any(map(_HORIZ.match, head)):
        return _parse_horiz(lines, name)
    if content and (content[0].lstrip().startswith(">") or re.fullmatch(r"[HEC]+\s*", content[0])):
        return _parse_strings(lines, name)
    return iter([])


def format_ss2(sequence: str, profile: np.ndarray) -> str:
    rows = [
        f"{position:4d} {residue} {state}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for position, (residue, state, (helix, strand, coil)) in enumerate(
            zip(sequence, states(profile), profile.tolist(), strict=True), 1
        )
    ]
    return "# PSIPRED VFORMAT (pscls)\n\n" + "".join(rows)


def _parse_rows(lines: Iterable[str], name: str) -> Iterator[Profile]:
    named_columns: list[int] = []
    rows: list[tuple[str, str, list[float]]] = []
    for number, line in enumerate(lines, 1):
        where = f"{name}, line {number}"
        fields = line.upper().split(None, 100)
        if all(f"P({state})" in fields for state in STATES):
            named_columns = [fields.index(f"P({state})") for state in STATES]
        elif fields and fields[0].isdigit():
            columns = named_columns or (_SPIDER_COLUMNS if len(fields) == 11 else _PSIPRED_COLUMNS)
            values = _probabilities(fields, columns) if _ROW.match(line) else None
            if values is None:
                raise InputError(
                    f"{where}: expected a position, a residue, H, E or C, and three probabilities"
                )
            if int(fields[0]) == 1 and rows:
                yield _from_rows(rows, name)
                rows = []
            check_position(int(fields[0]), len(rows), where)
            rows.append((fields[1], fields[2], values))
    if rows:
        yield _from_rows(rows, name)


def _probabilities(fields: list[str], columns: list[int]) -> list[float] | None:
    try:
        values = [float(fields[column].replace(",", ".")) for column in columns]
    except (ValueError, IndexError):
        return None
    return values if all(0 <= value <= 1 for value in values) else None


def _from_rows(rows: list[tuple[str, str, list[float]]], name: str) -> Profile:
    """The file's letters stand: predictors smooth them, and rounding ties the probabilities."""
    letters, stated, numbers = zip(*rows, strict=True)
    values = np.array(numbers, np.float32)
    chosen = one_hot("".join(stated)).astype(bool)
    rival = np.where(chosen, 0, values).max(axis=1)
    if np.mean(values[chosen] < rival) > 0.25:
        raise InputError(
            f"{name}: the probabilities contradict the letters; "
            "PSIPRED's columns are C, H, E and SPIDER's are C, E, H"
        )
    values[chosen] = np.where(values[chosen] > rival + 1e-4, values[chosen], rival + _MARGIN)
    return Profile(residues_of("".join(letters)), values / values.sum(axis=1, keepdims=True))


def _parse_horiz(lines: Iterable[str], name: str) -> Iterator[Profile]:
    found = {"Pred": "", "AA": ""}
    for line in chain(lines, ["# PSIPRED"]):
        if match := _HORIZ.match(line):
            found[match[1]] += match[2].strip()
            check_length(len(found[match[1]]), name)
        elif line.startswith("# PSIPRED") and any(found.values()):
            string = three_states(found["Pred"])
            if string is None or len(string) != len(found["AA"]):
                raise InputError(f"{name}: the Pred lines do not give H, E or C for each AA letter")
            yield Profile(residues_of(found["AA"]), one_hot(string))
            found = {"Pred": "", "AA": ""}


def _parse_strings(lines: Iterable[str], name: str) -> Iterator[Profile]:
    """FASTA records of states alone, or of residues and then states. Sequences are passed over."""
    for header, body in split_fasta(lines, name):
        id = split_header(header or "")[0] or None
        half = len(body) // 2
        residues = "".join("".join(body[:half]).split())
        below = three_states("".join(body[half:]))
        if string := three_states("".join(body)):
            yield Profile(None, one_hot(string), id)
        elif below and len(below) == len(residues):
            yield Profile(residues_of(residues), one_hot(below), id)
        elif _mostly_states("".join(body[half:])):
            raise InputError(
                f"{name}: {quote(id or 'the record')} is not a string of H, E and C, "
                "or of DSSP's eight states, with one letter for each residue"
            )


def _mostly_states(text: str) -> bool:
    return len(text) >= 10 and sum(map(text.upper().count, STATES)) > 0.8 * len(text)
