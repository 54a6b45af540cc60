"""What only a piece's neighbours can tell. Logistic regression answers three questions.

- `ends`: is the piece the last of its sentence?
- `joins`: is it one word with the next, as in `Mr.` and `500 000`?
- `expands`: is it a contraction here, as French `des` sometimes is?

Convention gives each answer its first log-odds, which the weights correct. Untrained, convention decides.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from postag_lib.parts.keys import KeyIndex
from postag_lib.parts.saving import require
from postag_lib.splitting.characters import Role
from postag_lib.splitting.context import Context, Space, Stop, after, before, nearby
from postag_lib.splitting.spans import entries_of
from postag_lib.splitting.windows import Templates, logistic_regression, no_weights, packed, summed, unpacked

_NEIGHBOURS = [
    "", "word[0]", "word[1]", "word[-1]", "word[2]", "word[0:2]", "word[-1:1]", "word[1:3]",
    "tag[1]", "tag[-1:1]", "tag[0:2]", "tag[1:3]", "tag[-1:2]", "tag[0:3]", "tag[-2:1]", "tag[1:4]",
    "suffix[0]", "suffix[-1]", "suffix[1]", "word[0] form[1]", "word[0] tag[1]", "word[-1] form[1]",
    "form[1]", "form[-1:1]", "form[0:2]", "form[1:3]", "form[-1:2]", "form[0:3] space[0:2]",
]  # fmt: skip
_AROUND_AN_END = [
    "form[0:2] word[1]", "form[0:2] lower[1]", "form[0:2] tag[1]", "form[-2:1]", "form[-2:2]",
    "paired[-1] size[-1] form[-1]", "paired[-1] form[1] lower[1]", "ending[0]", "ending[-1] form[0]",
    "since_stop[0] form[-1:1]", "since_stop[0] form[0:2]", "until_stop[0]", "until_stop[0] form[0:2]",
    "opening_word[0] form[0]", "last_mark[0] form[0:2]", "next_mark[0] form[0:2]", "space[0] form[1]",
]  # fmt: skip
_AROUND_A_JOIN = [
    "space[0]", "word[0]", "word[0:2]", "word[2]", "word[-1]", "tag[-1]", "tag[2]", "suffix[0]",
    "paired[0] space[0]", "paired[0] form[2] space[1]", "paired[0] form[0] size[0]",
    "form[0:2] size[0:2]", "form[-1:1] size[0]", "form[0] form[2] tag[2]", "form[0] size[0] space[1] form[2]",
    "word[0] form[2]", "word[0] tag[2]", "word[0] tag[-1]", "paired[0] form[2] lower[2]",
]  # fmt: skip
_ENCLOSURE = [
    "quote[0]", "quote[0:2]", "quote[0] form[0]", "until_quote[0]", "since_quote[0] until_quote[0]",
    "before_quote[0]", "after_quote[0]", "bracket[0]",
]  # fmt: skip
#: These ignore the kind of punctuation, so that full stops teach which words start and end a sentence.
_ACROSS_PUNCTUATION = [
    "quote[0:2]", "bracket[0]", "previous_word[0]", "previous_tag[0]", "previous_suffix[0]",
    "previous_ending[0]", "next_word[0]", "next_tag[0]", "next_form[0]", "prefix[1]",
]  # fmt: skip
# Model files depend on the order: append new templates.
TEMPLATES = {
    "ends": Templates(
        [f"stop[0] {template}" for template in _NEIGHBOURS + _AROUND_AN_END + _ENCLOSURE]
        + _ACROSS_PUNCTUATION
    ),
    "joins": Templates(_AROUND_A_JOIN),
    "expands": Templates(["", "tag[-1]", "tag[1]", *(f"word[0] {template}" for template in _NEIGHBOURS)]),
}

_SURE = 2.0
_ALWAYS, _N_KINDS = 0, 2048
_LONG_SENTENCE = 40
_MAX_LABEL_PIECES = 4
_LEAST_TIMES, _LEAST_SHARE = 2, 0.002
_SPACES_IN_WORDS = [ord(space) for space in " \u00a0\u2007\u2009\u202f"]


class Question(NamedTuple):
    """The pieces of which it can be asked, convention's log-odds of a yes, and what kind of place each is."""

    positions: np.ndarray
    priors: np.ndarray
    kinds: np.ndarray


def ends(context: Context) -> Question:
    """Ask at each space and stop, unless a mark follows that cannot start a sentence."""
    stops, spaces = context.stops, context.pieces.spaces
    is_stop, next_is_lower = stops >= Stop.FULL, after(context.first == Role.LOWER)
    # A stop that ends a paragraph is a training example too: a corpus may have no other positive ones.
    is_spaced = (spaces == Space.SPACE) | ((spaces == Space.BREAK) & is_stop)
    is_spaced[-1] = False
    is_ordinal = before(context.has_period & (context.last == Role.DIGIT)) & next_is_lower
    usually = (stops == Stop.FULL) & ~is_ordinal
    usually |= (stops == Stop.PAUSE) & ~next_is_lower
    usually |= (stops == Stop.ABBREVIATION) & after(context.opens)
    usually &= is_spaced | context.is_wide_stop
    last_characters = context.characters.folded[context.pieces.ends - 1]
    is_exclamation_or_question = (last_characters == ord("!")) | (last_characters == ord("?"))
    precedes_lower_case = next_is_lower & nearby(context.first == Role.UPPER)
    usually &= ~(is_exclamation_or_question & precedes_lower_case)  # "Alas! it was too late."
    is_quoted, openings, _ = context.quotations
    is_label = is_quoted & (np.arange(len(stops)) - openings < _MAX_LABEL_PIECES)  # The item "IV. Sales".
    usually &= ~(context.brackets.is_inside | (is_label & before(stops == Stop.WORD)[openings]))
    precedes_speech_tag = context.is_closing_quote & before(is_exclamation_or_question) & precedes_lower_case
    continues = context.is_carried_on | context.is_in_title | precedes_speech_tag
    at = np.flatnonzero((is_spaced | (is_stop & (spaces == Space.NONE))) & ~continues)
    priors = np.where(usually[at], _SURE, -_SURE * (1 + (stops[at] == Stop.WORD)))
    # A corpus with no stops says nothing of where else a sentence may end in text that has them.
    kinds = (
        1024 * nearby(is_stop, _LONG_SENTENCE)[at] + 64 * context.last[at].astype(int) + context.cases[at + 1]
    )
    return Question(at, priors, kinds * ~is_stop[at])


def joins(context: Context) -> Question:
    """Ask before a period, and at a single space."""
    starts, ends, spaces = context.pieces
    is_single_space = (spaces == Space.SPACE) & (after(starts) == ends + 1)
    is_single_space &= np.isin(context.characters.codes.take(ends, mode="clip"), _SPACES_IN_WORDS)
    is_last = after(spaces == Space.BREAK) | after(after(context.opens))
    is_word_too = context.is_paired & ~context.is_mostly_paired  # As "No" is.
    usually = (context.is_abbreviation & ~(is_last & is_word_too)) | (
        is_single_space & context.is_mostly_paired
    )
    at = np.flatnonzero(context.has_period | is_single_space)
    is_rare = ~(context.has_period | context.is_paired)[at]
    kinds = is_rare * (64 * context.last[at].astype(int) + context.first[at + 1])
    return Question(at, np.where(usually[at], _SURE, -_SURE), kinds)


def expands(context: Context, listed: KeyIndex, log_odds: np.ndarray) -> Question:
    """Ask of each token that is a listed contraction."""
    entries, is_inner = entries_of(listed, context.words), context.pieces.spaces == Space.SAME_TOKEN
    at = np.flatnonzero((entries >= 0) & ~is_inner & ~before(is_inner))
    return Question(at, log_odds[entries[at]], np.full(len(at), _ALWAYS))


@dataclass
class Judge:
    """Answers one question."""

    name: str
    weights: np.ndarray = field(default_factory=no_weights)
    #: Whether it is asked at each kind of place. Elsewhere the corpus has hardly ever said yes.
    is_asked: np.ndarray = field(default_factory=lambda: np.arange(_N_KINDS) == _ALWAYS)
    #: How many of the templates the weights were trained with. `None` means all.
    template_count: int | None = None

    def learn(self, context: Context, question: Question, answers: np.ndarray) -> None:
        """Learn from the answer for each piece."""
        yes = np.bincount(question.kinds, answers[question.positions], _N_KINDS)
        self.is_asked |= yes >= np.maximum(
            _LEAST_TIMES, _LEAST_SHARE * np.bincount(question.kinds, None, _N_KINDS)
        )
        positions, priors, features = self._asked(context, question)
        self.weights = logistic_regression(features, priors, answers[positions])

    def log_odds(self, context: Context, question: Question) -> np.ndarray:
        """Return the log-odds of a yes for each piece."""
        log_odds = np.full(len(context.words), -np.inf)
        positions, priors, features = self._asked(context, question)
        log_odds[positions] = priors + summed(self.weights, features)
        return log_odds

    def state(self) -> dict[str, Any]:
        return {
            "weights": packed(self.weights),
            "kinds": np.flatnonzero(self.is_asked).tolist(),
            "template_count": self.template_count or len(TEMPLATES[self.name]),
        }

    @classmethod
    def from_state(cls, name: str, state: Mapping[str, Any]) -> Self:
        template_count = state["template_count"]
        is_valid = isinstance(template_count, int) and 0 < template_count <= len(TEMPLATES[name])
        require(is_valid, f"the splitter's template_count {template_count!r} is out of range")
        is_asked = np.isin(np.arange(_N_KINDS), list(state["kinds"]))
        return cls(name, unpacked(state["weights"]), is_asked, template_count)

    def _asked(self, context: Context, question: Question) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        asked = np.flatnonzero(self.is_asked[question.kinds])
        positions = question.positions[asked]
        features = TEMPLATES[self.name].features(context.columns, positions, self.template_count)
        return positions, question.priors[asked], features
