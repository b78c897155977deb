import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

from pscls.methods import Method
from pscls.models import svm
from pscls.models.classifier import Setting
from pscls.models.machine import class_scores, rbf
from pscls.models.splits import stratified_folds
from pscls.models.work import SERIAL, THREADS


def overlapping(count, width, classes=4, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(count) % classes)
    return random.normal(size=(count, width)) + random.normal(size=(classes, width))[y] / 2, y


def svc(setting):
    return SVC(C=setting.c, gamma=setting.gamma, decision_function_shape="ovo")


@pytest.mark.parametrize(
    ("width", "setting"),
    [
        (30, Setting(100, 0.02)),  # Separable.
        (5, Setting(1, 0.2)),
        (3, Setting(4096, 0.001)),  # Nearly linear, so the kernel is nearly singular.
        (5, Setting(0.01, 0.01)),  # No point on the margin.
        (5, Setting(1, 50)),  # The kernel is nearly the identity.
    ],
)
@pytest.mark.parametrize("duplicates", [0, 10])
def test_jackknife_agrees_with_refitting(width, setting, duplicates):
    Z, y = overlapping(70, width)
    groups = np.r_[0:70, 0:duplicates]
    Z, y = Z[groups], y[groups]
    y[70:72] = (y[70:72] + 1) % 4  # One sequence under two labels.
    decisions = svm.leave_out(Z, y, groups, np.arange(len(y)), setting, THREADS)
    predictions = class_scores("svm", decisions, 4).argmax(axis=1)
    for row, group in enumerate(groups):
        naive = svc(setting).fit(Z[groups != group], y[groups != group])
        expected = naive.decision_function(Z[[row]])[0]
        assert predictions[row] == naive.predict(Z[[row]])[0]
        assert ((decisions[row] > 0) == (expected > 0))[np.abs(expected) > 1e-12].all()
        assert decisions[row] == pytest.approx(expected, abs=0.02)


def test_jackknife_refits_for_few_points(monkeypatch):
    Z, y = overlapping(300, 20)
    fits, solve = [], svm.solve
    monkeypatch.setattr(svm, "solve", lambda *problem: fits.append(1) or solve(*problem))
    svm.leave_out(Z, y, np.arange(300), np.arange(300), Setting(4, 0.03), SERIAL)
    assert 6 <= len(fits) < 30  # Refitting takes 6 x 300.


def test_fit_agrees_with_svc():
    Z, y = overlapping(100, 6)
    setting = Setting(2, 0.1)
    coefficients, intercepts = svm.fit(Z[:80], y[:80], setting, THREADS)
    expected = svc(setting).fit(Z[:80], y[:80]).decision_function(Z[80:])
    assert rbf(Z[80:], Z[:80], 0.1) @ coefficients + intercepts == pytest.approx(expected)


def test_grid_search_chooses_as_scikit_learn_does():
    Z, y = overlapping(120, 10)
    method = Method.named("gapdpc", grid_step=4, grid_folds=3)
    grid = {"C": 2.0 ** np.arange(-5, 16, 4), "gamma": 2.0 ** np.arange(-15, 4, 4)}
    peer = GridSearchCV(SVC(), grid, cv=PredefinedSplit(stratified_folds(y, 3, method.seed)))
    best = peer.fit(Z, y).best_params_
    assert svm.tune(Z, y, method, False, THREADS) == (best["C"], best["gamma"])


def test_scores_follow_the_votes_when_no_class_beats_all():
    # 0 beats 1, 1 beats 2 and 2 beats 0: the votes tie, and the first class takes it.
    assert class_scores("svm", np.array([[0.1, -3.0, 0.2]]), 3).argmax() == 0
