"""Logistic regression over all the tags, at a cost that grows slowly with their number.

    score(tag) = bias[tag] + sum over the features of   weight[feature, label], for the tag and its parts

Only the commonest labels have a weight with every feature; in a small tagset, that is all of them. Each other
tag has one with the features that it was seen with.
"""

from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts.saving import checked, require
from postag_lib.parts.tagset import Labels, Tagset

_OTHER_TAGS_PER_FEATURE = 24
_EPOCHS, _RATE = 3, 0.45
_NEGLIGIBLE_SCORE, _NEGLIGIBLE_SLOPE = -14.0, 1e-4
_UNIT = 1 / 64  # Weights are rounded to this, which keeps files small.


def n_common(labels: Labels) -> int:
    """How many labels have a weight with every feature. A few parts say as much as many whole tags."""
    return min(labels.size, 64 if labels.are_mostly_parts() else 512)


class Sums(NamedTuple):
    """Tags that share labels share additions. Sum `n + 1` is sum `earlier[n]` plus column `columns[n]`.

    Sum 0 is zero, and `of_tag[t]` is the sum of tag `t`'s common labels.
    """

    earlier: np.ndarray
    columns: np.ndarray
    of_tag: np.ndarray

    @classmethod
    def of(cls, common: np.ndarray, labels: Labels) -> Sums:
        column_of = np.full(labels.size, len(common))
        column_of[common] = np.arange(len(common))
        lengths = np.diff(labels.starts)
        table = np.full((len(lengths), lengths.max()), len(common))
        table[np.arange(lengths.max()) < lengths[:, np.newaxis]] = column_of[labels.labels]
        of_tag, steps = np.zeros(len(lengths) - 1, np.int64), np.zeros(0, np.int64)
        for columns in np.sort(table[:-1]).T:
            goes_on = columns < len(common)
            new, numbers = np.unique((of_tag * len(common) + columns)[goes_on], return_inverse=True)
            of_tag[goes_on], steps = 1 + len(steps) + numbers, np.r_[steps, new]
        return cls(*(array.astype(np.uint32) for array in (*np.divmod(steps, len(common)), of_tag)))


class Regression(NamedTuple):
    """Feature `f` has `weights[f, k]` for the label `common[k]`.

    It also has `other_weights[starts[f]:starts[f + 1]]`, for the tags at those places of `others`.
    """

    common: np.ndarray
    weights: np.ndarray
    starts: np.ndarray
    others: np.ndarray
    other_weights: np.ndarray
    bias: np.ndarray
    sums: Sums

    @classmethod
    def fit(cls, features: np.ndarray, tags: np.ndarray, shares: np.ndarray, labels: Labels) -> Regression:
        """Learn from examples: each has a row of feature numbers (-1 is none), a tag, and a weight."""
        n_features, n_tags = features.max(initial=-1) + 1, len(labels.starts) - 2
        uses = np.repeat(np.bincount(tags, minlength=n_tags + 1), np.diff(labels.starts))
        by_use = np.argsort(-np.bincount(labels.labels, uses), kind="stable")
        common = by_use[by_use != n_tags][: n_common(labels)].astype(np.int32)

        is_other = (features >= 0) & ~np.isin(tags, common)[:, np.newaxis]
        pairs, uses = np.unique(
            (features * np.int64(n_tags) + tags[:, np.newaxis])[is_other], return_counts=True
        )
        owners, others = np.divmod(pairs[np.lexsort((-uses, pairs // n_tags))], n_tags)
        kept = np.arange(len(owners)) - np.searchsorted(owners, owners) < _OTHER_TAGS_PER_FEATURE
        model = cls(
            common,
            np.zeros((n_features, len(common)), np.float32),
            np.searchsorted(owners[kept], np.arange(n_features + 1)).astype(np.uint32),
            others[kept].astype(np.uint32),
            np.zeros(kept.sum(), np.float32),
            np.zeros(n_tags, np.float32),
            Sums.of(common, labels),
        )
        # A fixed order: this is part of taggers that have no randomness.
        shuffle = np.random.default_rng(0).permutation
        _descend(model, features, tags, shares, np.concatenate([shuffle(len(tags)) for _ in range(_EPOCHS)]))
        for weights in model.weights, model.other_weights:
            weights[:] = np.rint(weights / _UNIT) * _UNIT
        return model

    def state(self) -> dict[str, Any]:
        return {name: array for name, array in self._asdict().items() if name != "sums"}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> Regression:
        common = checked(state["common"], np.int32, None, least=0, below=tagset.labels.size)
        weights = checked(state["weights"], np.float32, None, len(common))
        others = checked(state["others"], np.uint32, None, below=len(tagset))
        starts = checked(state["starts"], np.uint32, len(weights) + 1, below=len(others) + 1)
        require(len(common), "a guesser has no labels")
        other_weights = checked(state["other_weights"], np.float32, len(others))
        bias = checked(state["bias"], np.float32, len(tagset))
        return cls(common, weights, starts, others, other_weights, bias, Sums.of(common, tagset.labels))


@compiled
def predict(model: Regression, features: np.ndarray) -> np.ndarray:
    """Return the probability of each tag, for each row of feature numbers."""
    probabilities = np.empty((len(features), len(model.bias)), np.float32)
    by_column, by_sum = _room(model)
    for i in range(len(features)):
        _score(model, features[i], by_column, by_sum, probabilities[i])
        _softmax(probabilities[i])
    return probabilities


@inlined
def _room(model: Regression) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(len(model.common), np.float32), np.zeros(len(model.sums.earlier) + 1, np.float32)


@inlined
def _score(
    model: Regression, features: np.ndarray, by_column: np.ndarray, by_sum: np.ndarray, scores: np.ndarray
) -> None:
    _, weights, starts, others, other_weights, bias, (earlier, columns, of_tag) = model
    for k in range(len(by_column)):
        by_column[k] = 0
    for f in features:
        if f >= 0:
            for k in range(len(by_column)):
                by_column[k] += weights[np.uint32(f), k]
    for n in range(len(earlier)):
        by_sum[n + 1] = by_sum[earlier[n]] + by_column[columns[n]]
    for tag in range(len(scores)):
        scores[tag] = bias[tag] + by_sum[of_tag[tag]]
    for f in features if len(others) else features[:0]:
        if f >= 0:
            for entry in range(starts[f], starts[f + 1]):
                scores[others[entry]] += other_weights[entry]


@inlined
def _softmax(scores: np.ndarray) -> None:
    """The maximum and the sum are of integers, so that any processor may take many at once, and all agree."""
    top, total = np.int32(-(2**31)), 0
    for tag in range(len(scores)):
        top = max(top, np.int32(min(max(scores[tag], np.float32(-1e6)), np.float32(1e6)) * np.float32(1024)))
    for tag in range(len(scores)):
        x = min(max(scores[tag] - np.float32(top / 1024), np.float32(_NEGLIGIBLE_SCORE)), np.float32(1))
        scores[tag] = _exp(x)
        total += int(np.int32(scores[tag] * np.float32(2**28)))
    for tag in range(len(scores)):
        scores[tag] *= np.float32(2**28 / total)


@inlined
def _exp(x: Any) -> Any:
    """exp(x / 32) by its series, squared five times. The C library's takes one number at a time."""
    y = np.float32(1)
    for n in range(6, 0, -1):
        y = np.float32(1) + y * (x * np.float32(1 / (32 * n)))
    for _ in range(5):
        y *= y
    return y


@compiled
def _descend(
    model: Regression, features: np.ndarray, tags: np.ndarray, shares: np.ndarray, order: np.ndarray
) -> None:
    """Step down each example's loss in turn by AdaGrad, with one step size per feature."""
    _, weights, starts, others, other_weights, bias, (earlier, columns, of_tag) = model
    squares, bias_square = np.ones(len(weights), np.float32), np.float64(1)
    (by_column, by_sum), slopes = _room(model), np.empty(len(bias), np.float32)
    steep = np.empty(len(bias), np.uint32)
    for i in order:
        _score(model, features[i], by_column, by_sum, slopes)
        _softmax(slopes)
        slopes[tags[i]] -= 1
        n_steep, share, size = 0, np.float32(shares[i]), np.float32(0)
        for tag in range(len(slopes)):
            steep[np.uint32(n_steep)] = tag
            n_steep += abs(slopes[tag]) > np.float32(_NEGLIGIBLE_SLOPE)
        by_column[:] = 0
        for tag in steep[:n_steep]:
            n = of_tag[tag]
            while n:
                by_column[columns[n - 1]] += slopes[tag]
                n = earlier[n - 1]
        for k in range(len(by_column)):
            size += (share * by_column[k]) ** 2
        if len(others):
            own = np.float32(0)
            for tag in steep[:n_steep]:
                own += (share * slopes[tag]) ** 2
            size, bias_square = size + own, bias_square + size + own
            for tag in steep[:n_steep]:
                bias[tag] -= _RATE / np.sqrt(bias_square) * share * slopes[tag]
        for f in features[i]:
            if f >= 0:
                squares[f] += size
                step = share * np.float32(_RATE) / np.sqrt(squares[f])
                for k in range(len(by_column)):
                    weights[np.uint32(f), k] -= step * by_column[k]
                for entry in range(starts[f], starts[f + 1]):
                    other_weights[entry] -= step * slopes[others[entry]]
