"""Diagrams of networks: boxes, circles and arrows."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Patch

from postag_lib.display.style import colour, figure

Point = tuple[float, float]


def diagram(
    nodes: Mapping[str, tuple[float, float, str, str]], arrows: Iterable[Sequence[str | Point]]
) -> Figure:
    """Draw nodes, each (x, y, label, kind), and arrows, each a route by way of nodes and points.

    A node's kind is "box", "circle", "text", or "note" for small print. Nodes should be about 1 apart.
    """
    places = np.array([node[:2] for node in nodes.values()])
    low, high = places.min(axis=0) - (0.6, 0.35), places.max(axis=0) + (0.6, 0.35)
    fig, ax = figure(*0.8 * (high - low))
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.axis("off")
    outlines = {name: ax.add_patch(_outline(x, y, kind)) for name, (x, y, _, kind) in nodes.items()}
    for x, y, label, kind in nodes.values():
        size, ink = (9, "#555555") if kind == "note" else (12, "black")
        ax.text(x, y, label, ha="center", va="center", fontsize=size, color=ink)
    for route in arrows:
        stops = [(nodes[s][:2], outlines[s]) if isinstance(s, str) else (s, None) for s in route]
        for i, ((start, left), (end, reached)) in enumerate(zip(stops, stops[1:]), 2):
            leg = FancyArrowPatch(start, end, patchA=left, patchB=reached, shrinkA=0, shrinkB=0)
            leg.set(arrowstyle="-|>" if i == len(stops) else "-", mutation_scale=11, color="black")
            ax.add_patch(leg)
    return fig


def _outline(x: float, y: float, kind: str) -> Patch:
    edge = colour("recurrent")
    if kind == "circle":
        return Circle((x, y), 0.25, facecolor="white", edgecolor=edge, linewidth=1.5)
    box = FancyBboxPatch((x - 0.25, y - 0.15), 0.5, 0.3, boxstyle="round,pad=0.1", linewidth=1.5)
    box.set(facecolor=to_rgba(edge, 0.15), edgecolor=edge, visible=kind == "box")
    return box
