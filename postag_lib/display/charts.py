"""The figures that several notebooks share. Each returns a figure for `show`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from postag_lib.display.labels import label_points
from postag_lib.display.style import colour, figure, marker, plain
from postag_lib.errors import unknown_name
from postag_lib.study import Comparison

_COST_LABELS = {
    "tokens_per_second": "Tagging speed (tokens a second)",
    "train_seconds": "Training time (seconds)",
    "model_megabytes": "Model file (MB)",
}
_ACCURACY_TICKS = (0, 30, 50, 60, 70, 80, 85, 90, 92, 94, 95, 96, 97, 98, 99, 100)


def heat_map(
    values: pd.DataFrame,
    label: str = "",
    xlabel: str = "",
    ylabel: str = "",
    annotate: str | None = None,
    ax: Any = None,
    **options: Any,
) -> Figure:
    """Draw a table as colours. `annotate` is a format, such as ".2f"; `options` go to `imshow`."""
    n_rows, n_columns = values.shape
    if ax is None:
        _, ax = figure(min(9, 2.6 + 0.55 * n_columns), min(8, 1.3 + 0.3 * n_rows))
    numbers = values.to_numpy(float)
    image = ax.imshow(numbers, **{"aspect": "auto", "interpolation": "nearest"} | options)
    slanted = max(len(str(name)) for name in values.columns) > 4 or n_columns > 16
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    ax.set_xticks(range(n_columns), list(map(plain, values.columns)), **slant)
    ax.set_yticks(range(n_rows), list(map(plain, values.index)))
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.grid(False)
    ax.figure.colorbar(image, ax=ax, label=label)
    for (row, column), value in np.ndenumerate(numbers) if annotate else ():
        dark = not np.isnan(value) and np.dot(image.to_rgba(value)[:3], (0.3, 0.6, 0.1)) < 0.5
        text = "–" if np.isnan(value) else format(value, annotate or "")
        ax.text(column, row, text, ha="center", va="center", fontsize=8, color="white" if dark else "black")
    return ax.figure


def ranking(comparison: Comparison) -> Figure:
    """Draw each tagger's accuracy with its 95% interval, and the letters of its groups."""
    table = comparison.table
    fig, ax = figure(7, 1.1 + 0.25 * len(table))
    for place, (name, row) in enumerate(table.iterrows()):
        kind = comparison.records[str(name)].tagger
        ax.plot([100 * row["low"], 100 * row["high"]], [place, place], color=colour(kind))
        ax.plot(100 * row["accuracy"], place, marker(kind), color=colour(kind))
    ax.set_yticks(range(len(table)), list(map(plain, comparison.labels.values())))
    ax.set(xlabel=f"{_scored(comparison)}, with 95% interval", ylim=(len(table) - 0.4, -0.6))
    _spread_the_best(ax, "x", table["accuracy"])
    groups = ax.secondary_yaxis("right")
    groups.set_yticks(range(len(table)), list(table["group"]))
    groups.tick_params(length=0)
    groups.spines["right"].set_visible(False)
    groups.set_ylabel("Groups")
    return fig


def accuracy_against(
    comparison: Comparison, cost: str = "tokens_per_second", only: Iterable[str] | None = None
) -> Figure:
    """Plot accuracy against "tokens_per_second", "train_seconds" or "model_megabytes", for all or some."""
    if cost not in _COST_LABELS:
        raise unknown_name("cost", cost, _COST_LABELS)
    table = comparison.table.assign(label=pd.Series(comparison.labels))
    table = table if only is None else table.loc[list(only)]
    measured = table.dropna(subset=cost)
    fig, ax = figure(8.5, min(7, 3.5 + 0.2 * len(measured)))
    points = {}
    for name, row in measured.iterrows():
        kind = comparison.records[str(name)].tagger
        points[row["label"]] = (row[cost], 100 * row["accuracy"])
        ax.plot(*points[row["label"]], marker(kind), color=colour(kind), markersize=7)
    ax.set(xlabel=f"{_COST_LABELS[cost]}, log scale", ylabel=_scored(comparison))
    if points:
        ax.set_xscale("log")
        if measured[cost].max() < 300 * measured[cost].min():
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
        ax.xaxis.set_minor_formatter(NullFormatter())
        ax.margins(x=0.12)
        _spread_the_best(ax, "y", measured["accuracy"])
    notes = ["* uses outside data"] if measured["outside_data"].any() else []
    if comparison.stale.keys() & set(measured.index):
        notes.append("† from a stale record")
    if missing := len(table) - len(measured):
        notes.append(f"not measured, so not shown: {missing} of {len(table)} taggers")
    ax.set_title("; ".join(notes), loc="right", fontsize=8, color="#555555")
    label_points(ax, points)
    return fig


def _scored(comparison: Comparison) -> str:
    return f"{'Cross-validated' if comparison.folds else comparison.split.capitalize()} accuracy (%)"


def _spread_the_best(ax: Any, axis: str, accuracies: pd.Series) -> None:
    """Space accuracies by the logarithm of their error rate, so that the good taggers do not pile up."""
    errors = 100 * (1 - accuracies)
    if len(errors) < 2 or errors.min() < 0.5 or errors.max() < 3 * errors.min():
        return
    scale = (lambda a: -np.log(np.maximum(100 - a, 1e-3)), lambda z: 100 - np.exp(-z))
    getattr(ax, f"set_{axis}scale")("function", functions=scale)
    low, high = max(0, 100 - 1.15 * errors.max()), 100 - 0.78 * errors.min()
    label = getattr(ax, f"get_{axis}label")() + "; scale stretched towards 100"
    ticks = [tick for tick in _ACCURACY_TICKS if low <= tick <= high]
    ax.set(**{f"{axis}ticks": ticks, f"{axis}lim": (low, high), f"{axis}label": label})
