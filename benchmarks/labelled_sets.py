"""The labelled datasets as feature matrices, for reproduce.py, transfer.py and peers.py.

The data folder holds benchmarks/original/{25PDB.csv,FC699.csv,1189.txt,D640.txt},
benchmarks/25PDB-psiblast.npz and scope/astral-2.06-40.fa.gz. Encoder output is kept in the cache
folder under its recipe, so a changed encoder is run again.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from pscls.classes import SCOP_CLASSES
from pscls.encoder import ENCODERS, Encoder
from pscls.formats.datasets import read_dataset
from pscls.formats.structure import states
from pscls.methods import Method
from pscls.parallel import thread_map
from pscls.recipe import content_key
from pscls.sequences import digest

BENCHMARKS = ("25PDB", "1189", "D640", "FC699")
PSIBLAST = "25PDB-psiblast"
SCOPE = "SCOPe-2.06-40"
FILES = {
    "25PDB": "benchmarks/original/25PDB.csv",
    "1189": "benchmarks/original/1189.txt",
    "D640": "benchmarks/original/D640.txt",
    "FC699": "benchmarks/original/FC699.csv",
    SCOPE: "scope/astral-2.06-40.fa.gz",
}


@dataclass
class Proteins:
    sequences: list[str]
    labels: list[str]
    imported: dict[str, list]
    """Profiles that came with the dataset, by kind."""

    @classmethod
    def read(cls, data: Path, name: str) -> "Proteins":
        if name == PSIBLAST:
            arrays = np.load(data / "benchmarks" / f"{name}.npz")
            sequences = arrays["sequences"].tolist()
            pssms = np.split(arrays["scores"], np.cumsum(list(map(len, sequences)))[:-1])
            return cls(sequences, [SCOP_CLASSES[c] for c in arrays["classes"]], {"pssm": pssms})
        entries = read_dataset(data / FILES[name], name).entries
        return cls(
            [entry.sequence for entry in entries],
            [entry.label for entry in entries],
            {"structure": [entry.structure for entry in entries]},
        )

    @property
    def groups(self) -> list[str]:
        return list(map(digest, self.sequences))

    def features(self, method: Method, cache: Path) -> np.ndarray:
        return np.hstack(
            [
                np.array(list(map(family.compute, self._profiles(family.reads, method, cache))))
                for family in method.feature_families()
            ]
        )

    def _profiles(self, kind: str, method: Method, cache: Path) -> list:
        if kind == "sequence":
            return self.sequences
        if {"pssm": method.pssm_source, "structure": method.structure_source}.get(
            kind
        ) == "imported":
            return self.imported[kind]
        encoder = ENCODERS[method.encoder if kind == "embedding" else "full"]
        folder = cache / content_key([encoder.name, encoder.recipe("embedding").key])[:16]
        folder.mkdir(parents=True, exist_ok=True)
        distinct = list(dict.fromkeys(self.sequences))
        found = dict(
            zip(distinct, thread_map(partial(_read, encoder, folder), distinct), strict=True)
        )
        profiles = [found[sequence][kind] for sequence in self.sequences]
        return list(map(states, profiles)) if kind == "structure" else profiles


def _read(encoder: Encoder, folder: Path, sequence: str) -> dict[str, np.ndarray]:
    path = folder / f"{digest(sequence)}.npz"
    if not path.exists():
        reading = encoder.read(sequence)
        profiles = {"embedding": reading.pooled(0, len(sequence))}
        if encoder.name == "full":
            profiles |= {"pssm": reading.pssm(), "structure": reading.structure()}
        np.savez(unfinished := path.with_suffix(".part.npz"), **profiles)
        unfinished.rename(path)
    return dict(np.load(path))
