"""Linear models over a window: of characters around a gap, or of pieces around a piece.

A feature is a template such as `"word[0] tag[1:3]"` with the values that it finds. It is hashed straight to
the place of its weight, so model files depend on the templates, their order and the hash.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from postag_lib.compiling import allow_overflow, compiled, inlined
from postag_lib.parts.keys import mix
from postag_lib.parts.saving import checked

N_WEIGHTS = 1 << 18
_PASSES, _RATE = 8, 0.15
_NEGLIGIBLE_ERROR = 0.02  # Making no update for these keeps most weights at zero, and files small.
_ODD = 0x2545F4914F6CDD1D


class Templates:
    """Templates, as the column and offset of each value that they read."""

    def __init__(self, templates: Sequence[str]) -> None:
        parts = [re.findall(r"(\w+)\[(-?\d+):?(-?\d+)?\]", template) for template in templates]
        self.columns = sorted({name for template in parts for name, _, _ in template})
        reads = [
            [
                (self.columns.index(name), at)
                for name, a, b in part
                for at in range(int(a), int(b or int(a) + 1))
            ]
            for part in parts
        ]
        self._reads = np.array([read for template in reads for read in template])
        self._starts = np.cumsum([0, *map(len, reads)])
        self._margin = int(np.abs(self._reads[:, 1]).max())

    def __len__(self) -> int:
        return len(self._starts) - 1

    def features(
        self, columns: Mapping[str, np.ndarray], positions: np.ndarray, template_count: int | None = None
    ) -> np.ndarray:
        """Return, for each position, the weight index of each of the first `template_count` templates."""
        length = len(columns[self.columns[0]])
        width = length + 2 * self._margin
        table = np.zeros((len(self.columns), width), np.int64)
        for i, name in enumerate(self.columns if len(positions) else ()):
            table[i, self._margin : self._margin + length] = columns[name]
        steps = self._reads[:, 0] * width + self._reads[:, 1]
        return _features(
            table.ravel(), positions + self._margin, steps, self._starts[: (template_count or len(self)) + 1]
        )


@inlined
def place(template: int, values: int) -> int:
    """Find a feature's weight. The place is even, so that a feature can have a second weight beside it."""
    return mix(template, values) & (N_WEIGHTS - 2)


@allow_overflow
@compiled
def _features(table: np.ndarray, rows: np.ndarray, steps: np.ndarray, starts: np.ndarray) -> np.ndarray:
    features = np.empty((len(rows), len(starts) - 1), np.int32)
    for i in range(len(rows)):
        for template in range(len(starts) - 1):
            values = 0
            for read in range(starts[template], starts[template + 1]):
                values = values * _ODD + table[np.uint64(rows[i] + steps[np.uint64(read)])]
            features[i, template] = place(template, values)
    return features


@compiled
def summed(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Add up the weights of each row of features."""
    sums = np.empty(len(features), np.float32)
    for i in range(len(features)):
        total = np.float32(0)
        for template in range(features.shape[1]):
            total += weights[np.uint32(features[i, template])]
        sums[i] = total
    return sums


def logistic_regression(features: np.ndarray, priors: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Learn the weights that, added to the prior log-odds of a yes, give the true ones."""
    weights, squares = no_weights(), np.ones(N_WEIGHTS, np.float32)
    rng = np.random.default_rng(0)
    for _ in range(_PASSES):
        _adagrad_pass(features, priors, answers, rng.permutation(len(answers)), weights, squares, _RATE)
    return as_saved(weights)


@compiled
def _adagrad_pass(
    features: np.ndarray,
    priors: np.ndarray,
    answers: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    rate: float,
) -> None:
    for i in order:
        log_odds = priors[i]
        for template in range(features.shape[1]):
            log_odds += weights[features[i, template]]
        error = answers[i] - 1 / (1 + np.exp(-log_odds))
        if abs(error) > _NEGLIGIBLE_ERROR:
            for template in range(features.shape[1]):
                feature = features[i, template]
                squares[feature] += error * error
                weights[feature] += rate * error / np.sqrt(squares[feature])


def no_weights() -> np.ndarray:
    """Return the weights of a model that has learned nothing."""
    return np.zeros(N_WEIGHTS, np.float32)


def as_saved(weights: np.ndarray) -> np.ndarray:
    """Round weights as a file does, so that saving changes nothing."""
    return weights.astype(np.float16).astype(np.float32)


def packed(weights: np.ndarray) -> dict[str, np.ndarray]:
    """Keep only the weights that are not zero."""
    places = np.flatnonzero(weights)
    return {"places": places.astype(np.int32), "values": weights[places].astype(np.float16)}


def unpacked(state: Mapping[str, Any]) -> np.ndarray:
    """Check and undo `packed`."""
    places = checked(state["places"], np.int32, None, least=0, below=N_WEIGHTS)
    values = checked(state["values"], np.float16, len(places), least=-1e4, below=1e4)
    weights = no_weights()
    weights[places] = values
    return weights
