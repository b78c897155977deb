"""Reading the cells of a table, from delimited text or from an Excel workbook."""

import csv
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.archive import is_zip, open_zip, read_member
from pscls.formats.tables import unguard
from pscls.formats.text import one_line, read_lines, too_large

_SAMPLE_LINES = 200
# Empty rows count towards the limit on cells, so that a file of nothing else ends quickly.
_LEAST_CELLS_PER_ROW = 5
_SPARE_ROWS = 100


class Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_sheets(path: Path, name: str) -> list[list[Row]]:
    """The rows that are not empty, for each sheet. Delimited text is one sheet."""
    sheets = _read_workbook(path, name) if is_zip(path) else [_read_delimited(path, name)]
    if not any(sheets):
        raise InputError(f"{name}: the file is empty")
    return sheets


def _read_delimited(path: Path, name: str) -> list[Row]:
    sample = list(islice(read_lines(path, name, limits.MAX_DATASET_BYTES), _SAMPLE_LINES))
    lines = read_lines(path, name, limits.MAX_DATASET_BYTES)
    delimiter = _delimiter([line for line in sample if line.strip()])
    if delimiter is None:
        return _Collector(name).rows(line.split(None, 1) for line in lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True)
    try:
        return _Collector(name).rows(reader)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {reader.line_num}: a quote is not closed where its cell ends, "
            f"or a cell is too long ({error})"
        ) from error


def _delimiter(lines: list[str]) -> str | None:
    """The one that splits most lines, and most evenly. csv.Sniffer is misled by a title."""

    def fit(delimiter: str) -> tuple[int, int]:
        counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return counts.total(), max(counts.values(), default=0)

    best = max("\t;,", key=fit)
    return best if fit(best)[0] >= min(2, len(lines)) else None


def _read_workbook(path: Path, name: str) -> list[list[Row]]:
    import openpyxl

    # openpyxl gets a copy, whose parts are certain to be no larger than they claim.
    checked = io.BytesIO()
    with open_zip(path, name, limits.MAX_WORKBOOK_BYTES) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{name}: this is an archive, not a table or an .xlsx workbook")
        with zipfile.ZipFile(checked, "w") as copy:
            for part, member in {m.filename: m for m in archive.infolist() if m.filename}.items():
                copy.writestr(part, read_member(archive, member, name))
    collector = _Collector(name)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheets = openpyxl.load_workbook(checked, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state a wrong size
            return [
                collector.rows(sheet.values) for sheet in sheets if sheet.sheet_state == "visible"
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class for a malformed part
        raise InputError(f"{name}: the workbook is damaged; save it again, or as CSV") from error


class _Collector:
    """Gathers a file's rows, within the limits."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.cells = self.characters = 0

    def rows(self, source: Iterable[Iterable[object]]) -> list[Row]:
        rows = list(islice(self._filled(source), limits.MAX_DATASET_ENTRIES + _SPARE_ROWS))
        if len(rows) == limits.MAX_DATASET_ENTRIES + _SPARE_ROWS:
            raise LimitError(f"{self.name}: over the limit of {limits.MAX_DATASET_ENTRIES:,} rows")
        return rows

    def _filled(self, source: Iterable[Iterable[object]]) -> Iterator[Row]:
        for number, values in enumerate(source, 1):
            texts = ["" if value is None else str(value) for value in values]
            self.cells += max(len(texts), _LEAST_CELLS_PER_ROW)
            if self.cells > limits.MAX_TABLE_CELLS:
                raise LimitError(f"{self.name}: over the limit of {limits.MAX_TABLE_CELLS:,} cells")
            # A workbook stores a text once, however many cells hold it.
            self.characters += sum(map(len, texts))
            if self.characters > limits.MAX_DATASET_BYTES:
                raise too_large(self.name, limits.MAX_DATASET_BYTES)
            cells = [text and unguard(one_line(text)) for text in texts]
            if any(cells):
                yield Row(number, cells)
