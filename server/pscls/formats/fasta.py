"""Protein FASTA files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pscls import limits
from pscls.errors import InputError, LimitError
from pscls.formats.text import quote, read_lines
from pscls.sequences import Record, has_words, looks_like_nucleotides, make_record

_WIDTH = 60
_OTHER_FORMATS = {
    r"@\S": "a FASTQ file of reads",
    "<": "a web page or XML",
    "LOCUS ": "a GenBank file",
    "ID   ": "a UniProt or EMBL flat file",
    "HEADER |ATOM  |data_": "a structure file",
    "CLUSTAL": "a Clustal alignment",
    r"\{\\rtf": "a rich text file",
    r"[^\t,;]*[\t,;]": "a table or plain text",
}
# What `cat` makes of a file with no final newline, and an indented header.
_RESIDUES_THEN_HEADER = re.compile(r"([A-Za-z*\s]*)>(.*)")
_BARE_LINE = re.compile(r"[\d\s]*+[A-Za-z*.\s-]*+[\d\s]*+")


def read_fasta(path: Path, name: str) -> Iterator[Record]:
    """Every record in order, normalised. A refusal may come after some have been yielded."""
    return parse_fasta(read_lines(path, name, limits.MAX_DECOMPRESSED_BYTES), name)


def parse_fasta(lines: Iterable[str], name: str) -> Iterator[Record]:
    seen: set[int] = set()  # hashes, since a million ids can be large
    proteins = genes = 0
    for number, (header, body) in enumerate(split_fasta(lines, name), 1):
        if number > limits.MAX_RECORDS:
            raise LimitError(f"{name}: over the limit of {limits.MAX_RECORDS:,} records")
        if header is None:
            record = _bare_record(body, name)
        else:
            check_header(header, name)
            record = make_record(*split_header(header), "\n".join(body))
        if not record.id:
            record = _with_note(record._replace(id=f"sequence_{number}"), "no id in the file")
        if hash(record.id) in seen:
            record = _with_note(record, "repeated id")
        seen.add(hash(record.id))

        if "L" not in record.sequence and looks_like_nucleotides(record.sequence):
            genes += 1
        elif not record.skipped:
            proteins += 1
        if genes >= 1000:
            _refuse_nucleotides(name, genes, proteins)
        yield record
    if not seen:
        raise InputError(f"{name}: the file is empty: it has no sequences")
    _refuse_nucleotides(name, genes, proteins)


def split_fasta(lines: Iterable[str], name: str) -> Iterator[tuple[str | None, list[str]]]:
    """Each header with its lines. Text above the first header has the header None."""
    header: str | None = None
    body: list[str] = []
    size = 0
    for line in lines:
        size += len(line) + 1
        if size > limits.MAX_RECORD_CHARACTERS:
            raise LimitError(
                f"{name}: a record is over the limit of {limits.MAX_RECORD_CHARACTERS:,} "
                "characters, far longer than any protein"
            )
        if ">" in line and (match := _RESIDUES_THEN_HEADER.match(line)):
            body += match[1].split()
            if body or header is not None:
                yield header, body
            header, body, size = match[2], [], 0
        elif line.lstrip()[:1] not in ";#":  # neither blank nor a comment
            if header is None and not _BARE_LINE.fullmatch(line):
                raise _not_fasta(name, (body[0] if body else line).strip())
            body.append(line)
    if body or header is not None:
        yield header, body


def check_header(header: str, name: str) -> None:
    if len(header) > limits.MAX_HEADER_LENGTH:
        raise LimitError(
            f"{name}: the header {quote(header)} is over the limit of "
            f"{limits.MAX_HEADER_LENGTH:,} characters"
        )


def split_header(header: str) -> tuple[str, str]:
    """The id and the description."""
    words = header.strip().split(None, 1)
    return (words[0] if words else ""), (words[1] if len(words) > 1 else "")


def format_fasta(header: str, sequence: str) -> str:
    lines = [sequence[start : start + _WIDTH] for start in range(0, len(sequence), _WIDTH)]
    return "\n".join([">" + " ".join(header.splitlines()), *lines, ""])


def _bare_record(lines: list[str], name: str) -> Record:
    """With no header to vouch for it, text must look like one sequence and nothing else."""
    text = "\n".join(lines)
    record = make_record("", "", text)
    if looks_like_nucleotides(record.sequence):
        return record
    never_in_proteins = sum(map(text.upper().count, "BJOUZ"))
    if record.skipped or has_words(text) or never_in_proteins > len(record.sequence) / 12:
        raise _not_fasta(name, lines[0])
    widths = [len(re.sub(r"[\d\s]", "", line)) for line in lines]
    if not _wrapped([width for width in widths if width]):
        raise InputError(
            f"{name}: the lines are not those of one wrapped sequence, and there is no FASTA "
            "header; put a line such as '>name' above each sequence"
        )
    return record


def _wrapped(widths: list[int]) -> bool:
    *full, last = widths
    if not full:
        return True
    width = full[0]
    return set(full) == {width} and width >= max(30, last) and (len(full) > 1 or width % 10 == 0)


def _not_fasta(name: str, line: str) -> InputError:
    for start, kind in _OTHER_FORMATS.items():
        if re.match(start, line):
            return InputError(f"{name}: this looks like {kind}, not protein FASTA")
    return InputError(
        f"{name}: not protein FASTA: it starts with {quote(line)}, "
        "which is neither a '>' header nor a protein sequence"
    )


def _refuse_nucleotides(name: str, genes: int, proteins: int) -> None:
    if genes > 10 * proteins:
        raise InputError(
            f"{name}: these are nucleotides (DNA or RNA), not proteins; translate them first"
        )


def _with_note(record: Record, note: str) -> Record:
    return record._replace(note=f"{record.note}; {note}" if record.note else note)
