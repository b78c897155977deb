"""The pure functions that an executor runs. They see no database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pscls.annotation import Region, Span
from pscls.encoder import Encoder
from pscls.errors import SetupError
from pscls.features import Family
from pscls.parallel import usable_cores
from pscls_server.jobs.executors import check_wanted

if TYPE_CHECKING:
    from pscls.profiles.search import MMseqs, PsiBlast, SearchProfile


@dataclass(frozen=True)
class Failure:
    reason: str


class Encoded(NamedTuple):
    profiles: dict[str, np.ndarray]
    vectors: dict[Span, np.ndarray]


def each(function: Callable[..., Any], tasks: Sequence[tuple]) -> list[Any]:
    """One sequence that fails costs the others nothing; a broken machine stops them all."""
    results = []
    for arguments in tasks:
        check_wanted()
        try:
            results.append(function(*arguments))
        except (SetupError, OSError):
            raise
        except Exception as error:
            results.append(Failure(type(error).__name__))
    return results


def encode(encoder: Encoder, sequence: str, spans: Sequence[Span]) -> Encoded:
    """Everything worth keeping from one pass, since the per-residue states are too big to keep."""
    reading = encoder.read(sequence)
    # In 255ths: half the bytes of float16, and finer than the predictor's own precision.
    profiles = {"structure": np.rint(reading.structure() * 255).astype(np.uint8)}
    wanted = {(0, len(sequence)), *spans}
    if encoder.name == "fast":
        regions = reading.regions()
        profiles["regions"] = np.array(regions, dtype=np.float32)
        wanted |= {(region.start, region.end) for region in regions if region.folded}
    if encoder.name == "full":
        profiles["pssm"] = reading.pssm()
    return Encoded(profiles, {span: reading.pooled(*span) for span in wanted})


def regions_from(array: np.ndarray) -> list[Region]:
    return [
        Region(int(start), int(end), bool(folded), disorder)
        for start, end, folded, disorder in array.tolist()
    ]


def search(
    program: "PsiBlast | MMseqs", threads: int, sequences: list[str]
) -> "list[SearchProfile]":
    return program.profiles(sequences, threads=min(threads, usable_cores()), tick=check_wanted)


def describe(family: Family, profile: Any, spans: Sequence[Span]) -> dict[Span, np.ndarray]:
    """A region's features come from a slice of the whole protein's profile."""
    return {(start, end): family.compute(profile[start:end]) for start, end in spans}
