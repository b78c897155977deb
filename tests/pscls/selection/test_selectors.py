import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from pscls.selection import RelativeImportance, SvmRfe
from pscls.selection.forest import node_credit

SIGNAL = [7, 19, 33, 48]


@pytest.fixture(scope="module")
def data():
    X, y = np.random.default_rng(0).normal(size=(160, 60)), np.arange(160) % 4
    X[np.arange(160), np.take(SIGNAL, y)] += 3
    return X, np.take(list("wxyz"), y)


@parametrize_with_checks([SvmRfe(C=0.01), RelativeImportance(n_subsets=2, n_splits=1)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "selector",
    [
        SvmRfe(4),
        RelativeImportance(4, n_subsets=40, random_state=0),
        RelativeImportance(4, n_subsets=20, n_splits=2, n_rounds=3, random_state=0),
    ],
)
def test_finds_the_signal_among_noise(selector, data):
    assert selector.fit(*data).get_support(indices=True).tolist() == SIGNAL
    assert sorted(selector.order_) == list(range(60))


def test_works_in_a_pipeline(data):
    pipeline = make_pipeline(StandardScaler(), SvmRfe(4, step=0.3), SVC())
    assert cross_val_score(pipeline, *data, cv=3).mean() > 0.9


@pytest.mark.parametrize("step", [1, 7])
def test_rfe_ranks_as_scikit_learn_does(step, data):
    peer = RFE(SVC(kernel="linear"), n_features_to_select=5, step=step).fit(*data)
    ours = SvmRfe(5, step=step).fit(*data)
    assert ours.ranking_.tolist() == peer.ranking_.tolist()
    assert (np.diff(ours.ranking_[ours.order_]) >= 0).all()


def test_rfe_drops_a_share_of_what_is_left(data):
    assert np.bincount(SvmRfe(10, step=0.5).fit(*data).ranking_)[1:].tolist() == [10, 5, 15, 30]


def test_node_credit_by_hand():
    # The root gains one bit with all samples; its mixed child gains one bit with half of them.
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 1, 2]
    tree = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    features, credit = node_credit(tree, size_power=2)
    assert features.tolist() == [0, 1]
    assert credit == pytest.approx([1, 1 / 4])


def test_a_perfect_feature_earns_one_bit_a_tree():
    y = np.arange(20) % 2
    forest = RelativeImportance(n_subsets=3, subset_size=2, n_splits=4).fit(np.c_[y * 0, y], y)
    assert forest.importances_ == pytest.approx([0, 12])


def test_trees_that_predict_badly_count_for_less(data):
    noise, y = data[0][:, :5], data[1]
    totals = [
        RelativeImportance(n_subsets=10, accuracy_power=u, random_state=0)
        .fit(noise, y)
        .importances_.sum()
        for u in (0, 1)
    ]
    assert totals[1] / totals[0] == pytest.approx(1 / 4, abs=0.05)


def test_forest_defaults_are_the_papers():
    assert RelativeImportance().forest_shape(900) == (3000, 30)
