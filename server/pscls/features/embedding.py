"""The family that the language model computes."""

from dataclasses import dataclass

import numpy as np

from pscls.features.family import Family


@dataclass(frozen=True)
class Embedding(Family):
    """An encoder's pooled vector, as it is."""

    name = "embedding"
    reads = "embedding"
    encoder: str = "fast"

    def columns(self) -> list[str]:
        # The encoder's own modules use feature families and methods.
        from pscls.encoder import ENCODERS

        return [f"embedding:{name}" for name in ENCODERS[self.encoder].columns()]

    def _values(self, profile: np.ndarray) -> np.ndarray:
        return profile
