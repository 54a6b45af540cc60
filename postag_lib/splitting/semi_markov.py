"""The cutter's search and its training: an averaged semi-Markov perceptron. A tagging's score adds up

- a bonus for each tag that follows convention, which in scripts without spaces is to keep known words whole;
- for each cut, weights for the characters around it;
- for each piece, weights for what the vocabulary knows of it and of the piece before.

The search keeps the best way to reach each cut, so the piece before is the one on that way.
"""

from typing import NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts.keys import mix, slot_of
from postag_lib.splitting.characters import Role
from postag_lib.splitting.conventions import INSIDE, TOKEN, WORD
from postag_lib.splitting.spans import longer_key
from postag_lib.splitting.vocabulary import Vocabulary
from postag_lib.splitting.windows import place

_BONUS = 1.25  # Above the head start of a wrong tag, so that where convention is right nothing is learned.
_UNSPACED, _LAST_OF_LETTERS = Role.UNSPACED, Role.DIGIT
_LONGEST_KNOWN = 24
_N_PIECE_FEATURES = 8
_HOPELESS = -15.0  # A cut whose characters score less is not tried.
_NEVER = -1e9


class Chunks(NamedTuple):
    """Chunks laid end to end, with padding between."""

    starts: np.ndarray
    ends: np.ndarray
    letters: np.ndarray
    roles: np.ndarray
    usual: np.ndarray
    #: For each character, its row of `features` if its tag is open to choice, or else -1.
    rows: np.ndarray
    features: np.ndarray


@inlined
def _piece_features(
    vocabulary: Vocabulary, entry: int, previous: int, length: int, edges: int, features: np.ndarray
) -> None:
    """Describe a piece. `edges` says on which sides it touches letters."""
    count, count_before = vocabulary.counts[entry], vocabulary.counts[previous]
    word, tag = (vocabulary.keys[entry], vocabulary.tags[entry]) if count > 0 else (0, 0)
    before, tag_before = (
        (vocabulary.keys[previous], vocabulary.tags[previous]) if count_before > 0 else (0, 0)
    )
    frequency = (count > 0) + (count > 1) + (count > 4) + (count > 20)
    features[0] = place(100 + edges, min(length, 10) * 8 + frequency)
    features[1] = place(110 + edges, word)
    features[2] = place(120 + edges, mix(tag_before, tag))
    features[3] = place(130 + edges, mix(before, tag))
    features[4] = place(140 + edges, mix(tag_before, word))
    features[5] = place(150 + edges, frequency * 2 + (count_before > 0))
    features[6] = place(160 + edges, tag)
    features[7] = place(170 + edges, mix(before, word))


@inlined
def _edges(roles: np.ndarray, start: int, end: int) -> int:
    before, first, after = roles[start - 1], roles[start], roles[end]
    return (before <= _LAST_OF_LETTERS) + 2 * (after <= _LAST_OF_LETTERS) + 4 * (first <= _LAST_OF_LETTERS)


@compiled
def _tag_chunk(
    chunks: Chunks,
    chunk: int,
    vocabulary: Vocabulary,
    weights: np.ndarray,
    gold: np.ndarray,
    tags: np.ndarray,
) -> None:
    """Write a chunk's best tags. In training, wrong tags get a head start: `gold` must win clearly."""
    first, n = chunks.starts[chunk], chunks.ends[chunk] - chunks.starts[chunk]
    # For a cut at each place: the best score up to it, its tag, and the start and entry of the piece it ends.
    best, path = np.empty(n + 1), np.empty((n + 1, 3), np.int64)
    features = np.empty(_N_PIECE_FEATURES, np.int64)
    best[0], path[0, 0], path[0, 2] = 0.0, TOKEN, -1
    earliest = distant = (
        0  # The last cut that cannot be avoided, and the best that is too far for a known word.
    )
    for end in range(1, n + 1):
        at = first + end
        row, tag, gain = chunks.rows[at], TOKEN if end == n else chunks.usual[at], 0.0
        if row >= 0:
            token = _BONUS if tag == TOKEN else -_BONUS
            word = 0.0 if tag == TOKEN else -_BONUS
            for template in range(chunks.features.shape[1]):
                token += weights[chunks.features[row, template]]
                word += weights[chunks.features[row, template] + 1]
            if len(gold):
                token += int(gold[at] != TOKEN) - int(gold[at] != INSIDE)
                word += int(gold[at] != WORD) - int(gold[at] != INSIDE)
            tag, gain = (TOKEN, token) if token >= word else (WORD, word)
            if gain < _HOPELESS:
                tag = INSIDE
        best[end] = _NEVER
        if end - _LONGEST_KNOWN - 1 > distant and best[end - _LONGEST_KNOWN - 1] > best[distant]:
            distant = end - _LONGEST_KNOWN - 1
        if tag == INSIDE:
            continue
        key = 0
        for length in range(1, min(end - earliest, _LONGEST_KNOWN + 1) + 1):
            start = end - length if length <= _LONGEST_KNOWN else distant
            key = longer_key(key, chunks.letters[first + start])
            if best[start] == _NEVER:
                continue
            entry = vocabulary.slots[slot_of(vocabulary.keys, vocabulary.slots, key)]
            entry = entry if length <= _LONGEST_KNOWN else -1
            edges = _edges(chunks.roles, first + start, at)
            _piece_features(vocabulary, entry, path[start, 2], length, edges, features)
            score = best[start] + gain
            if chunks.roles[first + start] == _UNSPACED and vocabulary.counts[entry] > 0:
                score += 2 * _BONUS * (length - 1)
            for i in range(_N_PIECE_FEATURES):
                score += weights[features[i]]
            if best[end] == _NEVER or score > best[end]:
                best[end], path[end, 0], path[end, 1], path[end, 2] = score, tag, start, entry
        if row < 0:
            earliest = distant = end
    for at in range(first, first + n):
        tags[at] = INSIDE
    while n > 0:
        n = path[n, 1]
        tags[first + n] = path[n, 0]


@compiled
def tag_all(chunks: Chunks, vocabulary: Vocabulary, weights: np.ndarray, tags: np.ndarray) -> None:
    """Write the best tags of every chunk."""
    for chunk in range(len(chunks.starts)):
        _tag_chunk(chunks, chunk, vocabulary, weights, tags[:0], tags)


@compiled
def _pieces(chunks: Chunks, chunk: int, tags: np.ndarray, vocabulary: Vocabulary, out: np.ndarray) -> int:
    """Write the start, end and entry of each piece, from last to first, and return their number."""
    n, key, end = 0, 0, chunks.ends[chunk]
    for start in range(end - 1, chunks.starts[chunk] - 1, -1):
        key = longer_key(key, chunks.letters[start])
        if tags[start] != INSIDE:
            entry = vocabulary.slots[slot_of(vocabulary.keys, vocabulary.slots, key)]
            out[n, 0], out[n, 1], out[n, 2] = start, end, entry if end - start <= _LONGEST_KNOWN else -1
            n, key, end = n + 1, 0, start
    out[n, 2] = -1
    return n


@compiled
def learn(
    chunks: Chunks,
    gold: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    vocabulary: Vocabulary,
    weights: np.ndarray,
    delays: np.ndarray,
    step: float,
) -> None:
    """Run the perceptron. `delays` sums each update times its turn, from which the average follows."""
    found = np.empty(len(gold), np.uint8)
    own, pieces = np.empty((len(gold), 3), np.int64), np.empty((len(gold), 3), np.int64)
    features = np.empty(_N_PIECE_FEATURES, np.int64)
    for turn in range(len(order)):
        chunk = order[turn]
        # The vocabulary forgets this chunk, so that it is as new as one met in use.
        n_own = _pieces(chunks, chunk, gold, vocabulary, own)
        for i in range(n_own):
            vocabulary.counts[own[i, 2]] -= counts[chunk]
        _tag_chunk(chunks, chunk, vocabulary, weights, gold, found)
        is_wrong = False
        for at in range(chunks.starts[chunk], chunks.ends[chunk]):
            is_wrong |= found[at] != gold[at]
        for side in range(2 * is_wrong):
            tags, change = (gold, step) if side == 0 else (found, -step)
            for i in range(_pieces(chunks, chunk, tags, vocabulary, pieces)):
                start, end, entry = pieces[i, 0], pieces[i, 1], pieces[i, 2]
                edges = _edges(chunks.roles, start, end)
                _piece_features(vocabulary, entry, pieces[i + 1, 2], end - start, edges, features)
                row = chunks.rows[start]
                for k in range(_N_PIECE_FEATURES + (row >= 0) * chunks.features.shape[1]):
                    template = k - _N_PIECE_FEATURES
                    feature = (
                        features[k]
                        if template < 0
                        else chunks.features[row, template] + (tags[start] == WORD)
                    )
                    weights[feature] += change
                    delays[feature] += change * turn
        for i in range(n_own):
            vocabulary.counts[own[i, 2]] += counts[chunk]
