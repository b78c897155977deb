"""The sequences that the region head and the class networks learn from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pscls.sequences import AMINO_ACIDS
from training import homology, labels
from training.data import CLASSES, TEST_PROTEOMES, VALIDATION_PROTEOMES, Data, Domain
from training.labels import Part

DECOY = len(CLASSES)
"""The label of a sequence that is no protein."""

_ROLES = ("train", "validation", "test")
_LONGEST = 900
_RANGE = re.compile(r"(\w):(-?\d+)-(-?\d+)")


class Example(NamedTuple):
    sequence: str
    parts: list[Part]
    role: str
    """The most held-out role among its sources: a relative of a test domain is test data."""


def domains(data: Data) -> list[Example]:
    return [_joined([domain]) for domain in data.domains.values()]


def chains(data: Data) -> list[Example]:
    """Domains that follow each other in one chain of a structure, joined again."""
    by_chain = defaultdict(list)
    for domain in data.domains.values():
        if match := _RANGE.fullmatch(domain.place):
            by_chain[domain.id[1:5], match[1]].append((int(match[2]), int(match[3]), domain))
    runs: list[list[Domain]] = []
    for members in by_chain.values():
        previous_end = None
        for start, end, domain in sorted(members):
            if previous_end is None or start - previous_end > 5:
                runs.append([])
            runs[-1].append(domain)
            previous_end = end
    return _shuffled([_joined(run) for run in runs if len(run) > 1])


def fragments(data: Data) -> list[Example]:
    draw = random.Random(1)
    pieces = []
    for domain in draw.sample(list(data.domains.values()), 2000):
        length = max(10, int(len(domain.sequence) * draw.uniform(0.15, 0.7)))
        start = draw.randint(0, len(domain.sequence) - length)
        pieces.append(_joined([domain._replace(sequence=domain.sequence[start : start + length])]))
    return pieces


def decoys(data: Data) -> list[Example]:
    """Shuffled domains and random strings. The classes that composition gives away come oftener."""
    draw = random.Random(2)
    sources = list(data.domains.values())
    weights = [{"f": 8, "g": 4, "a": 1.5}.get(domain.sccs[0], 1) for domain in sources]
    examples = []
    for domain in draw.choices(sources, weights, k=2500):
        pick = draw.choices if draw.random() < 0.06 else draw.sample
        letters = AMINO_ACIDS if pick == draw.choices else domain.sequence
        sequence = "".join(pick(letters, k=len(domain.sequence)))
        examples.append(Example(sequence, [Part(0, len(sequence), DECOY)], domain.role))
    return examples


def repeats(data: Data) -> list[Example]:
    """Exact polar repeats, alone or linking two domains. The language model takes them for folded.

    To the region head, a part labelled as a decoy is not folded.
    """
    draw = random.Random(3)
    short = [domain for domain in data.domains.values() if len(domain.sequence) < 150]
    examples = []
    for _ in range(800):
        unit = "".join(draw.choices("GGGSSSPPQQNEEKDTARH", k=round(30 ** draw.random())))
        repeat = (unit * 150)[: draw.randint(30, 150)]
        if draw.random() < 0.7:
            examples.append(Example(repeat, [Part(0, len(repeat), DECOY)], "train"))
            continue
        sequence, (left, right), role = _joined(draw.sample(short, 2))
        sequence = sequence[: left.end] + repeat + sequence[left.end :]
        linker = Part(left.end, left.end + len(repeat), DECOY)
        parts = [left, linker, right._replace(start=linker.end, end=len(sequence))]
        examples.append(Example(sequence, parts, role))
    return examples


def proteins(data: Data, work: Path) -> dict[str, list[Example]]:
    """Full-length proteins by kind, with few of any one arrangement of domains."""
    kinds = defaultdict(list)
    seen: Counter[tuple[str, ...]] = Counter()
    for example in _shuffled(list(_labelled_proteins(data, work))):
        arrangement = tuple(part.domain.id for part in example.parts if part.domain)
        seen[arrangement] += 1
        if not example.parts:
            kinds["unlabelled"].append(example)
        elif not arrangement:
            kinds["membrane"].append(example)
        elif len(example.parts) > 1 and seen[arrangement] <= 3:
            kinds["several-domains"].append(example)
        elif len(example.parts) == 1 and seen[arrangement] <= 2:
            kinds["one-domain"].append(example)
    sources = _shuffled(kinds["membrane"][-400:] + kinds["one-domain"][-300:])
    kinds["protein-decoys"] = [_decoy(example.sequence, example.role) for example in sources]
    kinds["led"] = _led(data, kinds["unlabelled"])
    return dict(kinds)


def _led(data: Data, donors: list[Example]) -> list[Example]:
    """Soluble domains behind another protein's signal peptide or anchor, with their own class."""
    draw = random.Random(4)
    leaders = [found for donor in donors if (found := labels.leader(donor.sequence))]
    soluble = [domain for domain in data.domains.values() if domain.label != labels.MEMBRANE]
    return [
        _joined([domain._replace(sequence=draw.choice(leaders) + domain.sequence)])
        for domain in draw.sample([d for d in soluble if len(d.sequence) < 250], 2500)
    ]


def _decoy(sequence: str, role: str) -> Example:
    letters = random.Random(sequence).sample(sequence, len(sequence))
    return Example("".join(letters), [Part(0, len(letters), DECOY)], role)


def _labelled_proteins(data: Data, work: Path) -> Iterator[Example]:
    carried = labels.carried(homology.proteome_hits(data, work), data.domains)
    for name, records in data.proteomes.items():
        if name in TEST_PROTEOMES:
            continue
        role = "validation" if name in VALIDATION_PROTEOMES else "train"
        for record in records:
            if len(record.sequence) <= _LONGEST:
                parts = labels.protein_parts(record.sequence, carried.get(record.id, []))
                known = data.placements.get(record.id, [])
                roles = [source.domain.role for source in [*parts, *known] if source.domain]
                yield Example(record.sequence, parts, max([role, *roles], key=_ROLES.index))


def _joined(members: list[Domain]) -> Example:
    sequence, parts = "", []
    for domain in members:
        parts.append(
            Part(len(sequence), len(sequence) + len(domain.sequence), domain.label, domain)
        )
        sequence += domain.sequence
    return Example(sequence, parts, max((domain.role for domain in members), key=_ROLES.index))


def _shuffled(examples: list[Example]) -> list[Example]:
    return random.Random(0).sample(examples, len(examples))
