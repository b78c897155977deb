"""Finding a table's header, and which column holds what."""

import re
from collections import Counter
from typing import NamedTuple

from pscls.errors import InputError
from pscls.formats.ids import IdIndex
from pscls.formats.sheets import Row
from pscls.formats.text import quote

# For each role, the names of its column, best first, in lower case and with letters only.
_NAMES = {
    "sequence": ["sequences?|seq", "(protein|aa|aminoacid|fasta)seq(uences?)?|sequenceaa|residues"],
    "structure": ["secondarystructure|ss|sst|dssp", ".*psipred.*"],
    "label": [
        "class|label",
        "(actual|true|scope?)?(structural|structure|protein)?(class(es)?|labels?)(name|label)?",
        "sccs|.*(class|label|classification)",
        "category|group|target|type|y",
    ],
    "id": ["id", "identifier|accession|entry|sid|.*id", "name|protein|domain|pdb|header|.*name"],
    "description": ["description|desc"],
}
_HEADER_WITHIN = 50


class Table(NamedTuple):
    columns: dict[str, int]
    """The column of each role that the table has."""
    rows: list[Row]


def sequence_table(sheets: list[list[Row]], name: str) -> Table:
    for rows in sheets:
        if table := _below_header(rows, "sequence", name):
            _place_unnamed(table)
            return table
    raise InputError(
        f"{name}: neither FASTA, which starts with a '>' line, "
        "nor a table with a column named 'sequence'"
    )


def label_table(sheets: list[list[Row]], ids: IdIndex, name: str) -> Table:
    """The id column is the one that holds the ids. A table of two columns needs no header."""
    problem = "no column holds the ids of the sequences"
    for rows in sheets:
        table = _below_header(rows, "label", name, ids) or Table({}, rows)
        label = table.columns.get("label")
        distinct = {pair for row in table.rows for pair in enumerate(row.cells) if pair[1]}
        matches = Counter(
            sorted(column for column, cell in distinct if column != label and ids.find(cell))
        )
        if not matches:
            continue
        named = table.columns.get("id", -1)
        id = named if named in matches else matches.most_common(1)[0][0]
        others = _filled_columns([row for row in table.rows if ids.find(row.cell(id))]) - {id}
        if label is None and len(others) == 1:
            label = others.pop()
        if label is not None:
            return Table({"id": id, "label": label}, table.rows)
        problem = "cannot tell which column holds the labels; name it 'class' in a header row"
    raise InputError(f"{name}: {problem}")


def _place_unnamed(table: Table) -> None:
    """A spare first column is the ids, and a last spare one whose cells repeat is the labels."""
    spare = _filled_columns(table.rows) - set(table.columns.values())

    def repeats(column: int) -> bool:
        return len({row.cell(column) for row in table.rows}) <= len(table.rows) / 2

    if "id" not in table.columns and 0 in spare and not repeats(0):
        table.columns["id"] = 0
        spare.remove(0)
    if "label" not in table.columns and len(spare) == 1 and repeats(*spare):
        table.columns["label"] = spare.pop()


def _below_header(
    rows: list[Row], role: str, name: str, ids: IdIndex | None = None
) -> Table | None:
    """The header is the first row that names the role's column, and is neither title nor data."""
    for index, header in enumerate(rows[:_HEADER_WITHIN]):
        if ids and any(map(ids.find, header.cells)):
            return None
        below = rows[index + 1 :]
        is_title = sum(map(bool, header.cells)) == 1 and len(_filled_columns(below)) > 1
        if is_title or not _candidates(header, role):
            continue
        columns: dict[str, int] = {}
        for each in _NAMES:
            found = [c for c in _candidates(header, each) if c not in columns.values()]
            if len(found) > 1 and each in (role, "label"):
                first, second = (quote(header.cells[column]) for column in found[:2])
                raise InputError(
                    f"{name}: both {first} and {second} could be the {each} column; rename one"
                )
            if found:
                columns[each] = found[0]
        for row in below:
            if any(row.cells[len(header.cells) :]):
                raise InputError(
                    f"{name}, row {row.number}: more cells than the header has; "
                    "put quotes around a cell that holds the separator"
                )
        return Table(columns, [row for row in below if row.cells != header.cells])
    return None


def _candidates(header: Row, role: str) -> list[int]:
    keys = [re.sub(r"\([^()]*\)|[^a-z]", "", cell[:100].lower()) for cell in header.cells]
    for pattern in _NAMES[role]:
        if found := [column for column, key in enumerate(keys) if re.fullmatch(pattern, key)]:
            return found
    return []


def _filled_columns(rows: list[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row.cells) if cell}
