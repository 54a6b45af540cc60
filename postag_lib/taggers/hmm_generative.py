"""The trigram hidden Markov model as published: TnT (Brants 2000), without its flags for capitals.

    P(words, tags) = product over the words of P(tag | the two tags before) * P(word | tag)

Everything is counted, and nothing is discriminative. Tagging finds the likeliest tags, by Viterbi.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postag_lib.lattice import Transitions
from postag_lib.parts import Candidates, Counts, Text, Trellis, context_keys, tabulate
from postag_lib.parts.keys import mix_each
from postag_lib.sentences import TaggedSentence, Words
from postag_lib.taggers import LatticeTagger, learned, register, setting

_RARE, _LONGEST_SUFFIX = 10, 10


@register("hmm-generative")
@dataclass(kw_only=True, eq=False)
class GenerativeHmmTagger(LatticeTagger):
    """Tags as states, deleted interpolation, and suffix counts for unknown words.

    Settings, besides those of the search:
        prune: A tag less than this times as likely as a word's best is no candidate.
        max_candidates: The most that a word may have.
    """

    prune: float = setting(0.001, least=0.0, most=1.0)
    max_candidates: int | None = 12

    next_tags_: Counts = learned()
    #: The weights of the trigram, bigram and unigram frequencies.
    lambdas_: list[float] = learned()

    family = "hmm"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        histories, tags = self._histories(gold[text.steps - 2], gold[text.steps - 1]), gold[text.steps]
        self.next_tags_ = Counts.of(histories, tags)
        # Deleted interpolation: with itself left out, each token votes for the history that predicts it best.
        shares = np.array(
            [_others(mix_each(h, tags)) / np.maximum(_others(h), 1) for h in histories.T.copy()]
        )
        votes = shares == shares.max(axis=0)
        self.lambdas_ = (votes / votes.sum(axis=0)).mean(axis=1).tolist()

    def _histories(self, before: np.ndarray, previous: np.ndarray) -> np.ndarray:
        """Two tags, one tag, and none."""
        return context_keys([before * len(self.tag_names_) + previous, previous, 0 * previous])

    def _next_tag(self, histories: np.ndarray) -> np.ndarray:
        """P(tag | history) is a weighted mean of the three relative frequencies."""
        table = np.zeros((len(histories), len(self.tag_names_)), np.float32)
        for weight, history in zip(self.lambdas_, histories.T, strict=True):
            table += weight * self.next_tags_.frequencies(history.reshape(-1, 1).copy(), table.shape[1])
        return table

    @cached_property
    def transitions_(self) -> Transitions:
        """log P(tag | the two tags before), worked out once for all histories."""
        tags = np.arange(len(self.tag_names_))
        return tabulate(self._next_tag, self._histories, self.next_tags_, tags, len(self.tags_))

    def _tag_given(self, word: str) -> np.ndarray:
        """P(tag | word). For an unknown word, ever longer suffixes each refine the shorter one's estimate."""
        if word in self.vocabulary_:
            return self._shares(self.vocabulary_[word])
        estimate = self.priors_
        for suffix in _suffixes(word):
            if suffix in self.suffixes_:
                estimate = (self._shares(self.suffixes_[suffix]) + self.theta_ * estimate) / (1 + self.theta_)
        return estimate

    def trellis(self, sentences: list[Words]) -> Trellis:
        text = Text.of(sentences, self.tagset_)
        candidates = Candidates.of(text, self._tag_given, self.fitted_.prune, self.fitted_.max_candidates)
        # Bayes' rule: P(word | tag) = P(tag | word) / P(tag) * P(word), and all paths share P(word).
        emissions = candidates.log_probabilities() - np.log(np.append(self.priors_, 1))[candidates.tags]
        return Trellis(text, candidates.lattice(emissions), self.transitions_)

    @cached_property
    def priors_(self) -> np.ndarray:
        """P(tag)."""
        uses = np.bincount(
            [self.tagset_.numbers[tag] for _, tag in self.counts_], list(self.counts_.values())
        )
        return uses / uses.sum()

    @cached_property
    def theta_(self) -> float:
        """How much a suffix yields to the next shorter: the standard deviation of P(tag)."""
        return float(np.std(self.priors_, ddof=1)) if len(self.tags_) > 1 else 0.0

    @cached_property
    def suffixes_(self) -> dict[tuple[bool, str], Counter[str]]:
        """The tags of rare words, by capital and suffix."""
        suffixes: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
        for (word, tag), uses in self.counts_.items():
            if sum(self.vocabulary_[word].values()) <= _RARE:
                for suffix in _suffixes(word):
                    suffixes[suffix][tag] += uses
        return dict(suffixes)

    def _shares(self, uses: Mapping[str, int]) -> np.ndarray:
        shares, total = np.zeros(len(self.tags_)), sum(uses.values())
        for tag, n in uses.items():
            shares[self.tagset_.numbers[tag]] = n / total
        return shares


def _suffixes(word: str) -> Iterator[tuple[bool, str]]:
    return ((word[0].isupper(), word[-n:]) for n in range(1, min(len(word), _LONGEST_SUFFIX) + 1))


def _others(keys: np.ndarray) -> np.ndarray:
    """Count, for each key, the others that equal it."""
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[which] - 1
