"""The registered formats, and the detection of an input's format."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from postag_lib.errors import unknown_name
from postag_lib.formats.base import ColumnOptions, ParseError, Sentence
from postag_lib.formats.source import Source
from postag_lib.formats.streams import normalize_newlines
from postag_lib.sentences import TaggedSentence

type Reader = Callable[[Source], Iterator[Sentence]]
#: The formats of untagged running text. `text.py` reads them.
TEXT_FORMATS = ("text", "lines", "tokens")


class Match(IntEnum):
    """The strength of the evidence for a format."""

    NONE = 0
    WEAK = 1
    SHAPE = 2
    MOST_TOKENS = 3
    MARKED = 4
    SIGNATURE = 5
    PLUGIN = 6


@dataclass(frozen=True)
class Format:
    """A reader. `match` scores an input's content; `suffixes` only break ties."""

    read: Reader
    match: Callable[[Source], int]
    suffixes: tuple[str, ...] = ()


REGISTRY: dict[str, Format] = {}


def register[SomeReader: Reader](
    *names: str, match: Callable[[Source], int] | str, suffixes: Iterable[str] = ()
) -> Callable[[SomeReader], SomeReader]:
    """Decorate a streaming reader. `match` is a function, or a regular expression for the file's start."""

    def match_signature(source: Source) -> int:
        return Match.SIGNATURE * bool(re.search(str(match), source.head.lstrip(), re.MULTILINE))

    def decorate(read: SomeReader) -> SomeReader:
        format = Format(read, match if callable(match) else match_signature, tuple(suffixes))
        REGISTRY.update(dict.fromkeys(names, format))
        return read

    return decorate


def register_format[SomeReader: Callable[[str, ColumnOptions], Iterable[TaggedSentence]]](
    *names: str, suffixes: Iterable[str] = (), signature: str | None = None
) -> Callable[[SomeReader], SomeReader]:
    """Decorate `read(text, choice)`, which yields sentences of (word, tag) pairs, to make it a format.

    Its files are detected by one of `suffixes`, or by the regular expression `signature` near their start.
    """
    suffixes = tuple(suffixes)

    def match(source: Source) -> int:
        has_signature = signature and re.search(signature, source.head.lstrip(), re.MULTILINE)
        return Match.PLUGIN * bool(source.suffix in suffixes or has_signature)

    def decorate(read_text: SomeReader) -> SomeReader:
        @register(*names, match=match, suffixes=suffixes)
        def read(source: Source) -> Iterator[Sentence]:
            for pairs in filter(None, read_text(normalize_newlines("".join(source.blocks)), source.columns)):
                yield pairs if isinstance(pairs, Sentence) else Sentence(pairs, [0] * len(pairs))

        return read_text

    return decorate


def detect_format(source: Source) -> str:
    """Return the name of the format: `source.format`, else the best match.

    Where tags are ignored, a format matches only on strong evidence, and the default is raw text.
    """
    names = [name for name in REGISTRY if source.tags == "ignored" or name not in TEXT_FORMATS]
    if source.format is not None:
        if (name := str(source.format).lower()) not in names:
            raise unknown_name("format", name, names)
        return name
    matches = {format: format.match(source) for format in dict.fromkeys(map(REGISTRY.__getitem__, names))}
    scores = {name: (matches[REGISTRY[name]], source.suffix in REGISTRY[name].suffixes) for name in names}
    name = max(names, key=scores.__getitem__)
    if source.tags == "ignored":
        return name if scores[name][0] or (scores[name][1] and not source.head.strip()) else "text"
    if not any(scores[name]) and source.head.strip():
        need = "`fill` takes a partly tagged file, but " * (source.tags == "partial")
        raise ParseError(1, f"{need}this is not tagged text in a format that can be recognised. Set `format`")
    return name if source.head.strip() else "tsv"
