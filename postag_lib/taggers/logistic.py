"""Logistic regression: each word is tagged by itself, with no regard to the tags around it.

    P(tag | words) = exp(score(tag)) / Z
    score(tag) = lexicon_weight * log P(tag | word) + sum over the word's features of weight[feature, tag]

Z sums over the word's candidate tags. The features are the CRF's, so they do see the neighbouring words.
Training minimises -log P(gold tag | words) + l2 * (sum of squared weights). Tagging takes each word's best.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from postag_lib.errors import InputError
from postag_lib.parts.features import FEATURE_GROUPS, TRANSITIONS
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers import register
from postag_lib.taggers.memm import MemmTagger


@register("logistic")
@dataclass(kw_only=True, eq=False)
class LogisticTagger(MemmTagger):
    """The MEMM with no weights for the previous tag. Every `search` therefore gives the same tags."""

    features: Sequence[str] = tuple(FEATURE_GROUPS)

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        if TRANSITIONS in self.features:
            raise InputError(
                "'logistic' does not see the previous tag. For transitions, use 'memm' or 'crf'."
            )
        super()._fit(train, dev)
