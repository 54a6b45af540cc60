"""N-gram back-off: tag from left to right, trusting the longest context that training saw often enough."""

from dataclasses import dataclass

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts import Candidates, Counts, Text
from postag_lib.parts.candidates import CLASS, FORM
from postag_lib.parts.counts import times_seen
from postag_lib.parts.keys import mix, number_in
from postag_lib.parts.saving import require
from postag_lib.sentences import TaggedSentence, Tags, Words
from postag_lib.taggers import LexiconTagger, learned, register, setting


@register("ngram")
@dataclass(kw_only=True, eq=False)
class NgramTagger(LexiconTagger):
    """Chooses each tag from the word and the tags just chosen, and never looks ahead.

    From specific to general, the evidence is: the word after two tags, and after one; any word of its
    ambiguity class after two tags, and after one; the word alone; its suffix.

    Settings, besides the lexicon's:
        n: 3 looks back two tags, 2 looks back one, and 1 uses the lexicon alone.
        caution: How many uses the more general evidence is worth beside a context's own counts.
    """

    n: int = setting(3, least=1, most=3)
    caution: float = setting(5.0, least=1e-6)
    guesser: str = "suffix"
    prune: float = 0.01
    max_candidates: int | None = 6

    contexts_: Counts = learned()

    family = "baseline"

    def _fit(self, train: list[TaggedSentence], dev: list[TaggedSentence] | None) -> None:
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = self._learn_lexicon(text, gold)
        # Each fifth of the text gets its candidates from the rest, so that training meets unknown words.
        held_out = self.lexicon_.jackknife(text, gold)
        ambiguous = np.flatnonzero(held_out.sizes[held_out.ids] > 1)
        self.contexts_ = Counts.of(_contexts_at(held_out, gold, ambiguous, self.n), gold[ambiguous])

    def _decode(self, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        require(self.contexts_.n_outcomes <= len(self.tags_), "the counts are of other tags")
        return _left_to_right(candidates, self.contexts_, self.fitted_.n, float(self.fitted_.caution))

    def _predict(self, sentences: list[Words]) -> list[Tags]:
        text = Text.of(sentences, self.tagset_)
        return text.tags(self._decode(self.lexicon_.candidates(text))[0])

    def _predict_with_confidence(self, sentences: list[Words]) -> tuple[list[Tags], list[list[float]]]:
        text = Text.of(sentences, self.tagset_)
        tags, scores = self._decode(self.lexicon_.candidates(text))
        return text.tags(tags), text.by_sentence(scores.max(axis=1) / scores.sum(axis=1))

    def _predict_proba(self, sentences: list[Words]) -> np.ndarray:
        """Return P(tag | word, the tags predicted before it)."""
        text = Text.of(sentences, self.tagset_)
        candidates = self.lexicon_.candidates(text)
        scores = self._decode(candidates)[1][text.tokens]
        tokens, columns = scores.nonzero()
        table = np.zeros((len(scores), len(self.tags_)))
        table[tokens, candidates.tags[text.ids[text.tokens[tokens]], columns]] = scores[tokens, columns]
        return table / table.sum(axis=1, keepdims=True)


@inlined
def _context(word_class: int, form: int, before: int, previous: int, level: int, n: int) -> int:
    """Key the evidence at `level`, which runs from 0, the most general, to 2 * (n - 1) - 1."""
    subject = word_class if level < n - 1 else mix(form, word_class if form == 0 else 0)
    return mix(mix(subject, previous), before if level % (n - 1) else -1)


@compiled
def _contexts_at(candidates: Candidates, tags: np.ndarray, positions: np.ndarray, n: int) -> np.ndarray:
    keys = np.empty((len(positions), 2 * (n - 1)), np.int64)
    for row, i in enumerate(positions):
        word_class, form = (
            candidates.facts[candidates.ids[i], CLASS],
            candidates.facts[candidates.ids[i], FORM],
        )
        for level in range(keys.shape[1]):
            keys[row, level] = _context(word_class, form, tags[i - 2], tags[i - 1], level, n)
    return keys


@compiled
def _left_to_right(
    candidates: Candidates, seen: Counts, n: int, caution: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each position's tag and its candidates' scores. Each context refines a more general estimate."""
    ids, facts, sizes, options, probabilities = candidates
    tags, scores = np.empty(len(ids), np.int32), np.zeros((len(ids), options.shape[1]))
    for i, w in enumerate(ids):
        best, scores[i, 0] = 0, 1.0
        if sizes[w] > 1:
            for k in range(sizes[w]):
                scores[i, k] = probabilities[w, k]
            for level in range(2 * (n - 1)):
                key = _context(facts[w, CLASS], facts[w, FORM], tags[i - 2], tags[i - 1], level, n)
                context = number_in(seen.contexts, key)
                if context >= 0:
                    for k in range(sizes[w]):
                        count = times_seen(seen, context, options[w, k])
                        scores[i, k] = (count + caution * scores[i, k]) / (seen.totals[context] + caution)
            for k in range(sizes[w]):
                if scores[i, k] > scores[i, best]:
                    best = k
        tags[i] = options[w, best]
    return tags, scores
