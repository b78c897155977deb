"""Time the papers' steps beside the usual tools, and check that both give the same answer.

    python benchmarks/peers.py DATA CACHE [gapdpc|rfe|rfe_psiblast|grid|jackknife|memory ...]

DATA and CACHE are as in labelled_sets.py. `gapdpc` needs pssmpro. Results are merged into
benchmarks/results/peers.json; the exit status is 1 if any answer differs from its peer's.
"""

import argparse
import json
import sys
import time
from functools import cached_property
from pathlib import Path

import numpy as np
from labelled_sets import PSIBLAST, SCOPE, Proteins
from reproduce import RESULTS, Meter, in_a_fresh_process
from scipy.special import expit
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from pscls.features.pssm import GapDPC
from pscls.methods import Method
from pscls.models import svm
from pscls.models.choices import scaling
from pscls.models.machine import class_scores, standardise
from pscls.models.splits import stratified_folds
from pscls.models.training import train
from pscls.models.work import THREADS
from pscls.parallel import usable_cores
from pscls.selection import SvmRfe

METHOD = Method.named("gapdpc")
PAPERS_K = 460
NAMES = ("gapdpc", "rfe", "rfe_psiblast", "grid", "jackknife", "memory")


def side_by_side(task: str, ours, peer, same=np.array_equal) -> dict:
    """Run each once."""
    seconds, answers = [], []
    for function in ours, peer:
        start = time.perf_counter()
        answers.append(function())
        seconds.append(time.perf_counter() - start)
    return {
        "task": task,
        "seconds": round(seconds[0], 3),
        "peer_seconds": round(seconds[1], 1),
        "times_faster": round(seconds[1] / seconds[0], 1),
        "same_answer": bool(same(*answers)),
    }


def measure_training(X: np.ndarray, labels: list[str], groups: list[str]) -> dict:
    meter = Meter()
    model = train(Method.named("esm"), X, labels, groups, progress=meter)
    size = round(len(model.to_bytes()) / 1e6)
    return {"task": f"train esm on {X.shape}", **meter.read(), "file_mb": size}


class Comparisons:
    """Unless they name another, the matrix is 25PDB's GapDPC from the language model's profiles."""

    def __init__(self, data: Path, cache: Path):
        self.data, self.cache = data, cache

    def standardised(self, dataset: str, source: str) -> tuple[np.ndarray, np.ndarray]:
        proteins = Proteins.read(self.data, dataset)
        X = proteins.features(Method.named("gapdpc", pssm_source=source), self.cache)
        return standardise(X, *scaling(X)), np.unique(proteins.labels, return_inverse=True)[1]

    @cached_property
    def selected(self) -> tuple[np.ndarray, np.ndarray]:
        Z, y = self.standardised("25PDB", "lm")
        return np.ascontiguousarray(SvmRfe(PAPERS_K).fit_transform(Z, y)), y

    def gapdpc(self) -> dict:
        from pssmpro.features import k_separated_bigrams_pssm

        pssms = Proteins.read(self.data, PSIBLAST).imported["pssm"][::20]
        family = GapDPC(raw_sums=True)
        # pssmpro reads a file's columns 21 to 40, and divides its sums by 10,000.
        tables = [np.pad(expit(pssm.astype(float)), ((0, 0), (21, 0))) for pssm in pssms]
        steps = range(1, family.max_gap + 2)
        return side_by_side(
            f"every 20th PSI-BLAST profile of 25PDB ({len(pssms)}), gaps 0 to 8",
            lambda: [family.compute(pssm) for pssm in pssms],
            lambda: [np.hstack([k_separated_bigrams_pssm(t, s) for s in steps]) for t in tables],
            lambda ours, peer: np.allclose(ours, np.multiply(peer, 10_000), rtol=1e-6),
        )

    def rfe_psiblast(self) -> dict:
        return self.rfe(PSIBLAST, "imported")

    def rfe(self, dataset: str = "25PDB", source: str = "lm") -> dict:
        Z, y = self.standardised(dataset, source)
        schedule = {"n_features_to_select": 10, "step": 100}
        return side_by_side(
            f"{Z.shape} down to 10 features, 100 a round",
            lambda: SvmRfe(**schedule).fit(Z, y).ranking_,
            lambda: RFE(SVC(kernel="linear"), **schedule).fit(Z, y).ranking_,
        )

    def grid(self) -> dict:
        Z, y = self.selected
        grid = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(-15, 4, 2)}
        folds = PredefinedSplit(stratified_folds(y, METHOD.grid_folds, METHOD.seed))
        search = GridSearchCV(SVC(), grid, cv=folds, n_jobs=usable_cores(), refit=False)
        return side_by_side(
            f"{Z.shape}, 11 x 10 settings, 5 folds",
            lambda: svm.tune(Z, y, METHOD, False, THREADS),
            lambda: search.fit(Z, y).best_params_,
            lambda ours, peer: ours == (peer["C"], peer["gamma"]),
        )

    def jackknife(self) -> dict:
        Z, y = self.selected
        setting = svm.tune(Z, y, METHOD, False, THREADS)
        rows, peer = np.arange(len(y)), SVC(C=setting.c, gamma=setting.gamma)
        return side_by_side(
            f"{Z.shape}, C = {setting.c:g}, gamma = {setting.gamma:g}",
            lambda: svm.leave_out(Z, y, rows, rows, setting, THREADS),
            lambda: cross_val_predict(peer, Z, y, cv=LeaveOneOut(), n_jobs=usable_cores()),
            lambda ours, peer: (class_scores("svm", ours, y.max() + 1).argmax(1) == peer).all(),
        )

    def memory(self) -> dict:
        proteins = Proteins.read(self.data, SCOPE)
        X = proteins.features(Method.named("esm"), self.cache)
        return in_a_fresh_process(measure_training, X, proteins.labels, proteins.groups)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("names", nargs="*", default=NAMES)
    arguments = parser.parse_args()
    comparisons, path = Comparisons(arguments.data, arguments.cache), RESULTS / "peers.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    for name in arguments.names:
        results[name] = getattr(comparisons, name)() | {"cores": usable_cores()}
        print(name, results[name], file=sys.stderr)
        path.write_text(json.dumps(results, indent=2) + "\n")
    return not all(result.get("same_answer", True) for result in results.values())


if __name__ == "__main__":
    sys.exit(main())
