"""The named encoders: configurations of one implementation."""

from dataclasses import dataclass
from typing import Any

from pscls.encoder import segmentation
from pscls.encoder.checkpoints import ESM2_35M, ESM2_150M
from pscls.encoder.networks import Backbone, Head
from pscls.encoder.pooling import Pooling
from pscls.encoder.reading import Reading
from pscls.encoder.runtime import GRAPH_VERSION
from pscls.recipe import Recipe

_VERSIONS = {"structure": 1, "regions": 1, "embedding": 1, "pssm": 2}
"""Raise a stage's version whenever its code changes what it computes."""


@dataclass(frozen=True)
class Encoder:
    """Small and picklable. Its networks are loaded on first use, once in each process."""

    name: str
    backbone: Backbone
    pooling: Pooling
    structure_head: Head
    region_head: Head | None = None

    @property
    def width(self) -> int:
        return len(self.columns())

    def columns(self) -> list[str]:
        """The name of each value of a pooled vector."""
        return self.pooling.columns(self.backbone.checkpoint.width)

    def recipe(self, stage: str) -> Recipe:
        """What `structure`, `regions`, `embedding` or `pssm` depends on."""
        parameters: dict[str, Any] = {"encoder": self.name, "graph": GRAPH_VERSION}
        parameters |= self.backbone.identity()
        if stage != "pssm":
            parameters["structure_head"] = self.structure_head.digest
        if stage == "embedding":
            parameters["pooling"] = self.pooling.names()
        if stage == "regions" and self.region_head:
            parameters["region_head"] = self.region_head.digest
            parameters["segmentation"] = segmentation.DEFAULTS._asdict()
        return Recipe(stage, _VERSIONS[stage], parameters)

    def prepare(self) -> None:
        """Fetch the weights and build the graphs, unless this machine has them already."""
        for network in (self.backbone, self.structure_head, self.region_head):
            if network:
                network.cached_file()

    def read(self, sequence: str) -> Reading:
        """One pass over a normalised sequence, on the calling thread alone."""
        return Reading(self, sequence, *self.backbone.read(sequence))


ENCODERS = {
    encoder.name: encoder
    for encoder in (
        Encoder(
            "fast",
            Backbone(ESM2_35M, layers=(5, 6), window=400, overlap=24),
            Pooling(mean=(5,), helix=(6,), strand=(6,), max=(6,)),
            Head("fast-structure"),
            Head("fast-regions"),
        ),
        Encoder(
            "full",
            Backbone(ESM2_35M, layers=(6, 8, 10, 12), window=768, overlap=64),
            Pooling(mean=(6, 8, 10, 12), helix=(8,), strand=(8,), max=(8,)),
            Head("full-structure"),
        ),
        Encoder(
            "accurate",
            Backbone(ESM2_150M, layers=(8, 12, 16, 20), window=768, overlap=64),
            Pooling(mean=(8, 12, 16, 20), helix=(20,), strand=(20,), max=(16, 20)),
            Head("accurate-structure"),
        ),
    )
}
