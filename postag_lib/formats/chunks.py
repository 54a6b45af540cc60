"""A chunk is a run of whole sentences that can be tagged and written independently, in any process."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from postag_lib.sentences import TaggedSentence, Tags, Words, tags_of, words_of

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


class Surface(NamedTuple):
    """How a chunk's words are written. Keys and indices count its words from 0.

    A multiword token's form, space and attributes are at its first word; its other words have empty ones.
    """

    forms: list[str]
    spaces: list[str]
    #: Whatever else the input has at a word, for CoNLL-U's MISC.
    attributes: dict[int, dict[str, str]]
    #: The number of words in each multiword token.
    multiword_sizes: dict[int, int]
    #: The first words of paragraphs, besides those that follow a blank line in `spaces`.
    paragraph_starts: set[int]


class Tagging(NamedTuple):
    """A tag, and perhaps a probability, for each word of a chunk."""

    tags: Tags
    confidence: list[float] | None
    #: The model's tags, and the CoNLL-U columns that they go in, such as `upos+feats`.
    tagset: frozenset[str]
    columns: str
    #: Whether the input's own tags were kept.
    is_fill: bool = False


class OwnFormat(NamedTuple):
    """An output format's name, or "". If `is_verbatim`, the input's encoding and line breaks are kept."""

    name: str
    is_verbatim: bool = True


@dataclass(kw_only=True)
class Chunk:
    """A chunk of the file `file`, from line `line`. Subclasses parse lazily, so in a worker."""

    file: str = ""
    line: int = 1

    @cached_property
    def sentences(self) -> list[Words]:
        raise NotImplementedError

    @cached_property
    def words(self) -> Words:
        return list(chain.from_iterable(self.sentences))

    @cached_property
    def bounds(self) -> list[tuple[int, int]]:
        """The range of each sentence in `words`."""
        return list(pairwise(accumulate(map(len, self.sentences), initial=0)))

    def get_tags(self) -> Tags:
        """Return the tag that each word has in the input, or `UNTAGGED`."""
        raise NotImplementedError

    def get_surface(self) -> Surface:
        return Surface(list(self.words), [" "] * len(self.words), {}, {}, set())

    def get_columns(self, tagging: Tagging) -> dict[str, list]:
        """Return the named values that each word has besides its tag, which conversion must keep."""
        return {}

    def get_own_format(self, requested: str | None) -> OwnFormat | None:
        """Return the format in which `rewrite` would write, given the one `requested`. None if it cannot."""
        return None

    def rewrite(self, tagging: Tagging, format: str | None) -> bytes:
        """Return the input with new tags, as UTF-8."""
        raise NotImplementedError


@dataclass(kw_only=True)
class SentenceChunk(Chunk):
    """Sentences that are already parsed."""

    tagged: list[TaggedSentence]

    @cached_property
    def sentences(self) -> list[Words]:
        return words_of(self.tagged)

    def get_tags(self) -> Tags:
        return list(chain.from_iterable(tags_of(self.tagged)))

    def get_surface(self) -> Surface:
        surface = forms, spaces, _, multiword_sizes, paragraph_starts = super().get_surface()
        for sentence, (first, end) in zip(self.tagged, self.bounds):
            if getattr(sentence, "opens_paragraph", False):
                paragraph_starts.add(first)
            for index, (form, size) in getattr(sentence, "contractions", {}).items():
                if (i := first + index) + size <= end:
                    multiword_sizes[i] = size
                    forms[i : i + size] = [form] + [""] * (size - 1)
            spaces[first:end] = _find_spaces(forms[first:end], getattr(sentence, "text", None) or "")
        return surface


def _find_spaces(forms: list[str], text: str) -> list[str]:
    """Return the whitespace after each form in `text` or, if the forms are not those of `text`, spaces."""
    spaces, offset, whitespace = [], 0, re.compile(r"\s*")
    for form in forms:
        if not text.startswith(form, offset):
            return [form and " " for form in forms]
        spaces.append(space := whitespace.match(text, offset + len(form))[0])  # type: ignore[index]
        offset += len(form) + len(space)
    return spaces


def format_misc(surface: Surface) -> list[str]:
    """Format each word's spacing and attributes as CoNLL-U's MISC column."""
    misc = [form and _format_space(space) for form, space in zip(surface.forms, surface.spaces)]
    for i, attributes in surface.attributes.items():
        misc[i] = join_misc(
            [misc[i], *(f"{name}={escape_misc(value)}" for name, value in attributes.items())]
        )
    return misc


def join_misc(items: Iterable[str]) -> str:
    return "|".join(filter(None, items))


@lru_cache(64)
def _format_space(space: str) -> str:
    return {"": "SpaceAfter=No", " ": ""}.get(space, f"SpacesAfter={escape_misc(space)}")


def escape_misc(value: str) -> str:
    return re.sub(r"[\s|\\]", lambda match: _ESCAPES.get(match[0]) or rf"\u{ord(match[0]):04X}", value)


def parse_misc(misc: str) -> dict[str, str]:
    """Parse CoNLL-U's MISC column, and undo `escape_misc`."""

    def unescape(match: re.Match[str]) -> str:
        return _UNESCAPES.get(match[0]) or chr(int(match[0][2:], 16))

    items = (item.partition("=") for item in misc.split("|"))
    return {name: re.sub(r"\\(u[0-3][\dA-Fa-f]{3}|[strnp\\])", unescape, value) for name, _, value in items}
