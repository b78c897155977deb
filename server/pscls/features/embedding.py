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

    def weights(self) -> np.ndarray:
        """Every block has the same say, or the layers would drown the few structure statistics."""
        blocks = [name.rpartition(":")[0] for name in self.columns()]
        _, block, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
        return np.sqrt(sizes.mean() / sizes[block])

    def _values(self, profile: np.ndarray) -> np.ndarray:
        return profile
