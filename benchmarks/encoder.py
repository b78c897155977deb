"""Time the encoders beside `transformers` and this processor's int8 matrix products.

    python benchmarks/encoder.py DATA

It also measures what quantisation and windows change, and the PSSM's scale beside PSI-BLAST's.
DATA is as for `python -m training`. It writes benchmarks/results/encoder.json, and needs the
`training` extra.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

from pscls.annotation import spans_to_classify
from pscls.encoder import ENCODERS, Encoder
from pscls.encoder.graph import Graph
from pscls.encoder.runtime import Network
from pscls.formats.fasta import read_fasta
from pscls.parallel import thread_map, usable_cores
from pscls.sequences import AMINO_ACIDS

RESULTS = Path(__file__).parent / "results" / "encoder.json"
FAST = ENCODERS["fast"]
SOURCE = {
    "pretrained_model_name_or_path": FAST.backbone.checkpoint.repository,
    "revision": FAST.backbone.checkpoint.revision,
}
LONGEST = 1022
"""What the checkpoint was trained on. Longer proteins would only slow `transformers` down."""
PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16}


def seconds(work: Callable[[], object], repeats: int = 2) -> float:
    """The best of a few runs, so the first may load and warm up."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def encode(encoder: Encoder, sequence: str) -> None:
    """What `annotate` asks of an encoder."""
    reading = encoder.read(sequence)
    spans = spans_to_classify(reading.regions()) if encoder.region_head else []
    for span in {(0, len(sequence)), *spans}:
        reading.pooled(*span)


def encoder_rate(encoder: Encoder, sequences: list[str]) -> float:
    longest_first = sorted(sequences, key=len, reverse=True)
    elapsed = seconds(lambda: list(thread_map(partial(encode, encoder), longest_first)))
    return sum(map(len, sequences)) / elapsed


def transformers_rate(dtype: torch.dtype, batch: int, sequences: list[str]) -> float:
    """Batches are of similar lengths, so there is little padding."""
    model = EsmModel.from_pretrained(**SOURCE, dtype=dtype, add_pooling_layer=False)
    tokenizer, ordered = AutoTokenizer.from_pretrained(**SOURCE), sorted(sequences, key=len)

    @torch.inference_mode()
    def embed(some: list[str]) -> None:
        for start in range(0, len(some), batch):
            model(**tokenizer(some[start : start + batch], padding=True, return_tensors="pt"))

    embed(ordered[:1])
    return sum(map(len, sequences)) / seconds(partial(embed, ordered), repeats=1)


def transformers_rates(sequences: list[str]) -> dict[str, int]:
    """Without hardware for it bf16 is several times slower, so it is tried on a few first."""
    few = sequences[:4]
    trial = {name: transformers_rate(dtype, 1, few) for name, dtype in PRECISIONS.items()}
    return {
        f"{name}, batches of {batch}": round(transformers_rate(dtype, batch, sequences))
        for name, dtype in PRECISIONS.items()
        for batch in (1, 4)
        if trial[name] > max(trial.values()) / 2
    }


@dataclass(frozen=True)
class Product(Network):
    """One square int8 matrix product, large enough to run at the kernel's best rate."""

    size: int

    def identity(self) -> dict:
        return {"product": self.size}

    def build(self) -> bytes:
        graph, weight = Graph(np.float32), np.ones((self.size, self.size), np.float32)
        return graph.serialise([graph.int8_linear(graph.input, weight, weight[0])])


def int8_operations_a_second() -> float:
    product, calls = Product(2048), 8 * usable_cores()
    values = np.random.default_rng(0).random((product.size, product.size), np.float32)
    elapsed = seconds(lambda: list(thread_map(product.run, [values] * calls)), repeats=4)
    return calls * 2 * product.size**3 / elapsed


def speed(sequences: list[str]) -> dict:
    peers = {f"transformers {name}": rate for name, rate in transformers_rates(sequences).items()}
    ours = {name: encoder_rate(encoder, sequences) for name, encoder in ENCODERS.items()}
    peak = int8_operations_a_second()
    operations_a_residue = 2 * 12 * FAST.backbone.checkpoint.width**2 * max(FAST.backbone.layers)
    return {
        "proteins": len(sequences),
        "cores": usable_cores(),
        "residues_a_second": {name: round(rate) for name, rate in (peers | ours).items()},
        "fast_against_transformers": round(ours["fast"] / max(peers.values()), 2),
        "int8_giga_operations_a_second": round(peak / 1e9),
        "fast_share_of_int8_rate": round(ours["fast"] * operations_a_residue / peak, 3),
    }


def fidelity(sequences: list[str]) -> dict:
    """The mean of layer 6 against fp32's, in standard deviations across proteins."""
    model = EsmModel.from_pretrained(**SOURCE, add_pooling_layer=False)
    tokenizer = AutoTokenizer.from_pretrained(**SOURCE)

    def exact(sequence: str) -> np.ndarray:
        states = model(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True)
        state = states.hidden_states[6][0, 1:-1]
        return torch.nn.functional.layer_norm(state, state.shape[1:]).mean(dim=0).numpy()

    expected = np.array(list(map(exact, sequences)))
    windowed = replace(FAST.backbone, layers=(6,))
    errors = {}
    for name, backbone in (
        ("int8", replace(windowed, window=LONGEST + 2)),
        ("windows too", windowed),
    ):
        found = np.array([backbone.read(sequence)[0].mean(axis=0) for sequence in sequences])
        error = np.sqrt(np.square((found - expected) / expected.std(axis=0)).mean())
        errors[name] = round(float(error), 3)
    return errors


def pssm_scale(data: Path) -> dict:
    """On other profiles than those that the scale was set on, which were every 30th."""
    arrays = np.load(data / "benchmarks" / "25PDB-psiblast.npz")
    sequences = arrays["sequences"].tolist()
    profiles = np.split(arrays["scores"], np.cumsum(list(map(len, sequences)))[:-1])
    sequences, theirs = sequences[15::30], np.concatenate(profiles[15::30])
    ours = np.concatenate(list(thread_map(lambda s: ENCODERS["full"].read(s).pssm(), sequences)))
    own = np.array(list("".join(sequences)))[:, None] == np.array(list(AMINO_ACIDS))
    summary = {
        f"{source}, {kind}": [round(scores[mask].mean(), 2), round(scores[mask].std(), 2)]
        for source, scores in (("language model", ours), ("PSI-BLAST", theirs))
        for kind, mask in (("own residue", own), ("others", ~own))
    }
    correlation = round(np.corrcoef(ours.ravel(), theirs.ravel())[0, 1], 3)
    return {"profiles": len(sequences), "mean_and_deviation": summary, "correlation": correlation}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    torch.set_grad_enabled(False)
    records = read_fasta(data / "proteomes" / "e_coli.fasta", "e_coli.fasta")
    sequences = [r.sequence for r in records if not r.skipped and len(r.sequence) <= LONGEST][::110]
    results = {"speed": speed(sequences), "error": fidelity(sequences), "pssm": pssm_scale(data)}
    RESULTS.write_text(text := json.dumps(results, indent=2) + "\n")
    print(text)


if __name__ == "__main__":
    main()
