"""Tagging as plain classification: one decision tree sees a sliding window of words.

The tree is grown by Gini impurity. A word gets the commonest tag of the leaf that it reaches.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from postag_lib.explanation import Evidence
from postag_lib.parts import Counts, Questions, Templates, Text, Tree
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.taggers import LexiconTagger, learned, register, setting

WINDOW = (
    *("best[-2]", "best[-1]", "best", "best[1]", "best[2]", "form[-1]", "form", "form[1]"),
    *("kind", "suffix1", "suffix2", "suffix3"),
)
_LEAF_CAUTION = 0.5


@register("window")
@dataclass(kw_only=True, eq=False)
class WindowTagger(LexiconTagger):
    """Classifies each token by itself, from nearby words, their commonest tags, and its own spelling.

    Settings, besides the lexicon's:
        features: Templates for what the tree may ask.
        max_features: Only so many of the commonest features are offered to it.
        min_gain: A question must lower the Gini impurity, summed over tokens, by this much.
    """

    features: Sequence[str] = WINDOW
    max_features: int = setting(2000, least=1)
    min_gain: float = setting(2.0, least=0.0)
    guesser: str = "blind"
    smoothing: float = 0.0

    questions_: Questions = learned()
    tree_: Tree = learned()
    leaves_: Counts = learned()

    version = 2
    family = "tree"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        # Each fifth of the text gets its candidates from the rest, so that training meets unknown words.
        held_out = self.lexicon_.jackknife(text, gold)
        templates, tags = Templates.of(self.features or [""]), gold[text.tokens]
        self.questions_, answers = Questions.commonest(templates, text, held_out, self.max_features)
        self.tree_, leaves = Tree.grow(answers, tags, np.ones(len(tags), np.float32), "gini", self.min_gain)
        self.leaves_ = Counts.of(leaves, tags)

    def _leaves(self, text: Text) -> np.ndarray:
        return self.tree_.leaves(self.questions_, self.lexicon_.candidates(text), text.tokens)

    def _classify(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct distributions over the tags, and the index of each token's distribution."""
        # Tokens at one leaf share the work, unless a user's lexicon may tell them apart.
        words = text.ids[text.tokens] if text.restricted else 0
        cases, case_of = np.unique(self._leaves(text) * len(text.words) + words, return_inverse=True)
        leaves, words = np.divmod(cases, len(text.words))
        uniform = np.full(len(self.tags_), 1 / len(self.tags_), np.float32)
        scores = text.restrict(
            self.leaves_.witten_bell(leaves[:, np.newaxis], _LEAF_CAUTION, uniform), words, 0
        )
        return scores / scores.sum(axis=1, keepdims=True), case_of

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        text = Text.of(sentences, self.tagset_)
        distributions, indices = self._classify(text)
        return text.tags(text.per_position(distributions.argmax(axis=1)[indices]))

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        distributions, indices = self._classify(Text.of(sentences, self.tagset_))
        return distributions[indices]

    def _explain(self, words: Words) -> list[Evidence]:
        rows = [
            self.tree_.way_to(leaf, self.question) for leaf in self._leaves(Text.of([words], self.tagset_))
        ]
        return [
            Evidence("The path through the tree", ("answer", "questions"), rows),
            *super()._explain(words),
        ]

    def question(self, node: int) -> str:
        """Put a node's question into words, such as `suffix2=ed`. A leaf has none."""
        return self.questions_.texts[self.tree_.questions[node]] if self.tree_.yes[node] >= 0 else ""
