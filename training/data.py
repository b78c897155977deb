"""The data folder's files, and which part of each is kept out of training."""

import csv
import gzip
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pscls.classes import SCOP_CLASSES
from pscls.formats.fasta import read_fasta
from pscls.sequences import Record, make_record

CLASSES = list(SCOP_CLASSES.values())
BENCHMARKS = ("25PDB", "1189", "D640", "FC699")
TEST_PROTEOMES = ("E.coli", "S.typhimurium", "S.cerevisiae")
VALIDATION_PROTEOMES = ("K.stuttgartiensis",)


def percentile(name: str) -> int:
    """A number below 100 that is as good as random, and the same on every machine."""
    return zlib.crc32(name.encode()) % 100


def class_index(letter: str) -> int:
    return list(SCOP_CLASSES).index(letter)


class Domain(NamedTuple):
    id: str
    sccs: str
    """Class, fold, superfamily and family, such as a.1.1.2."""
    place: str
    """Chain and residue numbers, such as A:1-120."""
    sequence: str

    @property
    def label(self) -> int:
        return class_index(self.sccs[0])

    @property
    def fold(self) -> str:
        return self.sccs.rsplit(".", 2)[0]

    @property
    def superfamily(self) -> str:
        return self.sccs.rsplit(".", 1)[0]

    @property
    def split(self) -> str:
        """Whole superfamilies are set aside first, then single domains at random."""
        if (draw := percentile(self.superfamily)) < 7:
            return "test-superfamily" if draw < 4 else "validation-superfamily"
        if (draw := percentile(self.id)) < 20:
            return "test" if draw < 10 else "validation"
        return "train"

    @property
    def role(self) -> str:
        """train, validation or test."""
        return self.split.removesuffix("-superfamily")


class Chain(NamedTuple):
    id: str
    sequence: str
    states: str
    mask: str


class Placement(NamedTuple):
    """Where a SCOPe domain, or a relative of it, lies in a protein."""

    start: int
    end: int
    domain: Domain


@dataclass(frozen=True)
class Data:
    folder: Path

    @cached_property
    def domains(self) -> dict[str, Domain]:
        domains = {}
        for record in self.records("scope/astral-2.06-40.fa.gz"):
            sccs, place = record.description.split()[:2]
            domains[record.id] = Domain(record.id, sccs, place.strip("()"), record.sequence)
        return domains

    @cached_property
    def proteomes(self) -> dict[str, list[Record]]:
        paths = sorted(self.folder.glob("search/*.fasta.gz"))
        return {p.name.split("-")[1].removesuffix(".fasta.gz"): self.records(p) for p in paths}

    @cached_property
    def region_proteins(self) -> dict[str, str]:
        return {record.id: record.sequence for record in self.records("regions/proteins.fasta")}

    @cached_property
    def placements(self) -> dict[str, list[Placement]]:
        """The known domains of `region_proteins`."""
        placements = defaultdict(list)
        with (self.folder / "regions/domains.tsv").open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                placed = Placement(
                    int(row["start"]) - 1, int(row["end"]), self.domains[row["domain"]]
                )
                placements[row["protein"]].append(placed)
        return dict(placements)

    def benchmark(self, name: str) -> list[Record]:
        return self.records(f"benchmarks/{name}.fasta")

    def chains(self, name: str) -> list[Chain]:
        with gzip.open(self.folder / f"secondary_structure/{name}.tsv.gz", "rt") as file:
            chains = [Chain(**row) for row in csv.DictReader(file, delimiter="\t")]
        return [c._replace(sequence=make_record(c.id, "", c.sequence).sequence) for c in chains]

    def records(self, name: str | Path) -> list[Record]:
        path = self.folder / name
        return [record for record in read_fasta(path, path.name) if not record.skipped]
