"""PSI-BLAST beside MMseqs2: speed, hits, agreement of scores, and accuracy of GapDPC features.

    python benchmarks/search.py DATA -o benchmarks/results/search.json

DATA holds search/*.fasta.gz, the database, and benchmarks/25PDB.fasta, the queries.
"""

import argparse
import json
import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pscls.features.pssm import GapDPC
from pscls.formats.datasets import read_dataset
from pscls.parallel import thread_map, usable_cores
from pscls.profiles.blosum import blosum62_rows
from pscls.profiles.search import MMseqs, PsiBlast, SearchProfile, register_database

PROGRAMS = ["psiblast", "mmseqs"]


def timed(search: Callable[[], list[SearchProfile]]) -> tuple[list[SearchProfile], dict]:
    start, before = time.perf_counter(), os.times()
    profiles = search()
    seconds, after = time.perf_counter() - start, os.times()
    return profiles, {
        "sequences": len(profiles),
        "seconds": round(seconds, 1),
        "cpu_seconds": round(sum(after[:4]) - sum(before[:4]), 1),
        "share_with_hits": round(float(np.mean([profile.hits for profile in profiles])), 3),
    }


def accuracy(matrices: list[np.ndarray], labels: list[str]) -> float:
    """All 3,600 features and an untuned SVM, so nothing is chosen on the proteins tested."""
    features = np.array([GapDPC().compute(matrix) for matrix in matrices])
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    truth, scores = np.array(labels), []
    for train, test in folds.split(features, truth):
        # The same model as SVC(), whose own kernel is computed far more slowly.
        kernel = rbf_kernel(StandardScaler().fit(features[train]).transform(features))[:, train]
        svm = SVC(kernel="precomputed").fit(kernel[train], truth[train])
        scores.append(svm.score(kernel[test], truth[test]))
    return round(float(np.mean(scores)), 3)


def agreement(first: list[SearchProfile], second: list[SearchProfile]) -> dict:
    both = [(a.scores, b.scores) for a, b in zip(first, second, strict=True) if a.hits and b.hits]
    x, y = (np.concatenate(side).ravel().astype(float) for side in zip(*both, strict=True))
    return {
        "sequences_with_hits_in_both": len(both),
        "correlation": round(float(np.corrcoef(x, y)[0, 1]), 3),
        "mean_absolute_difference": round(float(np.abs(x - y).mean()), 2),
    }


def compare(data: Path, sample_size: int, programs: list[str], folder: Path) -> dict:
    # Gzip files can be joined as they are.
    source = folder / "proteomes.gz"
    source.write_bytes(b"".join(map(Path.read_bytes, sorted(data.glob("search/*.fasta.gz")))))
    database = register_database("proteomes", source, folder)
    entries = read_dataset(data / "benchmarks/25PDB.fasta", "25PDB").entries
    sample = random.Random(0).sample(entries, sample_size)
    sequences, labels = [entry.sequence for entry in sample], [entry.label for entry in sample]

    def by_psiblast(sequence: str) -> SearchProfile:
        return PsiBlast(database).profiles([sequence])[0]

    searches = {
        "psiblast": lambda: list(thread_map(by_psiblast, sequences)),
        "mmseqs": lambda: MMseqs(database).profiles(sequences, threads=usable_cores()),
    }
    result = {
        "cores": usable_cores(),
        "database": {"sequences": database.sequences, "residues": database.residues},
    }
    profiles = []
    for program in programs:
        found, figures = timed(searches[program])
        result[program] = figures | {"accuracy": accuracy([p.scores for p in found], labels)}
        profiles.append(found)
    result["no_search"] = {"accuracy": accuracy(list(map(blosum62_rows, sequences)), labels)}
    if len(profiles) == 2:
        result["agreement"] = agreement(*profiles)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=300, help="how many 25PDB domains")
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    parser.add_argument("-o", "--output", type=argparse.FileType("w"), default="-")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        result = compare(options.data, options.sample, options.programs, Path(folder))
    print(json.dumps(result, indent=2), file=options.output)


if __name__ == "__main__":
    main()
