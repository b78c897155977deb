"""The papers' two feature selectors, as scikit-learn estimators."""

from pscls.selection.forest import RelativeImportance
from pscls.selection.rfe import SvmRfe

__all__ = ["RelativeImportance", "SvmRfe"]
