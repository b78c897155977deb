"""The class network of `pscls.models.network`, and how it is fitted and calibrated."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch import Tensor, nn
from torch.nn import functional

from pscls.models.network import probabilities
from training.corpus import VIEWS, Corpus
from training.examples import DECOY, Example
from training.head import UNKNOWN
from training.work import Arrays


class Settings(NamedTuple):
    members: int
    width: int = 384
    decoy_bias: float = 1.0
    """Added to the decoy output's logit: a false certainty is worse than a doubt too many."""
    steps: int = 1500
    batch: int = 256
    rate: float = 2e-3
    decay: float = 0.1
    input_dropout: float = 0.5
    hidden_dropout: float = 0.2
    auxiliary: float = 1.0


class Rows(NamedTuple):
    features: Tensor
    classes: Tensor
    groups: Tensor
    """The fold and the superfamily."""
    weights: Tensor
    """How often a row is drawn."""


def fit(corpus: Corpus, use: Callable[[Example], bool], settings: Settings) -> Arrays:
    """An uncalibrated network, from the examples that `use` accepts."""
    rows = _rows(corpus, use, settings)
    sample = rows.features[::7].float()
    mean, deviation = sample.mean(dim=0), sample.std(dim=0)
    for part in rows.features.split(4096):
        part.copy_((part - mean) / deviation)
    hiddens, outputs = zip(
        *(_fit_member(rows, settings, seed) for seed in range(settings.members)), strict=True
    )
    hidden = torch.cat([layer.weight for layer in hiddens]).T
    scale = hidden.abs().amax(dim=0) / 127
    tensors = {
        "mean": mean,
        "deviation": deviation,
        "hidden.weight": (hidden / scale).round().to(torch.int8),
        "hidden.scale": scale,
        "hidden.bias": torch.cat([layer.bias for layer in hiddens]),
        "output.weight": torch.cat([layer.weight.T for layer in outputs]) / settings.members,
        "output.bias": torch.stack([layer.bias for layer in outputs]).mean(dim=0),
    }
    tensors["output.bias"][DECOY] += settings.decoy_bias
    return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def best_temperature(network: Arrays, features: np.ndarray, labels: np.ndarray) -> float:
    def log_loss(temperature: float) -> float:
        found = probabilities(with_temperature(network, temperature), features)
        return -np.log(found[np.arange(len(labels)), labels]).mean()

    return float(minimize_scalar(log_loss, bounds=(0.3, 3), options={"xatol": 0.02}).x)


def with_temperature(network: Arrays, temperature: float) -> Arrays:
    return network | {key: network[key] / temperature for key in ("output.weight", "output.bias")}


def _rows(corpus: Corpus, use: Callable[[Example], bool], settings: Settings) -> Rows:
    features, labels, groups, weights = [], [], [], []
    folds: dict[str, int] = {}
    superfamilies: dict[str, int] = {}
    for kind, members in corpus.items():
        weight = 1 if kind == "domains" else 0.5
        for example, arrays in members:
            if not use(example):
                continue
            for part, views in zip(example.parts, arrays["pooled"], strict=True):
                group = (UNKNOWN, UNKNOWN)
                if part.domain:
                    group = (
                        folds.setdefault(part.domain.fold, len(folds)),
                        superfamilies.setdefault(part.domain.superfamily, len(superfamilies)),
                    )
                features.append(views)
                labels += [part.label] * VIEWS
                groups += [group] * VIEWS
                weights += [2 * weight, weight, weight]
    return Rows(*map(torch.as_tensor, (np.concatenate(features), labels, groups, weights)))


def _fit_member(rows: Rows, settings: Settings, seed: int) -> tuple[nn.Linear, nn.Linear]:
    """Fold and superfamily are further targets. They shape the hidden layer and are not shipped."""
    torch.manual_seed(seed)
    inputs, bottleneck = rows.features.shape[1], 128
    hidden, output = nn.Linear(inputs, settings.width), nn.Linear(settings.width, DECOY + 1)
    narrow = nn.Linear(settings.width, bottleneck)
    namers = [nn.Linear(bottleneck, int(column.max()) + 1) for column in rows.groups.T]
    parameters = nn.ModuleList([hidden, output, narrow, *namers]).parameters()
    optimiser = torch.optim.AdamW(parameters, weight_decay=settings.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.rate, total_steps=settings.steps, pct_start=0.1
    )
    # Drawing random masks would take longer than all the rest, so a stock of them is reused.
    input_masks = functional.dropout(torch.ones(4096, inputs), settings.input_dropout).bfloat16()
    hidden_masks = functional.dropout(torch.ones(4096, settings.width), settings.hidden_dropout)
    draws = torch.multinomial(rows.weights, settings.steps * settings.batch, replacement=True)
    for batch in draws.split(settings.batch):
        masks = torch.randint(len(input_masks), batch.shape)
        with torch.autocast("cpu", torch.bfloat16):
            state = hidden(rows.features[batch].bfloat16() * input_masks[masks]).relu()
            state = state * hidden_masks[masks]
            loss = functional.cross_entropy(output(state), rows.classes[batch])
            summary = narrow(state)
            for namer, wanted in zip(namers, rows.groups[batch].T, strict=True):
                loss = loss + settings.auxiliary * functional.cross_entropy(namer(summary), wanted)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return hidden, output
