"""Train `esm` on SCOPe without the benchmarks' homologs, and test it on each benchmark.

    python benchmarks/transfer.py DATA CACHE

DATA and CACHE are as in labelled_sets.py. It needs MMseqs2. Results go to
benchmarks/results/transfer.json.
"""

import argparse
from itertools import compress
from pathlib import Path

from harness import save
from labelled_sets import BENCHMARKS, SCOPE, Proteins

from pscls.evaluation.captions import percent
from pscls.evaluation.protocols import evaluate_model
from pscls.methods import Method
from pscls.models.training import train
from pscls.profiles.homology import related


def without_homologs(scope: Proteins, tests: list[Proteins]) -> Proteins:
    """One set serves all benchmarks: their classes, less the relatives of any of them."""
    classes = {label for test in tests for label in test.labels}
    homologous = related(scope.sequences, sorted({s for test in tests for s in test.sequences}))
    kept = [label in classes and not h for label, h in zip(scope.labels, homologous, strict=True)]
    return Proteins(list(compress(scope.sequences, kept)), list(compress(scope.labels, kept)), {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    tests = {name: Proteins.read(arguments.data, name) for name in BENCHMARKS}
    training = without_homologs(Proteins.read(arguments.data, SCOPE), list(tests.values()))
    save("transfer.json", "training domains", len(training.labels))
    # A search is not symmetric, so it is run the other way too, and what it finds is not scored.
    still_related = {name: related(t.sequences, training.sequences) for name, t in tests.items()}
    for encoder in ("fast", "accurate"):
        method, results = Method.named("esm", encoder=encoder), {}
        features = training.features(method, arguments.cache)
        model = train(method, features, training.labels, training.groups)
        for name, test in tests.items():
            features = test.features(method, arguments.cache)
            found = evaluate_model(model, features, test.labels, still_related[name])
            results[name] = {
                "accuracy": percent(found.accuracy),
                "of": still_related[name].count(False),
                "not scored": sum(still_related[name]),
            }
        save("transfer.json", encoder, results)


if __name__ == "__main__":
    main()
