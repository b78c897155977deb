"""MMseqs2 searches: to keep a test set's relatives out of training, and to carry labels."""

import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pscls.formats.fasta import format_fasta
from training.data import BENCHMARKS, Data

E_VALUE = 0.001
_COLUMNS = "query,target,fident,evalue,bits,qstart,qend,tstart,tend"


class Hit(NamedTuple):
    """Positions are as in a slice."""

    query: str
    target: str
    identity: float
    e_value: float
    bits: float
    query_start: int
    query_end: int
    target_start: int
    target_end: int


def scope_hits(data: Data, work: Path) -> list[Hit]:
    """Held-out domains, against all of SCOPe."""
    held_out = {d.id: d.sequence for d in data.domains.values() if d.role != "train"}
    return _search(held_out, _scope(data), work / "scope.hits", 7.5)


def chain_hits(data: Data, work: Path) -> list[Hit]:
    """All that is reported on, against the chains of known secondary structure."""
    tests = {chain.id: chain.sequence for chain in data.chains("cb513") + data.chains("ts115")}
    held_out = {d.id: d.sequence for d in data.domains.values() if d.role != "train"}
    chains = {chain.id: chain.sequence for chain in data.chains("train")}
    return _search(tests | held_out | _benchmarks(data), chains, work / "chains.hits", 5.7)


def proteome_hits(data: Data, work: Path) -> list[Hit]:
    """SCOPe against the proteomes."""
    proteins = {r.id: r.sequence for records in data.proteomes.values() for r in records}
    return _search(_scope(data), proteins, work / "proteomes.hits", 5.7)


def _scope(data: Data) -> dict[str, str]:
    return {domain.id: domain.sequence for domain in data.domains.values()}


def _benchmarks(data: Data) -> dict[str, str]:
    return {f"{name}/{r.id}": r.sequence for name in BENCHMARKS for r in data.benchmark(name)}


def _search(
    queries: Mapping[str, str], targets: Mapping[str, str], saved: Path, sensitivity: float
) -> list[Hit]:
    if not saved.exists():
        with tempfile.TemporaryDirectory(dir=saved.parent) as folder:
            # Numbered, since MMseqs2 shortens the ids that it recognises.
            for name, sequences in ("queries", queries), ("targets", targets):
                entries = (format_fasta(str(n), s) for n, s in enumerate(sequences.values()))
                Path(folder, name).write_text("".join(entries))
            options = f"-s {sensitivity} -e {E_VALUE} -v 1 --format-output {_COLUMNS}"
            command = f"mmseqs easy-search queries targets hits scratch {options}"
            subprocess.run(command.split(), cwd=folder, check=True)
            Path(folder, "hits").replace(saved)
    query_ids, target_ids = list(queries), list(targets)
    hits = []
    for line in saved.read_text().splitlines():
        query, target, identity, e_value, bits, *positions = line.split("\t")
        query_first, query_last, target_first, target_last = map(int, positions)
        hits.append(
            Hit(
                *(query_ids[int(query)], target_ids[int(target)]),
                *(float(identity), float(e_value), float(bits)),
                *(query_first - 1, query_last, target_first - 1, target_last),
            )
        )
    return hits
