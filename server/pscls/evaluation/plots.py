"""A run's plots, and runs against the literature, as PNG or SVG."""

import io
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pscls.classes import colours
from pscls.errors import InputError, LimitError
from pscls.evaluation.captions import cv_name, footnotes, mark, one_line, percent, protocol_name
from pscls.evaluation.reference import Entry
from pscls.evaluation.result import Evaluation

FORMATS = ("png", "svg")
MAX_ENTRIES = 200

_BY_PROTOCOL = {"nested": "#0072B2", "published": "#E69F00", "test": "#009E73", "reported": "#BBB"}
_FEATURES_SHOWN = 25
_LONGEST_LABEL = 70
_drawing = threading.Lock()  # matplotlib is not thread-safe.


def plot(kind: str, evaluation: Evaluation, title: str, format: str = "png") -> bytes:
    if kind not in _PLOTS:
        raise InputError(f"There is no plot {kind!r}; choose from {', '.join(_PLOTS)}.")
    how = [protocol_name(evaluation.protocol, evaluation.shuffled), cv_name(evaluation.cv)]
    heading = f"{_plain(title)}\n{', '.join(filter(None, how))}"
    return _render(partial(_PLOTS[kind], evaluation), heading, [evaluation.protocol], format)


def plot_comparison(entries: Sequence[Entry], title: str, format: str = "png") -> bytes:
    entries = [entry for entry in entries if entry.accuracy is not None]
    if not entries:
        raise InputError("There are no results to compare.")
    if len(entries) > MAX_ENTRIES:
        raise LimitError(f"A plot holds at most {MAX_ENTRIES} results, not {len(entries)}.")
    protocols = [entry.protocol for entry in entries]
    return _render(partial(_comparison, entries), _plain(title), protocols, format)


def _render(
    draw: Callable[[Axes], None], heading: str, protocols: Iterable[str], format: str
) -> bytes:
    if format not in FORMATS:
        raise InputError(f"There is no image format {format!r}; choose png or svg.")
    with _drawing:
        figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
        FigureCanvasAgg(figure)
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
        figure.suptitle(heading)
        if notes := footnotes(protocols):
            figure.supxlabel("\n".join(notes), fontsize=8)
        image = io.BytesIO()
        figure.savefig(image, format=format, metadata={"Date": None})
        return image.getvalue()


def _plain(text: str) -> str:
    """Users' text, short enough to leave room for the plot, and never read as mathematics."""
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    return one_line(text).replace("$", r"\$")


def _rows(axes: Axes, labels: Sequence[str]) -> range:
    """Label the vertical axis from the top down, and make the figure tall enough."""
    cast(Figure, axes.figure).set_figheight(2 + 0.25 * max(len(labels), 6))
    axes.set_yticks(range(len(labels)), map(_plain, labels), fontsize=9)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return range(len(labels))


def _k_curve(run: Evaluation, axes: Axes) -> None:
    if not run.k_curve:
        raise InputError("This run has no K curve: it ranked no features, or was given K.")
    ks, accuracy = np.transpose(run.k_curve)
    axes.plot(ks, 100 * accuracy, "o-", markersize=3, color=_BY_PROTOCOL[run.protocol])
    chosen = sorted({choice["k"] for choice in run.chosen})
    low, high = axes.get_ylim()
    label = f"chosen: K = {chosen[0]}" if len(chosen) == 1 else "chosen in one or more blocks"
    axes.vlines(chosen, low, high, colors="grey", linestyles="dotted", linewidth=1, label=label)
    how = cv_name(run.parameters["k_folds"] or "jackknife")
    how = "of held-out blocks" if run.protocol == "nested" else f"by {how} cross-validation"
    axes.set(xlabel="Top-ranked features kept, K", ylabel=f"Accuracy (%) {how}", ylim=(low, high))
    axes.legend(loc="best")


def _families(run: Evaluation, axes: Axes) -> None:
    if not run.family_accuracy:
        raise InputError("This run has no accuracy by family: that needs several feature families.")
    rows = _rows(axes, [*run.family_accuracy, "this run" + mark(run.protocol)])
    shares = [*run.family_accuracy.values(), run.accuracy or 0]
    shades = [_BY_PROTOCOL["reported"]] * len(run.family_accuracy) + [_BY_PROTOCOL[run.protocol]]
    bars = axes.barh(rows, np.multiply(shares, 100), color=shades)
    axes.bar_label(bars, list(map(percent, shares)), padding=3)
    axes.set_xlabel("Accuracy (%); each family alone is 10-fold, with no selection or tuning")
    axes.set_xlim(0, 100)


def _confusion(run: Evaluation, axes: Axes) -> None:
    if not run.count:
        raise InputError("This run has no confusion matrix: every protein is related to training.")
    counts, palette = np.array(run.confusion), colours(run.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    inks = np.array([to_rgb(palette[label]) for label in run.classes])
    axes.imshow(1 - 0.75 * np.sqrt(shares)[..., None] * (1 - inks[:, None]), aspect="auto")
    size = min(10, 160 / len(counts))
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, str(count), ha="center", va="center", fontsize=size)
    labels, ticks = [_plain(label[:25]) for label in run.classes], range(len(counts))
    axes.set_xticks(ticks, labels, fontsize=size, rotation=30, ha="right")
    axes.set_yticks(ticks, labels, fontsize=size)
    which = " unrelated to training" if run.related_confusion else ""
    summary = f"{percent(run.accuracy)}%{mark(run.protocol)} of {run.count:,} proteins{which} right"
    axes.set(xlabel=f"Predicted class; {summary}", ylabel="True class")


def _features(run: Evaluation, axes: Axes) -> None:
    if not run.top_features:
        raise InputError("This run has no top-ranked features: it had no selector.")
    top = run.top_features[:_FEATURES_SHOWN]
    rows = _rows(axes, [feature["name"] for feature in top])
    families = [feature["name"].partition(":")[0] for feature in top]
    palette = colours(families)
    shades = [palette[family] for family in families]
    ranks = np.array([feature["ranks"] for feature in top])
    axes.scatter(np.median(ranks, axis=1), rows, c=shades, zorder=2)
    axes.grid(axis="y", color="#EEE")
    if ranks.shape[1] > 1:
        axes.hlines(rows, ranks.min(axis=1), ranks.max(axis=1), colors=shades, alpha=0.5)
        axes.set(xscale="log", xlabel=f"Rank: median and range over {ranks.shape[1]} blocks")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.set_xlabel("Rank")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend_above(axes, palette)


def _comparison(entries: Sequence[Entry], axes: Axes) -> None:
    entries = sorted(entries, key=lambda entry: (entry.dataset, -(entry.accuracy or 0)))
    several = len({entry.dataset for entry in entries}) > 1
    rows = _rows(axes, [_entry_label(entry, several) for entry in entries])
    for row, entry in zip(rows, entries, strict=True):
        end = 100 * (entry.accuracy or 0)
        axes.barh(row, end, color=_BY_PROTOCOL[entry.protocol])
        if entry.evaluation and (interval := entry.evaluation.interval):
            end = 100 * interval[1]
            axes.hlines(row, 100 * interval[0], end, colors="black", linewidth=1)
        axes.text(end + 1, row, percent(entry.accuracy) + mark(entry.protocol), va="center")
    axes.set(xlabel="Accuracy (%), with 95% intervals where measured", xlim=(0, 100))
    present = sorted({entry.protocol for entry in entries})
    _legend_above(axes, {name + mark(name): _BY_PROTOCOL[name] for name in present})


def _legend_above(axes: Axes, palette: dict[str, str]) -> None:
    keys = [Patch(color=colour, label=label) for label, colour in palette.items()]
    axes.legend(handles=keys, ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def _entry_label(entry: Entry, with_dataset: bool) -> str:
    details = (
        [f"in {entry.citation}"] if entry.protocol == "reported" else [*entry.sources.values()]
    )
    if isinstance(entry.cv, int):
        details.append(cv_name(entry.cv))
    if entry.shuffled:
        details.insert(0, "shuffled labels")
    label = f"{entry.method} ({', '.join(details)})".removesuffix(" ()")
    return f"{entry.dataset}: {label}" if with_dataset else label


_PLOTS = {"k": _k_curve, "families": _families, "confusion": _confusion, "features": _features}
KINDS = tuple(_PLOTS)
