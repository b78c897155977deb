"""The work folder keeps each slow result, so that a stopped run goes on where it was."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from safetensors.numpy import load_file, save_file

from pscls.parallel import thread_map

Item = TypeVar("Item")
Arrays = dict[str, np.ndarray]

log = logging.getLogger("training")
_CHUNK = 500


def kept(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".partial")
        save_file({k: np.asarray(v, order="C") for k, v in compute().items()}, unfinished)
        unfinished.replace(path)
        log.info("Made %s", path)
    return load_file(path)


def kept_map(
    folder: Path, function: Callable[[Item], Arrays], items: Sequence[Item]
) -> list[Arrays]:
    """`function` of each item, on all cores."""

    def compute(part: Sequence[Item]) -> Arrays:
        results = enumerate(thread_map(function, part))
        return {f"{n}/{name}": array for n, arrays in results for name, array in arrays.items()}

    results: list[Arrays] = [{} for _ in items]
    for start in range(0, len(items), _CHUNK):
        part = items[start : start + _CHUNK]
        for key, array in kept(folder / f"{start}.safetensors", partial(compute, part)).items():
            index, name = key.split("/")
            results[start + int(index)][name] = array
    return results
