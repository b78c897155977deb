import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscls.formats.tables import table_lines, unguard

CELLS = st.text() | st.text("=+-@'\"\t\r\n ,1a")


@pytest.mark.parametrize(("format", "separator"), [("tsv", "\t"), ("csv", ",")])
def test_formulas_stay_text_and_numbers_stay_numbers(format, separator):
    row = ["=1+1", "@x", "-a", " +b", -1.5, "-2e3", None, 7]
    _, line = table_lines("abcdefgh", [row], format)
    assert line[:-1].split(separator) == ["'=1+1", "'@x", "'-a", "' +b", "-1.5", "-2e3", "", "7"]


@settings(derandomize=True, deadline=None)
@given(st.lists(CELLS, min_size=2, max_size=2))
def test_csv_reads_back_exactly(row):
    text = "".join(table_lines("ab", [row], "csv"))
    _, cells = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert list(map(unguard, cells)) == row


@settings(derandomize=True, deadline=None)
@given(st.lists(CELLS, min_size=2, max_size=2))
def test_tsv_has_the_same_cells_for_cut_and_for_csv_readers(row):
    _, line = "".join(table_lines("ab", [row], "tsv")).splitlines()
    assert line.count("\t") == 1
    (cells,) = csv.reader([line], delimiter="\t", strict=True)
    for cell, original in zip(cells, row, strict=True):
        assert not cell.lstrip().startswith(("=", "@"))
        assert len(unguard(cell)) == len(original)
        assert unguard(cell) == original or not original.isprintable()
