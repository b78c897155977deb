"""The sequence databases that PSI-BLAST and MMseqs2 search."""

import hashlib
import math
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Self

from pscls.errors import InputError, SetupError
from pscls.formats.fasta import split_fasta
from pscls.formats.text import read_lines
from pscls.profiles.programs import Workspace, installed, time_limit, workspace
from pscls.sequences import looks_like_nucleotides, make_record

_BLAST_SUFFIXES = (".pal", ".pin", ".phr", ".psq", ".pdb")
_BLAST_SIZE = re.compile(r"([\d,]+) sequences; ([\d,]+) total residues")


@dataclass(frozen=True)
class SearchDatabase:
    name: str
    checksum: str
    sequences: int
    residues: int
    blast: str | None
    """The path that BLAST knows it by, or None if it was not built for BLAST."""
    mmseqs: str | None
    folder: str | None
    """Where it was built; None for an existing BLAST database, whose files are not ours."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(**values)

    def remove_files(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    def check_unchanged(self) -> None:
        """An existing BLAST database can be updated in place, under profiles that name it."""
        if self.folder is None and self.blast and _in_place(self.name, self.blast) != self:
            raise SetupError(
                f"The search database {self.name!r} has changed since it was registered. "
                "Register it again."
            )


def register_database(name: str, source: Path, folder: Path) -> SearchDatabase:
    """Build from a FASTA file, in a new subfolder of `folder`, or describe a BLAST database."""
    source = source.absolute()
    if source.suffix in _BLAST_SUFFIXES and source.is_file():
        return _in_place(name, str(source.with_suffix("")))
    if not source.is_file():
        if not any(Path(f"{source}{suffix}").is_file() for suffix in _BLAST_SUFFIXES):
            raise InputError(f"{source.name}: no such FASTA file or protein BLAST database")
        return _in_place(name, str(source))
    if not (installed("makeblastdb") or installed("mmseqs")):
        raise SetupError(
            "Neither PSI-BLAST nor MMseqs2 is installed (Debian's ncbi-blast+ and mmseqs2)."
        )
    folder.mkdir(parents=True, exist_ok=True)
    own = Path(mkdtemp(prefix="db-", dir=folder)).absolute()
    try:
        return _build(name, source, own)
    except BaseException:
        shutil.rmtree(own)
        raise


def blast_argument(path: str) -> str:
    """BLAST reads -db as a list of names, split at spaces outside quotes."""
    return f'"{path}"'


def _build(name: str, source: Path, folder: Path) -> SearchDatabase:
    fasta = folder / "proteins.fasta"
    checksum, sequences, residues = _write_normalised(source, fasta)
    space = Workspace(folder, time_limit(10_000, residues))
    blast = mmseqs = None
    if installed("makeblastdb"):
        space.run("makeblastdb", "-in", fasta.name, "-dbtype", "prot", "-out", "blast")
        blast = str(folder / "blast")
    if installed("mmseqs"):
        space.run("mmseqs", "createdb", fasta.name, "mmseqs", "--dbtype", 1)
        mmseqs = str(folder / "mmseqs")
    fasta.unlink()
    return SearchDatabase(name, checksum, sequences, residues, blast, mmseqs, str(folder))


def _write_normalised(source: Path, target: Path) -> tuple[str, int, int]:
    """The limits on a submission do not apply: UniRef has hundreds of millions of records."""
    checksum = hashlib.sha256()
    sequences = residues = 0
    with target.open("wb") as fasta:
        for header, body in split_fasta(read_lines(source, source.name, math.inf), source.name):
            record = make_record("", "", "\n".join(body))
            if header is None or record.skipped or looks_like_nucleotides(record.sequence):
                continue
            entry = f">{sequences}\n{record.sequence}\n".encode()
            fasta.write(entry)
            checksum.update(entry)
            sequences += 1
            residues += len(record.sequence)
    if not sequences:
        raise InputError(f"{source.name}: no protein sequences in FASTA format")
    return checksum.hexdigest(), sequences, residues


def _in_place(name: str, path: str) -> SearchDatabase:
    """Its title, size and build time stand for its content, which is too large to read."""
    with workspace(time_limit(0, 0)) as space:
        info = space.run("blastdbcmd", "-db", blast_argument(path), "-dbtype", "prot", "-info")
    if not (size := _BLAST_SIZE.search(info)):
        raise SetupError(f"blastdbcmd does not give the size of the database {name!r}")
    sequences, residues = (int(number.replace(",", "")) for number in size.groups())
    checksum = hashlib.sha256(
        info.partition("BLASTDB Version")[0].partition("Volumes:")[0].encode()
    )
    return SearchDatabase(name, checksum.hexdigest(), sequences, residues, path, None, None)
