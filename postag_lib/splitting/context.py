"""The pieces of a text, and what can be said of each in its context."""

from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from postag_lib.parts.keys import mix_each
from postag_lib.splitting.characters import Characters, Role
from postag_lib.splitting.conventions import WORD
from postag_lib.splitting.enclosures import find_enclosures, orient_quotes
from postag_lib.splitting.spans import span_keys
from postag_lib.splitting.vocabulary import Vocabulary

#: A word this common is a function word, which has a capital only at the start of a sentence.
_FUNCTION_WORD_SHARE, _FUNCTION_WORD_COUNT = 0.0005, 10
_DISTANCES = np.digitize(np.arange(41), [1, 2, 3, 5, 8, 12, 18, 27, 40]).astype(np.uint8)
_UNIFORM = 16
_PERIOD = ord(".")


class Space:
    """What follows a piece."""

    SAME_TOKEN = 0
    NONE = 1
    SPACE = 2
    #: A blank line, or the end of the text.
    BREAK = 3


class Stop:
    """What convention sees in a piece, as the end of a sentence."""

    WORD = 1
    MARK = 2
    FULL = 3
    #: An ellipsis, or a stop inside quotes or brackets: the sentence may go on.
    PAUSE = 4
    ABBREVIATION = 5


class Pieces(NamedTuple):
    """Where each piece starts and ends, and what follows it."""

    starts: np.ndarray
    ends: np.ndarray
    spaces: np.ndarray

    @classmethod
    def of(cls, characters: Characters, tags: np.ndarray, lines_to_break: int = 2) -> Self:
        """Find them from the tags of the characters that are not spaces."""
        visible, firsts = np.flatnonzero(characters.roles != Role.SPACE), np.flatnonzero(tags != 0)
        starts, ends = visible[firsts], visible[np.append(firsts[1:], len(tags)) - 1] + 1
        newlines, paragraphs = (np.flatnonzero(characters.codes == ord(mark)) for mark in "\n\u2029")
        following = np.searchsorted(starts, np.concatenate([newlines, paragraphs, paragraphs]))
        spaces = np.full(len(starts), Space.BREAK, np.int8)
        spaces[:-1] = Space.NONE + (starts[1:] > ends[:-1]) - (tags[firsts[1:]] == WORD)
        spaces[np.bincount(following, minlength=len(starts) + 1)[1:] >= lines_to_break] = Space.BREAK
        return cls(starts, ends, spaces)


class Context:
    """Arrays with a value for each piece. Templates read those in `columns`."""

    def __init__(
        self, characters: Characters, pieces: Pieces, vocabulary: Vocabulary, joined: np.ndarray | None = None
    ) -> None:
        """In training, `joined` says which pieces join the next, and each is left out of its own counts."""
        self.characters, self.pieces = characters, pieces
        starts, ends, spaces = pieces
        letters, self.sizes = characters.folded, ends - starts
        self.first, self.last = characters.roles[starts], characters.roles[ends - 1]
        self.words = span_keys(letters, starts, ends)
        is_lower = self.first == Role.LOWER
        entries = vocabulary.entries(self.words)
        pair_entries = vocabulary.entries(mix_each(self.words, after(self.words)))
        counts, lower = vocabulary.counts[entries], vocabulary.lower_case_counts[entries]
        pairs, lower_pairs = vocabulary.counts[pair_entries], vocabulary.lower_case_counts[pair_entries]
        if joined is not None:  # An untagged word was never counted, so it stays at 0.
            counts, lower = (counts - 1).clip(0), (lower - is_lower).clip(0)
            pairs, lower_pairs = (pairs - joined).clip(0), (lower_pairs - (joined & is_lower)).clip(0)
        self.cases = self._cases()

        # "No." is judged by the corpus's "No", not by its "no". "mr." has only "Mr" to go by.
        alike = np.where(is_lower, lower, counts - lower)
        pairs = np.where(alike > 0, np.where(is_lower, lower_pairs, pairs - lower_pairs), pairs)
        alike = np.where(alike > 0, alike, counts)
        is_function_word = lower >= max(_FUNCTION_WORD_COUNT, _FUNCTION_WORD_SHARE * vocabulary.counts.sum())
        #: Whether it looks like a sentence's first word.
        self.opens = (self.first == Role.UPPER) & (self.cases & _UNIFORM == 0) & is_function_word
        # A corpus has a few words that were left joined to their sentence's period by mistake.
        self.is_paired, self.is_mostly_paired = 5 * pairs > alike, 2 * pairs > alike
        is_period = (self.sizes == 1) & (letters[starts] == _PERIOD)
        self.has_period = after(is_period) & (spaces == Space.NONE) & (self.last <= Role.DIGIT)
        self.is_abbreviation = self.has_period & (self.is_paired | self._are_initials(counts))
        codes, is_break = characters.codes[starts], spaces == Space.BREAK
        is_quote = (self.first == Role.QUOTE) | (self.first == Role.CLOSING_QUOTE) | (codes == ord("„"))
        is_quote &= self.last > Role.DIGIT
        is_opening, self.is_closing_quote = orient_quotes(codes, is_quote, spaces <= Space.NONE, is_break)
        self.quotations = find_enclosures(is_opening, self.is_closing_quote, is_break)
        opens_title = codes == ord("《")
        self.brackets = find_enclosures(
            opens_title | (codes == ord("(")), self.first == Role.CLOSING_BRACKET, is_break
        )
        self.is_in_title = self.brackets.is_inside & opens_title[self.brackets.openings]
        self.stops, self.is_wide_stop, self.is_carried_on = self._stops()

        forms = np.where(self.first > Role.DIGIT, letters[starts] + 64, self.cases)
        index, is_stop = np.arange(len(starts)), (self.stops >= Stop.FULL) | (spaces == Space.BREAK)
        opener, closer = _latest(before(is_stop)), _soonest(after(is_stop))
        is_mark = self.stops >= Stop.MARK
        self.columns = {
            "word": self.words,
            "tag": vocabulary.tags[entries] * (counts > 0),
            "ending": span_keys(letters, np.maximum(starts, ends - 2), ends),
            "suffix": span_keys(letters, np.maximum(starts, ends - 3), ends),
            "form": forms,
            "size": np.minimum(self.sizes, 6),
            "space": np.where(self.is_wide_stop, Space.NONE, np.minimum(spaces, Space.SPACE)),
            "stop": self.stops,
            "lower": _bits(lower > 0, 2 * lower > counts, is_function_word),
            "paired": _bits(
                counts > 0, counts > 3, pairs > 0, self.is_paired, self.is_mostly_paired, self.is_abbreviation
            ),
            "since_stop": _DISTANCES.take(index - opener, mode="clip"),
            "until_stop": _DISTANCES.take(closer - index, mode="clip"),
            "opening_word": self.words[opener],
            "last_mark": forms[_latest(before(is_mark)) - 1],
            "next_mark": after(forms)[_soonest(after(is_mark))],
            "prefix": span_keys(letters, starts, np.minimum(ends, starts + 3)),
            "quote": _bits(self.quotations.is_inside, is_opening, self.is_closing_quote),
            "bracket": self.brackets.is_inside,
        }
        self._add_quotation_columns()
        self._add_nearest_word_columns()

    def _add_quotation_columns(self) -> None:
        """Add the distance to each enclosing quote, and the form of the piece outside it; 0 if unquoted."""
        is_inside, openings, closings = self.quotations
        index, forms = np.arange(len(is_inside)), self.columns["form"]
        for name, values in {
            "since_quote": _DISTANCES.take(index - openings, mode="clip") // 2,
            "until_quote": _DISTANCES.take(closings - index, mode="clip") // 2,
            "before_quote": forms.take(openings - 1, mode="clip"),
            "after_quote": forms.take(closings + 1, mode="clip"),
        }.items():
            self.columns[name] = is_inside * (1 + values)

    def _add_nearest_word_columns(self) -> None:
        """Describe the last word up to each piece, and the first word after it, skipping punctuation."""
        is_word = self.first <= Role.DIGIT
        previous_words, next_words = _latest(is_word), _soonest(after(is_word)) + 1
        for name in ("word", "tag", "suffix", "ending"):
            self.columns[f"previous_{name}"] = self.columns[name][previous_words]
        for name in ("word", "tag", "form"):
            self.columns[f"next_{name}"] = self.columns[name].take(next_words, mode="clip")

    def _are_initials(self, counts: np.ndarray) -> np.ndarray:
        """Find `J`, `U.S` and `Ph.D`, and unknown single syllables in the scripts of India."""
        starts, letters = self.pieces.starts, self.characters.folded
        owners = np.searchsorted(starts, np.flatnonzero(letters == _PERIOD), "right") - 1
        n_parts = 1 + np.bincount(owners, minlength=len(starts))
        is_indic = (self.first == Role.CASELESS) & (self.last == Role.ACCENT)
        is_short = (
            (self.sizes < (3 + is_indic) * n_parts) & (self.first <= Role.CASELESS) & (self.last < Role.DIGIT)
        )
        is_capital = (self.sizes == 1) & (self.first == Role.UPPER) & (letters[starts] != ord("i"))
        return is_capital | (is_short & ((n_parts > 1) | (is_indic & (counts <= 0))))

    def _stops(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each piece's `Stop`, whether it needs no space, and whether the next piece carries it on."""
        first, last, is_glued = self.first, self.last, self.pieces.spaces <= Space.NONE
        follows, leads = before(is_glued), is_glued & after(first <= Role.DIGIT)
        is_doubled = (first == Role.QUOTE) & (self.sizes == 2) & (last == Role.QUOTE)
        closes = (first == Role.CLOSING_BRACKET) | (first == Role.INVISIBLE) | self.is_closing_quote
        closes |= ((first == Role.CLOSING_QUOTE) | is_doubled) & (follows | ~is_glued)
        closes |= (first == Role.QUOTE) & follows & ~leads
        closes &= last > Role.DIGIT
        closed = _latest(~closes)
        is_stop = ((last == Role.STOP) | (last == Role.WIDE_STOP)) & (first > Role.DIGIT)
        final = self.characters.folded[self.pieces.ends - 1]
        is_ellipsis = (final == ord("…")) | ((final == _PERIOD) & (self.sizes > 1))
        stops = np.where(last <= Role.DIGIT, np.int8(Stop.WORD), np.int8(Stop.MARK))
        stops[is_stop[closed]] = Stop.PAUSE
        stops[is_stop & ~is_ellipsis] = Stop.FULL
        stops[before(self.is_abbreviation)] = Stop.ABBREVIATION
        carries_on = (
            closes | (is_stop & (follows | ~is_ellipsis)) | ((first == Role.COMMA) & (self.sizes == 1))
        )
        return stops, (last == Role.WIDE_STOP)[closed], after(carries_on)

    def _cases(self) -> np.ndarray:
        """Give each piece a number below 64. Case says little where no word nearby has the other case."""
        is_upper, is_lower = self.first == Role.UPPER, self.first == Role.LOWER
        is_uniform = (is_upper & ~nearby(is_lower)) | (is_lower & ~nearby(is_upper))
        return self.first + _UNIFORM * _bits(is_uniform, self.last == Role.UPPER)


def after(values: np.ndarray) -> np.ndarray:
    """Give each piece the value of the next."""
    return np.concatenate([values[1:], np.zeros(1, values.dtype)])


def before(values: np.ndarray) -> np.ndarray:
    """Give each piece the value of the one before."""
    return np.concatenate([np.zeros(1, values.dtype), values[:-1]])


def _latest(holds: np.ndarray) -> np.ndarray:
    """Find, from each piece backwards, the first of which something holds."""
    return np.maximum.accumulate(np.arange(len(holds)) * holds)


def _soonest(holds: np.ndarray) -> np.ndarray:
    return len(holds) - 1 - _latest(holds[::-1])[::-1]


def nearby(holds: np.ndarray, reach: int = 12) -> np.ndarray:
    """Whether something holds of any piece within reach of each."""
    totals = np.cumsum(np.concatenate([np.zeros(reach + 1, bool), holds, np.zeros(reach, bool)]))
    return totals[2 * reach + 1 :] > totals[: len(holds)]


def _bits(*conditions: np.ndarray) -> np.ndarray:
    return reduce(np.add, (holds.view(np.uint8) * (1 << i) for i, holds in enumerate(conditions)))
