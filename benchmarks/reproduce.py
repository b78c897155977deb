"""Run the papers' methods and `esm` on the four benchmarks, by jackknife.

    python benchmarks/reproduce.py DATA CACHE [--only REGEX]

DATA and CACHE are as in labelled_sets.py. As each run finishes, it replaces its row in
benchmarks/results/reproduction.tsv and in the reference results that ship with pscls. Linux only,
for the peak memory.
"""

import argparse
import csv
import json
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled_sets import BENCHMARKS, PSIBLAST, Proteins

from pscls import __version__
from pscls.evaluation import reference
from pscls.evaluation.captions import percent, protocol_name
from pscls.evaluation.protocols import evaluate
from pscls.evaluation.result import PROTOCOLS, Evaluation
from pscls.formats.tables import table_lines
from pscls.methods import Method

RESULTS = Path(__file__).parent / "results"
TABLE = RESULTS / "reproduction.tsv"
SHIPPED = Path(reference.__file__).with_name(reference.MEASURED_FILE)


class Run(NamedTuple):
    dataset: str
    method: Method
    profiles: str
    protocol: str
    shuffled: bool = False

    @property
    def name(self) -> str:
        words = [self.dataset, self.method.name, self.profiles, self.protocol]
        return "_".join(words + ["shuffled"] * self.shuffled)

    @property
    def cells(self) -> dict[str, str]:
        return {
            "dataset": self.dataset,
            "method": self.method.name,
            "profiles": self.profiles,
            "protocol": protocol_name(self.protocol, self.shuffled),
        }

    def is_in(self, row: dict[str, str]) -> bool:
        return self.cells.items() <= row.items()


def plan() -> list[Run]:
    psiblast = PSIBLAST, Method.named("gapdpc", pssm_source="imported"), "psiblast"
    psipred = Method.named("forest", structure_source="imported"), "psipred"
    papers = [psiblast, ("25PDB", *psipred), ("FC699", *psipred)]
    papers += [(d, Method.named(name), "lm") for name in ("gapdpc", "forest") for d in BENCHMARKS]
    esm = {name: Method.named("esm", encoder=name) for name in ("fast", "full", "accurate")}
    return [
        *(Run(*paper, protocol) for paper in papers for protocol in PROTOCOLS),
        *(Run(d, method, name, "nested") for name, method in esm.items() for d in BENCHMARKS),
        *(Run(*paper, how, True) for paper in papers if paper[0] == "D640" for how in PROTOCOLS),
        Run("D640", esm["fast"], "fast", "nested", shuffled=True),
    ]


class Meter:
    """A `Progress` that measures a computation, and the process that it runs in."""

    def __init__(self) -> None:
        self.times = [time.perf_counter()]

    def __call__(self, stage: str, done: int, total: int) -> None:
        self.times.append(time.perf_counter())

    def read(self) -> dict[str, float]:
        times = [*self.times, time.perf_counter()]
        peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        return {
            "seconds": round(times[-1] - times[0], 1),
            "longest_silence": round(float(np.diff(times).max()), 1),
            "peak_mb": round(int(peak) * 1024 / 1e6),
        }


def in_a_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measure(run: Run, X: np.ndarray, labels: list[str], groups: list[str]) -> tuple:
    meter = Meter()
    options = {"protocol": run.protocol, "shuffle_labels": run.shuffled, "progress": meter}
    return evaluate(run.method, X, labels, groups, **options), meter.read()


def publish(run: Run, found: Evaluation, cost: dict[str, float]) -> None:
    """Put one run into the table and the shipped results, in place of an earlier one."""
    ks = sorted(chosen["k"] for chosen in found.chosen)
    row = run.cells | {
        "accuracy": percent(found.accuracy),
        "interval": "-".join(map(percent, found.interval)),
        "chance": percent(found.chance),
        "k": "-".join(map(str, dict.fromkeys([ks[0], ks[-1]]))),
        **cost,
    }
    with TABLE.open() as file:
        rows = [old for old in csv.DictReader(file, delimiter="\t") if not run.is_in(old)]
    cells = sorted(list(each.values()) for each in [*rows, row])
    TABLE.write_text("".join(table_lines(list(row), cells, "tsv")))
    if not run.shuffled:
        evaluation = vars(found.without_proteins())
        new = {"dataset": run.dataset, "software": f"pscls {__version__}", "evaluation": evaluation}
        runs = {_identity(each): each for each in [*json.loads(SHIPPED.read_text()), new]}
        SHIPPED.write_text("[\n" + ",\n".join(map(json.dumps, runs.values())) + "\n]\n")


def _identity(shipped: dict) -> str:
    entry = reference.Entry.measured(
        shipped["dataset"], Evaluation.from_dict(shipped["evaluation"])
    )
    return repr((entry.dataset, entry.method, entry.protocol, entry.sources))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--only", default="", help="matches names like 1189_gapdpc_lm_nested")
    arguments = parser.parse_args()
    for run in plan():
        if re.search(arguments.only, run.name):
            proteins = Proteins.read(arguments.data, run.dataset)
            X = proteins.features(run.method, arguments.cache)
            found, cost = in_a_fresh_process(measure, run, X, proteins.labels, proteins.groups)
            publish(run, found, cost)
            print(run.name, percent(found.accuracy), cost, file=sys.stderr)


if __name__ == "__main__":
    main()
