"""Writing TSV and CSV that scripts and spreadsheets read alike."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

# Apostrophes are part of the pattern so that `unguard` can undo `_guard` exactly.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_BREAKS_A_TSV = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_RISKY_START = frozenset("=+-@'\" ")


def table_lines(
    header: Iterable[str], rows: Iterable[Iterable[object]], format: str
) -> Iterator[str]:
    """One line, with its newline, for the header and for each row. None is an empty cell."""
    separator, write = {"tsv": ("\t", _tsv_cell), "csv": (",", _csv_cell)}[format]
    for row in chain([header], rows):
        cells = [
            write(cell) if isinstance(cell, str) else "" if cell is None else str(cell)
            for cell in row
        ]
        yield separator.join(cells) + "\n"


def unguard(cell: str) -> str:
    """The text of a cell, less the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _tsv_cell(text: str) -> str:
    # `cut` and `awk` know no quoting, so tabs and newlines become spaces.
    if not text.isprintable():
        text = _guard(_BREAKS_A_TSV.sub(" ", text))
    elif text[:1] in _RISKY_START:
        text = _guard(text)
    else:
        return text
    # CSV readers give a quote a meaning only at the start of a cell.
    return _quoted(text) if text.startswith('"') else text


def _csv_cell(text: str) -> str:
    text = _guard(text)
    return _quoted(text) if _NEEDS_QUOTES.search(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
