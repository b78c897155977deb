"""Listings and single objects, as a table, TSV or JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pscls.formats.tables import table_lines
from pscls_client.cli.common import printable, say
from pscls_client.cli.files import standard_output

TABLE_ROWS = 50
_WIDEST_CELL = 60

Row = Mapping[str, Any]


def print_listing(
    fetch: Callable[..., Iterable[Row]],
    columns: Sequence[str],
    format: str,
    limit: int | None,
    flatten: Callable[[Row], Row] = lambda row: row,
) -> None:
    """Print what `fetch(limit=...)` gives: whole objects as JSON, else these columns."""
    if format == "table" and limit is None:
        rows = list(fetch(limit=TABLE_ROWS + 1))
        print_rows(map(flatten, rows[:TABLE_ROWS]), columns, format)
        if len(rows) > TABLE_ROWS:
            say("There are more rows: give --limit, or --format tsv for all.")
    else:
        found = fetch(limit=limit)
        print_rows(found if format == "json" else map(flatten, found), columns, format)


def print_rows(rows: Iterable[Row], columns: Sequence[str], format: str) -> None:
    cells = ([_cell(row.get(column)) for column in columns] for row in rows)
    if format == "json":
        write(_json_lines(rows))
    elif format == "tsv":
        write(table_lines(columns, cells, "tsv"))
    else:
        write(aligned([columns, *cells]))


def print_object(found: Row, format: str, flatten: Callable[[Row], Row] = lambda row: row) -> None:
    if format == "json":
        write([json.dumps(found, indent=2, ensure_ascii=False), "\n"])
    elif format == "tsv":
        print_rows([flatten(found)], list(flatten(found)), format)
    else:
        pairs = ((name, _cell(value)) for name, value in flatten(found).items())
        write(aligned([pair for pair in pairs if pair[1] not in (None, "")], widest=None))


def aligned(rows: Sequence[Sequence[Any]], widest: int | None = _WIDEST_CELL) -> Iterator[str]:
    texts = [[_shortened(_shown(value), widest) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        yield "  ".join(map(str.ljust, row, widths)).rstrip() + "\n"


def write(lines: Iterable[str]) -> None:
    with standard_output() as stream:
        stream.writelines(line.encode() for line in lines)


def _json_lines(rows: Iterable[Row]) -> Iterator[str]:
    start = "["
    for row in rows:
        yield f"{start}\n{json.dumps(row, ensure_ascii=False)}"
        start = ","
    yield "[]\n" if start == "[" else "\n]\n"


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_shown(_cell(inner))}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(_shown(_cell(inner)) for inner in value)
    return value


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else printable(str(value)).replace("\n", " ")


def _shortened(text: str, widest: int | None) -> str:
    return text if widest is None or len(text) <= widest else text[: widest - 1] + "…"
