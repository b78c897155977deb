"""The one-against-one RBF SVM: its fit, its exact jackknife and its grid search."""

from contextlib import suppress
from functools import partial
from itertools import product

import numpy as np

from pscls.methods import Method
from pscls.models.binary import Binary, Tableau, solve
from pscls.models.classifier import Setting
from pscls.models.machine import class_pairs, rbf, squared_distances, votes
from pscls.models.splits import stratified_folds
from pscls.models.work import Work

Pair = tuple[int, int]

_QUICK_FOLDS = 3
_QUICK_WIDTH = 32  # Beyond it, the kernel of two typical proteins is all but 0.
_KERNEL_ENTRIES_A_TASK = 2e7


def members(y: np.ndarray, pair: Pair) -> tuple[np.ndarray, np.ndarray]:
    """The rows of two classes, and which of those are of the first."""
    rows = np.concatenate([np.flatnonzero(y == label) for label in pair])
    return rows, y[rows] == pair[0]


def fit(
    Z: np.ndarray, y: np.ndarray, setting: Setting, work: Work
) -> tuple[np.ndarray, np.ndarray]:
    pairs = class_pairs(y.max() + 1)
    machines = work.map(partial(_fit_pair, Z, y, setting), pairs)
    coefficients = np.zeros((len(y), len(pairs)))
    for column, (pair, machine) in enumerate(zip(pairs, machines, strict=True)):
        coefficients[members(y, pair)[0], column] = machine.coefficients
    return coefficients, np.array([machine.intercept for machine in machines])


def _fit_pair(Z: np.ndarray, y: np.ndarray, setting: Setting, pair: Pair) -> Binary:
    rows, positive = members(y, pair)
    points = Z[rows]
    return solve(rbf(points, points, setting.gamma), positive, setting.c)


def leave_out(
    Z: np.ndarray, y: np.ndarray, groups: np.ndarray, rows: np.ndarray, setting: Setting, work: Work
) -> np.ndarray:
    """The same votes as refitting without each group, which is done only where nothing else can."""
    pairs = class_pairs(y.max() + 1)
    decisions = np.full((len(y), len(pairs)), np.nan)
    alone = rows[np.bincount(groups)[groups[rows]] == 1]
    if len(alone):
        decisions[alone] = np.transpose(work.map(partial(_derive, Z, y, alone, setting), pairs))

    tasks = []
    for column, pair in enumerate(pairs):
        undecided = np.unique(groups[rows[np.isnan(decisions[rows, column])]])
        size = 1 + int(_KERNEL_ENTRIES_A_TASK / np.isin(y, pair).sum() ** 2)
        tasks += [(pair, undecided[i : i + size]) for i in range(0, len(undecided), size)]
    refitted = work.map(partial(_refit, Z, y, groups, setting), tasks)
    for (pair, left_out), values in zip(tasks, refitted, strict=True):
        decisions[np.isin(groups, left_out), pairs.index(pair)] = values
    return decisions[rows]


def _derive(
    Z: np.ndarray, y: np.ndarray, targets: np.ndarray, setting: Setting, pair: Pair
) -> np.ndarray:
    """One machine's leave-one-out decisions from a single fit; NaN where it must be refitted."""
    rows, positive = members(y, pair)
    points = Z[rows]
    kernel = rbf(points, points, setting.gamma)
    machine = solve(kernel, positive, setting.c)

    decisions = np.empty(len(y))
    decisions[rows] = kernel @ machine.coefficients + machine.intercept
    others = np.setdiff1d(targets, rows)
    decisions[others] = rbf(Z[others], points, setting.gamma) @ machine.coefficients
    decisions[others] += machine.intercept

    # Only support vectors matter, unless none is on the margin: any may then hold the intercept.
    sizes = np.abs(machine.coefficients)
    matters = (sizes > 0) | np.isin(sizes, (0, setting.c)).all()
    support = np.flatnonzero(matters & np.isin(rows, targets))
    derived = np.full(len(support), np.nan)
    with suppress(np.linalg.LinAlgError):
        tableau = Tableau(kernel, positive, setting.c, machine)
        derived[:] = [tableau.without(point) for point in support.tolist()]
    # So near zero, only LIBSVM can say which way LIBSVM would vote.
    decisions[rows[support]] = np.where(np.abs(derived) < machine.precision, np.nan, derived)
    return decisions[targets]


def _refit(
    Z: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    setting: Setting,
    task: tuple[Pair, np.ndarray],
) -> np.ndarray:
    """One machine's decisions for the rows of some groups, by refitting without each."""
    pair, left_out = task
    rows, positive = members(y, pair)
    points, targets = Z[rows], np.isin(groups, left_out)
    kernel, across = rbf(points, points, setting.gamma), rbf(Z[targets], points, setting.gamma)
    decisions = np.empty(len(across))
    for group in left_out:
        kept, tested = groups[rows] != group, groups[targets] == group
        machine = solve(_square(kernel, kept), positive[kept], setting.c)
        decisions[tested] = across[tested][:, kept] @ machine.coefficients + machine.intercept
    return decisions


def _square(matrix: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return matrix[kept].compress(kept, axis=1)


def grid_accuracy(
    distances: np.ndarray,
    y: np.ndarray,
    folds: np.ndarray,
    cs: np.ndarray,
    gammas: np.ndarray,
    work: Work,
) -> np.ndarray:
    """Mean accuracy over the folds, with a row for each C (ascending) and a column each gamma."""
    tasks = list(product(gammas, np.unique(folds)))
    accuracy = work.map(partial(_fold_accuracy, distances, y, folds, cs), tasks)
    return np.reshape(accuracy, (len(gammas), -1, len(cs))).mean(axis=1).T


def _fold_accuracy(
    distances: np.ndarray, y: np.ndarray, folds: np.ndarray, cs: np.ndarray, task: tuple[float, int]
) -> np.ndarray:
    gamma, fold = task
    classes, tested = y.max() + 1, np.flatnonzero(folds == fold)
    pairs = class_pairs(classes)
    decisions = np.empty((len(cs), len(tested), len(pairs)))
    for column, pair in enumerate(pairs):
        rows, positive = members(np.where(folds == fold, -1, y), pair)
        kernel = np.exp(-gamma * distances[rows].take(rows, axis=1))
        across = np.exp(-gamma * distances[tested].take(rows, axis=1))
        for step, c in enumerate(cs):
            machine = solve(kernel, positive, c)
            decisions[step:, :, column] = across @ machine.coefficients + machine.intercept
            if np.abs(machine.coefficients).max() < c:
                break  # C binds nothing, so every larger one has the same solution.
    return np.array([(votes(d, classes).argmax(axis=1) == y[tested]).mean() for d in decisions])


def tune(Z: np.ndarray, y: np.ndarray, method: Method, quick: bool, work: Work) -> Setting:
    """LIBSVM's grid search. Ties go to the smallest C, then the smallest gamma."""
    cs = 2.0 ** np.arange(method.c_min, method.c_max + 1, method.grid_step)
    gammas = 2.0 ** np.arange(method.gamma_min, method.gamma_max + 1, method.grid_step)
    folds = stratified_folds(y, _folds(method, quick), method.seed)
    distances = squared_distances(Z, Z)

    def best(cs: np.ndarray, gammas: np.ndarray) -> tuple[int, int]:
        return divmod(
            int(grid_accuracy(distances, y, folds, cs, gammas, work).argmax()), len(gammas)
        )

    if quick:
        gammas = gammas[: max(np.count_nonzero(gammas * distances.mean() <= _QUICK_WIDTH), 1)]
        row, column = best(cs[::2], gammas[::2])
        cs, gammas = _around(cs, 2 * row), _around(gammas, 2 * column)
    row, column = best(cs, gammas)
    return Setting(float(cs[row]), float(gammas[column]))


def _around(values: np.ndarray, index: int) -> np.ndarray:
    return values[max(index - 1, 0) : index + 2]


def _folds(method: Method, quick: bool) -> int:
    return min(method.grid_folds, _QUICK_FOLDS) if quick else method.grid_folds


def describe_tuning(method: Method, quick: bool) -> str:
    coarse = (
        ", over every other value and then around the best, without gammas above "
        f"{_QUICK_WIDTH} over the mean squared distance."
    )
    return (
        f"C (2^{method.c_min} to 2^{method.c_max}) and gamma (2^{method.gamma_min} to "
        f"2^{method.gamma_max}) of the RBF SVM came from a {_folds(method, quick)}-fold grid search"
        + (coarse if quick else ".")
    )
