"""From the class probabilities of a protein's regions to the protein's one answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pscls.classes import DISORDERED

Span = tuple[int, int]
"""Start and end of a stretch of residues, as in a slice."""


class Region(NamedTuple):
    """One piece of a segmentation. A protein's regions tile it."""

    start: int
    end: int
    folded: bool
    disorder: float
    """The probability that the stretch does not fold."""


@dataclass(frozen=True)
class Call:
    """The class given to a region or to a whole protein."""

    start: int
    end: int
    label: str
    confidence: float
    probabilities: list[float]


def spans_to_classify(regions: Sequence[Region]) -> list[Span]:
    """The folded regions, or the whole sequence when nothing in it folds."""
    folded = [(region.start, region.end) for region in regions if region.folded]
    return folded or [(0, regions[-1].end)]


def call_protein(
    regions: Sequence[Region], probabilities: Mapping[Span, np.ndarray], classes: Sequence[str]
) -> tuple[Call, list[Call]]:
    """The protein's call and its regions', given probabilities for `spans_to_classify`."""
    calls = [_call_region(region, probabilities, classes) for region in regions]
    length = regions[-1].end
    folded = [call for call, region in zip(calls, regions, strict=True) if region.folded]
    if not folded:
        if_it_folded = probabilities[0, length].tolist()
        return Call(0, length, DISORDERED, _mean_confidence(calls), if_it_folded), calls

    sizes = np.array([call.end - call.start for call in folded])
    weighted = sizes @ np.array([call.probabilities for call in folded]) / sizes.sum()
    covered = dict.fromkeys((call.label for call in folded), 0)
    for call in folded:
        covered[call.label] += call.end - call.start
    label = max(covered, key=lambda name: (covered[name], weighted[classes.index(name)]))
    confidence = _mean_confidence([call for call in folded if call.label == label])
    return Call(0, length, label, confidence, weighted.tolist()), calls


def _call_region(
    region: Region, probabilities: Mapping[Span, np.ndarray], classes: Sequence[str]
) -> Call:
    if not region.folded:
        return Call(region.start, region.end, DISORDERED, region.disorder, [])
    row = probabilities[region.start, region.end]
    return Call(
        region.start, region.end, classes[int(row.argmax())], float(row.max()), row.tolist()
    )


def _mean_confidence(calls: Sequence[Call]) -> float:
    residues = sum(call.end - call.start for call in calls)
    return sum(call.confidence * (call.end - call.start) for call in calls) / residues
