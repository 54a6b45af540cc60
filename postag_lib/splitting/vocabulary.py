"""What the training corpus knows of each piece of text: how often it came, and with which tag.

A piece is a word, except that a word is parted at its spaces and before its last period. The pieces of such a
word are also counted in pairs.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import regex

from postag_lib.normalization.text import compose_text
from postag_lib.parts.keys import KeyIndex, mix_each, with_room
from postag_lib.sentences import tag_parts
from postag_lib.splitting.characters import Characters, Role
from postag_lib.splitting.conventions import FINAL_PERIOD
from postag_lib.splitting.spacing import AS_TYPED
from postag_lib.splitting.spans import entries_of, span_keys

Counts = Mapping[tuple[str, str], int]
_PIECE_BREAK = regex.compile(rf"\s+|(?={FINAL_PERIOD})")


class Vocabulary(NamedTuple):
    """Arrays by entry. The last entry, -1, stands for all that is unknown."""

    keys: np.ndarray
    slots: np.ndarray
    counts: np.ndarray
    lower_case_counts: np.ndarray
    tags: np.ndarray

    @classmethod
    def of(cls, counts: Counts, stand_ins: Iterable[Sequence] = ()) -> Self:
        """Count (word, tag) pairs, and the stand-ins of `Contractions`."""
        tag_keys = {tag: zlib.crc32(ascii(tag_parts(tag)[0]).encode()) for tag in {tag for _, tag in counts}}
        rows = [(word, tag_keys[tag], count) for (word, tag), count in counts.items()]
        if stand_ins:
            tag_of = {word.lower(): tag for word, tag, _ in sorted(rows, key=lambda row: row[2])}
            rows += [(piece, tag_of.get(word, 1), count) for piece, word, count in stand_ins]
        pieces: list[tuple[str, int, int]] = []
        is_joined: list[int] = []
        for row in rows:
            if row[0].isascii() and row[0].isalnum():
                pieces.append(row)
                continue
            parts = list(filter(None, _PIECE_BREAK.split(compose_text(AS_TYPED.get(row[0], row[0]))[0])))
            is_joined += range(len(pieces), len(pieces) + len(parts) - 1)
            pieces += [(part, *row[1:]) for part in parts]
        words, tags, numbers = (list(column) for column in zip(*pieces, ("?", 1, 0)))
        characters = Characters.of("".join(words))
        edges = np.cumsum([0, *map(len, words)])
        keys, firsts = span_keys(characters.folded, edges[:-1], edges[1:]), np.array(is_joined, np.int64)
        is_lower = characters.roles[edges[:-1]] == Role.LOWER
        keys = np.append(keys, mix_each(keys[firsts], keys[firsts + 1]))
        tag, number, is_lower = (np.append(each, np.take(each, firsts)) for each in (tags, numbers, is_lower))

        distinct, entries = np.unique(keys, return_inverse=True)
        commonest_tags = np.zeros(len(distinct) + 1, np.int64)
        by_count = np.lexsort((tag, number))
        commonest_tags[entries[by_count]] = tag[by_count]
        total, lower = (
            np.bincount(entries, n, len(distinct) + 1).astype(np.int64) for n in (number, number * is_lower)
        )
        return cls(*with_room(distinct, len(distinct)), total, lower, commonest_tags)

    def entries(self, keys: np.ndarray) -> np.ndarray:
        """Look keys up."""
        return entries_of(KeyIndex(self.keys, self.slots), keys)


def keys_of(words: Sequence[str]) -> np.ndarray:
    """Return the key of each of some pieces."""
    edges = np.cumsum([0, *map(len, words)])
    return span_keys(Characters.of("".join(words)).folded, edges[:-1], edges[1:])
