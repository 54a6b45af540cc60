"""The baseline: each word gets the tag that it had most often."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from postag_lib.parts import Text
from postag_lib.sentences import TaggedSentence, Tags, Words, tag_parts
from postag_lib.taggers import Tagger, register


def noun_tag(tagger: Tagger) -> str:
    """Choose the tag for unknown words: `NN` or `NOUN`, else the commonest tag of the rarest words."""
    for noun in ("NN", "NOUN"):
        if noun in tagger.tags_:
            return noun
    vocabulary = tagger.vocabulary_
    rarest = min(sum(tags.values()) for tags in vocabulary.values())
    of_rare_words = Counter(t for tags in vocabulary.values() if sum(tags.values()) == rarest for t in tags)
    return of_rare_words.most_common(1)[0][0]


@register("most-frequent")
@dataclass(kw_only=True, eq=False)
class MostFrequentTagger(Tagger):
    """Each word's commonest tag, the first seen in a tie. Unknown words get the commonest noun tag."""

    version = 2
    family = "baseline"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        # Where tags have attributes, as in `NOUN|Case=Nom`, hardly any noun has the bare tag.
        noun, uses = noun_tag(self), Counter[str]()
        for (_, tag), n in self.counts_.items():
            uses[tag] += n * (noun in (tag, tag_parts(tag)[0]))
        self.unknown_tag_ = max(uses, key=uses.__getitem__)

    @cached_property
    def best_tag_(self) -> dict[str, str]:
        """The tag of each known word."""
        return {word: max(tags, key=tags.__getitem__) for word, tags in self.vocabulary_.items()}

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        best_tag, unknown = self.best_tag_.get, repeat(self.unknown_tag_)
        return [list(map(best_tag, words, unknown)) for words in sentences]

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        """Return each word's relative tag frequencies. Words seen once stand for unknown words."""
        text = Text.of(sentences, self.tagset_)
        counts = np.zeros((len(text.words), len(self.tags_)))
        for row, word in zip(counts, text.words):
            for tag, count in self.vocabulary_.get(word, self.singleton_counts_).items():
                row[self.tagset_.numbers[tag]] = count
        allowed = text.restrict(np.ones_like(counts), np.arange(len(counts)), forbidden=0)
        counts *= allowed
        counts = np.where(counts.any(axis=1, keepdims=True), counts, allowed)  # Uniform without evidence.
        return (counts / counts.sum(axis=1, keepdims=True))[text.ids[text.tokens]]

    @cached_property
    def singleton_counts_(self) -> dict[str, int]:
        """The tag counts of the words that occur once in training."""
        return Counter(tag for tags in self.vocabulary_.values() if sum(tags.values()) == 1 for tag in tags)

    def _get_state(self) -> dict[str, Any]:
        return {"unknown_tag": self.unknown_tag_}

    def _set_state(self, state: dict[str, Any]) -> None:
        self.unknown_tag_ = self.tags_[self.tagset_.number(state["unknown_tag"])]
