"""All that one pass of an encoder says about a sequence."""

from typing import TYPE_CHECKING

import numpy as np

from pscls.annotation import Region
from pscls.encoder import pssm, segmentation
from pscls.encoder.logits import softmax

if TYPE_CHECKING:
    from pscls.encoder.encoders import Encoder


class Reading:
    """It holds every residue's states, which are large: take what is needed and let it go."""

    def __init__(
        self,
        encoder: "Encoder",
        sequence: str,
        states: np.ndarray,
        logits: np.ndarray | None = None,
    ) -> None:
        self.encoder = encoder
        self.sequence = sequence
        self.states = states
        self._token_logits = logits
        (outputs,) = encoder.structure_head.run(states)
        self._structure = softmax(outputs[:, :3])
        self.unresolved = outputs[:, 3]
        """Each residue's log-odds of being missing from a crystal structure."""

    def structure(self) -> np.ndarray:
        """Each residue's probabilities of helix, strand and coil."""
        return self._structure

    def regions(self) -> list[Region]:
        """Folded and disordered regions that tile the protein."""
        if not self.encoder.region_head:
            raise ValueError(f"The {self.encoder.name} encoder has no region head")
        (logits,) = self.encoder.region_head.run(segmentation.block_means(self.states))
        return segmentation.segment(logits, len(self.sequence))

    def pooled(self, start: int, end: int) -> np.ndarray:
        """The feature vector of a span, which is as in a slice."""
        if not 0 <= start < end <= len(self.sequence):
            raise ValueError(f"No span {start}:{end} in {len(self.sequence)} residues")
        layers = self.encoder.backbone.layers
        states = self.states[start:end].reshape(end - start, len(layers), -1).swapaxes(0, 1)
        by_layer = dict(zip(layers, states, strict=True))
        return self.encoder.pooling.pool(by_layer, self._structure[start:end])

    def pssm(self) -> np.ndarray:
        """Log-odds in PSI-BLAST's columns and on its scale."""
        if self._token_logits is None:
            raise ValueError(f"The {self.encoder.name} encoder stops before the last layer")
        return pssm.log_odds(self._token_logits, self.sequence)
