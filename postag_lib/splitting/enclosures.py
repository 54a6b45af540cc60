"""Find the pieces of a text that lie inside a pair of quotation marks or brackets."""

from typing import NamedTuple

import numpy as np

#: Delimiters that are further apart, in pieces, are not a pair.
_MAX_SPAN = 150
_ALWAYS_OPENING, _ALWAYS_CLOSING = [ord(mark) for mark in "«„"], [ord(mark) for mark in "»”"]


class Enclosures(NamedTuple):
    """For each piece: whether it is enclosed, and if so the indices of the two delimiters."""

    is_inside: np.ndarray
    openings: np.ndarray
    closings: np.ndarray


def orient_quotes(
    codes: np.ndarray, is_quote: np.ndarray, is_attached: np.ndarray, is_break: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which pieces are opening quotes, and which closing ones.

    `is_attached` marks a piece with no space after it. A quote is attached to the text it encloses; where
    that is ambiguous, quotes alternate within a paragraph.
    """
    is_opening = np.zeros(len(codes), bool)
    indices = np.flatnonzero(is_quote)
    paragraphs = np.searchsorted(np.flatnonzero(is_break), indices)
    columns = indices, paragraphs, codes[indices], is_attached[indices - 1], is_attached[indices]
    open_index, open_paragraph = 0, -1
    for index, paragraph, code, is_left_attached, is_right_attached in zip(*(c.tolist() for c in columns)):
        if is_left_attached != is_right_attached:
            opens = is_right_attached
        elif code in _ALWAYS_OPENING or code in _ALWAYS_CLOSING:
            opens = code in _ALWAYS_OPENING
        else:
            opens = not is_left_attached and (paragraph != open_paragraph or index - open_index > _MAX_SPAN)
        is_opening[index] = opens
        open_index, open_paragraph = index, paragraph if opens else -1
    return is_opening, is_quote & ~is_opening


def find_enclosures(is_opening: np.ndarray, is_closing: np.ndarray, is_break: np.ndarray) -> Enclosures:
    """Pair each opening delimiter with a closing one that follows it with no other, or break, between."""
    is_delimiter = is_opening | is_closing | is_break
    delimiters = np.concatenate([[0], np.flatnonzero(is_delimiter), [len(is_break) - 1]])
    ranks = np.cumsum(is_delimiter)
    openings, closings = delimiters[ranks], delimiters[ranks + 1]
    is_inside = is_opening[openings] & is_closing[closings] & (closings - openings < _MAX_SPAN)
    return Enclosures(is_inside, openings, closings)
