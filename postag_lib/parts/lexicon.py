"""The lexicon: for any word, a short list of candidate tags with P(tag | word)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from postag_lib.errors import check_range, unknown_name
from postag_lib.holding import Held, hold
from postag_lib.parts.candidates import COLUMNS, Candidates, chunks, empty, width
from postag_lib.parts.counts import Counts
from postag_lib.parts.guessers import GUESSERS, Guesser, RareWords
from postag_lib.parts.keys import find
from postag_lib.parts.look_up import LEAST_PROBABILITY, LOOK_UP, RARE, describe
from postag_lib.parts.saving import require, state_of
from postag_lib.parts.spelling import WORD, spell
from postag_lib.parts.tagset import Tagset
from postag_lib.parts.text import BOUNDARY, Text

_FOLDS = 5
_MOST_READY, _MOST_GUESSES = 600_000, 20_000_000  # In candidates, and in probabilities to work out.


class Recipe(NamedTuple):
    """The settings of `Lexicon.learn`."""

    guesser: str
    smoothing: float
    prune: float
    most: int


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The tags of training words, and a guesser for the rest."""

    words: Counts
    guesser: Guesser
    recipe: Recipe
    n_tags: int
    #: Training words to look up once, on first use, and not at each call. They change no result.
    vocabulary: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def learn(
        cls,
        text: Text,
        gold: np.ndarray,
        guesser: str = "spelling",
        smoothing: float = 0.5,
        prune: float = 0.002,
        max_candidates: int | None = 12,
    ) -> Lexicon:
        """Count each word's tags, and teach a `guesser` ("spelling", "suffix" or "blind") on the rare words.

        A rare word's P(tag | word) is its counts plus a guess worth `smoothing` uses. A tag less than `prune`
        times as likely as the best is dropped, as are all after the first `max_candidates`.
        """
        recipe = _recipe(guesser, smoothing, prune, max_candidates, text.tagset)
        return replace(_learn(text, text.tokens, gold, recipe), vocabulary=text.words)

    def candidates(self, text: Text) -> Candidates:
        """Look up the words of a text, with the restrictions of a user's lexicon."""
        spelling = spell(text.words)
        candidates = self._look_up(spelling, text.ids)
        for words in chunks(np.array(list(text.restricted)), self.n_tags) if text.restricted else ():
            scores = self.guesser.guess(candidates.facts, words) * np.float32(self.recipe.smoothing)
            scores += np.float32(LEAST_PROBABILITY)
            scores += self.words.sums(spelling[words, WORD : WORD + 1], self.n_tags)
            candidates.enter_allowed(text, words, scores, prune=0)
        return candidates

    def jackknife(self, text: Text, gold: np.ndarray) -> Candidates:
        """Look up each fifth of the training text in a lexicon learned from the rest.

        A tagger trained on the result meets unknown words and incomplete entries, as it will in use.
        """
        folds: list[Candidates] = []
        firsts = text.spans[:, 0]
        cuts = np.unique([0, *firsts[np.arange(1, _FOLDS) * len(firsts) // _FOLDS], len(text.ids)])
        for start, end in zip(cuts, cuts[1:]):
            lexicon = _learn(
                text, text.tokens[(text.tokens < start) | (text.tokens >= end)], gold, self.recipe
            )
            used, rows = np.unique(text.ids[start:end], return_inverse=True)
            ids = np.where(rows == BOUNDARY, BOUNDARY, rows + sum(len(fold.sizes) for fold in folds))
            folds.append(lexicon._look_up(text.spelling[used], ids.astype(np.int32)))
        return Candidates(*map(np.concatenate, zip(*folds)))

    def _look_up(self, spelling: np.ndarray, ids: np.ndarray) -> Candidates:
        return LOOK_UP[self.recipe.guesser](self._tables, spelling, ids)

    @cached_property
    def _tables(self) -> Held:
        """All that a look-up reads. Word number `n` is row `ready.ids[n]` of `ready`, unless that is 0."""
        name, smoothing, prune, most = self.recipe
        parts = self.words, self.guesser, smoothing, prune, most, self.n_tags
        rows = np.zeros(len(self.words.totals) + 1, np.int32)
        nothing = empty(rows, np.zeros((1, len(COLUMNS)), np.int64), most, self.n_tags)
        spelling = spell(["", *self.vocabulary[: min(_MOST_READY // most, _MOST_GUESSES // self.n_tags)]])
        ready = LOOK_UP[name](hold((*parts, nothing)), spelling, rows)
        rows[find(self.words.contexts, spelling[:, WORD : WORD + 1].copy())[:, 0]] = range(len(spelling))
        rows[-1] = 0  # An unknown word's number is -1.
        return hold((*parts, ready))

    def state(self) -> dict[str, Any]:
        return {name: state_of(getattr(self, name)) for name in ("words", "guesser", "recipe", "n_tags")}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: Tagset) -> Lexicon:
        words, recipe = Counts.from_state(state["words"], tagset), _recipe(**state["recipe"], tagset=tagset)
        require(words.n_outcomes == state["n_tags"] == len(tagset), "the lexicon has other tags")
        return cls(words, GUESSERS[recipe.guesser].from_state(state["guesser"], tagset), recipe, len(tagset))


def _recipe(guesser: str, smoothing: float, prune: float, most: int | None, tagset: Tagset) -> Recipe:
    if guesser not in GUESSERS:
        raise unknown_name("guesser", guesser, GUESSERS)
    check_range("smoothing", smoothing, 0.0, 1e9)
    most = width(prune, most, len(tagset))
    return Recipe(guesser, float(smoothing), float(prune), most)


def _learn(text: Text, positions: np.ndarray, gold: np.ndarray, recipe: Recipe) -> Lexicon:
    words = Counts.of(text.spelling[:, WORD][text.ids[positions], np.newaxis], gold[positions])
    facts, numbers = describe(words, text.spelling, np.zeros(0, np.int32))
    row_of = np.empty(len(words.totals), np.int64)
    row_of[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    number_of = np.repeat(np.arange(len(row_of)), np.diff(words.starts))
    totals = words.totals[number_of]
    is_rare = totals <= max(RARE, totals.min(initial=np.inf))
    shares, novelty = (words.counts / totals)[is_rare], np.sum(totals == 1) / max(len(positions), 1)
    rare = RareWords(facts, row_of[number_of[is_rare]], words.outcomes[is_rare], shares, novelty)
    return Lexicon(words, GUESSERS[recipe.guesser].learn(rare, text.tagset.labels), recipe, len(text.tagset))
