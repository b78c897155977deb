"""Each encoder's head for secondary structure and unresolved residues."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pscls.encoder import Encoder
from training import homology
from training.data import Chain, Data
from training.head import UNKNOWN, Head, binary_loss, fit
from training.work import Arrays, kept_map

_CHAINS = {"fast": 6000, "full": 6000, "accurate": 1500}
_LONGEST = 400  # attention makes long chains cost more for each residue
_SAME_PROTEIN = 0.5


def train(encoder: Encoder, data: Data, work: Path) -> Arrays:
    chains = training_chains(data, work)[: _CHAINS[encoder.name]]
    readings = kept_map(
        work / f"{encoder.name}-chains",
        lambda chain: {"states": encoder.backbone.read(chain.sequence)[0].astype(np.float16)},
        chains,
    )
    states = [reading["states"] for reading in readings]
    torch.manual_seed(0)
    head = Head(states[0].shape[1], width=96, depth=4, outputs=4)
    return fit(head, states, list(map(_targets, chains)), _loss, epochs=6, state_dropout=0.2)


def training_chains(data: Data, work: Path) -> list[Chain]:
    """No relative of CB513 or TS115, and no close one of a benchmark or a held-out domain."""
    excluded = {
        hit.target
        for hit in homology.chain_hits(data, work)
        if hit.query.startswith(("CB513", "TS115")) or hit.identity >= _SAME_PROTEIN
    }
    chains = [c for c in data.chains("train") if c.id not in excluded and len(c.mask) <= _LONGEST]
    return random.Random(0).sample(chains, len(chains))


def _targets(chain: Chain) -> np.ndarray:
    return np.array(
        [
            ("HEC".index(state), 0) if resolved == "1" else (UNKNOWN, 1)
            for state, resolved in zip(chain.states, chain.mask, strict=True)
        ]
    )


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    states = functional.cross_entropy(logits[:, :3], targets[:, 0].long())
    return states + binary_loss(logits[:, 3], targets[:, 1])
