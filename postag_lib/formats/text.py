"""Untagged running text: raw, with one raw sentence on each line, or tokenized with spaces."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, compress, count
from operator import eq
from typing import Any

from postag_lib.formats.base import PARAGRAPH_BREAK, TOKEN, Sentence, check_words, split_tokens
from postag_lib.formats.chunks import Chunk, Surface, Tagging
from postag_lib.formats.registry import Match, register
from postag_lib.formats.source import Source
from postag_lib.formats.streams import normalize_newlines, resegment
from postag_lib.sentences import MAX_WORD_CHARACTERS, UNTAGGED, Words

_TO_LAST_LINE = re.compile(r".*\S[^\S\r\n]*+[\r\n]\s*+(?=\S)", re.DOTALL)
_PROSE = re.compile(r"\S \S|\w\w[.!?,;]$|\w[。！？，、：]|\w{20}")
_DETACHED_FINAL = re.compile(r"\w\S* [.·।۔։。](?: \W*)?$")
_ATTACHED = re.compile(r"\w[,;!?)”](?:\s|$)|(?:^|\s)[(“]\w|\w{3}\.$|[a-z]{4}\. [A-Z]", re.MULTILINE)
_SAMPLE_TOKENS, _MAX_TOKEN_RATIO = 400, 1.3


@dataclass(kw_only=True)
class TextChunk(Chunk):
    """One sentence on each line, with spaces between its tokens."""

    text: str
    #: The offset of `text` in the file, and whether a blank line precedes it.
    offset: int = 0
    starts_paragraph: bool = True

    @cached_property
    def sentences(self) -> list[Words]:
        sentences = []
        for line, text in enumerate(normalize_newlines(self.text).split("\n"), self.line):
            if words := split_tokens(text):
                sentences.append(words)
            if len(text) > MAX_WORD_CHARACTERS:
                check_words(line, words)
        return sentences

    @cached_property
    def spans(self) -> tuple[list[int], list[int]]:
        """The start and end offsets of the words in `text`."""
        tokens = list(TOKEN.finditer(self.text))
        return [token.start() for token in tokens], [token.end() for token in tokens]

    def get_columns(self, tagging: Tagging) -> dict[str, list]:
        return {name: [self.offset + i for i in span] for name, span in zip(("start", "end"), self.spans)}

    def get_surface(self) -> Surface:
        starts, ends = self.spans
        forms = list(map(self.text.__getitem__, map(slice, starts, ends)))
        spaces = list(map(self.text.__getitem__, map(slice, ends, [*starts[1:], None])))
        sizes: dict[int, int] = {}
        for i in reversed(list(compress(count(), map(eq, starts, starts[1:])))):
            sizes[i] = sizes.pop(i + 1, 1) + 1
            spaces[i], spaces[i + 1], forms[i + 1] = spaces[i + 1], "", ""
        attributes = {0: {"SpacesBefore": self.text[: starts[0]]}} if starts and starts[0] else {}
        return Surface(forms, spaces, attributes, sizes, {0} if self.starts_paragraph else set())


@dataclass(kw_only=True)
class RawChunk(TextChunk):
    """Text in which a splitter must find the words and, unless `by_line`, the sentences."""

    by_line: bool

    def split(self, splitter: Any) -> None:
        """Set `sentences`. Leading and trailing whitespace is skipped, since its length is unbounded."""
        self.sentences, self._starts, self._ends = splitter.cut(self.text.strip(), by_line=self.by_line)

    @cached_property
    def spans(self) -> tuple[list[int], list[int]]:
        indent = len(self.text) - len(self.text.lstrip())
        return (self._starts + indent).tolist(), (self._ends + indent).tolist()


def iter_text_chunks(source: Source, format: str, splitter: Any) -> Iterator[TextChunk]:
    """Cut running text between sentences. `splitter` is a `Splitter`, unless `format` is `tokens`."""
    create: Callable[..., TextChunk] = TextChunk
    if format == "tokens":
        segments = resegment(source.blocks, lambda block: m.end() if (m := _TO_LAST_LINE.match(block)) else 0)
        texts: Iterable[str] = (text for _, text in segments)
    else:
        texts = _merge_blank_texts(splitter.passages(source.blocks, by_line=format == "lines"))
        create = partial(RawChunk, by_line=format == "lines")
    line, offset, starts_paragraph = 1, 0, True
    for text in texts:
        yield create(file=source.name, line=line, text=text, offset=offset, starts_paragraph=starts_paragraph)
        line, offset = line + text.count("\n"), offset + len(text)
        starts_paragraph = bool(PARAGRAPH_BREAK.search(text, len(text.rstrip())))


def _merge_blank_texts(texts: Iterable[str]) -> Iterator[str]:
    """Merge a blank text with its neighbour, since the output records whitespace at a word."""
    pending: list[str] = []
    has_words = False
    for text in texts:
        if has_words and not text.isspace():
            yield "".join(pending)
            pending = []
        pending.append(text)
        has_words = has_words or not text.isspace()
    yield "".join(pending)


def are_words(
    cells: list[str], tokenize: Callable[[str], list[Words]] | None, max_prose: float = 0.25
) -> bool:
    """Return whether `cells` are tokens: few look like prose, and `tokenize` would split few of them.

    Only a tokenizer can tell in a script that has no spaces, or in Coptic, which has few.
    """
    cells = cells[:_SAMPLE_TOKENS]
    if sum(map(bool, map(_PROSE.search, cells))) >= max_prose * len(cells):
        return False
    # The tokenizer is slow to load, and splits off little but punctuation in ASCII text.
    if tokenize is None or 2 * sum(map(str.isascii, cells)) > len(cells):
        return True
    return sum(map(len, tokenize(" ".join(cells)))) <= _MAX_TOKEN_RATIO * len(cells)


def _match_tokens(source: Source) -> int:
    """Require several lines, each a sentence, with punctuation set off throughout."""
    lines, text = source.sample, "\n".join(source.sample)
    count = sum(bool(_DETACHED_FINAL.search(line[-100:])) for line in lines)
    inner_count = len(re.findall(r"\w [.।۔։。] \w", text))
    is_tokenized = count > 1 and 2 * count >= len(lines) and 10 * len(_ATTACHED.findall(text)) <= count
    return Match.SHAPE * (
        is_tokenized and 4 * inner_count <= count and are_words(text.split(), source.tokenize)
    )


def _match_lines(source: Source) -> int:
    return Match.WEAK * (len(source.sample) > 1 and all("\t" in line.strip() for line in source.sample))


def _read(source: Source, format: str) -> Iterator[Sentence]:
    tokenize: Any = source.tokenize
    if format == "tokens":
        sentences = chain.from_iterable(chunk.sentences for chunk in iter_text_chunks(source, format, None))
    elif format == "lines":
        sentences = ([*chain(*tokenize(text))] for _, text in source.iter_lines(None))  # type: ignore[assignment]
    else:
        sentences = tokenize("".join(source.blocks))
    return (Sentence([(word, UNTAGGED) for word in words]) for words in sentences if words)


def register_text_formats() -> None:
    """Register these last, so that a table wins a tie."""
    for name, match in {"text": lambda _: Match.NONE, "lines": _match_lines, "tokens": _match_tokens}.items():
        register(name, match=match)(partial(_read, format=name))
