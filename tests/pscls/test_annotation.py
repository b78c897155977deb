import numpy as np
import pytest

from pscls.annotation import Region, call_protein, spans_to_classify

CLASSES = ["all-alpha", "all-beta"]


def called(*pieces):
    """Each piece is a length with its probabilities, or with None when it is disordered."""
    regions, rows, start = [], {}, 0
    for length, row in pieces:
        regions.append(Region(start, start + length, row is not None, 0.1 if row else 0.8))
        rows[start, start + length] = np.array(row or [0.5, 0.5])
        start += length
    return call_protein(regions, {span: rows[span] for span in spans_to_classify(regions)}, CLASSES)


def test_one_region_is_the_proteins_answer():
    protein, (region,) = called((100, [0.2, 0.8]))
    assert (protein.label, protein.confidence) == ("all-beta", pytest.approx(0.8))
    assert (region.label, region.confidence) == ("all-beta", pytest.approx(0.8))


def test_the_folded_class_that_covers_most_wins():
    protein, regions = called((60, [1, 0]), (500, None), (100, [0, 1]), (60, [1, 0]))
    assert [r.label for r in regions] == ["all-alpha", "disordered", "all-beta", "all-alpha"]
    assert (protein.start, protein.end, protein.label) == (0, 720, "all-alpha")
    assert protein.probabilities == pytest.approx([120 / 220, 100 / 220])


def test_a_protein_in_which_nothing_folds_is_disordered():
    protein, _ = called((90, None))
    assert (protein.label, protein.confidence) == ("disordered", pytest.approx(0.8))
    assert protein.probabilities == [0.5, 0.5]
