"""Rejoin the words that hard wrapping has broken across lines."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from postag_lib.splitting.characters import UNSPACED

_LINE_BREAK = re.compile(r"\n[ \t]*(?=\w)")
_HYPHEN_BEFORE = regex.compile(r"(?r)(?P<head>\p{L}[\p{L}\p{M}]{,40})[-‐‑\u00ad](?P<space>[ \t]{,9}\r?)")
_TAIL = regex.compile(r"\p{L}[\p{L}\p{M}]{,40}")
_UNSPACED_BREAK = regex.compile(rf"(?V1)(?<={UNSPACED}(?P<space>\r?))\n(?={UNSPACED})")
_SOFT_HYPHEN = "\u00ad"
#: After a hyphen, a word this frequent is a conjunction, as in "pre- and post-war".
_MIN_CONJUNCTION_FREQUENCY = 0.01


class UnwrappedText(NamedTuple):
    """`text` lacks the line breaks inside words, and its character `i` is at `offsets[i]` of the input.

    `dehyphenated` is `text` with a soft hyphen for each hyphen that is no part of its word.
    """

    text: str
    dehyphenated: str
    offsets: np.ndarray | None = None


def unwrap_lines(text: str, get_frequency: Callable[[str], float]) -> UnwrappedText:
    """Remove each line break that follows a word's hyphen, or lies in a script without spaces.

    `get_frequency` returns the relative frequency of a word in the training corpus.
    """
    get_frequency = cache(get_frequency)
    breaks: list[tuple[int, int]] = []
    hyphens: list[int] = []
    for match in _LINE_BREAK.finditer(text):
        start, end = match.span()
        if unspaced := _UNSPACED_BREAK.match(text, start):
            breaks.append((unspaced.start("space"), end))
        elif (before := _HYPHEN_BEFORE.match(text, 0, start)) and (after := _TAIL.match(text, end)):
            head, tail = before["head"], after[0]
            tail_frequency = get_frequency(tail)
            if get_frequency(head + tail):
                hyphens.append(before.end("head"))
            elif get_frequency(f"{head}-{tail}"):
                pass
            elif tail_frequency >= _MIN_CONJUNCTION_FREQUENCY and text[before.end("head")] != _SOFT_HYPHEN:
                continue
            elif tail.islower() and not (tail_frequency and get_frequency(head)):
                hyphens.append(before.end("head"))
            breaks.append((before.start("space"), end))
    if not breaks:
        return UnwrappedText(text, text)
    is_kept = np.ones(len(text), bool)
    for start, end in breaks:
        is_kept[start:end] = False
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    softened = codes.copy()
    softened[hyphens] = ord(_SOFT_HYPHEN)
    unwrapped, dehyphenated = (str(c[is_kept].data, "utf-32-le", "surrogatepass") for c in (codes, softened))
    return UnwrappedText(unwrapped, dehyphenated, np.flatnonzero(is_kept))
