"""Score the built-in models and heads on data that they were neither trained nor tuned on.

    python -m benchmarks.accuracy DATA WORK [SECTION ...]

DATA and WORK are those of a finished `python -m training`; WORK holds the class networks that never
saw the test split. Each section is saved in benchmarks/results/accuracy.json as it finishes.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from pscls.annotation import Call, call_protein, spans_to_classify
from pscls.classes import DISORDERED
from pscls.encoder import ENCODERS, Encoder
from pscls.models.network import probabilities
from pscls.parallel import thread_map
from pscls.sequences import AMINO_ACIDS
from training import examples, homology
from training.data import CLASSES, TEST_PROTEOMES, Data, Domain
from training.models import ENCODER_OF, Trainer, test_sets
from training.work import Arrays

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks" / "results" / "accuracy.json"
PLOT = ROOT / "docs" / "images" / "reliability.png"
BINS = np.linspace(0, 1, 11)
FAST = ENCODERS["fast"]
LEADERS = {
    "signal peptide": "MKKTAIAIAVALAGFATVAQA",  # E. coli's OmpA
    "anchor helix": "MRRGSWLALGVLLAVVAIGLAYFAWQSSQPAST",  # made up
}

Annotation = tuple[Call, list[Call]]


@dataclass
class Subject:
    """A built-in model, with the network that was fitted without the test split."""

    name: str
    data: Data
    work: Path

    @property
    def encoder(self) -> Encoder:
        return ENCODERS[ENCODER_OF[self.name]]

    @cached_property
    def trainer(self) -> Trainer:
        return Trainer(self.encoder, self.data, self.work)

    @cached_property
    def network(self) -> Arrays:
        return {name: array.astype(float) for name, array in self.trainer.held_out().items()}

    def annotate(self, sequences: Iterable[str]) -> list[Annotation]:
        """The steps of `annotate`."""
        annotate = partial(self._annotate, self.network, self.trainer.vectors)
        with threadpool_limits(1, "blas"):
            return list(thread_map(annotate, sequences))

    def _annotate(self, network: Arrays, known: Arrays, sequence: str) -> Annotation:
        reading = FAST.read(sequence)
        regions = reading.regions()
        spans = spans_to_classify(regions)
        if spans == [(0, len(sequence))] and sequence in known:
            vectors = [known[sequence]]
        else:
            reading = reading if self.encoder == FAST else self.encoder.read(sequence)
            vectors = [reading.pooled(*span) for span in spans]
        rows = probabilities(network, np.array(vectors))
        return call_protein(regions, dict(zip(spans, rows, strict=True)), CLASSES)


def share(flags: Iterable[float]) -> dict:
    flags = list(flags)
    return {"percent": round(100 * float(np.mean(flags)), 1), "of": len(flags)}


def calibration(confidences: Sequence[float], right: Sequence[bool]) -> dict:
    """The expected calibration error, and each bin's count, confidence and accuracy."""
    place, pairs = np.digitize(confidences, BINS[1:-1]), np.array([confidences, right]).T
    bins = [[int((place == n).sum()), *pairs[place == n].mean(axis=0)] for n in np.unique(place)]
    error = sum(count * abs(confidence - accuracy) for count, confidence, accuracy in bins)
    return {"error": round(error / len(right), 4), "bins": np.round(bins, 3).tolist()}


def scored(calls: Sequence[Call], labels: Sequence[int]) -> dict:
    right = [call.label == CLASSES[label] for call, label in zip(calls, labels, strict=True)]
    confidences = [call.confidence for call in calls]
    return {"right": share(right), "calibration": calibration(confidences, right)}


def lone_domains(subject: Subject) -> dict:
    sets = test_sets(subject.data, subject.work)
    domains = sets["random"] + sets["superfamily"]
    found = dict(zip(domains, subject.annotate(d.sequence for d in domains), strict=True))

    def folded_regions(domain: Domain) -> int:
        return sum(region.label != DISORDERED for region in found[domain][1])

    results = {
        name: scored([found[d][0] for d in members], [d.label for d in members])
        | {
            "right as a whole": round(100 * subject.trainer.accuracy(subject.network, members), 1),
            "one folded region": share(folded_regions(d) == 1 for d in members),
        }
        for name, members in sets.items()
    }
    by_superfamily = defaultdict(list)
    for domain in sets["superfamily"]:
        by_superfamily[domain.superfamily].append(found[domain][0].label == CLASSES[domain.label])
    results["mean over superfamilies"] = share(map(np.mean, by_superfamily.values()))
    results["by class"] = {
        name: share(found[d][0].label == name for d in sets["random"] if d.label == index)
        for index, name in enumerate(CLASSES)
    }
    return results


def covering(regions: list[Call], start: int, end: int) -> Call:
    """The largest overlap among the regions of the class that covers most of a span."""
    overlaps = [(max(0, min(end, r.end) - max(start, r.start)), r) for r in regions]
    covered: Counter[str] = Counter()
    for size, region in overlaps:
        covered[region.label] += size
    label = covered.most_common(1)[0][0]
    return max((pair for pair in overlaps if pair[1].label == label), key=lambda pair: pair[0])[1]


def domains_in_proteins(subject: Subject) -> dict:
    data = subject.data
    placed = [
        (name, placement)
        for name, placements in data.placements.items()
        for placement in placements
        if placement.domain.role == "test"
    ]
    names = sorted({name for name, _ in placed})
    found = dict(zip(names, subject.annotate(map(data.region_proteins.get, names)), strict=True))

    def score(members: list) -> dict:
        calls = [covering(found[name][1], start, end) for name, (start, end, _) in members]
        return scored(calls, [placement.domain.label for _, placement in members])

    results = {}
    for title, split in ("random", "test"), ("superfamily", "test-superfamily"):
        members = [pair for pair in placed if pair[1].domain.split == split]
        mixed = [m for m in members if len({p.domain.label for p in data.placements[m[0]]}) > 1]
        results |= {title: score(members), f"{title}, mixed proteins": score(mixed)}
    return results


def joined_chains(subject: Subject) -> dict:
    """The protein's one class, for chains of several domains whose longest is held out."""
    chains = [
        chain
        for chain in examples.chains(subject.data)
        if max(chain.parts, key=lambda part: part.end - part.start).domain.split == "test"
    ]
    labels = [
        np.bincount([p.label for p in chain.parts], [p.end - p.start for p in chain.parts]).argmax()
        for chain in chains
    ]
    return scored([call for call, _ in subject.annotate(c.sequence for c in chains)], labels)


def permeases(subject: Subject) -> dict:
    results = {}
    for name in TEST_PROTEOMES:
        records = [r for r in subject.data.proteomes[name] if "permease" in r.description.lower()]
        found = subject.annotate(record.sequence for record in records)
        results[name] = share(protein.label == "membrane" for protein, _ in found)
    return results


def altered_sequences(subject: Subject) -> dict:
    draw = random.Random(0)
    count = 400
    domains = draw.sample(test_sets(subject.data, subject.work)["random"], count)
    proteins = draw.sample(
        [r for name in TEST_PROTEOMES for r in subject.data.proteomes[name]], count
    )
    decoys = {
        "shuffled domains": [draw.sample(d.sequence, len(d.sequence)) for d in domains],
        "shuffled proteins": [draw.sample(r.sequence, len(r.sequence)) for r in proteins],
        "random letters": [draw.choices(AMINO_ACIDS, k=len(d.sequence)) for d in domains[:100]],
    }
    results = {
        f"{name} with a confident class": share(
            protein.label != DISORDERED and protein.confidence > 0.9
            for protein, _ in subject.annotate(map("".join, letters))
        )
        for name, letters in decoys.items()
    }
    halves = [
        d.sequence[draw.randint(0, len(d.sequence) // 2) :][: len(d.sequence) // 2] for d in domains
    ]
    calls = [protein for protein, _ in subject.annotate(halves)]
    return results | {"halves": scored(calls, [domain.label for domain in domains])}


def leaders(subject: Subject) -> dict:
    """How often a soluble domain keeps its class with a hydrophobic stretch before it."""
    tests = test_sets(subject.data, subject.work)["random"]
    sequences = [d.sequence for d in tests if CLASSES[d.label] != "membrane"][::5]
    alone = [protein.label for protein, _ in subject.annotate(sequences)]
    return {
        name: share(
            protein.label == label
            for (protein, _), label in zip(
                subject.annotate(leader + sequence for sequence in sequences), alone, strict=True
            )
        )
        for name, leader in LEADERS.items()
    }


def secondary_structure(encoder: Encoder, data: Data) -> dict:
    results = {}
    for name in "cb513", "ts115":
        chains = data.chains(name)
        found = thread_map(lambda chain: encoder.read(chain.sequence).structure(), chains)
        results[name] = share(
            "HEC"[predicted] == state
            for chain, rows in zip(chains, found, strict=True)
            for predicted, state, mask in zip(rows.argmax(1), chain.states, chain.mask, strict=True)
            if mask == "1"
        )
    return results


def top_hit(data: Data, work: Path) -> dict:
    """The baseline: the class of the best MMseqs2 hit in training. No hit counts as wrong."""
    hits = [h for h in homology.scope_hits(data, work) if data.domains[h.target].role != "test"]
    best = {h.query: data.domains[h.target].label for h in sorted(hits, key=lambda h: h.bits)}
    return {
        name: share(best.get(domain.id) == domain.label for domain in members)
        for name, members in test_sets(data, work).items()
    }


def plot(results: dict) -> None:
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    for axes, model in zip(figure.subplots(1, 2, sharey=True), ENCODER_OF, strict=True):
        curves = {
            "Domains": results[f"{model}/lone_domains"]["random"],
            "… with no homolog": results[f"{model}/lone_domains"]["no-homolog"],
            "New superfamilies": results[f"{model}/lone_domains"]["superfamily"],
        }
        axes.plot([0, 1], [0, 1], color="#999999", linewidth=1, linestyle=":")
        for name, curve in curves.items():
            count, confidence, accuracy = np.array(curve["calibration"]["bins"]).T
            label = f"{name} (error {curve['calibration']['error']:.3f})"
            axes.plot(confidence[count >= 10], accuracy[count >= 10], marker="o", label=label)
        axes.set(title=model, xlabel="Confidence", ylabel="Share right", xlim=(0, 1), ylim=(0, 1))
        axes.label_outer()
        axes.legend(loc="lower right", fontsize="small", frameon=False)
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=110)


def sections(data: Data, work: Path) -> dict:
    esm, accurate = Subject("esm", data, work), Subject("accurate", data, work)
    of_both = (lone_domains, domains_in_proteins)
    of_esm = (permeases, altered_sequences, joined_chains, leaders)
    exported = {name: ENCODERS[name] for name in ("fast", "full")}
    return {
        "top_hit": partial(top_hit, data, work),
        **{f"{n}/structure": partial(secondary_structure, e, data) for n, e in exported.items()},
        **{f"{s.name}/{f.__name__}": partial(f, s) for s in (esm, accurate) for f in of_both},
        **{f"esm/{f.__name__}": partial(f, esm) for f in of_esm},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sections", nargs="*", help="keys of the results file; the default is all")
    arguments = parser.parse_args()
    available = sections(Data(arguments.data), arguments.work)
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for name in arguments.sections or available:
        results[name] = available[name]()
        RESULTS.write_text(json.dumps(results, indent=1, sort_keys=True) + "\n")
        print(name, json.dumps(results[name]), flush=True)
    if all(f"{model}/lone_domains" in results for model in ENCODER_OF):
        plot(results)


if __name__ == "__main__":
    main()
