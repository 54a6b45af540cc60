"""64-bit keys for words and features, and an index over them that compiled code can read.

Model files hold these keys, so `mix` is part of their format.
"""

from typing import Any, NamedTuple

import numpy as np

from postag_lib.compiling import allow_overflow, compiled, inlined, int64
from postag_lib.parts.saving import checked, require


@allow_overflow
@inlined
def mix(a: int, b: int) -> int:
    """Combine two integers into a key. Two different pairs share one with probability 2**-64."""
    a, b = int64(a), int64(b)
    x = np.uint64(a) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(b) + np.uint64(0x632BE59BD9B4E019)
    x = (x ^ (x >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return int64(x ^ (x >> np.uint64(32)))


@compiled
def mix_each(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Mix two arrays, element by element."""
    keys = np.empty(len(a), np.int64)
    for i in range(len(a)):
        keys[i] = mix(a[i], b[i])
    return keys


class KeyIndex(NamedTuple):
    """Distinct keys, and a hash table whose slots hold positions in `keys`, or -1."""

    keys: np.ndarray
    slots: np.ndarray

    def state(self) -> dict[str, Any]:
        return {"keys": self.keys}

    @classmethod
    def from_state(cls, state: dict[str, Any], tagset: object) -> KeyIndex:
        index, numbers = number(checked(state["keys"], np.int64, None))
        require(len(index.keys) == len(numbers), "a key occurs twice")
        return index


@inlined
def slot_of(keys: np.ndarray, slots: np.ndarray, key: int) -> int:
    """Find the slot that holds `key`, or else the empty one where it belongs."""
    mask = len(slots) - 1
    slot = key & mask
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@inlined
def number_in(index: KeyIndex, key: int) -> int:
    """Return a key's number, or -1 where the index lacks it."""
    return index.slots[slot_of(index.keys, index.slots, key)]


@compiled
def with_room(keys: np.ndarray, room: int) -> KeyIndex:
    """Index distinct keys, leaving space at the end of the copy for `room` keys in all."""
    size = 4
    while size < 2 * room:
        size *= 2
    index = KeyIndex(np.empty(room, np.int64), np.full(size, -1, np.int32))
    for i in range(len(keys)):
        index.keys[i] = keys[i]
        index.slots[slot_of(index.keys, index.slots, keys[i])] = i
    return index


@compiled
def number(keys: np.ndarray) -> tuple[KeyIndex, np.ndarray]:
    """Number the distinct keys in order of first appearance; return their index and each key's number."""
    distinct, slots = with_room(keys[:0], len(keys))
    numbers = np.empty(len(keys), np.int32)
    n = 0
    for i in range(len(keys)):
        slot = slot_of(distinct, slots, keys[i])
        if slots[slot] < 0:
            slots[slot], distinct[n] = n, keys[i]
            n += 1
        numbers[i] = slots[slot]
    return with_room(distinct[:n], n), numbers


@compiled
def find(index: KeyIndex, wanted: np.ndarray) -> np.ndarray:
    """Return the number of each key in a matrix, or -1 where the index lacks it."""
    keys, slots = index
    numbers = np.empty(wanted.shape, np.int32)
    for i in range(wanted.shape[0]):
        for j in range(wanted.shape[1]):
            numbers[i, j] = slots[slot_of(keys, slots, wanted[i, j])]
    return numbers
