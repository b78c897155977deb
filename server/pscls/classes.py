"""The structural classes, and the colours that pages and plots draw them in."""

from collections.abc import Iterable
from itertools import cycle

SCOP_CLASSES = {
    "a": "all-alpha",
    "b": "all-beta",
    "c": "alpha/beta",
    "d": "alpha+beta",
    "e": "multi-domain-fold",
    "f": "membrane",
    "g": "small",
}
DISORDERED = "disordered"

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_PALETTE = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442")
_COLOURS = dict(zip(SCOP_CLASSES.values(), _PALETTE, strict=True)) | {DISORDERED: "#BBBBBB"}


def ordered(labels: Iterable[str]) -> list[str]:
    """The distinct labels: structural classes in SCOP's order, then the others sorted."""
    distinct = set(labels)
    return [name for name in _COLOURS if name in distinct] + sorted(distinct - set(_COLOURS))


def colours(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label. A structural class has the same one everywhere."""
    names = ordered(labels)
    taken = {_COLOURS.get(name) for name in names}
    spare = cycle([colour for colour in _PALETTE if colour not in taken] or _PALETTE)
    return {name: _COLOURS.get(name) or next(spare) for name in names}
