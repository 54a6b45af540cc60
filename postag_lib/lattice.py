"""The one decoder: Viterbi, beam search and forward-backward over scores. It never sees a word.

A path picks one candidate at each position. Its score is the sum of its candidates' scores and of a
transition score for each step from the third position on. The first two positions and the last have one
candidate each: they are the boundary. Many sentences make one lattice, with boundaries between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from postag_lib.compiling import compiled, int64

_IMPOSSIBLE = np.float32(-np.inf)


class Lattice(NamedTuple):
    """Position `i` has the candidates `starts[i]` to `starts[i + 1]`, each with a state and a score."""

    starts: np.ndarray
    states: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, scores: ArrayLike, is_token: np.ndarray | None = None) -> Lattice:
        """Make a lattice from a table with a row for each token and a column for each state.

        The boundary is one more state. The tokens are one sentence, unless `is_token` marks their positions.
        """
        table = np.asarray(scores, np.float32)
        if is_token is None:
            is_token = np.r_[False, False, np.ones(len(table), bool), False]
        widths = np.where(is_token, table.shape[1], 1)
        states, flat = np.full(widths.sum(), table.shape[1], np.int32), np.zeros(widths.sum(), np.float32)
        in_table = np.repeat(is_token, widths)
        states[in_table], flat[in_table] = np.tile(np.arange(table.shape[1]), len(table)), table.ravel()
        return cls(np.r_[0, np.cumsum(widths)], states, flat)


class Transitions(NamedTuple):
    """State `c` after `a, b` scores `table[rows[a, b], c]`. If `rows` has one row, `a` does not matter."""

    rows: np.ndarray
    table: np.ndarray

    @classmethod
    def of(cls, table: ArrayLike, start: ArrayLike = 0.0, end: ArrayLike = 0.0) -> Transitions:
        """Add a boundary: `c` scores `table[b, c]` after `b`, `start[c]` if first, and `end[c]` if last."""
        padded = np.pad(np.asarray(table, np.float32), (0, 1))
        padded[-1, :-1], padded[:-1, -1] = start, end
        return first_order(padded)


def first_order(table: np.ndarray) -> Transitions:
    """Make the transitions in which `c` after `b` scores `table[b, c]`. The boundary is among the states."""
    return Transitions(np.arange(len(table), dtype=np.int32)[np.newaxis], table)


@compiled
def _cell_starts(starts: np.ndarray, second_order: bool) -> np.ndarray:
    """Lay out the trellis: a cell per candidate or, in second order, per pair of neighbouring candidates."""
    cells = np.empty(len(starts), np.int64)
    cells[0], cells[1] = 0, 1
    for i in range(1, len(starts) - 1):
        depth = starts[i] - starts[i - 1] if second_order else 1
        cells[i + 1] = cells[i] + depth * (starts[i + 1] - starts[i])
    return cells


@compiled
def viterbi(lattice: Lattice, transitions: Transitions) -> np.ndarray:
    """Return the best path, as the index of the chosen candidate at each position."""
    return beam_search(lattice, transitions, int64(0), lattice.scores[:0])


@compiled
def beam_search(lattice: Lattice, transitions: Transitions, beam: int, leaving: np.ndarray) -> np.ndarray:
    """Viterbi, extending only the `beam` best partial paths at each position: 1 is greedy, and 0 is all.

    Unless it is empty, `leaving` has a score for each candidate that counts once a path goes on from it.
    """
    starts, states, scores = lattice
    rows, table = transitions
    second_order = len(rows) > 1
    n = len(starts) - 1
    cells = _cell_starts(starts, second_order)
    best = np.full(cells[n], _IMPOSSIBLE)
    best[0] = best[1] = 0
    came_from = np.zeros(cells[n], np.int32)
    for i in range(2, n):
        before, previous, here = starts[i - 2], starts[i - 1], starts[i]
        depth = previous - before if second_order else 1
        n_previous, width = here - previous, starts[i + 1] - here
        for j in range(n_previous):
            target = cells[i] + (j * width if second_order else 0)
            for h in range(depth):
                source = h * n_previous + j
                so_far = best[cells[i - 1] + source]
                if so_far == _IMPOSSIBLE:
                    continue
                if len(leaving):
                    so_far += leaving[previous + j]
                row = rows[states[before + h] if second_order else 0, states[previous + j]]
                for k in range(width):
                    score = so_far + table[row, states[here + k]] + scores[here + k]
                    if score > best[target + k]:
                        best[target + k] = score
                        came_from[target + k] = source
        # Only differences matter. Keeping scores near zero stops rounding from depending on earlier text.
        top = best[cells[i]]
        for cell in range(cells[i] + 1, cells[i + 1]):
            top = max(top, best[cell])
        for cell in range(cells[i], cells[i + 1]):
            best[cell] -= top
        if 0 < beam < cells[i + 1] - cells[i]:
            _keep_best(best, cells[i], cells[i + 1], beam)

    path = np.empty(n, np.int64)
    cell = 0
    for other in range(cells[n] - cells[n - 1]):
        if best[cells[n - 1] + other] > best[cells[n - 1] + cell]:
            cell = other
    for i in range(n - 1, -1, -1):
        width = starts[i + 1] - starts[i]
        path[i] = starts[i] + (cell % width if width > 1 else 0)
        cell = came_from[cells[i] + cell]
    return path


@compiled
def _keep_best(scores: np.ndarray, start: int, end: int, n: int) -> None:
    """Rule out all but the `n` best of some cells; the earlier wins a tie."""
    kept, size = np.empty(n + 1, np.int64), 0
    for cell in range(start, end):
        place = size
        while place > 0 and scores[kept[place - 1]] < scores[cell]:
            kept[place] = kept[place - 1]
            place -= 1
        kept[place] = cell
        if size == n:
            scores[kept[n]] = _IMPOSSIBLE
        size = min(size + 1, n)


@compiled
def path_score(lattice: Lattice, transitions: Transitions, path: np.ndarray) -> float:
    """Add up the scores of a path's candidates and steps."""
    _, states, scores = lattice
    rows, table = transitions
    total = np.float64(scores[path[0]]) + scores[path[1]]
    for i in range(2, len(path)):
        row = rows[states[path[i - 2]] if len(rows) > 1 else 0, states[path[i - 1]]]
        total += np.float64(scores[path[i]]) + table[row, states[path[i]]]
    return total


@compiled
def forward_backward(lattice: Lattice, transitions: Transitions) -> tuple[float, np.ndarray, np.ndarray]:
    """Treat path scores as log-probabilities up to a constant, log Z, and sum over all paths.

    Return log Z, the probability of each candidate, and that of each step. Steps are ordered by position,
    then by the previous candidate, the one before it (in second order), and the candidate itself.
    """
    starts, states, scores = lattice
    rows, table = transitions
    second_order = len(rows) > 1
    n = len(starts) - 1
    cells = _cell_starts(starts, second_order)
    n_steps = 0
    for i in range(2, n):
        n_steps += (cells[i] - cells[i - 1]) * (starts[i + 1] - starts[i])
    steps = np.empty(n_steps)
    forward = np.zeros(cells[n])
    forward[1] = 1.0
    totals = np.ones(n)  # Each position is rescaled to sum to one, so nothing underflows.
    log_z = np.float64(scores[0]) + scores[1]
    step = 0
    for i in range(2, n):
        before, previous, here = starts[i - 2], starts[i - 1], starts[i]
        depth = previous - before if second_order else 1
        n_previous, width = here - previous, starts[i + 1] - here
        top = scores[here]
        for k in range(1, width):
            top = max(top, scores[here + k])
        total = 0.0
        for j in range(n_previous):
            target = cells[i] + (j * width if second_order else 0)
            for h in range(depth):
                so_far = forward[cells[i - 1] + h * n_previous + j]
                row = rows[states[before + h] if second_order else 0, states[previous + j]]
                for k in range(width):
                    steps[step] = np.exp(np.float64(table[row, states[here + k]]) + scores[here + k] - top)
                    forward[target + k] += so_far * steps[step]
                    total += so_far * steps[step]
                    step += 1
        for cell in range(cells[i], cells[i + 1]):
            forward[cell] /= total
        totals[i] = total
        log_z += np.log(total) + top

    backward = np.zeros(cells[n])
    backward[cells[n - 1] :] = 1.0
    candidates = np.zeros(len(states))
    candidates[0] = candidates[1] = 1.0
    for i in range(n - 1, 1, -1):
        previous, here = starts[i - 1], starts[i]
        depth = previous - starts[i - 2] if second_order else 1
        n_previous, width = here - previous, starts[i + 1] - here
        for j in range(n_previous - 1, -1, -1):
            target = cells[i] + (j * width if second_order else 0)
            for h in range(depth - 1, -1, -1):
                source = cells[i - 1] + h * n_previous + j
                for k in range(width - 1, -1, -1):
                    step -= 1
                    onward = steps[step] * backward[target + k] / totals[i]
                    backward[source] += onward
                    steps[step] = forward[source] * onward
                    candidates[here + k] += steps[step]
    return log_z, candidates, steps
