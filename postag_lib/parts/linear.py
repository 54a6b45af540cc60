"""Linear models: a candidate's score is the sum of its features' weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.lattice import Lattice, Transitions, first_order
from postag_lib.parts.candidates import Candidates, logarithms_of, set_out
from postag_lib.parts.counts import Counts
from postag_lib.parts.saving import checked, require
from postag_lib.parts.tagset import Tagset
from postag_lib.parts.templates import Reads, Templates, extract
from postag_lib.parts.weights import Weights, add_feature_scores, transition_table

LEAST_BITS, MOST_BITS = 12, 24
_POSITIONS_AT_ONCE = 256  # Their features' keys stay in the processor's cache.


@dataclass(eq=False)
class LinearModel:
    """A weight for each feature with each tag and for each pair of tags, beside a fixed `lexicon_weight`."""

    templates: Templates
    lexicon_weight: float
    weights: Weights

    def lattice(self, candidates: Candidates) -> Lattice:
        """Score each candidate: `lexicon_weight` * log P(tag | word), plus its features' weights."""
        return _scored(candidates, self.lexicon_weight, self.templates.reads, self.weights)

    @cached_property
    def transitions(self) -> Transitions:
        """The weight of each tag after each other; the boundary comes last."""
        return first_order(transition_table(self.weights))

    def weights_of(self, keys: np.ndarray, tag: int) -> np.ndarray:
        """Return the weight of each of some features for one tag."""
        values, (starts, labels, _), mask, _, unit, _ = self.weights
        return values[(keys & mask)[:, np.newaxis] + labels[starts[tag] : starts[tag + 1]]].sum(axis=1) * unit

    def state(self) -> dict[str, Any]:
        used = self.weights.values != 0
        return {
            "templates": self.templates.names,
            "lexicon_weight": self.lexicon_weight,
            "bits": self.weights.mask.bit_length(),
            "units": [self.weights.unit, self.weights.pair_unit],
            "used": np.packbits(used),
            "weights": self.weights.values[used],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> Self:
        require(
            LEAST_BITS <= state["bits"] <= MOST_BITS and 0 <= state["lexicon_weight"] < 1e18, "a faulty model"
        )
        unit, pair_unit = checked(np.array(state["units"], float), np.float64, 2, least=0).tolist()
        dtype = np.int8 if state["weights"].dtype == np.int8 else np.float32  # Older models are not rounded.
        weights = Weights.zeros(tagset.labels, state["bits"], dtype)._replace(unit=unit, pair_unit=pair_unit)
        size = len(weights.values)
        used = np.unpackbits(checked(state["used"], np.uint8, (size + 7) // 8), count=size).view(bool)
        places = np.flatnonzero(used)
        weights.values[places] = checked(state["weights"], dtype, len(places))
        return cls(Templates.of(state["templates"]), float(state["lexicon_weight"]), weights)


class SparseModel(NamedTuple):
    """As `LinearModel`, with a weight only for the features and tags that were seen together."""

    templates: Templates
    features: Counts
    pairs: np.ndarray

    def scores(self, candidates: Candidates, positions: np.ndarray) -> np.ndarray:
        """Score every tag at some positions."""
        return self.features.sums(self.templates.keys(candidates, positions), len(self.pairs) - 1)

    @property
    def transitions(self) -> Transitions:
        """The weight of each tag after each other; the boundary comes last."""
        return first_order(self.pairs)

    def weights_of(self, keys: np.ndarray, tag: int) -> np.ndarray:
        """Return the weight of each of some features for one tag."""
        return self.features.sums(keys.reshape(-1, 1), len(self.pairs) - 1)[:, tag]

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> SparseModel:
        features = Counts.from_state(state["features"], tagset, least=-np.inf)
        pairs = checked(state["pairs"], np.float32, len(tagset) + 1, len(tagset) + 1)
        return cls(Templates.of(state["templates"]), features, pairs)


@compiled
def lexicon_scores(candidates: Candidates, weight: float) -> Lattice:
    """Set out the candidates, scored `weight` * log P(tag | word)."""
    ids, _, sizes, tags, probabilities = candidates
    lattice = set_out(ids, sizes, tags, logarithms_of(sizes, probabilities))
    for candidate in range(len(lattice.scores)):
        lattice.scores[candidate] *= weight
    return lattice


@compiled
def choices(lattice: Lattice) -> np.ndarray:
    """List the positions with several candidates. Features matter nowhere else."""
    starts, positions, n = lattice.starts, np.empty(len(lattice.starts), np.int64), 0
    for i in range(len(starts) - 1):
        positions[n] = i
        n += starts[i + 1] - starts[i] > 1
    return positions[:n]


@compiled
def _scored(candidates: Candidates, lexicon_weight: float, reads: Reads, weights: Weights) -> Lattice:
    lattice = lexicon_scores(candidates, lexicon_weight)
    (starts, states, scores), positions = lattice, choices(lattice)
    for first in range(0, len(positions), _POSITIONS_AT_ONCE):
        some = positions[first : first + _POSITIONS_AT_ONCE]
        stretch = Lattice(starts[some[0] : some[-1] + 2], states, scores)
        add_feature_scores(stretch, extract(reads, candidates.facts, candidates.ids, some), weights)
    return lattice
