"""Stretches of a text, handled in bulk, since a Python string for each would cost more than the method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postag_lib.compiling import compiled, inlined
from postag_lib.parts.keys import KeyIndex, mix, slot_of, with_room
from postag_lib.sentences import MAX_WORD_CHARACTERS
from postag_lib.splitting.characters import Characters, Role

_SPACE, _WIDE_STOP = Role.SPACE, Role.WIDE_STOP
_MOST_REMEMBERED = 1_000_000  # Characters.


class Spans(NamedTuple):
    """Where each stretch starts and ends."""

    starts: np.ndarray
    ends: np.ndarray

    def chosen(self, which: np.ndarray) -> Spans:
        return Spans(self.starts[which], self.ends[which])

    def strings(self, codes: np.ndarray) -> list[str]:
        """Cut the stretches out of a text's code points. None may hold a line break."""
        lines = _copied(codes, *self, np.array([ord("\n")], codes.dtype))
        return str(lines.data, "utf-32-le", "surrogatepass").split("\n")[:-1]


def chunks(characters: Characters) -> Spans:
    """Find the runs between spaces. One also ends after a stop such as 。 or at the longest word's length."""
    return Spans(*_chunks(characters.roles))


@compiled
def _chunks(roles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = np.empty(len(roles), np.int64), np.empty(len(roles), np.int64)
    n = start = 0
    for end in range(1, len(roles) + 1):
        if roles[end - 1] == _SPACE:
            start = end
        elif (
            end == len(roles)
            or roles[end] == _SPACE
            or roles[end - 1] == _WIDE_STOP
            or end - start == MAX_WORD_CHARACTERS
        ):
            starts[n], ends[n], n, start = start, end, n + 1, end
    return starts[:n], ends[:n]


@compiled
def _copied(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, after_each: np.ndarray) -> np.ndarray:
    size = 0
    for i in range(len(starts)):
        size += ends[i] - starts[i] + len(after_each)
    copy, n = np.empty(size, values.dtype), 0
    for i in range(len(starts)):
        for at in range(starts[i], ends[i]):
            copy[n], n = values[at], n + 1
        for value in after_each:
            copy[n], n = value, n + 1
    return copy


@inlined
def longer_key(key: int, character_before: int) -> int:
    """Extend a stretch's key, which is made from its last character to its first."""
    return mix(key, character_before)


@compiled
def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the key of each stretch."""
    keys = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        key = 0
        for at in range(ends[i] - 1, starts[i] - 1, -1):
            key = longer_key(key, codes[at])
        keys[i] = key
    return keys


@compiled
def entries_of(index: KeyIndex, keys: np.ndarray) -> np.ndarray:
    """Return the position of each key in an index, or -1."""
    entries = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        entries[i] = index.slots[slot_of(index.keys, index.slots, keys[i])]
    return entries


class Memo:
    """Remembers the tags of chunks, in bounded memory. Most chunks of a text have come before."""

    def __init__(self) -> None:
        # One value, replaced whole, so that threads can share it.
        self._held: tuple[KeyIndex, np.ndarray, np.ndarray] | None = None

    def tags(self, characters: Characters, tags_of: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """Return the tags of all characters but spaces. `tags_of` gives those of new chunks, end to end."""
        spans = chunks(characters)
        keys = span_keys(characters.codes, *spans)
        held = self._held or (with_room(keys[:0], 0), np.zeros(1, np.int64), np.zeros(0, np.uint8))
        index, edges, tags = held
        entries = entries_of(index, keys)
        if len(missing := np.flatnonzero(entries < 0)):
            new_keys, firsts, numbers = np.unique(keys[missing], return_index=True, return_inverse=True)
            new = spans.chosen(missing[firsts])
            entries[missing] = len(index.keys) + numbers
            edges = np.append(edges, edges[-1] + np.cumsum(new.ends - new.starts))
            tags = np.append(tags, tags_of(new.strings(characters.codes)))
            if len(tags) > _MOST_REMEMBERED:
                self._held = None
            elif 1000 * len(new_keys) > len(index.keys):  # A few are not worth a new index.
                self._held = with_room(np.append(index.keys, new_keys), len(edges) - 1), edges, tags
        return _copied(tags, edges[entries], edges[entries + 1], tags[:0])
