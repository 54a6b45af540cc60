"""Guessing P(tag | spelling) for a word seen seldom or never. Each guesser learns from rare words."""

from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import compiled
from postag_lib.parts.counts import NO_CONTEXT, Counts, smoothed
from postag_lib.parts.keys import KeyIndex, find, number, with_room
from postag_lib.parts.regression import Regression, n_common, predict
from postag_lib.parts.saving import checked, require
from postag_lib.parts.spelling import INNER, N_INNER
from postag_lib.parts.tagset import Labels, Tagset
from postag_lib.parts.templates import Reads, Templates, extract_alone

# The suffix lexicon's contexts, from specific to general. The first few need a related word in the lexicon.
_RELATED = [
    "lower_form kind suffix1",
    "last_part kind",
    "stem1 suffix2 kind",
    "stem2 suffix2 kind",
    "stem3 suffix3 kind",
]
_ENDINGS = Templates.of([*_RELATED, *(f"kind suffix{n}" for n in range(6, 0, -1)), "shape", "kind", ""])
_N_RELATED, _ENDING_CAUTION = len(_RELATED), 2.0
_SPELLING = Templates.of(
    [
        *("", "kind", "shape", "length", "kind suffix1", "kind suffix2", "kind suffix3"),
        *("suffix2", "suffix3", "suffix4", "suffix5", "suffix6", "prefix1", "prefix2", "prefix3", "prefix4"),
        *("kind lower_form", "kind title_form", "last_part"),
        *("stem1 suffix1", "stem2 suffix2", "stem3 suffix3", "stem4 suffix2"),
        *(f"inner{n}" for n in range(1, N_INNER + 1)),
    ]
)
# Three letters are one feature wherever they stand, since further endings push an ending inwards.
_SPELLING.reads.seeds[-N_INNER:] = _SPELLING.reads.seeds[-1]
_MOST_WEIGHTS = 8_000_000
_MANY_NEW_WORDS = 0.15  # As in a language with many endings. Only there do rarer and inner features pay.


class RareWords(NamedTuple):
    """Word `words[i]`, a row of `facts`, had tag `tags[i]` in the share `shares[i]` of its uses.

    `novelty` is the share of the text's tokens whose word occurs once.
    """

    facts: np.ndarray
    words: np.ndarray
    tags: np.ndarray
    shares: np.ndarray
    novelty: float


class BlindGuesser(NamedTuple):
    """Ignores the spelling: every word is guessed to be like rare words in general."""

    probabilities: np.ndarray

    @classmethod
    def learn(cls, rare: RareWords, labels: Labels) -> BlindGuesser:
        totals = np.bincount(rare.tags, rare.shares, len(labels.starts) - 2) + 1e-6
        return cls((totals / totals.sum()).astype(np.float32))

    @compiled
    def guess(self, facts: np.ndarray, words: np.ndarray) -> np.ndarray:
        return np.ones((len(words), 1), np.float32) * self.probabilities

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> BlindGuesser:
        return cls(checked(state["probabilities"], np.float32, len(tagset), least=0))


class SuffixGuesser(NamedTuple):
    """A suffix lexicon for each kind of word: each ending's counts, smoothed with the next shorter one's."""

    endings: Counts
    uniform: np.ndarray
    reads: Reads = _ENDINGS.reads

    @classmethod
    def learn(cls, rare: RareWords, labels: Labels) -> SuffixGuesser:
        chains = extract_alone(_ENDINGS.reads, rare.facts, rare.words)
        n_tags = len(labels.starts) - 2
        return cls(Counts.of(chains, rare.tags, rare.shares), np.full(n_tags, 1 / n_tags, np.float32))

    @compiled
    def guess(self, facts: np.ndarray, words: np.ndarray) -> np.ndarray:
        chains = extract_alone(self.reads, facts, words)
        for i, w in enumerate(words):
            for t in range(_N_RELATED):
                if facts[w, self.reads.columns[t, 0]] < 0:
                    chains[i, t] = NO_CONTEXT
        return smoothed(self.endings, chains, _ENDING_CAUTION, self.uniform)

    def state(self) -> dict[str, Any]:
        return {"endings": self.endings.state(), "uniform": self.uniform}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> SuffixGuesser:
        uniform = checked(state["uniform"], np.float32, len(tagset), least=0)
        endings = Counts.from_state(state["endings"], tagset)
        require(endings.n_outcomes <= len(tagset), "a guesser has other tags")
        return cls(endings, uniform)


class SpellingGuesser(NamedTuple):
    """Logistic regression on endings, beginnings, inner letters, shape, and the tags of related words."""

    features: KeyIndex
    regression: Regression
    reads: Reads = _SPELLING.reads

    @classmethod
    def learn(cls, rare: RareWords, labels: Labels) -> SpellingGuesser:
        keys = extract_alone(_SPELLING.reads, rare.facts, rare.words)
        every, numbers = number(keys.ravel())
        uses = np.bincount(numbers)
        inner, many_new = numbers.reshape(keys.shape)[:, -N_INNER:], rare.novelty > _MANY_NEW_WORDS
        uses[inner[rare.facts[rare.words, INNER : INNER + N_INNER] == 0] if many_new else inner] = 0
        kept = np.flatnonzero(uses >= (2 if many_new else 3))
        kept = kept[np.argsort(-uses[kept], kind="stable")[: _MOST_WEIGHTS // n_common(labels)]]
        features = with_room(every.keys[kept], len(kept))
        return cls(features, Regression.fit(find(features, keys), rare.tags, rare.shares, labels))

    @compiled
    def guess(self, facts: np.ndarray, words: np.ndarray) -> np.ndarray:
        return predict(self.regression, find(self.features, extract_alone(self.reads, facts, words)))

    def state(self) -> dict[str, Any]:
        return {"features": self.features.state(), "regression": self.regression.state()}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> SpellingGuesser:
        features = KeyIndex.from_state(state["features"], tagset)
        regression = Regression.from_state(state["regression"], tagset)
        require(len(regression.weights) == len(features.keys), "a guesser's weights are of other features")
        return cls(features, regression)


Guesser = BlindGuesser | SuffixGuesser | SpellingGuesser
GUESSERS: dict[str, type[Guesser]] = {
    "blind": BlindGuesser,
    "suffix": SuffixGuesser,
    "spelling": SpellingGuesser,
}
