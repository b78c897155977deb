"""RBF kernel ridge regression on one-hot labels, whose leave-one-out scores have a closed form."""

from functools import partial

import numpy as np

from pscls.methods import Method
from pscls.models.classifier import Setting
from pscls.models.machine import rbf, squared_distances
from pscls.models.work import Work

_PANEL = 256
_WIDTHS = 2.0 ** np.arange(-2, 2)  # Gamma times the mean squared distance.
_CS = 2.0 ** np.arange(-2, 11)


class _InverseFactor:
    """The lower-triangular W for which W'W is the inverse of kernel + I / C.

    It grows by panels of rows and the kernel is never held, so it takes half the memory of one
    kernel matrix and can be cancelled between any two small products.
    """

    def __init__(self, Z: np.ndarray, setting: Setting, work: Work):
        self.size = len(Z)
        self.panels: list[np.ndarray] = []
        for start in range(0, len(Z), _PANEL):
            self._extend(Z[: start + _PANEL], start, setting, work.local(start, len(Z)))

    def _extend(self, Z: np.ndarray, start: int, setting: Setting, work: Work) -> None:
        new = Z[start:]
        kernel = np.hstack(
            work.map(lambda i: rbf(new, Z[i : i + _PANEL], setting.gamma), range(0, len(Z), _PANEL))
        )
        cholesky = work.map(lambda panel: kernel[:, : panel.shape[1]] @ panel.T, self.panels)
        schur = kernel[:, start:] + np.eye(len(new)) / setting.c - sum(b @ b.T for b in cholesky)
        corner = np.tril(np.linalg.inv(np.linalg.cholesky(schur)))
        rows = np.hstack([np.zeros((len(new), start)), corner])
        for part in work.each(
            lambda i: corner @ cholesky[i] @ self.panels[i], range(len(cholesky))
        ):
            rows[:, : part.shape[1]] -= part
        self.panels.append(rows)

    def solve(self, targets: np.ndarray) -> np.ndarray:
        solution = np.zeros_like(targets)
        for panel in self.panels:
            end = panel.shape[1]
            solution[:end] += panel.T @ (panel @ targets[:end])
        return solution

    def inverse_diagonal(self) -> np.ndarray:
        diagonal = np.zeros(self.size)
        for panel in self.panels:
            diagonal[: panel.shape[1]] += np.einsum("ij,ij->j", panel, panel)
        return diagonal

    def inverse_block(self, rows: np.ndarray) -> np.ndarray:
        """The inverse's entries among `rows`, which ascend."""
        block = np.zeros((len(rows), len(rows)))
        for panel in self.panels:
            count = rows.searchsorted(panel.shape[1])
            columns = panel[:, rows[:count]]
            block[:count, :count] += columns.T @ columns
        return block


def _one_hot(y: np.ndarray) -> np.ndarray:
    return np.eye(y.max() + 1)[y]


def fit(
    Z: np.ndarray, y: np.ndarray, setting: Setting, work: Work
) -> tuple[np.ndarray, np.ndarray]:
    """There is no intercept, so a protein unlike any in training scores 0 for every class."""
    return _InverseFactor(Z, setting, work).solve(_one_hot(y)), np.zeros(y.max() + 1)


def leave_out(
    Z: np.ndarray, y: np.ndarray, groups: np.ndarray, rows: np.ndarray, setting: Setting, work: Work
) -> np.ndarray:
    """A group's residuals are its coefficients divided by its block of the inverse."""
    factor, targets = _InverseFactor(Z, setting, work), _one_hot(y)
    coefficients = factor.solve(targets)
    residuals = coefficients / factor.inverse_diagonal()[:, None]
    shared = np.unique(groups[rows][np.bincount(groups)[groups[rows]] > 1])
    for done, group in enumerate(shared):
        work.report(done, len(shared))
        members = np.flatnonzero(groups == group)
        residuals[members] = np.linalg.solve(factor.inverse_block(members), coefficients[members])
    return (targets - residuals)[rows]


def tune(Z: np.ndarray, y: np.ndarray, method: Method, quick: bool, work: Work) -> Setting:
    distances = squared_distances(Z, Z)
    gammas = _WIDTHS / (distances.mean() or 1)
    errors = np.array(work.map(partial(_errors, distances, _one_hot(y)), list(gammas)))
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    return Setting(float(_CS[column]), float(gammas[row]))


def _errors(distances: np.ndarray, targets: np.ndarray, gamma: float) -> list[float]:
    """The leave-one-out squared error at every C, from one eigendecomposition."""
    values, vectors = np.linalg.eigh(np.exp(-gamma * distances))
    projected, squares = vectors.T @ targets, vectors**2
    errors = []
    for c in _CS:
        inverse = 1 / (values + 1 / c)
        residuals = vectors @ (inverse[:, None] * projected) / (squares @ inverse)[:, None]
        errors.append(float((residuals**2).sum()))
    return errors


def describe_tuning(method: Method, quick: bool) -> str:
    return (
        "The penalty and gamma of the RBF kernel ridge minimised its leave-one-out squared error."
    )
