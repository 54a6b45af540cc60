"""Labelling points directly, so that colour is never the only cue."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from postag_lib.display.style import plain

_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)
_GAPS = np.array([6, 12, 18, 26, 36, 48, 64])  # From a point to its label. All lengths are in points.
_CLEARANCE = 13  # A label nearer than this to another point may be read as that point's.
_ROUNDS = 4
_LEADER = {"arrowstyle": "-", "color": "#999999", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 4}


def label_points(ax: Axes, points: Mapping[str, tuple[float, float]], size: float = 9) -> None:
    """Write each label near its own point and clear of every other. Call it once the axes are final."""
    scale = _settled_scale(ax)
    centres = {label: ax.transData.transform(xy) / scale for label, xy in points.items()}
    places = {label: _Places(ax, label, centre, size, scale) for label, centre in centres.items()}
    chosen: dict[str, int] = {}
    for label in list(points) * _ROUNDS:  # Later rounds let early labels make room for the rest.
        here = places[label]
        cost = here.cost + sum(here.nearness_to(centres[other]) for other in points if other != label)
        cost = cost + sum(here.clash_with(places[other], i) for other, i in chosen.items() if other != label)
        chosen[label] = int(cost.argmin())
    for label, i in chosen.items():
        here = places[label]
        leader = _LEADER | {
            "relpos": tuple((here.leader[i, -1] - here.low[i]) / (here.high[i] - here.low[i]))
        }
        ax.annotate(
            plain(label),
            points[label],
            tuple(here.low[i] - centres[label]),
            textcoords="offset points",
            fontsize=size,
            va="bottom",
            arrowprops=leader if i >= len(_DIRECTIONS) else None,
            in_layout=False,
        )


def label_ends(ax: Axes, ends: Mapping[str, tuple[float, float]], size: float = 9) -> None:
    """Write labels to the right of where their lines end, in order and apart. Leave room for them first."""
    from scipy.optimize import isotonic_regression

    points_per_pixel = 1 / _settled_scale(ax)
    labels = sorted(ends, key=lambda label: ends[label][1])
    heights = np.array([ax.transData.transform(ends[label])[1] for label in labels]) * points_per_pixel
    steps = 1.15 * size * np.arange(len(labels))
    spaced = (
        isotonic_regression(heights - steps).x + steps
    )  # The least movement that keeps them a line apart.
    for label, shift in zip(labels, spaced - heights):
        leader = _LEADER | {"relpos": (0, 0.5)}
        options: dict[str, Any] = {
            "textcoords": "offset points",
            "fontsize": size,
            "va": "center",
            "arrowprops": leader,
        }
        ax.annotate(plain(label), ends[label], (14, shift), **options)


def _settled_scale(ax: Axes) -> float:
    """Lay the figure out, and return its pixels to a point."""
    fig = ax.get_figure(root=True)
    assert fig is not None
    fig.draw_without_rendering()
    return fig.dpi / 72


class _Places:
    """Everywhere that one label might go: its box's corners, and dots along the line that leads to it."""

    def __init__(self, ax: Axes, label: str, centre: np.ndarray, size: float, scale: float) -> None:
        probe = ax.text(0, 0, plain(label), fontsize=size)
        extent = np.divide(probe.get_window_extent().size, scale)
        probe.remove()
        gaps = np.repeat(_GAPS, len(_DIRECTIONS))[:, None]
        directions = np.tile(np.c_[_DIRECTIONS.real, _DIRECTIONS.imag], (len(_GAPS), 1))
        self.low = centre + gaps * directions + (np.clip(4 * directions, -1, 1) - 1) * extent / 2
        self.high = self.low + extent
        self.leader = np.linspace(centre + 5 * directions, centre + gaps * directions, 16, axis=1)
        frame_low, frame_high = ax.bbox.get_points() / scale
        outside = (self.low < frame_low).any(axis=1) | (self.high > frame_high).any(axis=1)
        self.cost = gaps[:, 0] + 2 * abs(directions[:, 1]) + 1000 * outside  # Near, and best at the side.

    def nearness_to(self, point: np.ndarray) -> np.ndarray:
        crossed = np.linalg.norm(self.leader - point, axis=2).min(axis=1) < 5
        too_near = _CLEARANCE - _distance(point, self.low, self.high)
        return np.where(too_near > 0, 200 + 30 * too_near, 0) + 150 * crossed

    def clash_with(self, other: _Places, i: int) -> np.ndarray:
        overlap = ((self.low < other.high[i] + (4, 1)) & (self.high > other.low[i] - (4, 1))).all(axis=1)
        strikes = _distance(self.leader, other.low[i], other.high[i]).min(axis=1) < 1
        struck = _distance(other.leader[i][:, None], self.low, self.high).min(axis=0) < 1
        return 1000 * overlap + 100 * (strikes | struck)


def _distance(point: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.linalg.norm(point - np.clip(point, low, high), axis=-1)
