"""The convolutional head of `pscls.encoder.convolution`, in PyTorch, and how it is fitted."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.work import Arrays, log

UNKNOWN = -100
"""A target that the loss leaves out."""

_KERNEL = 5
_BATCH_ROWS = 2048
_LENGTH_STEP = 16  # few distinct shapes let PyTorch reuse its compiled kernels


class Head(nn.Module):
    def __init__(self, inputs: int, width: int, depth: int, outputs: int) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth))
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, width, _KERNEL, padding=2**n * (_KERNEL // 2), dilation=2**n)
            for n in range(depth)
        )
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, outputs)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        state = self.project(states)
        for norm, convolution in zip(self.norms, self.convolutions, strict=True):
            value = functional.gelu(norm(state)) * present * self._dropout(state)
            state = state + convolution(value.mT).mT
        return self.output(functional.gelu(self.norm(state)))

    def _dropout(self, state: Tensor) -> Tensor:
        """A mask of whole channels, which is far cheaper to draw than one of single values."""
        return functional.dropout(torch.ones_like(state[:, :1]), 0.1, self.training)


def fit(
    head: Head,
    states: Sequence[np.ndarray],
    targets: Sequence[np.ndarray],
    loss: Callable[[Tensor, Tensor], Tensor],
    epochs: int,
    state_dropout: float,
) -> Arrays:
    """The weights to ship. `loss` gets the logits and the targets of a batch, a row a position."""
    sample = np.concatenate(states[:: len(states) // 300 + 1], dtype=np.float32)
    mean, deviation = torch.tensor(sample.mean(axis=0)), torch.tensor(sample.std(axis=0))
    shuffler = random.Random(0)
    plan = [list(_batches(states, shuffler)) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=sum(map(len, plan)), pct_start=0.1
    )
    for epoch, batches in enumerate(plan, 1):
        total = 0.0
        for batch in shuffler.sample(batches, len(batches)):
            inputs = _padded([states[n] for n in batch], 0, torch.bfloat16)
            wanted = _padded([targets[n] for n in batch], UNKNOWN, torch.float32)
            present = _padded([np.ones((len(states[n]), 1)) for n in batch], 0, torch.bfloat16)
            scale = functional.dropout(1 / deviation.expand(len(batch), 1, -1), state_dropout)
            with torch.autocast("cpu", torch.bfloat16):
                logits = head(inputs.sub_(mean.bfloat16()).mul_(scale.bfloat16()), present)
            error = loss(logits.float().flatten(0, 1), wanted.flatten(0, 1))
            optimiser.zero_grad()
            error.backward()
            optimiser.step()
            schedule.step()
            total += error.item()
        log.info("Epoch %d: loss %.4f", epoch, total / len(batches))

    weights = head.state_dict()
    weights["project.weight"] /= deviation
    weights["project.bias"] -= weights["project.weight"] @ mean
    return {name: weight.half().numpy() for name, weight in weights.items()}


def binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, targets.clamp(min=0), weight=(targets != UNKNOWN).float()
    )


def _padded_length(length: int) -> int:
    return -(-length // _LENGTH_STEP) * _LENGTH_STEP


def _batches(states: Sequence[np.ndarray], shuffler: random.Random) -> Iterator[list[int]]:
    def padded_length(index: int) -> int:
        return _padded_length(len(states[index]))

    order = sorted(shuffler.sample(range(len(states)), len(states)), key=padded_length)
    for length, group in groupby(order, padded_length):
        members, size = list(group), max(1, _BATCH_ROWS // length)
        yield from (members[start : start + size] for start in range(0, len(members), size))


def _padded(arrays: list[np.ndarray], filler: int, dtype: torch.dtype) -> Tensor:
    shape = (len(arrays), _padded_length(len(arrays[0])), arrays[0].shape[1])
    batch = torch.empty(shape, dtype=dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = torch.from_numpy(array)
        row[len(array) :] = filler
    return batch
