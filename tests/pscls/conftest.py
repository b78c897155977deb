import numpy as np
import pytest

from pscls.classes import SCOP_CLASSES


@pytest.fixture(scope="session")
def planted():
    """Makes (X, labels, groups) for a method: noise, with column i raised in class i."""

    def make(method, count=90, classes=3, signal=3.0, seed=0):
        X = np.random.default_rng(seed).normal(size=(count, len(method.columns())))
        y = np.arange(count) % classes
        X[np.arange(count), y] += signal
        names = list(SCOP_CLASSES.values())
        return X.astype(np.float32), [names[i] for i in y], [f"p{i}" for i in range(count)]

    return make


@pytest.fixture(scope="session")
def small_method():
    """Makes a method on 24 features, with searches small enough for a test."""
    from pscls.methods import Method

    def make(name="gapdpc", **options):
        small = {"families": "reduced", "k_step": 3, "k_points": 3, "k_folds": 2, "rfe_step": 0.5}
        grid = {"c_min": 0, "c_max": 3, "gamma_min": -5, "gamma_max": -5, "grid_step": 3}
        forest = {"subsets": 20, "splits": 1, "grid_folds": 2}
        return Method.named(name, **small | grid | forest | options)

    return make
