"""Classify quotation marks as opening or closing. Most are ambiguous: “ opens in English, and closes „."""

from collections import Counter

from postag_lib.sentences import Words

_CLOSED_BY = {'"': '"”', "“": '”"', "„": '“”"', "”": "”", "«": "»", "»": "«»", "‹": "›", "›": "‹"}
_SINGLE = {"`", "‘", "‚", "'", "’"}


def classify_double_quotes(words: Words) -> dict[int, bool]:
    """Map the index of each double quote or guillemet to whether it is a closing one."""
    marks = {i: word for i, word in enumerate(words) if word in _CLOSED_BY}
    remaining_counts = Counter(marks.values())
    is_closing: dict[int, bool] = {}
    opened: list[str] = []
    for i, mark in marks.items():
        remaining_counts[mark] -= 1
        if opened and mark in _CLOSED_BY[opened[-1]]:
            is_closing[i] = True
            opened.pop()
            continue
        if mark == '"':
            is_closing[i] = remaining_counts[mark] % 2 == 0 and _closes_earlier_quotation(words, i)
        elif mark in "”»›":
            has_partner = any(remaining_counts[other] for other in _CLOSED_BY[mark])
            is_closing[i] = _closes_earlier_quotation(words, i) or (i > 0 and not has_partner)
        else:
            is_closing[i] = 0 < i == len(words) - 1
        if not is_closing[i]:
            opened.append(mark)
    return is_closing


def classify_single_quotes(words: Words) -> dict[int, bool]:
    """Map the index of each single quote likewise, omitting apostrophes and pairs that Penn's ` opens."""
    indices = [i for i, word in enumerate(words) if word in _SINGLE]
    is_closing: dict[int, bool] = {}
    opened = ""
    for i, next_index in zip(indices, [*indices[1:], 0]):
        mark, following = words[i], words[next_index] if next_index else ""
        if opened and (mark in "'’" or opened + mark == "‚‘"):
            if _may_be_possessive(words, i) and following == "’":
                continue
            if opened != "`":
                is_closing[i] = True
            opened = ""
        elif mark == "`":
            opened = mark
        elif mark in "‘‚" or (
            mark == "'"
            and (i == 0 or (following == "'" and not _may_both_be_possessive(words, i, next_index)))
        ):
            is_closing[i], opened = False, mark
    return is_closing


def _may_be_possessive(words: Words, i: int) -> bool:
    return i > 0 and words[i - 1].endswith(("s", "S"))


def _may_both_be_possessive(words: Words, i: int, j: int) -> bool:
    return _may_be_possessive(words, i) and _may_be_possessive(words, j)


def _closes_earlier_quotation(words: Words, i: int) -> bool:
    if i == 0:
        return False
    if i == len(words) - 1 or words[i - 1] in (".", "!", "?"):
        return True
    return words[i + 1] in (".", ",") or (words[i - 1] == "," and words[i + 1].islower())
