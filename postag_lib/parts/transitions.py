"""Working out a Markov model's transition probabilities once, as a table for the decoder."""

from collections.abc import Callable

import numpy as np

from postag_lib.lattice import Transitions
from postag_lib.parts.counts import NO_CONTEXT, Counts
from postag_lib.parts.keys import find

_MOST_SCORES = 16_000_000  # Past this many, the rarest pairs of states share a shorter history's row.
_PAIRS_AT_ONCE = 500_000
_NEVER = 1e-30


def tabulate(
    probabilities: Callable[[np.ndarray], np.ndarray],
    histories: Callable[[np.ndarray, np.ndarray], np.ndarray],
    counts: Counts,
    remembered: np.ndarray,
    boundary: int,
) -> Transitions:
    """Tabulate `log(probabilities(histories(before, previous)))` for every two states.

    Only the first of the histories may depend on `before`, and only through `remembered[before]`. Pairs whose
    first history is not in `counts` share one row for each `previous`.
    """
    states = np.arange(len(remembered))
    _, examples, group_of = np.unique(remembered, return_index=True, return_inverse=True)
    pairs = np.empty((len(examples), len(states)), np.int32)
    at_once = max(1, _PAIRS_AT_ONCE // len(states))
    for start in range(0, len(examples), at_once):
        before, previous = (
            grid.ravel() for grid in np.meshgrid(examples[start : start + at_once], states, indexing="ij")
        )
        before[previous == boundary] = boundary  # It belongs to another sentence.
        longest = histories(before, previous)[:, :1].copy()
        pairs[start : start + at_once] = find(counts.contexts, longest).reshape(-1, len(states))

    seen = np.flatnonzero(pairs >= 0)
    if len(examples) > 1:
        seen = seen[
            np.argsort(-counts.totals[pairs.flat[seen]], kind="stable")[: _MOST_SCORES // len(states)]
        ]
    contexts, first, row_of = np.unique(pairs.flat[seen], return_index=True, return_inverse=True)
    keys = histories(states, states)[np.r_[states, seen[first] % len(states)]]
    keys[:, 0] = np.r_[np.full_like(states, NO_CONTEXT), counts.contexts.keys[contexts]]
    pairs[:] = states
    pairs.flat[seen] = len(states) + row_of
    table = probabilities(keys)
    return Transitions(
        pairs[group_of] if len(examples) > 1 else pairs, np.log(np.fmax(table, _NEVER, table), table)
    )
