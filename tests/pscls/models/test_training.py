import pickle

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pscls.evaluation.protocols import evaluate
from pscls.methods import Method
from pscls.models.choices import k_values
from pscls.models.model import Model
from pscls.models.training import sharpness, train


def pickling_map(function, items):
    """As a cluster would: each task crosses a pickle, in any order."""
    results = [pickle.loads(pickle.dumps(function))(item) for item in reversed(items)]
    return reversed(results)


@pytest.mark.parametrize(
    ("selector", "classifier"), [("svm-rfe", "svm"), ("forest", "ridge"), ("none", "svm")]
)
def test_learns_and_gives_the_same_bytes_with_any_mapper(
    selector, classifier, small_method, planted
):
    method = small_method(selector=selector, classifier=classifier)
    data = planted(method, signal=5)
    model = train(method, *data)
    with threadpool_limits(1):
        assert train(method, *data, mapper=pickling_map).to_bytes() == model.to_bytes()

    X, labels, _ = planted(method, signal=5, seed=1)
    probabilities = Model.from_bytes(model.to_bytes(), "file").predict_proba(X)
    assert (np.take(model.classes, probabilities.argmax(axis=1)) == labels).mean() > 0.9
    if selector != "none":
        assert set(model.card["selected_features"][:3]) == set(method.columns()[:3])
        assert [k for k, _ in model.card["k_curve"]] == [3, 9, 24]


def test_the_card_states_the_nested_accuracy(small_method, planted):
    method = small_method(k=4)
    data = planted(method, signal=1)
    card = train(method, *data).card
    assert card["accuracy"] == evaluate(method, *data).accuracy
    assert len(card["selected_features"]) == 4


@pytest.mark.parametrize("classifier", ["svm", "ridge"])
@pytest.mark.parametrize("signal", [0, 2])
def test_confidence_is_calibrated_on_new_proteins(classifier, signal, small_method, planted):
    method = small_method("esm", classifier=classifier)
    model = train(method, *planted(method, 240, signal=signal))
    X, labels, _ = planted(method, 3000, signal=signal, seed=1)
    probabilities = model.predict_proba(X)
    accuracy = (np.take(model.classes, probabilities.argmax(axis=1)) == labels).mean()
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


def test_ten_right_answers_do_not_buy_certainty():
    y = np.arange(10) % 2
    assert 1 / (1 + np.exp(-sharpness(np.eye(2)[y], y))) == pytest.approx(11 / 12, abs=1e-3)


@pytest.mark.parametrize("name", ["esm", "gapdpc", "forest"])
@pytest.mark.parametrize("signal", [3, None])
def test_the_smallest_dataset_trains(name, signal, small_method, planted):
    method = small_method(name, grid_folds=10, k_folds=None, k_points=2, c_max=0)
    X, labels, groups = planted(method, 10, classes=2)
    X = X if signal else X * 0
    assert train(method, X, labels, groups).predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_progress_cancels_and_leaves_blas_as_it_was(small_method, planted):
    method, stages, before = small_method(), [], threadpool_info()

    def progress(stage, done, total):
        assert 0 <= done <= total
        stages.append(stage)
        if stage.startswith("block 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(method, *planted(method), progress=progress)
    assert {"block 1 of 10: ranking features", "block 1 of 10: tuning"} <= set(stages)
    assert threadpool_info() == before


def test_values_of_k():
    assert k_values(Method.named("gapdpc"), 3600, quick=False) == list(range(10, 501, 10))
    assert k_values(Method.named("gapdpc"), 7, quick=False) == [7]
    thinned = k_values(Method.named("forest"), 888, quick=False)
    assert thinned[:5] + thinned[-1:] == [10, 20, 30, 40, 50, 888]
    assert len(set(thinned)) == 20
