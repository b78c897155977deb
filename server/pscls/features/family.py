"""What every feature family provides."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

import numpy as np


@dataclass(frozen=True)
class Family(ABC):
    """Turns a profile of any length into a vector of fixed length.

    Its fields are its parameters, and are filled from the `Method` options of the same names.
    """

    name: ClassVar[str]
    reads: ClassVar[Literal["sequence", "pssm", "structure", "embedding"]]
    version: ClassVar[int] = 1
    """Raised whenever the values change, so that stored vectors are not reused."""

    @property
    def parameters(self) -> dict[str, Any]:
        return asdict(self)

    def compute(self, profile: Any) -> np.ndarray:
        return np.asarray(self._values(profile), dtype=np.float32)

    def weights(self) -> np.ndarray:
        """Each column's standard deviation after scaling, in a method with no selector."""
        return np.ones(len(self.columns()))

    @abstractmethod
    def columns(self) -> list[str]:
        """A readable name for each value, unique among all families."""

    @abstractmethod
    def _values(self, profile: Any) -> np.ndarray: ...
