import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from pscls.methods import Method
from pscls.models import ridge
from pscls.models.classifier import Setting
from pscls.models.work import THREADS

SETTING = Setting(50, 0.05)


@pytest.fixture(scope="module")
def data():
    """Enough rows for three panels."""
    random = np.random.default_rng(0)
    y = random.integers(3, size=600)
    return random.normal(size=(600, 8)) + np.eye(3, 8)[y] * 2, y


def peer(Z, y):
    model = KernelRidge(alpha=1 / SETTING.c, kernel="rbf", gamma=SETTING.gamma)
    return model.fit(Z, np.eye(3)[y])


def test_fit_agrees_with_scikit_learn(data):
    coefficients, _ = ridge.fit(*data, SETTING, THREADS)
    np.testing.assert_allclose(coefficients, peer(*data).dual_coef_, atol=1e-7)


def test_closed_form_agrees_with_refitting(data):
    Z, y = data
    groups, rows = np.arange(600), np.array([0, 5, 256, 300, 598, 599])
    groups[[300, 599]] = 5
    decisions = ridge.leave_out(Z, y, groups, rows, SETTING, THREADS)
    for row, found in zip(rows, decisions, strict=True):
        kept = groups != groups[row]
        assert found == pytest.approx(peer(Z[kept], y[kept]).predict(Z[[row]])[0], abs=1e-7)


def test_tuning_penalises_noise_more_than_signal(data):
    Z, y, method = data[0][:200], data[1][:200], Method.named("esm")
    clean = ridge.tune(np.eye(3, 8)[y] + Z / 100, y, method, False, THREADS)
    assert clean.c > ridge.tune(Z, y[::-1], method, False, THREADS).c
