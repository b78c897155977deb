"""Time every feature through every interface, on one protein, a proteome and eleven proteomes.

    python benchmarks/speed.py DATA [--only start|one|proteome|large] [--cut RESIDUES]

DATA is as for `python -m training`. `large` takes over an hour on two cores, unless `--cut` keeps
only the start of each protein. It needs the `benchmarks` extra and an otherwise idle machine.
Results go to benchmarks/results/speed.json.
The classifiers' peers are timed by peers.py, and the search programs by search.py.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness import PROGRAMS, Server, fasta, records, save, seconds

from pscls.sequences import Record
from pscls_client import Client
from pscls_server.settings import Settings

INTERFACES = ("cli embedded", "cli served", "http", "python")
PEER_SAMPLE = 100
"""Proteins that `transformers` is timed on: a whole proteome would take it an hour."""

# A child's peak memory starts at its parent's size, so a small process stands between.
_MEASURED = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Feature(NamedTuple):
    words: str
    call: Callable[[Client], object]


def _download(client: Client, job: dict[str, Any], format: str) -> bytes:
    return client.results(client.wait(job["id"])["id"], format).read()


ANNOTATE = Feature(
    "annotate in.fasta -o out.tsv", lambda c: _download(c, c.start_annotation("in.fasta"), "tsv")
)
CACHED = {
    "annotate again": ANNOTATE,
    "job results": Feature("job results 1 -o out.tsv", lambda c: c.results(1).read()),
    "report": Feature("job results 1 --report out.html", lambda c: c.results(1, "html").read()),
    "prediction list": Feature(
        "prediction list --job 1 --limit 50", lambda c: list(c.predictions(job=1, limit=50))
    ),
    "features export": Feature(
        "features export in.fasta -o out.npz",
        lambda c: _download(c, c.start_export("in.fasta"), "npz"),
    ),
    "status": Feature("status", Client.status),
}
STRUCTURE = Feature(
    "profile export in.fasta --kind ss -o ss.fasta",
    lambda c: _download(c, c.start_export("in.fasta", kind="ss"), "fasta"),
)
RESEARCH = {
    "dataset submit": Feature(
        "dataset submit in.fasta --name set", lambda c: c.submit_dataset("in.fasta", "set")
    ),
    "train esm": Feature(
        "train set --name mine", lambda c: c.wait(c.start_training("set", "esm", "mine")["id"])
    ),
    "benchmark run, stored": Feature(
        "benchmark run set",
        lambda c: c.benchmark(c.wait(c.start_benchmark("set")["id"])["result"]["benchmark"]),
    ),
    "benchmark list": Feature("benchmark list", lambda c: list(c.benchmarks(limit=50))),
}


def command(*words: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    measured = [sys.executable, "-c", _MEASURED, *map(str, words)]
    elapsed, kilobytes = subprocess.check_output(measured, text=True).split()
    return float(elapsed), int(kilobytes) / 1024


def cli(feature: Feature, *options: str) -> tuple[float, float]:
    return command(PROGRAMS / "pscls-client", *feature.words.split(), *options)


@contextmanager
def scratch(proteins: bytes) -> Iterator[Path]:
    """An empty lab, and `in.fasta` in the working folder."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PSCLS_HOME"] = str(Path(folder, "home"))
        Path("in.fasta").write_bytes(proteins)
        try:
            yield Path(folder, "home")
        finally:
            os.chdir(before)


@contextmanager
def interface(name: str, home: Path) -> Iterator[Callable[[Feature], float]]:
    """`http` is the Python client against a server; `python` is the same client, embedded."""
    if name == "cli embedded":
        yield lambda feature: cli(feature)[0]
    elif name == "python":
        with Client() as client:
            yield lambda feature: seconds(partial(feature.call, client))
    else:
        with closing(Server(Settings(home))) as server:
            token = server.token("ada", "admin")
            with Client(server.url, token) as client:
                if name == "http":
                    yield lambda feature: seconds(partial(feature.call, client))
                else:
                    yield lambda feature: cli(feature, "--server", server.url, "--token", token)[0]


def through_all(home: Path, features: dict[str, Feature], repeats: int) -> dict[str, dict]:
    times: dict[str, dict[str, float]] = {name: {} for name in features}
    for way in INTERFACES:
        with interface(way, home) as timed:
            for name, feature in features.items():
                times[name][way] = round(min(timed(feature) for _ in range(repeats)), 3)
    return times


def first_run(home: Path, proteins: list[Record]) -> dict[str, float]:
    elapsed, megabytes = cli(ANNOTATE)
    stored = sum(file.stat().st_size for file in home.glob("pscls.db*"))
    return {
        "proteins": len(proteins),
        "residues": sum(len(protein.sequence) for protein in proteins),
        "seconds": round(elapsed, 2),
        "peak_megabytes": round(megabytes),
        "stored_kilobytes_a_protein": round(stored / len(proteins) / 1000, 1),
    }


def start(data: Path) -> dict[str, Any]:
    def median(*words: object) -> float:
        return round(statistics.median(command(*words)[0] for _ in range(11)), 3)

    titin = records(data / "proteomes" / "titin.fasta")
    with scratch(fasta(titin).read()) as home:
        longest = first_run(home, titin)
    with scratch((data / "benchmarks" / "D640.fasta").read_bytes()) as home:
        first = {name: round(cli(feature)[0], 2) for name, feature in RESEARCH.items()}
        research = through_all(home, RESEARCH, 1)
    return {
        "help": median(PROGRAMS / "pscls-client", "--help"),
        "import typer, httpx": median(sys.executable, "-c", "import typer, httpx"),
        "titin": longest,
        "D640, first": first,
        "D640, again": research,
    }


def one(data: Path) -> dict[str, Any]:
    proteins = records(data / "proteomes" / "e_coli.fasta")
    fresh, new = (p for p in proteins if 295 <= len(p.sequence) <= 305), {}
    with scratch(fasta([next(fresh)]).read()) as home:
        cli(ANNOTATE)
        cli(STRUCTURE)
        cached = through_all(home, CACHED | {"profile export": STRUCTURE}, 3)
        for way in INTERFACES:
            with interface(way, home) as timed:
                for _ in range(2):  # The first loads the encoder in a process that stays.
                    Path("in.fasta").write_bytes(fasta([next(fresh)]).read())
                    new[way] = round(timed(ANNOTATE), 3)
    return {"annotate": new, **cached}


def proteome(data: Path) -> dict[str, Any]:
    from encoder import FAST, LONGEST, encode, transformers_rates

    from pscls.parallel import thread_map

    proteins = records(data / "proteomes" / "e_coli.fasta")
    distinct = sorted({p.sequence for p in proteins if not p.skipped})
    with scratch(fasta(proteins).read()) as home:
        first = first_run(home, proteins)
        output = Path("out.tsv").read_bytes()
        cached = through_all(home, CACHED, 3)
        first["identical_again"] = Path("out.tsv").read_bytes() == output
    encode(FAST, distinct[0])
    encoder_alone = seconds(lambda: list(thread_map(partial(encode, FAST), distinct)))
    sample = random.Random(0).sample([s for s in distinct if len(s) <= LONGEST], PEER_SAMPLE)
    peers = transformers_rates(sample)
    rate = sum(map(len, distinct)) / first["seconds"]
    return {
        "annotate": first,
        "residues_a_second": round(rate),
        "transformers_residues_a_second": peers,
        "against_transformers": round(rate / max(peers.values()), 2),
        "share_outside_encoder": round(1 - encoder_alone / first["seconds"], 3),
        "cached_against_first": round(
            first["seconds"] / cached["annotate again"]["cli embedded"], 1
        ),
        **cached,
    }


def large(data: Path, cut: int | None) -> dict[str, Any]:
    whole = records(*sorted((data / "search").glob("*.fasta.gz")))
    proteins = [protein._replace(sequence=protein.sequence[:cut]) for protein in whole]
    with scratch(fasta(proteins[::10]).read()) as home:
        tenth = first_run(home, proteins[::10])
    with scratch(fasta(proteins).read()) as home:
        return {
            "cut to": cut,
            "a tenth": tenth,
            "annotate": first_run(home, proteins),
            **through_all(home, CACHED, 1),
        }


def main() -> None:
    parts = {part.__name__: part for part in (start, one, proteome, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--cut", type=int)
    arguments = parser.parse_args()
    parts["large"] = partial(large, cut=arguments.cut)
    for name in arguments.only or parts:
        save("speed.json", name, parts[name](arguments.data.absolute()))


if __name__ == "__main__":
    main()
