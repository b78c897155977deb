"""What training needs of a classifier. The modules `svm` and `ridge` each provide it."""

from typing import NamedTuple, Protocol

import numpy as np

from pscls.methods import Method
from pscls.models.work import Work


class Setting(NamedTuple):
    """The SVM's C, or the inverse of the ridge penalty; and the RBF kernel's gamma."""

    c: float
    gamma: float

    def rescaled(self, tuned_k: int, k: int) -> "Setting":
        """For another number of features: squared distances grow in proportion to it."""
        return Setting(self.c, self.gamma * tuned_k / k)


class Classifier(Protocol):
    """`Z` is standardised features. `y` is class indices, and has every class in it."""

    def fit(
        self, Z: np.ndarray, y: np.ndarray, setting: Setting, work: Work
    ) -> tuple[np.ndarray, np.ndarray]:
        """A row of coefficients for each row of `Z`, and the intercepts."""

    def leave_out(
        self,
        Z: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray,
        rows: np.ndarray,
        setting: Setting,
        work: Work,
    ) -> np.ndarray:
        """The decisions for each of `rows`, by the machine fitted without that row's group."""

    def tune(
        self, Z: np.ndarray, y: np.ndarray, method: Method, quick: bool, work: Work
    ) -> Setting:
        """The best setting by cross-validation."""

    def describe_tuning(self, method: Method, quick: bool) -> str: ...
