"""Normalize running text for the tokenizer, and keep the offsets that lead back to the input."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from unicodedata import is_normalized, normalize

import numpy as np
import regex

from postag_lib.normalization.characters import INVISIBLE, INVISIBLE_PATTERN, CharacterMap

#: A grapheme cluster. `\X` alone takes quadratic time in a run of flags.
GRAPHEME = r"\p{Regional_Indicator}{1,2}|\X"

_PADDED_GRAPHEME = regex.compile(rf"{INVISIBLE}*+(?:{GRAPHEME}|$){INVISIBLE}*+")
_EMOJI_JOINER = regex.compile(r"\u200d\p{Extended_Pictographic}")
_CHUNK_WITH_INVISIBLE = re.compile(rf"(?<!\S)(?=\S*?{INVISIBLE})\S+")
_CHUNK_WITH_NON_LATIN = re.compile(r"(?<!\S)(?=\S*?[^\s\x00-\xac\xae-\u02ff])\S+")
_MAX_COMBINING_MARKS = 32  # Canonical reordering takes quadratic time.
_MAX_CACHED_LENGTH = 100
_QUOTE_AS_APOSTROPHE = re.compile(r"[`‘](?<=[^\W\d_].)(?=[^\W\d_]{1,2}\b)")


class AlignedText(NamedTuple):
    """Character `i` of `text` starts at `offsets[i]` of the input; the last offset is the input's length.

    Characters that replace a single one share its offset. `offsets` is `None` if every offset is unchanged.
    """

    text: str
    offsets: np.ndarray | None = None


def normalize_text(text: str, character_map: CharacterMap) -> AlignedText:
    """Apply `compose_text`, then `character_map`."""
    if "`" in text or "‘" in text:
        text = _QUOTE_AS_APOSTROPHE.sub("'", text)
    composed, offsets = compose_text(text)
    if composed.isascii():
        return AlignedText(composed, offsets)
    foreign = set(character_map.foreign_pattern.findall(composed))
    changed = "".join(sorted(c for c in foreign if character_map[ord(c)] != c and not c.isspace()))
    if not changed:
        return AlignedText(composed, offsets)

    def map_characters(match: re.Match[str]) -> tuple[str, list[int]]:
        parts = [character_map[ord(character)] for character in match[0]]
        if not parts[0] and composed[match.start() - 1 : match.start()].strip() == "":
            parts[0] = match[0][0]  # No preceding character could absorb it.
        return "".join(parts), [index for index, part in enumerate(parts) for _ in part]

    mapped, inner_offsets = _substitute(re.compile(f"[{re.escape(changed)}]+"), map_characters, composed)
    return AlignedText(mapped, inner_offsets if offsets is None else offsets[inner_offsets])


def compose_text(text: str) -> AlignedText:
    """Apply NFC, and remove the invisible characters that are adjacent to a visible one."""
    if text.isascii():
        return AlignedText(text)
    is_composed = is_normalized("NFC", text)
    if is_composed and not INVISIBLE_PATTERN.search(text):
        return AlignedText(text)

    def compose_match(match: re.Match[str]) -> tuple[str, list[int]]:
        is_short = len(match[0]) < _MAX_CACHED_LENGTH
        return (_compose_chunk if is_short else _compose_chunk.__wrapped__)(match[0])

    return _substitute(_CHUNK_WITH_INVISIBLE if is_composed else _CHUNK_WITH_NON_LATIN, compose_match, text)


def _substitute(
    pattern: re.Pattern[str], replace: Callable[[re.Match[str]], tuple[str, list[int]]], text: str
) -> AlignedText:
    """Like `pattern.sub`. `replace` also returns the offset in the match of each character it produces."""
    parts: list[str] = []
    replaced_indices: list[int] = []
    replaced_offsets: list[int] = []
    run_starts, shifts, end = [0], [0], 0  # Each run of the output is at a constant shift from the input.
    for match in pattern.finditer(text):
        replacement, relative_offsets = replace(match)
        parts += text[end : match.start()], replacement
        output_start, end = match.start() - shifts[-1], match.end()
        replaced_indices += range(output_start, output_start + len(replacement))
        replaced_offsets += map(match.start().__add__, relative_offsets)
        run_starts.append(output_start + len(replacement))
        shifts.append(end - run_starts[-1])
    output = "".join([*parts, text[end:]])
    offsets = np.arange(len(output) + 1) + np.repeat(shifts, np.diff([*run_starts, len(output) + 1]))
    offsets[replaced_indices] = replaced_offsets
    return AlignedText(output, offsets)


@lru_cache(50_000)
def _compose_chunk(chunk: str) -> tuple[str, list[int]]:
    graphemes: list[str] = []
    offsets: list[int] = []
    start = 0
    for typed in filter(None, _PADDED_GRAPHEME.findall(chunk)):
        visible = typed if _EMOJI_JOINER.search(typed) else INVISIBLE_PATTERN.sub("", typed) or typed
        composed = normalize("NFC", visible) if len(visible) <= _MAX_COMBINING_MARKS else visible
        graphemes.append(composed if len(composed) <= len(visible) else visible)
        offsets += range(start, start + len(graphemes[-1]))
        start += len(typed)
    return "".join(graphemes), offsets
