"""Run the papers' methods and `esm` on the four benchmarks, by jackknife.

    python benchmarks/reproduce.py DATA CACHE [--only REGEX]

DATA is as in labelled_sets.py. Each run is kept in CACHE as it finishes, so a second call resumes;
empty CACHE/runs after changing the library. It writes benchmarks/results/reproduction.tsv and the
reference results that ship with pscls. Linux only, for the peak memory.
"""

import argparse
import json
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled_sets import PSIBLAST, Proteins

from pscls import __version__
from pscls.evaluation import reference
from pscls.evaluation.captions import percent, protocol_name
from pscls.evaluation.protocols import evaluate
from pscls.evaluation.result import PROTOCOLS, Evaluation
from pscls.formats.tables import table_lines
from pscls.methods import Method

BENCHMARKS = ("25PDB", "1189", "D640", "FC699")
RESULTS = Path(__file__).parent / "results"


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


def measure(run: Run, X: np.ndarray, labels: list[str], groups: list[str]) -> dict:
    meter = Meter()
    options = {"protocol": run.protocol, "shuffle_labels": run.shuffled, "progress": meter}
    evaluation = evaluate(run.method, X, labels, groups, **options)
    return {"cost": meter.read(), "evaluation": evaluation.to_dict()}


def publish(folder: Path) -> None:
    """Write the table and the shipped results from the runs that have finished."""
    rows, shipped = [], []
    for run in plan():
        if not (path := folder / f"{run.name}.json").exists():
            continue
        result = json.loads(path.read_text())
        found = Evaluation.from_dict(result["evaluation"])
        ks = sorted(chosen["k"] for chosen in found.chosen)
        rows.append(
            {
                "dataset": run.dataset,
                "method": run.method.name,
                "profiles": run.profiles,
                "protocol": protocol_name(run.protocol, run.shuffled),
                "accuracy": percent(found.accuracy),
                "interval": "-".join(map(percent, found.interval)),
                "chance": percent(found.chance),
                "k": "-".join(map(str, dict.fromkeys([ks[0], ks[-1]]))),
                **result["cost"],
            }
        )
        if not run.shuffled:
            evaluation = vars(found.without_proteins())
            software = f"pscls {__version__}"
            shipped.append({"dataset": run.dataset, "software": software, "evaluation": evaluation})
    RESULTS.mkdir(exist_ok=True)
    table = table_lines(list(rows[0]), [list(row.values()) for row in rows], "tsv")
    (RESULTS / "reproduction.tsv").write_text("".join(table))
    text = "[\n" + ",\n".join(map(json.dumps, shipped)) + "\n]\n"
    Path(reference.__file__).with_name(reference.MEASURED_FILE).write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--only", default="", help="matches names like 1189_gapdpc_lm_nested")
    arguments = parser.parse_args()
    folder = arguments.cache / "runs"
    folder.mkdir(parents=True, exist_ok=True)
    for run in plan():
        path = folder / f"{run.name}.json"
        if path.exists() or not re.search(arguments.only, run.name):
            continue
        proteins = Proteins.read(arguments.data, run.dataset)
        X = proteins.features(run.method, arguments.cache)
        result = in_a_fresh_process(measure, run, X, proteins.labels, proteins.groups)
        path.write_text(json.dumps(result))
        publish(folder)
        print(run.name, percent(result["evaluation"]["accuracy"]), result["cost"], file=sys.stderr)


if __name__ == "__main__":
    main()
