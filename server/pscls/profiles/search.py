"""PSSMs from a database search, by PSI-BLAST or by MMseqs2."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from pscls.errors import InputError, SetupError
from pscls.formats.pssm import parse_pssms
from pscls.profiles.blosum import blosum62_rows
from pscls.profiles.databases import SearchDatabase, blast_argument, register_database
from pscls.profiles.mmseqs import LENGTH_OPTION, create_database, keys_with_hits
from pscls.profiles.programs import Tick, no_tick, time_limit, workspace
from pscls.recipe import Recipe
from pscls.sequences import AMINO_ACIDS

__all__ = ["MMseqs", "PsiBlast", "SearchDatabase", "SearchProfile", "register_database"]

# As in Liu et al. 2016.
ITERATIONS = 3
E_VALUE = 0.001
# MMseqs2's default.
_SENSITIVITY = 5.7


class SearchProfile(NamedTuple):
    scores: np.ndarray
    """(L, 20) int8 in half bits, in the order of `AMINO_ACIDS`."""
    hits: bool
    """False when the search found nothing, and the scores are rows of BLOSUM62."""


@dataclass(frozen=True)
class PsiBlast:
    database: SearchDatabase
    # psiblast keeps only its last query's PSSM, so each sequence is a run of its own.
    batch_size: ClassVar[int] = 1

    def recipe(self) -> Recipe:
        return _recipe("psiblast", self.database)

    def profiles(
        self, sequences: list[str], *, threads: int = 1, tick: Tick = no_tick
    ) -> list[SearchProfile]:
        if self.database.blast is None:
            raise _not_built(self.database, "PSI-BLAST")
        self.database.check_unchanged()
        return [self._profile(each, self.database.blast, threads, tick) for each in sequences]

    def _profile(self, sequence: str, database: str, threads: int, tick: Tick) -> SearchProfile:
        with workspace(time_limit(len(sequence), self.database.residues), tick) as space:
            space.write_fasta("query", [sequence])
            space.run(
                "psiblast",
                *("-query", "query", "-db", blast_argument(database), "-num_threads", threads),
                *("-num_iterations", ITERATIONS, "-evalue", E_VALUE, "-inclusion_ethresh", E_VALUE),
                *("-out_ascii_pssm", "pssm", "-save_pssm_after_last_round"),
                *("-out", "hits", "-outfmt", "6 evalue"),
            )
            pssm, hits = space.folder / "pssm", space.folder / "hits"
            if not hits.exists():
                raise _unusable("psiblast")
            if not (text := pssm.read_text() if pssm.exists() else ""):
                return SearchProfile(blosum62_rows(sequence), hits=False)
        try:
            (profile,) = parse_pssms(text.splitlines(), "psiblast")
        except (InputError, ValueError) as error:
            raise _unusable("psiblast") from error
        if profile.residues != sequence:
            raise _unusable("psiblast")
        return SearchProfile(profile.values, hits=True)


@dataclass(frozen=True)
class MMseqs:
    database: SearchDatabase
    # Each round of a call indexes the whole database, whatever the number of queries.
    batch_size: ClassVar[int] = 2000

    def recipe(self) -> Recipe:
        return _recipe("mmseqs", self.database, sensitivity=_SENSITIVITY)

    def profiles(
        self, sequences: list[str], *, threads: int = 1, tick: Tick = no_tick
    ) -> list[SearchProfile]:
        target = self.database.mmseqs
        if target is None:
            raise _not_built(self.database, "MMseqs2")
        if not sequences:
            return []
        seconds = time_limit(sum(map(len, sequences)), self.database.residues)
        with workspace(seconds, tick) as space:
            create_database(space, "query", sequences)
            cutoffs = ("-e", E_VALUE, "--e-profile", E_VALUE, "--threads", threads)
            space.run(
                *("mmseqs", "search", "query", target, "hits", "tmp", *cutoffs, *LENGTH_OPTION),
                *("--num-iterations", ITERATIONS, "-s", _SENSITIVITY, "-a"),
            )
            # PSI-BLAST's PSSMs are neither masked nor corrected for local composition.
            uncorrected = ("--comp-bias-corr", 0)
            space.run(
                *("mmseqs", "result2profile", "query", target, "hits", "profiles", *cutoffs),
                *("--mask-profile", 0, *uncorrected),
            )
            space.run(
                *("mmseqs", "profile2pssm", "profiles", "pssms", "--threads", 1),
                *(*uncorrected, *LENGTH_OPTION),
            )
            try:
                found = keys_with_hits(space, "hits")
                scores = _parse_mmseqs((space.folder / "pssms").read_text())
            except (OSError, ValueError) as error:
                raise _unusable("mmseqs") from error
        if any(len(scores.get(key, [])) != len(sequences[key]) for key in found):
            raise _unusable("mmseqs")
        return [
            SearchProfile(scores[key] if key in found else blosum62_rows(sequence), key in found)
            for key, sequence in enumerate(sequences)
        ]


def _parse_mmseqs(text: str) -> dict[int, np.ndarray]:
    scores = {}
    for block in text.split("Query profile of sequence ")[1:]:
        key, header, *rows = block.strip("\0\n").splitlines()
        columns = [header.split().index(letter) for letter in AMINO_ACIDS]
        scores[int(key)] = np.loadtxt(rows, np.int8, usecols=columns, ndmin=2)
    return scores


def _recipe(stage: str, database: SearchDatabase, **more: float) -> Recipe:
    parameters = {"iterations": ITERATIONS, "e_value": E_VALUE, "database": database.checksum}
    return Recipe(stage, 1, parameters | more)


def _not_built(database: SearchDatabase, program: str) -> SetupError:
    return SetupError(
        f"The search database {database.name!r} was not built for {program}. "
        f"With {program} installed, register it again from a FASTA file."
    )


def _unusable(program: str) -> SetupError:
    return SetupError(f"{program} ended without an error, but its output is missing or incomplete")
