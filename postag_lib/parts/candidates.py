"""The few tags that each word of a text may have, with P(tag | word)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.errors import check_range
from postag_lib.lattice import Lattice
from postag_lib.parts import spelling
from postag_lib.parts.text import BOUNDARY, Text
from postag_lib.sentences import MAX_TAGS

#: The facts: a word's spelling, with each relative replaced by its commonest tag, then what the lexicon says.
COLUMNS = [
    *spelling.COLUMNS,
    "form",  # As `lower`, but one value for all words that the lexicon has in no case.
    "seen",  # 0 for an unknown word, then 1, 2-3, 4-7 or more times.
    "best",  # Its likeliest tag.
    "class",  # Its two likeliest tags and how close they are: its ambiguity class.
]
FORM, SEEN, BEST, CLASS = range(spelling.N_COLUMNS, len(COLUMNS))
CLASS_BASE = MAX_TAGS + 2  # A class is (best * CLASS_BASE + second + 1) * 2, plus 1 if they are close.
_RIVAL, _CLOSE_RIVAL = 0.03, 0.3  # A second tag's odds against the first, to count in the ambiguity class.
PROBABILITIES_AT_ONCE = 150_000  # They stay in the processor's cache.


class Candidates(NamedTuple):
    """Position `i` holds word `w = ids[i]`, which may have `tags[w, :sizes[w]]`, likeliest first."""

    ids: np.ndarray
    facts: np.ndarray
    sizes: np.ndarray
    tags: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(
        cls, text: Text, distribution: Callable[[str], np.ndarray], prune: float, most: int | None
    ) -> Candidates:
        """Keep the likeliest tags of a `distribution` of your own over the tagset."""
        n_words, n_tags = len(text.words), len(text.tagset)
        candidates = empty(
            text.ids, np.zeros((n_words, len(COLUMNS)), np.int64), width(prune, most, n_tags), n_tags
        )
        for words in chunks(np.arange(1, n_words), n_tags):
            table = np.array([distribution(text.words[w]) for w in words], np.float32).reshape(-1, n_tags)
            candidates.enter_allowed(text, words, table, prune)
        return candidates

    def enter_allowed(self, text: Text, words: np.ndarray, scores: np.ndarray, prune: float) -> None:
        """Give some words their best-scoring tags, among those that the user's lexicon allows."""
        scores = text.restrict(np.fmax(scores, np.float32(1e-30)), words, forbidden=-1)
        scores /= scores.sum(axis=1, keepdims=True, where=scores > 0)
        enter(self, words, scores, np.ones(len(words)), float(prune), 0.0)

    def log_probabilities(self) -> np.ndarray:
        """Return log P(tag | word), laid out as `tags` is."""
        return logarithms_of(self.sizes, self.probabilities)

    def lattice(self, scores: np.ndarray, states: np.ndarray | None = None) -> Lattice:
        """Set out each position's candidates. `scores` and `states` are laid out as `tags` is."""
        states = self.tags if states is None else states
        return set_out(self.ids, self.sizes, states, scores.astype(np.float32, copy=False))


def width(prune: float, most: int | None, n_tags: int) -> int:
    """Check the settings for pruning, and return how many candidates a word may have."""
    check_range("prune", prune, 0.0, 1.0)
    check_range("max_candidates", n_tags if most is None else most, 1)
    return int(min(most or n_tags, n_tags))


def chunks(words: np.ndarray, n_tags: int) -> list[np.ndarray]:
    """Take so few words at a time that a probability for every tag takes little memory."""
    at_once = PROBABILITIES_AT_ONCE // n_tags
    return [words[start : start + at_once] for start in range(0, len(words), at_once)]


@compiled
def empty(ids: np.ndarray, facts: np.ndarray, most: int, n_tags: int) -> Candidates:
    """Make room for `most` candidates a word. Only the boundary has one yet."""
    sizes = np.zeros(len(facts), np.int32)
    tags, probabilities = np.zeros((len(facts), most), np.int32), np.zeros((len(facts), most), np.float32)
    sizes[BOUNDARY], tags[BOUNDARY, 0], probabilities[BOUNDARY, 0] = 1, n_tags, 1.0
    facts[BOUNDARY, BEST] = n_tags
    return Candidates(ids, facts, sizes, tags, probabilities)


@inlined
def insert(tags: np.ndarray, shares: np.ndarray, w: int, size: int, tag: int, share: float) -> int:
    """Put a candidate in its place in row `w`; a full row loses its last. Return the new size."""
    place = size
    while place > 0 and shares[w, place - 1] < share:
        if place < tags.shape[1]:
            tags[w, place], shares[w, place] = tags[w, place - 1], shares[w, place - 1]
        place -= 1
    if place < tags.shape[1]:
        tags[w, place], shares[w, place] = tag, share
    return min(size + 1, tags.shape[1])


@inlined
def note_best(facts: np.ndarray, tags: np.ndarray, probabilities: np.ndarray, w: int, size: int) -> None:
    """Fill in the facts that follow from a word's candidates."""
    ratio = probabilities[w, 1] / probabilities[w, 0] if size > 1 else 0.0
    second = tags[w, 1] + 1 if ratio > _RIVAL else 0
    facts[w, BEST] = tags[w, 0]
    facts[w, CLASS] = (tags[w, 0] * CLASS_BASE + second) * 2 + int(ratio > _CLOSE_RIVAL)


@compiled
def enter(
    candidates: Candidates,
    words: np.ndarray,
    scores: np.ndarray,
    totals: np.ndarray,
    prune: float,
    floor: float,
) -> None:
    """Give each of `words` the tags that score at least `prune` times its best, as shares of its total."""
    _, facts, sizes, tags, probabilities = candidates
    for i, w in enumerate(words):
        top = np.int32(0)  # The bits of positive floats are in order, and quicker to compare.
        for tag in range(scores.shape[1]):
            top = max(top, np.float32(scores[i, tag]).view(np.int32))
        least, size = np.float32(prune * np.int32(top).view(np.float32)), 0
        for tag in range(scores.shape[1]):
            if scores[i, tag] >= least:
                size = insert(tags, probabilities, w, size, tag, max(scores[i, tag] / totals[i], floor))
        sizes[w] = size
        note_best(facts, tags, probabilities, w, size)


@compiled
def logarithms_of(sizes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """`Candidates.log_probabilities`, for compiled code."""
    logarithms = np.zeros(probabilities.shape, np.float32)
    for w in range(len(sizes)):
        for k in range(sizes[w]):
            logarithms[w, k] = np.log(probabilities[w, k])
    return logarithms


@compiled
def set_out(ids: np.ndarray, sizes: np.ndarray, states_of: np.ndarray, scores_of: np.ndarray) -> Lattice:
    """`Candidates.lattice`, for compiled code."""
    starts = np.zeros(len(ids) + 1, np.int64)
    for i in range(len(ids)):
        starts[i + 1] = starts[i] + sizes[ids[i]]
    states, scores = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for i in range(len(ids)):
        for k in range(sizes[ids[i]]):
            states[starts[i] + k], scores[starts[i] + k] = states_of[ids[i], k], scores_of[ids[i], k]
    return Lattice(starts, states, scores)
