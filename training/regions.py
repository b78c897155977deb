"""The head that labels blocks of residues with a class or disorder, and finds domains' edges."""

import numpy as np
import torch
from scipy.ndimage import binary_opening, uniform_filter1d
from torch import Tensor
from torch.nn import functional

from pscls.encoder.segmentation import BLOCK, BOUNDARY, NOT_FOLDED
from training.corpus import Corpus
from training.examples import Example
from training.head import UNKNOWN, Head, binary_loss, fit
from training.work import Arrays

_SOME_CLASS = NOT_FOLDED + 1
_DISORDERED_ABOVE, _FOLDED_BELOW = 0.0, -2.0  # log-odds of being unresolved
_SHORTEST_RUN = 7
_EDGE_DOUBT = 3  # blocks by which an alignment may misplace an edge


def train(corpus: Corpus) -> Arrays:
    chosen = [
        (example, arrays)
        for kind, members in corpus.items()
        for example, arrays in members
        if not kind.endswith("decoys") and example.role != "test"
        for _ in range(2 if len(example.parts) > 1 else 1)  # boundaries are scarce
    ]
    states = [arrays["blocks"] for _, arrays in chosen]
    targets = [_targets(example, arrays["unresolved"]) for example, arrays in chosen]
    torch.manual_seed(0)
    head = Head(states[0].shape[1], width=128, depth=5, outputs=BOUNDARY + 1)
    return fit(head, states, targets, _loss, epochs=5, state_dropout=0.25)


def _targets(example: Example, unresolved: np.ndarray) -> np.ndarray:
    """Between known parts, the structure head's clear verdicts on disorder stand in for labels."""
    blocks = len(unresolved)
    smooth, run = uniform_filter1d(unresolved, 5), np.ones(_SHORTEST_RUN)
    states = np.full(blocks, UNKNOWN)
    states[binary_opening(smooth < _FOLDED_BELOW, run)] = _SOME_CLASS
    states[binary_opening(smooth > _DISORDERED_ABOVE, run)] = NOT_FOLDED
    edges = np.where(states == NOT_FOLDED, 0, UNKNOWN)
    spans = [(round(part.start / BLOCK), round(part.end / BLOCK)) for part in example.parts]
    for part, (start, end) in zip(example.parts, spans, strict=True):
        states[start:end] = part.label
        edges[start:end] = 0
    inner = [edge for span in spans for edge in span if 0 < edge < blocks]
    for edge in inner:
        edges[max(0, edge - _EDGE_DOUBT) : edge + _EDGE_DOUBT + 1] = UNKNOWN
    for edge in inner:
        edges[edge - 1 : edge + 2] = 1
    return np.stack([states, edges], axis=1)


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    scores = logits[:, :BOUNDARY].log_softmax(dim=1)
    some_class = scores[:, :NOT_FOLDED].logsumexp(dim=1, keepdim=True)
    states = functional.nll_loss(
        torch.cat([scores, some_class], dim=1), targets[:, 0].long(), reduction="sum"
    )
    return states / len(logits) + 3 * binary_loss(logits[:, BOUNDARY], targets[:, 1])
