"""The shapes that text takes throughout the library, and the limits on their size."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

Words = list[str]
Tags = list[str]
TaggedSentence = list[tuple[str, str]]

#: In place of a tag: nobody has tagged this word yet.
UNTAGGED = "_"

MAX_SENTENCE_TOKENS = 100_000
MAX_WORD_CHARACTERS = 10_000
MAX_TAGS = 5_000

#: A `Name=Value` feature. A positional tag such as Czech `C=-------------` does not match.
_FEATURE = re.compile(r"\w[\w\[\]]*=[\w*].*")
_UD_FEATURE_VALUES = re.compile(r"[A-Z0-9]\w*(?:,[A-Z0-9]\w*)+")


class FileSentence(TaggedSentence):
    """A tagged sentence that also knows where it stood in a file, and how it was written."""

    file: str = ""
    #: The line of each word, from 1.
    lines: Sequence[int] = ()
    #: The running text, with a space at its end if one follows. `None` where the file records no spacing.
    text: str | None = None
    #: By the position of its first word: how a contraction is written, and how many words it has.
    contractions: Mapping[int, tuple[str, int]] = {}
    opens_paragraph: bool = False


class Token(NamedTuple):
    """A tagged word of raw text, written at `text[start:end]`. The words of a contraction share its span."""

    word: str
    tag: str
    confidence: float | None
    start: int
    end: int


def words_of(sentences: list[TaggedSentence]) -> list[Words]:
    """Drop the tags."""
    return [[word for word, _ in sentence] for sentence in sentences]


def tags_of(sentences: list[TaggedSentence]) -> list[Tags]:
    """Drop the words."""
    return [[tag for _, tag in sentence] for sentence in sentences]


def tag_parts(tag: str) -> list[str]:
    """Split `NOUN|Case=Nom|Number=Sing` into its word class and attributes; a plain tag is one part."""
    return [part for part in tag.split("|") if part] or [tag]


@lru_cache(4 * MAX_TAGS)
def sort_features(tag: str) -> str:
    """Return `tag`, or a FEATS value, with its trailing `Name=Value` features in CoNLL-U order.

    The order is alphabetical and case-insensitive, also among the values of one feature (`Case=Acc,Nom`).
    All other parts keep their position, so `B|A` is returned unchanged.
    """
    parts = tag.split("|")
    features = []
    while parts and _FEATURE.fullmatch(parts[-1]):
        name, _, values = parts.pop().partition("=")
        if _UD_FEATURE_VALUES.fullmatch(values):
            values = ",".join(sorted(values.split(","), key=str.lower))
        features.append(f"{name}={values}")
    return "|".join([*parts, *sorted(features, key=lambda feature: (feature.lower(), feature))])
