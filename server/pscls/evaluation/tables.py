"""Results side by side, as in the papers' tables: each class's sensitivity, then accuracy."""

import re
from collections.abc import Callable, Sequence

from pscls.classes import ordered
from pscls.errors import InputError
from pscls.evaluation.captions import cv_name, footnotes, one_line, percent, protocol_name
from pscls.evaluation.reference import Entry
from pscls.formats.tables import table_lines

Rows = list[list[str]]

_WORDS = ("dataset", "method", "profiles", "protocol", "cv", "source")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"\dag{}",
    "[": "{[}",  # After the \\ that ends a row, [ and * would be read as its options.
    "*": "{*}",
} | {character: "\\" + character for character in "&%$#_{}"}


def comparison_table(entries: Sequence[Entry], format: str = "text") -> str:
    if format not in _WRITERS:
        raise InputError(f"There is no table format {format!r}; choose from {', '.join(_WRITERS)}.")
    classes = ordered(label for entry in entries for label in entry.per_class)
    rows = [[*_WORDS, *classes, "overall"], *(_row(entry, classes) for entry in entries)]
    rows = [[one_line(cell) for cell in row] for row in rows]
    return _WRITERS[format](rows, footnotes(entry.protocol for entry in entries))


def _row(entry: Entry, classes: list[str]) -> list[str]:
    return [
        entry.dataset,
        entry.method,
        ", ".join(f"{kind} {source}" for kind, source in entry.sources.items()),
        protocol_name(entry.protocol, entry.shuffled),
        cv_name(entry.cv),
        entry.citation,
        *(percent(entry.per_class.get(label, {}).get("sensitivity")) for label in classes),
        percent(entry.accuracy),
    ]


def _text(rows: Rows, notes: list[str]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if column < len(_WORDS) else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    return "\n".join(lines + (["", *notes] if notes else [])) + "\n"


def _tsv(rows: Rows, notes: list[str]) -> str:
    """No footnotes, which would not parse: the protocol column carries the mark."""
    return "".join(table_lines(rows[0], rows[1:], "tsv"))


def _markdown(rows: Rows, notes: list[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text)

    header, *body = ("| " + " | ".join(map(escaped, row)) + " |" for row in rows)
    rule = "|" + "---|" * len(_WORDS) + "--:|" * (len(rows[0]) - len(_WORDS))
    return "\n".join([header, rule, *body, *(f"\n{escaped(note)}" for note in notes)]) + "\n"


def _latex(rows: Rows, notes: list[str]) -> str:
    escapes, columns = str.maketrans(_LATEX), len(rows[0])
    header, *body = (" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in rows)
    lines = [
        r"\begin{tabular}{" + "l" * len(_WORDS) + "r" * (columns - len(_WORDS)) + "}",
        r"\hline",
        header,
        r"\hline",
        *body,
        r"\hline",
        *(rf"\multicolumn{{{columns}}}{{l}}{{{note.translate(escapes)}}} \\" for note in notes),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


_WRITERS: dict[str, Callable[[Rows, list[str]], str]] = {
    "text": _text,
    "tsv": _tsv,
    "markdown": _markdown,
    "latex": _latex,
}
FORMATS = tuple(_WRITERS)
