"""The method. Splitting is tagging, twice over.

1. `cutter` tags the characters between two spaces, which cuts them into pieces.
2. `questions` tags each piece by its neighbours: does it join the next, expand, or end a sentence?
3. `lengths` chooses the sentence ends together, and `contractions` spells out the words of each contraction.

Each step starts from `conventions`, and learns where the corpus differs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from postag_lib.normalization import CharacterMap
from postag_lib.normalization.text import normalize_text
from postag_lib.parts.keys import KeyIndex, with_room
from postag_lib.parts.saving import checked
from postag_lib.sentences import MAX_SENTENCE_TOKENS, MAX_WORD_CHARACTERS, Words
from postag_lib.splitting import questions
from postag_lib.splitting.characters import Characters, Role
from postag_lib.splitting.context import Context, Pieces, Space, Stop, after, before
from postag_lib.splitting.contractions import Contractions
from postag_lib.splitting.conventions import INSIDE
from postag_lib.splitting.cutter import Cutter
from postag_lib.splitting.examples import Gold
from postag_lib.splitting.lengths import LONGEST, best_ends, length_scores
from postag_lib.splitting.line_breaks import UnwrappedText, unwrap_lines
from postag_lib.splitting.questions import Judge, Question
from postag_lib.splitting.spacing import Original
from postag_lib.splitting.spans import Memo, Spans, chunks
from postag_lib.splitting.unknown_tokens import UnknownTokenSplitter
from postag_lib.splitting.vocabulary import Counts, Vocabulary, keys_of

#: From fewer, the weights would learn by heart which words happened to come last.
_ENOUGH_SENTENCES = 50


class Cut(NamedTuple):
    """The words of each sentence, and where each word, counting through them all, starts and ends."""

    sentences: list[Words]
    starts: np.ndarray
    ends: np.ndarray


@dataclass
class Model:
    """All that a splitter learns."""

    counts: Counts
    cutter: Cutter
    contractions: Contractions
    judges: dict[str, Judge]
    length_scores: np.ndarray
    _memo: Memo = field(default_factory=Memo)

    @classmethod
    def learned(cls, sentences: Sequence[Original], counts: Counts, in_order: bool = True) -> Self:
        """Learn from sentences. If their words are in no real order, leave the questions to convention."""
        gold = Gold(sentences)
        vocabulary = Vocabulary.of(counts, gold.contractions.stand_ins)
        cutter = Cutter.learned(gold.chunks(word for word, _ in counts), vocabulary)
        judges = {name: Judge(name) for name in questions.TEMPLATES}
        model = cls(counts, cutter, gold.contractions, judges, np.zeros(LONGEST + 1, np.float32))
        model.vocabulary = vocabulary
        if in_order and len(gold.tags):
            pieces, answers = Pieces.of(gold.characters, gold.tags), gold.answers()
            context = Context(gold.characters, pieces, vocabulary, answers["joins"])
            asked, lasts = model._questions(context), np.flatnonzero(answers["ends"])
            for name in ("joins", "expands"):
                judges[name].learn(context, asked[name], answers[name])
            if len({tuple(sentence.words) for sentence in sentences}) >= _ENOUGH_SENTENCES:
                judges["ends"].learn(context, asked["ends"], answers["ends"])
                without_stop = float(np.mean(context.stops[lasts] < Stop.FULL))
                model.length_scores = length_scores(np.diff(pieces.ends[lasts]), without_stop)
        return model

    def cut(self, text: str, by_line: bool) -> Cut:
        """Find the words and sentences of a text."""
        unwrapped = UnwrappedText(text, text) if by_line else unwrap_lines(text, self._get_frequency)
        normalized, offsets = normalize_text(unwrapped.dehyphenated, self._character_map)
        characters = typed = Characters.of(unwrapped.text)
        if offsets is not None and np.diff(chunks(typed), axis=0).max(initial=0) >= MAX_WORD_CHARACTERS:
            normalized, offsets = unwrapped.text, None  # Removed characters could make a word too long.
        if normalized != unwrapped.text:
            characters = Characters.of(normalized)
        if offsets is not None:  # A full-width sentence terminal needs no space after it, even once mapped.
            characters.roles[typed.roles[offsets[:-1]] == Role.WIDE_STOP] = Role.WIDE_STOP
        tags = self._memo.tags(characters, partial(self.cutter.tags, self.vocabulary, self._unknown_tokens))
        if not len(tags):
            return Cut([], np.zeros(0, np.int64), np.zeros(0, np.int64))
        if offsets is not None:  # The letters of a ligature stay in one token.
            tags[(np.diff(offsets[:-1], prepend=-1) == 0)[characters.roles != Role.SPACE]] = INSIDE
        pieces = Pieces.of(characters, tags, lines_to_break=1 if by_line else 2)
        context = Context(characters, pieces, self.vocabulary)
        odds = {
            name: self.judges[name].log_odds(context, asked)
            for name, asked in self._questions(context).items()
        }

        is_inner = pieces.spaces == Space.SAME_TOKEN
        in_contraction = is_inner | before(is_inner) | (odds["expands"] > 0) | self._has_inner_mark(context)
        goes_on = is_inner | ((odds["joins"] > 0) & ~in_contraction & ~after(in_contraction))
        if offsets is not None:
            pieces = pieces._replace(starts=offsets[pieces.starts], ends=offsets[pieces.ends])
        firsts, lasts = _tokens(pieces, goes_on)
        spans = Spans(pieces.starts[firsts], pieces.ends[lasts])
        words, sizes = self._words(spans.strings(typed.codes), pieces, firsts, in_contraction[firsts])

        end_odds = np.where(pieces.spaces == Space.BREAK, np.inf, -np.inf if by_line else odds["ends"])
        is_last = best_ends(end_odds[lasts], context.pieces.ends[lasts], self.length_scores)
        sentences = _sentences(words, np.cumsum(sizes), is_last)
        if unwrapped.offsets is not None:
            spans = Spans(unwrapped.offsets[spans.starts], unwrapped.offsets[spans.ends - 1] + 1)
        return Cut(sentences, np.repeat(spans.starts, sizes), np.repeat(spans.ends, sizes))

    def state(self) -> dict[str, Any]:
        return {
            "cutter": self.cutter.state(),
            "contractions": self.contractions.state(),
            "judges": {name: judge.state() for name, judge in self.judges.items()},
            "length_scores": self.length_scores,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], counts: Counts) -> Self:
        cutter, contractions = (
            Cutter.from_state(state["cutter"]),
            Contractions.from_state(state["contractions"]),
        )
        judges = {name: Judge.from_state(name, state["judges"][name]) for name in questions.TEMPLATES}
        return cls(
            counts, cutter, contractions, judges, checked(state["length_scores"], np.float32, LONGEST + 1)
        )

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Built when first needed, so that loading a tagger does not wait for it."""
        return Vocabulary.of(self.counts, self.contractions.stand_ins)

    @cached_property
    def _character_map(self) -> CharacterMap:
        surface_forms = [*self.contractions.table, *(piece for piece, _, _ in self.contractions.stand_ins)]
        return CharacterMap({*(word for word, _ in self.counts), *surface_forms})

    @cached_property
    def _unknown_tokens(self) -> UnknownTokenSplitter:
        return UnknownTokenSplitter(self.counts, self.vocabulary)

    def _get_frequency(self, word: str) -> float:
        """Return the relative frequency of `word` in training, ignoring case."""
        keys = keys_of([normalize_text(word, self._character_map).text])
        return self.vocabulary.counts[self.vocabulary.entries(keys)[0]] / self._token_count

    @cached_property
    def _token_count(self) -> int:
        return max(1, sum(self.counts.values()))

    def _questions(self, context: Context) -> dict[str, Question]:
        expands = questions.expands(context, *self._listed)
        return {"ends": questions.ends(context), "joins": questions.joins(context), "expands": expands}

    @cached_property
    def _listed(self) -> tuple[KeyIndex, np.ndarray]:
        """Index the table of contractions, with the log-odds that each stands for several words."""
        table = self.contractions.table
        log_odds = [
            np.log((several + 0.5) / (one + 0.5)) if one else 20.0 for _, several, one in table.values()
        ]
        return with_room(keys_of(list(table)), len(table)), np.array(log_odds, np.float64)

    def _has_inner_mark(self, context: Context) -> np.ndarray:
        has_mark = np.zeros(len(context.words), bool)
        for mark in self.contractions.inner_marks:
            at = np.flatnonzero(context.characters.codes == ord(mark))
            has_mark[np.searchsorted(context.pieces.starts, at, "right") - 1] = True
        return has_mark

    def _words(
        self, tokens: Words, pieces: Pieces, firsts: np.ndarray, is_contraction: np.ndarray
    ) -> tuple[Words, np.ndarray]:
        """Return the words of all tokens, and how many each token has."""
        sizes, edges = np.ones(len(tokens), np.int64), np.append(firsts, len(pieces.starts))
        words: Words = []
        spelled: dict[str, Words] = {}
        done = 0
        for i in np.flatnonzero(is_contraction).tolist():
            if tokens[i] not in spelled:
                starts = pieces.starts[edges[i] : edges[i + 1]].tolist()
                cuts = pairwise([*(start - starts[0] for start in starts), None])
                spelled[tokens[i]] = self.contractions.words(
                    [tokens[i][a:b] for a, b in cuts], self._character_map
                )
            words += tokens[done:i]
            words += spelled[tokens[i]]
            sizes[i], done = len(spelled[tokens[i]]), i + 1
        words += tokens[done:]
        return words, sizes


def _tokens(pieces: Pieces, goes_on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first and last piece of each token. One that would be too long stays in pieces."""
    lasts = np.flatnonzero(~goes_on)
    firsts = np.append(0, lasts[:-1] + 1)
    too_long = (pieces.ends[lasts] - pieces.starts[firsts] > MAX_WORD_CHARACTERS) & (lasts > firsts)
    if too_long.any():
        return _tokens(pieces, goes_on & ~np.repeat(too_long, lasts - firsts + 1))
    return firsts, lasts


def _sentences(words: Words, token_ends: np.ndarray, is_last: np.ndarray) -> list[Words]:
    """Group words into sentences. One that would be too long is cut between tokens."""
    edges = [0]
    for end in token_ends[is_last].tolist():
        while end - edges[-1] > MAX_SENTENCE_TOKENS:
            fitting = np.searchsorted(token_ends, edges[-1] + MAX_SENTENCE_TOKENS, "right")
            edges.append(int(token_ends[fitting - 1]))
        edges.append(end)
    return [words[start:end] for start, end in pairwise(edges)]
