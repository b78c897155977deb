"""One pass of an encoder over the examples, keeping what the heads are trained on."""

import random
from functools import partial
from pathlib import Path

import numpy as np

from pscls.annotation import Span
from pscls.encoder import Encoder
from pscls.encoder.segmentation import block_means
from training import examples
from training.data import Data
from training.examples import Example
from training.labels import Part
from training.work import Arrays, kept_map

Corpus = dict[str, list[tuple[Example, Arrays]]]

VIEWS = 3
"""Each part is pooled as it is, with its ends misplaced, and cut down."""

# The most examples of each kind. The larger encoder costs five times as much.
_SIZES = {
    "fast": {
        "domains": None,
        "chains": None,
        "fragments": None,
        "decoys": None,
        "several-domains": None,
        "one-domain": None,
        "membrane": 1000,
        "unlabelled": 500,
        "protein-decoys": None,
        "led": None,
        "repeats": None,
    },
    "accurate": {
        "domains": None,
        "fragments": 500,
        "decoys": 500,
        "several-domains": 300,
        "membrane": 150,
        "protein-decoys": 150,
        "led": 250,
        "repeats": 100,
    },
}


def read_corpus(encoder: Encoder, data: Data, work: Path) -> Corpus:
    """Examples by kind, each with its `pooled` vectors (parts, views, values).

    An encoder with a region head also gives `blocks` of states and of `unresolved` log-odds.
    """
    makers = (
        examples.domains,
        examples.chains,
        examples.fragments,
        examples.decoys,
        examples.repeats,
    )
    kinds = examples.proteins(data, work) | {make.__name__: make(data) for make in makers}
    corpus = {}
    for kind, size in _SIZES[encoder.name].items():
        chosen = kinds[kind][:size]
        readings = kept_map(work / f"{encoder.name}-{kind}", partial(_read, encoder), chosen)
        corpus[kind] = list(zip(chosen, readings, strict=True))
    return corpus


def _read(encoder: Encoder, example: Example) -> Arrays:
    reading = encoder.read(example.sequence)
    draw = random.Random(example.sequence)
    spans = [span for part in example.parts for span in _views(part, len(example.sequence), draw)]
    pooled = np.array([reading.pooled(*span) for span in spans], np.float16)
    arrays = {"pooled": pooled.reshape(len(example.parts), VIEWS, encoder.width)}
    if encoder.region_head:
        arrays["blocks"] = block_means(reading.states).astype(np.float16)
        arrays["unresolved"] = block_means(reading.unresolved)
    return arrays


def _views(part: Part, length: int, draw: random.Random) -> list[Span]:
    size = part.end - part.start
    start, end = (edge + round(size * draw.uniform(-0.2, 0.2)) for edge in (part.start, part.end))
    kept = round(size * draw.uniform(0.5, 0.85))
    offset = part.start + draw.randint(0, size - kept)
    return [(part.start, part.end), (max(0, start), min(length, end)), (offset, offset + kept)]
