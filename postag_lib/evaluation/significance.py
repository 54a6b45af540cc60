"""Intervals and paired tests, over two kinds of chance: the test sample, and training's randomness.

Errors cluster, so whole documents or sentences are resampled, never tokens. Each resample keeps each unit
with probability one half. The share of such halves in which a gap changes sign is the p-value of the test
that swaps two taggers' results unit by unit, so one set of resamples gives intervals and tests that agree,
and that hold however uneven the units are.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from postag_lib.errors import InputError
from postag_lib.evaluation.scores import Scores, require_same_text

ALPHA = 0.05
MIN_DOCUMENTS = 20  # Fewer can be swapped in too few ways for a corrected test ever to pass.
MAX_UNITS = 500  # Bounds the size of a record and the time of a test.
_FEWEST_RESAMPLES = 20_000
_BATCH = 2_000

#: A tagger's correct tokens in each unit: one such list, or one for each training run.
Hits = Sequence[int] | Sequence[Sequence[int]]


class Difference(NamedTuple):
    """The accuracy of `first` minus that of `second`, its 95% interval, and the corrected p-value."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    p_value: float

    @property
    def significant(self) -> bool:
        return self.p_value <= ALPHA

    def reversed(self) -> Difference:
        """Return `second` minus `first`."""
        return Difference(self.second, self.first, -self.difference, -self.high, -self.low, self.p_value)


class Equivalence(NamedTuple):
    """A gap in accuracy, its 90% interval, and the p-value of two one-sided tests against the margin."""

    difference: float
    low: float
    high: float
    margin: float
    p_value: float

    @property
    def equivalent(self) -> bool:
        """Whether the gap is shown to lie within the margin. If not, it may still: that is undecided."""
        return self.p_value <= ALPHA


class Ranking(NamedTuple):
    """Taggers from best to worst. Two that share a letter in `groups` cannot be told apart."""

    intervals: dict[str, tuple[float, float]]
    differences: list[Difference]
    groups: dict[str, str]


def units_of(n_sentences: int, documents: Sequence[str] | None = None) -> tuple[str, np.ndarray]:
    """Choose what to resample. Return its name, and the number of each sentence's unit."""
    kind, units = "sentences", np.arange(n_sentences)
    if documents:
        if len(documents) != n_sentences:
            raise InputError(f"There are {n_sentences:,} sentences, but documents for {len(documents):,}.")
        number = {name: i for i, name in enumerate(dict.fromkeys(documents))}
        if len(number) >= MIN_DOCUMENTS:
            kind, units = "documents", np.array([number[name] for name in documents])
    if (count := units.max() + 1) > MAX_UNITS:
        return f"runs of {kind}", units * MAX_UNITS // count
    return kind, units


def rank(correct: Mapping[str, Hits], total: Sequence[int], random_state: int = 0) -> Ranking:
    """Compare taggers from how many tokens of each unit they got right, out of `total`, in each run."""
    # The smallest p-value must lie well under the strictest corrected threshold.
    resamples = max(_FEWEST_RESAMPLES, int(10 * math.comb(len(correct), 2) / ALPHA))
    halves = _Halves(correct, total, resamples, random_state)
    names = sorted(correct, key=lambda name: -halves.accuracy[name])
    intervals = {name: _interval(halves.of(name), ALPHA, least=0) for name in names}
    differences = []
    for first, second in combinations(names, 2):
        gap, gaps = halves.accuracy[first] - halves.accuracy[second], halves.of(first, second)
        p_value = min(1, 2 * _share_at_most(gaps, 0)) if gap else 1
        differences.append(Difference(first, second, gap, *_interval(gaps, ALPHA), p_value))
    corrected = holm(np.array([found.p_value for found in differences], float)).tolist()
    differences = [found._replace(p_value=p_value) for found, p_value in zip(differences, corrected)]
    return Ranking(intervals, differences, _groups(names, differences))


def paired(first: Scores, second: Scores, documents: Sequence[str] | None = None) -> Difference:
    """Test two taggers' scores on the same sentences. `documents` names each sentence's document."""
    require_same_text(first, second)
    _, units = units_of(len(first.gold), documents)
    (ours, total), (theirs, _) = first.counts(units), second.counts(units)
    return lead(ours.tolist(), theirs.tolist(), total.tolist())


def lead(first: Hits, second: Hits, total: Sequence[int]) -> Difference:
    """Test the accuracy of `first` minus that of `second`, with no correction for other pairs."""
    [found] = rank({"first": first, "second": second}, total).differences
    return found if found.first == "first" else found.reversed()


def equivalence(
    first: Hits, second: Hits, total: Sequence[int], margin: float, random_state: int = 0
) -> Equivalence:
    """Test whether two taggers' accuracies (0 to 1) are within `margin` of each other."""
    check_margin(margin)
    halves = _Halves({"first": first, "second": second}, total, _FEWEST_RESAMPLES, random_state)
    gaps = halves.of("first", "second")
    p_value = max(_share_at_most(gaps, -margin), _share_at_most(-gaps, -margin))
    gap = halves.accuracy["first"] - halves.accuracy["second"]
    return Equivalence(gap, *_interval(gaps, 2 * ALPHA), margin, p_value)


def check_margin(margin: float) -> None:
    """Refuse a margin that was given in points."""
    if not (isinstance(margin, float) and 0 < margin < 0.1):
        raise InputError(f"The margin is a share of the tokens under 0.1, such as 0.003, not {margin!r}.")


def can_tell_apart(n_units: int, n_taggers: int) -> bool:
    """Say whether even a tagger that won every unit would pass the corrected test."""
    return math.comb(n_taggers, 2) * 2 * 0.5**n_units <= ALPHA


def holm(p_values: np.ndarray) -> np.ndarray:
    """Correct p-values so that the chance of even one false alarm stays within the level tested."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


class _Halves:
    """Each tagger's mean accuracy on the same random halves of the units. An empty half gives NaN."""

    def __init__(
        self, correct: Mapping[str, Hits], total: Sequence[int], resamples: int, random_state: int
    ) -> None:
        self.generator = np.random.default_rng(random_state)
        sizes = np.array(total, float)
        runs = {name: np.array(hits, float, ndmin=2) for name, hits in correct.items()}
        if any(hits.shape[1:] != sizes.shape for hits in runs.values()):
            raise InputError(f"Each tagger needs one count for each of the {len(sizes):,} units.")
        counts = np.array([sizes, *(hits.mean(axis=0) for hits in runs.values())])
        shape = len(sizes), _BATCH
        sums = np.hstack(
            [counts @ self.generator.integers(0, 2, shape, bool) for _ in range(resamples // _BATCH)]
        )
        with np.errstate(invalid="ignore"):
            self.resampled = dict(zip(runs, sums[1:] / sums[0]))
        self.accuracy = dict(zip(runs, (counts[1:].sum(axis=1) / sizes.sum()).tolist()))
        self.training = {name: _training_variance(hits, sizes) for name, hits in runs.items()}

    def of(self, first: str, second: str | None = None) -> np.ndarray:
        """Return the values that a tagger's true accuracy, or its true lead over another, might have."""
        names = [first] if second is None else [first, second]
        values = sum(sign * self.resampled[name] for sign, name in zip((1, -1), names))
        centre = sum(sign * self.accuracy[name] for sign, name in zip((1, -1), names))
        variance, doubt = np.sum([self.training[name] for name in names], axis=0)
        if not doubt:
            return np.asarray(values)
        deviations = values - centre + self.generator.normal(0, variance**0.5, np.shape(values))
        # A few runs tell their variance only roughly, so the tails are widened as in Welch's t-test.
        freedom = max(1, np.nanvar(deviations) ** 2 / doubt)
        return centre + deviations * np.sqrt(freedom / self.generator.chisquare(freedom, len(deviations)))


def _training_variance(hits: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """Return the variance that training adds to the mean accuracy, and its term in Welch's formula."""
    n_runs, shared = len(hits), 1 - ((sizes / sizes.sum()) ** 2).sum()
    if n_runs < 2 or not shared:
        return 0, 0
    # Luck that differs from unit to unit is in the halves already. What is left moves all units together.
    together = max(0, hits.sum(axis=1).var(ddof=1) - hits.var(axis=0, ddof=1).sum())
    variance = together / (n_runs * shared * sizes.sum() ** 2)
    return variance, variance**2 / (n_runs - 1)


def _share_at_most(values: np.ndarray, bound: float) -> float:
    """An empty half counts against any claim, as does the test set itself."""
    return (len(values) - int((values > bound).sum()) + 1) / (len(values) + 1)


def _interval(values: np.ndarray, alpha: float, least: int = -1) -> tuple[float, float]:
    """With too few units to bound anything, the interval is NaN."""
    empty = np.isnan(values)
    if (tail := alpha / 2 - empty.mean()) <= 0:
        return math.nan, math.nan
    tail /= 1 - empty.mean()
    low, high = np.quantile(values[~empty], [tail, 1 - tail], method="inverted_cdf").clip(least, 1).tolist()
    return low, high


def _groups(names: list[str], differences: list[Difference]) -> dict[str, str]:
    """Give a letter to each largest set of taggers among which no difference is significant."""
    groups = {frozenset(names)}
    for found in differences:
        if found.significant:
            pair = {found.first, found.second}
            groups = {group - {name} if pair <= group else group for group in groups for name in pair}
            groups = {group for group in groups if not any(group < other for other in groups)}
    in_order = sorted(groups, key=lambda group: sorted(map(names.index, group)))
    letters = [ascii_lowercase[i % 26] + str(i // 26 or "") for i in range(len(in_order))]
    return {name: "".join(a for a, group in zip(letters, in_order) if name in group) for name in names}
