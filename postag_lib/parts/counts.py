"""How often each outcome was seen in each context, and smoothed probabilities from those counts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts.keys import KeyIndex, find, mix, mix_each, number
from postag_lib.parts.saving import checked, require

NO_CONTEXT = -1  # A key to put in place of a context that should not count.
_MANY, _ROWS_KEPT = 128, 31


def context_keys(contexts: Sequence[np.ndarray]) -> np.ndarray:
    """Join several kinds of context, each an array of integers, into a row of keys for each event."""
    keys = [mix_each(c.astype(np.int64), np.full(len(c), kind, np.int32)) for kind, c in enumerate(contexts)]
    return np.column_stack(keys)


class Counts(NamedTuple):
    """Context number `c` had `outcomes[starts[c]:starts[c + 1]]`, so many times each, `totals[c]` in all.

    Methods take contexts as a matrix of keys, with a row for each event.
    """

    contexts: KeyIndex
    starts: np.ndarray
    outcomes: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    commonest: np.ndarray
    n_outcomes: int

    @classmethod
    def of(cls, contexts: np.ndarray, outcomes: np.ndarray, weights: np.ndarray | None = None) -> Counts:
        """Count each event's outcome, with its weight, once for every context in its row."""
        shares = np.ones(len(outcomes), np.float32) if weights is None else weights.astype(np.float32)
        require(len(contexts) == len(outcomes) == len(shares), "each event needs one outcome")
        return _summed(*_count(np.ascontiguousarray(contexts, np.int64), outcomes.astype(np.int32), shares))

    def sums(self, contexts: np.ndarray, n_outcomes: int) -> np.ndarray:
        """Return, for each row of contexts, the sum of their counts of each outcome."""
        require(self.n_outcomes <= n_outcomes, "an outcome is out of range")
        return _sums(self, find(self.contexts, contexts), n_outcomes)

    def frequencies(self, contexts: np.ndarray, n_outcomes: int) -> np.ndarray:
        """Return `sums` as shares of each row. Contexts that were never seen give zeros."""
        sums = self.sums(contexts, n_outcomes)
        sums /= np.maximum(sums.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
        return sums

    def witten_bell(self, contexts: np.ndarray, caution: float, prior: np.ndarray) -> np.ndarray:
        """Return a distribution for each row of contexts, which runs from specific to general.

        A context seen n times, with d different outcomes, keeps the share n / (n + caution * d) and hands
        the rest to the next. What is left at the end goes to `prior`.
        """
        require(self.n_outcomes <= len(prior), "an outcome is out of range")
        return smoothed(self, contexts, float(caution), prior)

    def state(self) -> dict[str, Any]:
        arrays = {"starts": self.starts, "outcomes": self.outcomes, "counts": self.counts}
        return {"contexts": self.contexts.state()} | arrays

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: object, least: float = 1e-30) -> Counts:
        contexts = KeyIndex.from_state(state["contexts"], tagset)
        starts = checked(state["starts"], np.int32, len(contexts.keys) + 1, least=0)
        require(starts[0] == 0 and (np.diff(starts) > 0).all(), "a context has no outcomes")
        outcomes = checked(state["outcomes"], np.int32, starts[-1], least=0)
        return _summed(
            contexts, starts, outcomes, checked(state["counts"], np.float32, starts[-1], least=least)
        )


@inlined
def times_seen(table: Counts, context: int, outcome: int) -> float:
    """Return how often context number `context` had an outcome."""
    total = 0.0
    for entry in range(table.starts[context], table.starts[context + 1]):
        total += table.counts[entry] * (table.outcomes[entry] == outcome)
    return total


@compiled
def _count(contexts: np.ndarray, outcomes: np.ndarray, weights: np.ndarray) -> tuple[Any, ...]:
    per_event = contexts.shape[1]
    index, context_of = number(contexts.ravel())
    pair_keys = np.empty(len(context_of), np.int64)
    for i in range(len(pair_keys)):
        pair_keys[i] = mix(context_of[i], outcomes[i // per_event])
    pairs, pair_of = number(pair_keys)

    n_contexts, n_pairs = len(index.keys), len(pairs.keys)
    starts = np.zeros(n_contexts + 1, np.int32)
    place = np.full(n_pairs, -1, np.int32)  # Among its context's outcomes, in order of first appearance.
    for i in range(len(pair_of)):
        if place[pair_of[i]] < 0:
            place[pair_of[i]] = starts[context_of[i] + 1]
            starts[context_of[i] + 1] += 1
    for context in range(n_contexts):
        starts[context + 1] += starts[context]

    seen, counts = np.empty(n_pairs, np.int32), np.zeros(n_pairs, np.float32)
    for i in range(len(pair_of)):
        entry = starts[context_of[i]] + place[pair_of[i]]
        seen[entry] = outcomes[i // per_event]
        counts[entry] += weights[i // per_event]
    return index, starts, seen, counts


@compiled
def _summed(contexts: KeyIndex, starts: np.ndarray, outcomes: np.ndarray, counts: np.ndarray) -> Counts:
    totals, commonest = np.zeros(len(starts) - 1, np.float32), np.empty(len(starts) - 1, np.int32)
    n_outcomes = 0
    for context in range(len(totals)):
        top = starts[context]
        for entry in range(starts[context], starts[context + 1]):
            totals[context] += counts[entry]
            n_outcomes = max(n_outcomes, outcomes[entry] + 1)
            if counts[entry] > counts[top]:
                top = entry
        commonest[context] = outcomes[top]
    return Counts(contexts, starts, outcomes, counts, totals, commonest, n_outcomes)


@compiled
def _sums(table: Counts, numbers: np.ndarray, n_outcomes: int) -> np.ndarray:
    starts, outcomes, counts = table.starts, table.outcomes, table.counts
    sums = np.zeros((len(numbers), n_outcomes), np.float32)
    for i in range(len(numbers)):
        for context in numbers[i]:
            if context >= 0:
                for entry in range(starts[context], starts[context + 1]):
                    sums[i, outcomes[entry]] += counts[entry]
    return sums


@compiled
def smoothed(table: Counts, contexts: np.ndarray, caution: float, prior: np.ndarray) -> np.ndarray:
    """`Counts.witten_bell`, for compiled code."""
    chains = find(table.contexts, contexts)
    starts, outcomes, counts, totals = table.starts, table.outcomes, table.counts, table.totals
    probabilities = np.zeros((len(chains), len(prior)), np.float32)
    # A general context has most outcomes and is met often, so its counts are spread out into a row once.
    in_row, rows = (
        np.full(_ROWS_KEPT, -1),
        np.empty((_ROWS_KEPT if len(prior) > _MANY else 0, len(prior)), np.float32),
    )
    for i in range(len(chains)):
        left = 1.0
        for context in chains[i]:
            if context >= 0:
                first, end, row = starts[context], starts[context + 1], context % _ROWS_KEPT
                handed_down = caution * (end - first)
                per_count = left / (totals[context] + handed_down)
                if len(rows) and end - first > len(prior) // 4:
                    if in_row[row] != context:
                        in_row[row], rows[row] = context, 0
                        for entry in range(first, end):
                            rows[row, outcomes[entry]] = counts[entry]
                    for outcome in range(len(prior)):
                        probabilities[i, outcome] += per_count * rows[np.uint32(row), outcome]
                else:
                    for entry in range(np.uint32(first), np.uint32(end)):
                        probabilities[i, np.uint32(outcomes[entry])] += per_count * counts[entry]
                left = per_count * handed_down
        for outcome in range(len(prior)):
            probabilities[i, outcome] += np.float32(left) * prior[outcome]
    return probabilities
