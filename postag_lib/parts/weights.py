"""Where a linear model's weights lie, and the scores that they give.

One array holds them all. A feature's key picks a place in the first part, and its weight for label `l` lies
`l` further on (the hashing trick). After that part comes a square of weights for pairs of labels.
"""

from typing import NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.lattice import Lattice
from postag_lib.parts.tagset import Labels


class Weights(NamedTuple):
    """Keys are cut to `mask`. The weights of label pairs begin at `values[pairs]`.

    A weight is its value times `unit`, or `pair_unit`, so values may be small integers.
    """

    values: np.ndarray
    labels: Labels
    mask: int
    pairs: int
    unit: float = 1.0
    pair_unit: float = 1.0

    @classmethod
    def zeros(cls, labels: Labels, bits: int, dtype: type = np.float32) -> Weights:
        """Give features 2**bits places."""
        pairs = (1 << bits) + labels.size
        return cls(np.zeros(pairs + labels.size**2, dtype), labels, (1 << bits) - 1, pairs)

    def rounded(self) -> Weights:
        """Round each trained weight to one byte. Tags hardly change, and most small weights become zero."""
        values = np.empty(len(self.values), np.int8)
        unit, pair_unit = (
            _round(self.values[some], values[some]) for some in (slice(self.pairs), slice(self.pairs, None))
        )
        return self._replace(values=values, unit=unit, pair_unit=pair_unit)


def _round(weights: np.ndarray, into: np.ndarray) -> float:
    unit = float(max(weights.max(), -weights.min(), 1e-9)) / 127
    np.rint(weights / np.float32(unit), out=into, casting="unsafe")
    return unit


@inlined
def _sum_parts(values: np.ndarray, places: np.ndarray, n: int, first: int, sums: np.ndarray) -> None:
    """Add up, for each part of a tag, its weights at `places[:n]`. Parts are the labels from `first` on."""
    for part in range(len(sums)):
        sums[part] = 0
    for t in range(n if len(sums) else 0):
        start = np.uint64(places[t] + first)
        for part in range(len(sums)):
            sums[part] += np.float32(values[start + np.uint64(part)])


@inlined
def _score(
    values: np.ndarray,
    places: np.ndarray,
    n: int,
    starts: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
    tag: int,
) -> np.float32:
    """Add a tag's own weights at `places[:n]` to the `sums` of its parts."""
    own = values[0] * np.int16(0)  # An integer if the weights are, which is faster, but wider than int8.
    for t in range(n):
        own += values[np.uint64(places[t] + tag)]
    total = np.float32(own)
    for k in range(np.uint32(starts[tag] + 1), np.uint32(starts[tag + 1])):
        total += sums[np.uint32(labels[k] - (len(starts) - 1))]
    return total


@compiled
def add_feature_scores(lattice: Lattice, keys: np.ndarray, weights: Weights) -> None:
    """Add feature weights to the candidates' scores; `keys` has a row for each position with a choice."""
    starts, states, scores = lattice
    values, (label_starts, labels, n_labels), mask, _, unit, _ = weights
    first, n, row = len(label_starts) - 1, keys.shape[1], 0
    places, sums = np.empty(n, np.int64), np.empty(n_labels - first, np.float32)
    for i in range(len(starts) - 1):
        if starts[i + 1] - starts[i] > 1:
            for t in range(n):
                places[t] = keys[row, t] & mask
            _sum_parts(values, places, n, first, sums)
            for b in range(starts[i], starts[i + 1]):
                scores[b] += unit * _score(values, places, n, label_starts, labels, sums, states[b])
            row += 1


@compiled
def transition_table(weights: Weights) -> np.ndarray:
    """Score every pair of tags."""
    n = len(weights.labels.starts) - 1
    table, states = np.empty((n, n), np.float32), np.empty(2 * n, np.int32)
    for tag in range(n):
        states[tag] = states[n + tag] = tag
    refresh_transitions(table, Lattice(np.array([0, 0, n, 2 * n]), states, np.empty(0, np.float32)), weights)
    return table


@compiled
def refresh_transitions(table: np.ndarray, lattice: Lattice, weights: Weights) -> None:
    """Score only the pairs of tags that this lattice can use."""
    starts, states, _ = lattice
    values, (label_starts, labels, n_labels), _, pairs, _, unit = weights
    first = len(label_starts) - 1
    places, sums = np.empty(len(labels), np.int64), np.empty(n_labels - first, np.float32)
    for i in range(2, len(starts) - 1):
        for a in range(starts[i - 1], starts[i]):
            start, n = label_starts[states[a]], label_starts[states[a] + 1] - label_starts[states[a]]
            for j in range(n):  # Each label of the earlier tag is like a feature of the later.
                places[j] = pairs + labels[start + j] * n_labels
            _sum_parts(values, places, n, first, sums)
            for b in range(starts[i], starts[i + 1]):
                table[states[a], states[b]] = unit * _score(
                    values, places, n, label_starts, labels, sums, states[b]
                )
