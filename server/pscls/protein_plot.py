"""One protein as a picture: its regions, secondary structure and class probabilities."""

import io
import re
from typing import TYPE_CHECKING

import numpy as np

from pscls.classes import DISORDERED, SCOP_CLASSES, colours
from pscls.errors import InputError
from pscls.evaluation.captions import one_line
from pscls.formats.annotations import Protein

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OF_CLASSES = colours(SCOP_CLASSES.values())
ELEMENT_COLOURS = {"helix": _OF_CLASSES["all-alpha"], "strand": _OF_CLASSES["all-beta"]}
PSSM_SCALE = 8
"""The score, either side of zero, at which the heat map's colours end."""

_STATES = {"helix": "H", "strand": "E"}
_WIDEST_HEAT_MAP = 4000
_LONGEST_LABEL = 80


def elements(structure: str) -> dict[str, list[tuple[int, int]]]:
    """The helices and the strands of an H/E/C string, each as its start from 0 and its length."""
    return {
        name: [(run.start(), len(run[0])) for run in re.finditer(f"{state}+", structure)]
        for name, state in _STATES.items()
    }


def averaged(values: list, most: int) -> np.ndarray:
    """Values along a sequence, with neighbours averaged so that at most `most` remain."""
    parts = np.array_split(np.array(values, dtype=float), min(most, len(values)))
    return np.array([part.mean(axis=0) for part in parts])


def plot_protein(protein: Protein, format: str = "png") -> bytes:
    """`protein` is a stored prediction with its secondary structure. PNG or SVG."""
    from matplotlib.figure import Figure

    if protein["status"] != "ok":
        raise InputError(f"{protein['id']} was skipped, so it has no plot: {protein['note']}")
    if format not in ("png", "svg"):
        raise InputError(f"There is no image format {format!r}; choose png or svg.")
    palette = colours([*protein["probabilities"], DISORDERED])
    heights = [0.5, 0.5, 0.6, 0.24 * len(protein["probabilities"])]
    figure = Figure(figsize=(8, sum(heights) + 2.2), dpi=150, layout="constrained")
    regions, structure, confidence, probabilities = figure.subplots(4, height_ratios=heights)
    _draw_regions(regions, protein, palette)
    _draw_structure(structure, protein)
    _draw_confidence(confidence, protein)
    _draw_probabilities(probabilities, protein, palette)
    for axes in figure.axes:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(left=False, labelsize=9)
    for axes in (regions, structure, confidence):
        axes.set_xlim(0, protein["length"])
        axes.xaxis.set_visible(axes is confidence)
        axes.spines["bottom"].set_visible(axes is confidence)
    name = _label(f"{protein['id']} {protein['description']}")
    call = f"{protein['class']}, confidence {protein['confidence']:.2f}, model {protein['model']}"
    figure.suptitle(f"{name}\n{_label(call)}", fontsize=11, parse_math=False)
    image = io.BytesIO()
    figure.savefig(image, format=format, metadata={"Date": None})
    return image.getvalue()


def pssm_heat_map(scores: list[list[int]]) -> bytes:
    """A PNG with a row of pixels for each amino acid: blue below zero, red above."""
    from matplotlib.image import imsave

    image, columns = io.BytesIO(), averaged(scores, _WIDEST_HEAT_MAP).T
    imsave(image, columns, cmap="RdBu_r", vmin=-PSSM_SCALE, vmax=PSSM_SCALE, format="png")
    return image.getvalue()


def _label(text: str) -> str:
    return one_line(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def _draw_regions(axes: "Axes", protein: Protein, palette: dict[str, str]) -> None:
    keys = {}
    for region in protein["regions"]:
        label, start = region["class"], region["start"] - 1
        height = 0.3 if label == DISORDERED else 1
        keys[label] = axes.barh(
            0, region["end"] - start, height, start, color=palette[label], edgecolor="white"
        )
    axes.set(yticks=[0], yticklabels=["regions"], ylim=(-0.55, 0.55))
    legend = axes.legend(
        keys.values(), map(_label, keys), loc=(0, 1), ncols=4, fontsize=9, frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _draw_structure(axes: "Axes", protein: Protein) -> None:
    for lane, (name, runs) in enumerate(elements(protein["structure"]).items()):
        axes.axhline(lane, color="#DDD", linewidth=0.8, zorder=0)
        axes.broken_barh(runs, (lane - 0.3, 0.6), color=ELEMENT_COLOURS[name], linewidth=0)
    axes.set(yticks=[0, 1], yticklabels=list(ELEMENT_COLOURS), ylim=(1.5, -0.5))


def _draw_confidence(axes: "Axes", protein: Protein) -> None:
    values = averaged(protein["structure_confidence"], 1000)
    axes.stairs(values, np.linspace(0, protein["length"], len(values) + 1), fill=True, color="#CCC")
    axes.set(yticks=[0.5], yticklabels=["their confidence\n(0 to 1)"], ylim=(0, 1))
    axes.set_xlabel("Residue", fontsize=9)


def _draw_probabilities(axes: "Axes", protein: Protein, palette: dict[str, str]) -> None:
    shares = protein["probabilities"]
    rows = range(len(shares))
    bars = axes.barh(rows, list(shares.values()), 0.7, color=[palette[name] for name in shares])
    axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=9)
    axes.set_yticks(rows, [_label(name[:25]) for name in shares], parse_math=False)
    axes.set(xlim=(0, 1.06), ylim=(len(shares) - 0.4, -0.6))
    condition = ", if it did fold" if protein["class"] == DISORDERED else ""
    axes.set_xlabel(f"Probability of each class{condition}", fontsize=9)
