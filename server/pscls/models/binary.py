"""One two-class SVM on a precomputed kernel, and what it would say without one of its points."""

from typing import NamedTuple

import numpy as np
import sklearn
from sklearn.svm import SVC

_MAX_PIVOTS = 30
_MAX_RELEASED = 3  # Freeing many points at once overshoots when the kernel's rank is low.
_SLACK = 1e-6


class Binary(NamedTuple):
    """The decision is `kernel @ coefficients + intercept`."""

    coefficients: np.ndarray
    intercept: float

    @property
    def precision(self) -> float:
        """A generous bound on how far LIBSVM's decisions are from the optimum's.

        It stops within 0.001 of the margin, and keeps the kernel in single precision.
        """
        return 0.02 + 5e-7 * float(np.linalg.norm(self.coefficients))


def solve(kernel: np.ndarray, positive: np.ndarray, c: float) -> Binary:
    """LIBSVM's solution, the very one that `SVC` finds for this pair among several classes."""
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        svc = SVC(C=c, kernel="precomputed", random_state=0).fit(kernel, ~positive)
    coefficients = np.zeros(len(kernel))
    coefficients[svc.support_] = -svc.dual_coef_[0]
    return Binary(coefficients, -svc.intercept_[0])


class Tableau:
    """Solves an SVM again without one point, starting from its solution with all of them.

    At the optimum a point either lies on the margin (residual 0, coefficient free) or has its
    coefficient at a bound (residual free). So each point has one known value, its input, and one
    unknown, its output, and the outputs are linear in the inputs. That map is computed once.
    Leaving a point out moves only a few points between the two states, so each guess at which ones
    costs a small linear system (block principal pivoting). A guess that breaks no constraint meets
    the Karush-Kuhn-Tucker conditions, and so is the optimum.
    """

    def __init__(self, kernel: np.ndarray, positive: np.ndarray, c: float, start: Binary):
        """Raises LinAlgError if the points on the margin do not determine the solution."""
        self.signs = np.where(positive, 1.0, -1.0)
        self.low, self.high = np.minimum(c * self.signs, 0), np.maximum(c * self.signs, 0)
        self.start = start.coefficients
        self.free = (self.low < self.start) & (self.start < self.high)
        free, bound = np.flatnonzero(self.free), np.flatnonzero(~self.free)

        # The last row and column are the intercept, and the coefficients' zero sum.
        system = np.pad(kernel[np.ix_(free, free)], (0, 1), constant_values=1)
        system[-1, -1] = 0
        inverse = np.linalg.inv(system)
        if np.abs(inverse).max() > 1e9:
            raise np.linalg.LinAlgError("The margin's kernel matrix is nearly singular.")
        border = np.vstack([kernel[np.ix_(free, bound)], np.ones(len(bound))])
        coupling = inverse @ border

        self.effects = np.empty_like(kernel)  # Row j: how the outputs move with input j.
        self.effects[np.ix_(free, free)] = inverse[:-1, :-1]
        self.effects[np.ix_(free, bound)] = coupling[:-1]
        self.effects[np.ix_(bound, free)] = -coupling[:-1].T
        self.effects[np.ix_(bound, bound)] = kernel[np.ix_(bound, bound)] - border.T @ coupling

        self.inputs = np.where(self.free, 0, self.start)
        self.outputs = np.where(self.free, self.signs, self.start) @ self.effects
        self.outputs[bound] -= self.signs[bound]

    def without(self, point: int) -> float:
        """The decision at `point` of the SVM that never saw it; NaN if this cannot tell."""
        free, held = self.free.copy(), self.inputs.copy()
        free[point], held[point] = False, 0
        for _ in range(_MAX_PIVOTS):
            if not free.any():
                break
            try:
                coefficients, residuals = self._solve(free, held)
            except np.linalg.LinAlgError:
                break
            below, above = coefficients < self.low - _SLACK, coefficients > self.high + _SLACK
            released = ~free & np.where(held == self.low, residuals < -_SLACK, residuals > _SLACK)
            released[point] = False
            if released.sum() > _MAX_RELEASED:
                released[np.argsort(np.abs(residuals) * released)[:-_MAX_RELEASED]] = False
            moved = below | above | released
            if not moved.any():
                # With every coefficient at a bound, the intercept is not unique.
                inside = np.minimum(coefficients - self.low, self.high - coefficients) > _SLACK
                return residuals[point] + self.signs[point] if inside.any() else np.nan
            free ^= moved
            held[below], held[above] = self.low[below], self.high[above]
        return np.nan

    def _solve(self, free: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Coefficients and residuals, with `free` on the margin and the others at `held`."""
        inputs = np.where(free | self.free, self.inputs, held)
        shifted = np.flatnonzero(inputs != self.inputs)
        outputs = self.outputs + (inputs - self.inputs)[shifted] @ self.effects[shifted]
        swapped = np.flatnonzero(free != self.free)
        effects = self.effects[swapped]
        wanted = np.where(free[swapped], 0, held[swapped])
        steps = np.linalg.solve(effects[:, swapped].T, wanted - outputs[swapped])
        inputs[swapped] += steps
        outputs += steps @ effects
        return np.where(self.free, outputs, inputs), np.where(self.free, inputs, outputs)
