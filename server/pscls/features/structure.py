"""The family computed from a string of secondary-structure states (Wang 2021)."""

from dataclasses import dataclass

import numpy as np

from pscls.features.family import Family

_STATES = {"helix": ord("H"), "strand": ord("E"), "coil": ord("C")}
_OF_A_STATE = (
    "content",
    "moment1",
    "moment2",
    "longest",
    "longest-share",
    "mean-length",
    "mean-length-share",
)


@dataclass(frozen=True)
class Structure(Family):
    """Each state's content, moments and segment lengths; then how helices and strands alternate."""

    name = "structure"
    reads = "structure"

    def columns(self) -> list[str]:
        of_states = [f"{state}:{measure}" for state in _STATES for measure in _OF_A_STATE]
        of_order = ["alternations", "parallel", "antiparallel"]
        return [f"structure:{name}" for name in of_states + of_order]

    def _values(self, profile: str) -> np.ndarray:
        states = np.frombuffer(profile.encode(), np.uint8)
        n = len(states)
        starts = np.flatnonzero(np.r_[True, states[1:] != states[:-1]])
        segments, lengths = states[starts], np.diff(starts, append=n)

        values = []
        for state in _STATES.values():
            positions = np.flatnonzero(states == state) + 1.0
            runs = lengths[segments == state]
            longest, mean = runs.max(initial=0), _ratio(runs.sum(), len(runs))
            values += [
                len(positions) / n,
                _ratio(positions.sum(), n * (n - 1)),
                _ratio((positions**2).sum(), n * (n - 1) * (n - 2)),
                longest,
                longest / n,
                mean,
                mean / n,
            ]

        elements = segments[segments != _STATES["coil"]]
        apart = np.diff(np.flatnonzero(elements == _STATES["strand"]))
        values += [
            np.count_nonzero(elements[1:] != elements[:-1]) / n,
            _ratio((apart > 1).sum(), len(apart)),
            _ratio((apart == 1).sum(), len(apart)),
        ]
        return np.array(values)


def _ratio(amount: float, whole: int) -> float:
    return amount / whole if whole else 0.0
