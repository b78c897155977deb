import numpy as np
import pytest

from pscls.errors import InputError, LimitError
from pscls.models.splits import Labelled


@pytest.fixture
def data(small_method):
    """Every sequence twice, and a rare class."""
    labels, groups = (["common"] * 200 + ["rare"] * 5) * 2, [*map(str, range(205))] * 2
    return Labelled.checked(small_method(), np.zeros((410, 24)), labels, groups)


def test_folds_are_stratified_and_keep_identical_sequences_together(data):
    folds = data.folds(5, seed=0)
    assert (folds[:205] == folds[205:]).all()
    assert np.bincount(folds[data.y == 1]).tolist() == [2] * 5
    assert (folds != data.folds(5, seed=1)).any()


def test_a_sample_has_no_sequence_twice_and_keeps_a_rare_class(data):
    allowed = data.folds(5, seed=0) != 0
    rows = data.sample(allowed, 20, seed=0)
    assert len(set(data.groups[rows])) == 20
    assert allowed[rows].all()
    assert data.y[rows].sum() == 4


def test_shuffling_keeps_class_sizes_and_one_label_for_a_sequence(data):
    y = data.shuffled(seed=0).y
    assert (y != data.y).any()
    assert y.sum() == data.y.sum()
    assert (y[:205] == y[205:]).all()


def test_a_dataset_too_large_for_an_svm_is_sent_to_ridge(small_method, planted):
    data = planted(small_method(), 8002, classes=2)
    with pytest.raises(LimitError, match="8,002 proteins"):
        Labelled.checked(small_method(), *data)
    assert len(Labelled.checked(small_method(classifier="ridge"), *data).y) == 8002


@pytest.mark.parametrize("X", [np.zeros((10, 3)), np.full((10, 24), np.nan)])
def test_a_wrong_matrix_is_refused(X, small_method):
    with pytest.raises(InputError, match="feature matrix"):
        Labelled.checked(small_method(), X, list("aaaaabbbbb"), list("0123456789"))
