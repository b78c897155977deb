"""Labelled sets of sequences, as FASTA or as tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.archive import is_zip
from pscls.formats.columns import label_table, sequence_table
from pscls.formats.fasta import check_header, format_fasta, parse_fasta
from pscls.formats.ids import IdIndex
from pscls.formats.labels import class_name, format_header, header_id, read_headers
from pscls.formats.sheets import read_sheets
from pscls.formats.structure import three_states
from pscls.formats.tables import table_lines
from pscls.formats.text import one_line, quote, read_lines
from pscls.sequences import Record, make_record

_SMALL_CLASS = 5
_LONGEST_LABEL = 200
_NAMED_IN_A_MESSAGE = 10
_PREAMBLE_LINES = 10_000


class Entry(NamedTuple):
    id: str
    description: str
    sequence: str
    label: str
    structure: str | None = None
    """H, E or C for each residue of `sequence`, where the table had such a column."""


@dataclass(frozen=True)
class LabelledSet:
    entries: list[Entry]
    notes: list[str]
    """What the user should know: records left out, identical sequences, small classes."""


class _Candidate(NamedTuple):
    record: Record
    label: str
    structure: str | None = None


def read_dataset(path: Path, name: str, labels: tuple[Path, str] | None = None) -> LabelledSet:
    """Read sequences and their labels. `labels`, a table and its name, overrides the file's."""
    read = _from_fasta if _is_fasta(path, name) else _from_table
    candidates = read(path, name, labelled=labels is None)
    _check_size(len(candidates), name)
    left_out = [f"{c.record.id} ({c.record.note})" for c in candidates if c.record.skipped]
    entries = [
        Entry(record.id, record.description, record.sequence, class_name(label), structure)
        for record, label, structure in candidates
        if not record.skipped
    ]
    if not entries:
        raise InputError(f"{name}: no usable protein sequence. {_some(left_out)}".strip())
    if labels:
        entries = _relabel(entries, *labels)
    _check_labels(entries, labels[1] if labels else name)
    notes = [f"Left out {len(left_out)}: {_some(left_out)}"] if left_out else []
    return LabelledSet(entries, [*notes, *_identical(entries), *_doubtful_classes(entries)])


def format_dataset(entries: Iterable[Entry], format: str) -> Iterator[str]:
    """As "fasta", "tsv" or "csv". FASTA has no place for secondary structure."""
    if format == "fasta":
        return (
            format_fasta(format_header(entry.id, entry.label, entry.description), entry.sequence)
            for entry in entries
        )
    header = ["id", "description", "sequence", "class", "secondary_structure"]
    return table_lines(header, entries, format)


def _is_fasta(path: Path, name: str) -> bool:
    if is_zip(path):
        return False
    lines = islice(read_lines(path, name, limits.MAX_DATASET_BYTES), _PREAMBLE_LINES)
    starts = (line.lstrip()[:1] for line in lines)
    return next((start for start in starts if start not in ";#"), "") == ">"


def _from_fasta(path: Path, name: str, labelled: bool) -> list[_Candidate]:
    parsed = parse_fasta(read_lines(path, name, limits.MAX_DATASET_BYTES), name)
    records = list(islice(parsed, limits.MAX_DATASET_ENTRIES + 1))
    _check_size(len(records), name)
    texts = [one_line(f"{record.id} {record.description}") for record in records]
    headers = read_headers(texts, name) if labelled else map(header_id, texts)
    return [
        _Candidate(record._replace(id=id or f"sequence_{number}", description=description), label)
        for number, (record, (id, description, label)) in enumerate(
            zip(records, headers, strict=True), 1
        )
    ]


def _from_table(path: Path, name: str, labelled: bool) -> list[_Candidate]:
    columns, rows = sequence_table(read_sheets(path, name), name)
    if labelled and "label" not in columns:
        raise InputError(
            f"{name}: no column of labels; name it 'class', or give a table of labels (--labels)"
        )
    candidates = []
    for number, row in enumerate(rows, 1):
        id, description, text, label, structure = (
            row.cell(columns.get(role))
            for role in ("id", "description", "sequence", "label", "structure")
        )
        check_header(f"{id} {description}", name)
        # As in FASTA, an id is one word.
        record = make_record(id.replace(" ", "_") or f"sequence_{number}", description, text)
        aligned = _align(structure, text, record, name) if not record.skipped else None
        candidates.append(_Candidate(record, label, aligned))
    return candidates


def _align(structure: str, text: str, record: Record, name: str) -> str | None:
    """A string for the whole sequence. FC699's have no letter for a break between segments."""
    if not structure:
        return None
    where = f"{name}: the secondary structure of {quote(record.id)}"
    states = three_states(structure)
    if states is None:
        raise InputError(f"{where} has letters other than H, E, C and DSSP's eight")
    length = len(record.sequence)
    if len(states) == length:
        return states
    if len(states) + record.sequence.count("X") == length and "8" in text:
        letters = iter(states)
        return "".join("C" if residue == "X" else next(letters) for residue in record.sequence)
    raise InputError(f"{where} has {len(states)} letters, but its sequence has {length} residues")


def _relabel(entries: list[Entry], path: Path, name: str) -> list[Entry]:
    ids = IdIndex(entry.id for entry in entries)
    columns, rows = label_table(read_sheets(path, name), ids, name)
    pairs = [
        (id, label)
        for row in rows
        if (id := ids.find(row.cell(columns["id"])))
        and (label := class_name(row.cell(columns["label"])))
    ]
    label_of = _one_label_each(pairs, name)
    return [entry._replace(label=label_of.get(entry.id, "")) for entry in entries]


def _one_label_each(pairs: Iterable[tuple[str, str]], name: str) -> dict[str, str]:
    label_of: dict[str, str] = {}
    for id, label in pairs:
        if label_of.setdefault(id, label) != label:
            raise InputError(
                f"{name}: {quote(id)} has two labels, {quote(label_of[id])} and {quote(label)}"
            )
    return label_of


def _check_size(count: int, name: str) -> None:
    if count > limits.MAX_DATASET_ENTRIES:
        raise LimitError(
            f"{name}: over the limit of {limits.MAX_DATASET_ENTRIES:,} sequences in a dataset"
        )


def _check_labels(entries: list[Entry], name: str) -> None:
    if unlabelled := [quote(entry.id) for entry in entries if not entry.label]:
        raise InputError(f"{name}: no label for {_some(unlabelled)}")
    for entry in entries:
        if len(entry.label) > _LONGEST_LABEL or not entry.label.isprintable():
            raise InputError(
                f"{name}: the label of {quote(entry.id)} is not printable text of at most "
                f"{_LONGEST_LABEL} characters"
            )
    label_of = _one_label_each(((entry.id, entry.label) for entry in entries), name)
    if len(set(label_of.values())) == 1:
        raise InputError(
            f"{name}: only one class, {quote(entries[0].label)}; a dataset needs two or more"
        )


def _identical(entries: list[Entry]) -> Iterator[str]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.sequence].append(entry)
    repeats = [group for group in groups.values() if len(group) > 1]
    conflicts = [group for group in repeats if len({entry.label for entry in group}) > 1]
    for title, found in [("", repeats), (" with different labels", conflicts)]:
        if found:
            names = [_some([entry.id for entry in group], " = ") for group in found]
            yield f"Identical sequences{title}: {_some(names)}"
    counts = Counter(entry.id for entry in entries)
    if repeated := [id for id, count in counts.items() if count > 1]:
        yield f"Repeated ids: {_some(repeated)}"


def _doubtful_classes(entries: list[Entry]) -> Iterator[str]:
    sizes = Counter(entry.label for entry in entries)
    if small := [f"{label} ({size})" for label, size in sizes.items() if size < _SMALL_CLASS]:
        yield f"Classes with under {_SMALL_CLASS} sequences, few to cross-validate: {_some(small)}"
    folded = Counter(label.casefold() for label in sizes)
    if alike := [label for label in sizes if folded[label.casefold()] > 1]:
        yield f"Labels that differ only in case are different classes: {_some(alike)}"


def _some(items: list[str], separator: str = ", ") -> str:
    more = len(items) - _NAMED_IN_A_MESSAGE
    shown = separator.join(items[:_NAMED_IN_A_MESSAGE])
    return f"{shown} and {more:,} more" if more > 0 else shown
