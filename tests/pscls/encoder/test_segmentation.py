from itertools import combinations, pairwise

import numpy as np
import pytest

from pscls.encoder.logits import log_softmax
from pscls.encoder.segmentation import BLOCK, BOUNDARY, NOT_FOLDED, Settings, segment


def logits_for(*runs):
    """A head that is sure of each (state, blocks), and sees no boundary."""
    states = [state for state, blocks in runs for _ in range(blocks)]
    logits = 8.0 * np.eye(BOUNDARY + 1)[states]
    logits[:, BOUNDARY] = -4
    return logits


def outline(logits):
    return [region[:3] for region in segment(logits, len(logits) * BLOCK + 3)]


def test_a_change_of_state_cuts_and_the_last_region_reaches_the_end():
    logits = logits_for((NOT_FOLDED, 15), (0, 30), (1, 25))
    assert outline(logits) == [(0, 60, False), (60, 180, True), (180, 283, True)]


def test_a_boundary_cuts_between_domains_of_one_class_but_not_within_disorder():
    folded, disordered = logits_for((2, 60)), logits_for((NOT_FOLDED, 60))
    assert outline(folded) == [(0, 243, True)]
    folded[25, BOUNDARY] = disordered[25, BOUNDARY] = 12
    assert outline(folded) == [(0, 100, True), (100, 243, True)]
    assert outline(disordered) == [(0, 243, False)]


def test_a_peptide_is_one_region():
    assert outline(logits_for((0, 1), (1, 1))) == [(0, 11, True)]


@pytest.mark.parametrize("seed", range(40))
def test_no_other_division_scores_higher(seed):
    random = np.random.default_rng(seed)
    blocks, shortest = random.integers(4, 13), random.integers(1, 5)
    logits = 3 * random.normal(size=(blocks, BOUNDARY + 1))
    logits[:, NOT_FOLDED] = -50  # so that no two regions are merged afterwards
    scores = log_softmax(logits[:, :BOUNDARY])

    def worth(cuts):
        pieces = list(pairwise([0, *cuts, blocks]))
        if any(end - start < shortest for start, end in pieces):
            return -np.inf
        within = sum(scores[start:end].sum(axis=0).max() for start, end in pieces)
        return within + sum(2 * logits[cut, BOUNDARY] for cut in cuts)

    best = max(worth(cuts) for n in range(blocks) for cuts in combinations(range(1, blocks), n))
    settings = Settings(shortest=shortest, boundary_weight=2)
    regions = segment(logits, blocks * BLOCK, settings)
    assert worth([region.start // BLOCK for region in regions[1:]]) == pytest.approx(best)
