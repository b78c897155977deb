"""What a protein sequence is here: its normal form, its digest, and when it is skipped."""

import hashlib
import re
import string
from typing import NamedTuple

from pscls.limits import MAX_SEQUENCE_LENGTH, MIN_SEQUENCE_LENGTH

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
"""In PSI-BLAST's order, which is that of a PSSM's columns."""

NEAREST = {"U": "C", "O": "K", "B": "D", "Z": "E", "J": "L", "*": "X"}

_STANDARD = AMINO_ACIDS.encode()
_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_LAYOUT = (string.whitespace + string.digits + "-.~").encode()
_NORMAL = bytes(
    code if code in _STANDARD else ord(NEAREST.get(chr(code), "X")) for code in range(256)
)
_INVISIBLE = re.compile(r"[^\S\n]|[\u00ad\u200b-\u200f\u2060]")
_STRANGE = re.compile(r"[^A-Za-z0-9\s*.~-]", re.ASCII)
_SEGMENT_BREAK = re.compile(r"8(?:(?<=[A-Za-z]8)|(?=[A-Za-z]))")
_POSITION_NUMBER = re.compile(r"[0-79]|88")
_SHORT_WORD = re.compile(r"\b[A-Za-z]{2,9}[ \t]+[A-Za-z]")
_THREE_LETTER_CODES = re.compile(
    rb"(?:ALA|ARG|AS[NPX]|CYS|GL[NUXY]|HIS|ILE|LEU|LYS|MET|PHE|PRO|SE[CR]|THR|TRP|TYR|VAL|XAA|TER)+"
)
_MOST_UNKNOWN = 0.8
# Shorter runs of A, C, G and T occur as peptides.
_SHORTEST_GENE = 50


class Record(NamedTuple):
    """One input record. `note` says why it is skipped, or what was changed in it."""

    id: str
    description: str
    sequence: str
    note: str = ""
    skipped: bool = False


def digest(sequence: str) -> str:
    """The SHA-256 of a normalised sequence."""
    return hashlib.sha256(sequence.encode()).hexdigest()


def make_record(id: str, description: str, text: str) -> Record:
    """Normalise `text`, a sequence as it was typed, to the 20 amino acids and X."""
    notes = []
    if not text.isascii():
        text = _INVISIBLE.sub(" ", text)
    if "8" in text and not _POSITION_NUMBER.search(text):
        # Some published benchmarks join a domain's segments with an 8 where ASTRAL has an X.
        text, breaks = _SEGMENT_BREAK.subn("X", text)
        notes += ["8 read as a break between segments"] if breaks else []
    letters = text.encode("ascii", "replace").translate(_UPPER, _LAYOUT).rstrip(b"*")
    unusual = letters.translate(None, _STANDARD)
    sequence = (letters.translate(_NORMAL) if unusual else letters).decode()
    if reason := _reason_to_skip(text, letters, unusual):
        return Record(id, description, sequence, reason, skipped=True)
    if unusual:
        notes += [f"{rare} read as {to}" for rare, to in NEAREST.items() if ord(rare) in unusual]
        notes += [f"{unusual.count(b'X')} unknown (X)"] if b"X" in unusual else []
    return Record(id, description, sequence, "; ".join(notes))


def looks_like_nucleotides(sequence: str) -> bool:
    """Whether a normalised sequence is nine tenths A, C, G, T and N, with three or more bases."""
    others = sequence.encode().translate(None, b"ACGTN")
    known = len(sequence) - others.count(b"X")
    return (
        len(others) - others.count(b"X") <= known / 10
        and sum(base in sequence for base in "ACGT") >= 3
    )


def has_words(text: str) -> bool:
    """Whether spaces cut `text` as they cut prose. A sequence comes whole or in blocks of ten."""
    return bool(_SHORT_WORD.search(text))


def _reason_to_skip(text: str, letters: bytes, unusual: bytes) -> str:
    length = len(letters)
    if unusual and (strange := sorted(set(_STRANGE.findall(text)))):
        return f"characters that no sequence has: {''.join(strange[:10])!r}"
    if not length:
        return "no sequence"
    if length < MIN_SEQUENCE_LENGTH:
        return f"shorter than {MIN_SEQUENCE_LENGTH} residues"
    if length > MAX_SEQUENCE_LENGTH:
        return f"longer than {MAX_SEQUENCE_LENGTH:,} residues"
    if _THREE_LETTER_CODES.fullmatch(letters):
        return "three-letter codes; write one letter for each residue"
    if unusual:
        unknown = unusual.count(b"X") + unusual.count(b"*")
        if unknown > _MOST_UNKNOWN * length:
            return "nearly all residues are unknown (X)"
        if len(unusual) - unknown > length / 25 and has_words(text):
            return "words, not a sequence"
    if b"L" not in letters and length >= _SHORTEST_GENE:
        if set(letters) == set(b"HEC"):
            return "secondary structure, not a sequence"
        if looks_like_nucleotides(letters.translate(_NORMAL).decode()):
            return "nucleotides, not a protein"
    return ""
