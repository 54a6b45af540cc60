"""Drawing what `Tagger.explain` found: a figure for a trellis, and tables for the rest."""

import base64
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len

from postag_lib.display.style import OKABE_ITO, plain, png
from postag_lib.explanation import Evidence, Explanation
from postag_lib.study.export import html_text

_MOST_WORDS_DRAWN = 30  # A longer trellis is too wide to read, and stays a table.
_TRELLIS_IN_WORDS = "The candidate tags of each word, and the chosen path through them. The numbers follow."


def as_text(explanation: Explanation) -> str:
    """Write the tagged sentence, then each table. In a trellis, `*` marks the chosen path."""
    blocks = [" ".join(f"{word}/{tag}" for word, tag in explanation.tagged)]
    for evidence in explanation.evidence:
        rows = [["word", *evidence.columns], *_cells(explanation, evidence)]
        widths = [max(map(cell_len, column)) for column in zip(*rows)]
        lines = [evidence.title]
        for row in rows:
            padded = zip(
                row, (" " * (n - cell_len(cell)) for cell, n in zip(row, widths)), _numeric(evidence)
            )
            lines.append(
                "  ".join(gap + cell if right else cell + gap for cell, gap, right in padded).rstrip()
            )
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def as_html(explanation: Explanation) -> str:
    """Show each table, with a trellis drawn above its numbers."""
    blocks = []
    for evidence in explanation.evidence:
        sides = [f'style="text-align: {"right" if right else "left"}"' for right in _numeric(evidence)]
        rows = [("th", ["word", *evidence.columns]), *(("td", row) for row in _cells(explanation, evidence))]
        lines = ["".join(f"<{t} {s}>{html_text(c)}</{t}>" for s, c in zip(sides, row)) for t, row in rows]
        table = (
            f"<table><thead><tr>{lines[0]}</tr></thead>\n<tr>"
            + "</tr>\n<tr>".join(lines[1:])
            + "</tr></table>"
        )
        if evidence.path and len(evidence.path) <= _MOST_WORDS_DRAWN:
            image = base64.b64encode(png(_trellis(explanation, evidence))).decode()
            table = f"<details><summary>The numbers</summary>{table}</details>"
            table = f'<img alt="{_TRELLIS_IN_WORDS}" src="data:image/png;base64,{image}">\n{table}'
        blocks.append(f"<p>{html_text(evidence.title)}</p>\n{table}")
    return "\n".join(blocks)


def _cells(explanation: Explanation, evidence: Evidence) -> Iterator[list[str]]:
    for i, ((word, tag), rows) in enumerate(zip(explanation.tagged, evidence.rows)):
        for k, row in enumerate(rows or [("",) * len(evidence.columns)]):
            cells = [f"{value:.2f}" if isinstance(value, float) else str(value) for value in row]
            cells[0] += " *" * (evidence.path is not None and evidence.path[i] == k)
            yield ["" if k else f"{word}/{tag}", *cells]


def _numeric(evidence: Evidence) -> list[bool]:
    first = next((row for rows in evidence.rows for row in rows), evidence.columns)
    return [False, *(not isinstance(value, str) for value in first)]


def _trellis(explanation: Explanation, evidence: Evidence) -> Any:
    """Draw rows of (state, its own score, the step's score, probability) as a column for each word."""
    from matplotlib.figure import Figure

    columns: list[list[Any]] = evidence.rows
    path, depth = evidence.path or [], max(map(len, columns))
    pitch = 0.75 + 0.075 * min(24, max(8, *(len(row[0]) for rows in columns for row in rows)))
    fig = Figure((pitch * (len(path) + 0.2), 0.5 * depth + 0.45))
    ax = fig.add_axes((0, 0, 1, 1), xlim=(-0.7, len(path) - 0.5), ylim=(depth - 0.4, -1.2))
    ax.set_axis_off()
    chosen = OKABE_ITO["red"]
    ax.plot(range(-1, len(path)), path[:1] + path, color=chosen, linewidth=2)
    for i, ((word, _), rows) in enumerate(zip(explanation.tagged, columns)):
        ax.text(i, -0.85, plain(word), ha="center", va="center", weight="bold", size=11)
        middle = (path[max(i - 1, 0)] + path[i]) / 2
        label = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(i - 0.5, middle, f"{rows[path[i]][2]:+.1f}", ha="center", va="center", size=8, bbox=label)
        for k, (state, score, _, probability) in enumerate(rows):
            for j in range(len(columns[i - 1]) if i else 0):
                ax.plot([i - 1, i], [j, k], color="#E2E2E2", linewidth=0.6, zorder=0)
            box = {
                "boxstyle": "round",
                "facecolor": (1 - 0.55 * probability, 1 - 0.25 * probability, 1),
                "edgecolor": chosen if k == path[i] else "#AAAAAA",
            }
            said = f"{plain(state[:24])}\n{score:+.1f}  {probability:.0%}"
            ax.text(i, k, said, ha="center", va="center", size=8, bbox=box)
    return fig
