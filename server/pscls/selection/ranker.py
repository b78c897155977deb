"""What the selectors share: they put the features in order, and keep the first few."""

from abc import abstractmethod
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pscls.models.work import THREADS, Work, one_blas_thread


class Ranker(SelectorMixin, BaseEstimator):
    """After `fit`, `order_` lists every feature, best first, and `n_features_` of them are kept."""

    n_features_to_select: int | None
    _dtype: ClassVar[type]

    def fit(self, X: Any, y: Any, work: Work = THREADS) -> Self:
        X, y = validate_data(self, X, y, dtype=self._dtype, ensure_min_samples=2)
        check_classification_targets(y)
        classes, y = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("Ranking features needs at least two classes; y has one class.")
        wanted = self.n_features_to_select
        if wanted is not None:
            check_scalar(wanted, "n_features_to_select", Integral, min_val=1)
        self.n_features_ = min(wanted or max(X.shape[1] // 2, 1), X.shape[1])
        with one_blas_thread():
            self.order_ = self._order(X, y, work)
        return self

    @abstractmethod
    def _order(self, X: np.ndarray, y: np.ndarray, work: Work) -> np.ndarray: ...

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.argsort(self.order_) < self.n_features_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
