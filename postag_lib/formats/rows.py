"""The reader of formats with one token on each row. A format supplies the rows and a layout."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import NamedTuple, Self

from postag_lib.formats.base import TOKEN, ColumnOptions, ParseError, Sentence, check_length, join_tag
from postag_lib.sentences import MAX_SENTENCE_TOKENS, UNTAGGED, TaggedSentence

#: A row that has one of these as both its word and its tag is a sentence boundary.
MARKERS = frozenset(
    spelling.format(name)
    for name in ("EOS", "BOS", "SOS", "eos", "bos", "sos")
    for spelling in ("{}", "<{}>", "[{}]", "-{}-")
) | {"<s>", "</s>", "<S>", "</S>", "<START>", "<END>", "<STOP>"}
#: A quote or bracket that can only close.
CLOSING = re.compile(r"''?|[)\]}’」』）]|-R[RCS]B-")
_QUOTES = frozenset('"“”„«»')  # Each opens in some language and closes in another.
_SENTENCE_FINAL = ".!?।॥。！？؟۔։።။។"
_SENTENCE_FINAL_TAGS = ("SENT", "$.")  # TreeTagger's, for English and for German.


class Break(NamedTuple):
    """The end of a sentence, and perhaps the start of a document."""

    document: str | None = None


class Run(NamedTuple):
    """The tokens of consecutive lines, which were split in bulk and need no check or decoding."""

    tokens: Iterable[tuple[str, str]]
    size: int


#: A line number, with the line's cells or the boundary that it marks.
type Row = tuple[int, list[str] | Break]
BREAK = Break()


class Dialect(NamedTuple):
    """How a row's cells are separated. If `is_aligned`, a run of delimiters counts as one."""

    delimiter: str
    is_quoted: bool = False
    is_aligned: bool = False

    def split(self, line: str) -> list[str]:
        """Split an unquoted row."""
        if self.is_aligned:
            return TOKEN.findall(line) if self.delimiter == " " else re.split("\t+", line)
        return line.split(self.delimiter)

    def parse_csv(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Split quoted rows, which may span lines."""
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)

    def join(self, cells: list[str]) -> str:
        """Format a row, without a line break."""
        if not self.is_quoted:
            return self.delimiter.join(cells)
        row = io.StringIO()
        csv.writer(row, delimiter=self.delimiter).writerow(cells)
        return row.getvalue().removesuffix("\r\n")


TABS, SPACES = Dialect("\t"), Dialect(" ", is_aligned=True)


@dataclass(frozen=True)
class Layout:
    """A file's columns. `word` and `tags` are indices into `names`; the tag columns are joined by `|`."""

    names: tuple[str, ...]
    word: int = 0
    tags: tuple[int, ...] = ()
    #: Whether a row may have more cells than `names`, and its minimum if it may have fewer.
    is_ragged: bool = True
    min_width: int | None = None
    decode_word: Callable[[str], str] | None = None
    decode_tag: Callable[[str], str] | None = None
    #: The tags that make a row a sentence boundary, if its word is one of `MARKERS`.
    marker_tags: frozenset[str] = MARKERS
    # The rest is for rewriting the file with new tags.
    dialect: Dialect = TABS
    encode_tag: Callable[[str], str] = str
    #: Whether no standard fixes the columns, so that one can be added. Then, the header's line or 0.
    is_extensible: bool = False
    header_line: int = 0
    #: The index of a new column for the tags, or None to write to `tags`.
    new_column: int | None = None
    #: Whether the sentences come in the order of their lines.
    is_ordered: bool = True

    def select(self, options: ColumnOptions, word: str, tag: str | None) -> Self:
        """Resolve `options`, with `word` and `tag` as the default names. If `tag` is None, read no tags."""
        index = {name: i for i, name in reversed(list(enumerate(self.names))) if name}
        index = dict(reversed(index.items())) | {str(i + 1): i for i in range(len(self.names))}
        word_index = index[options.resolve_words(word, index)]
        tags = () if tag is None else tuple(index[name] for name in options.resolve_tags(tag, index))
        if word_index in tags:
            raise ParseError(None, f"column {word_index + 1} cannot hold both the words and the tags")
        return replace(self, word=word_index, tags=tags)

    def pad(self, line: int, cells: list[str]) -> list[str]:
        """Pad a row to the full width. Reject too few cells, or too many that are not blank."""
        width = len(self.names)
        if len(cells) < (self.min_width or width) or (not self.is_ragged and "".join(cells[width:]).strip()):
            raise ParseError(line, f"{len(cells)} column{'s' * (len(cells) != 1)} instead of {width}")
        return cells + [""] * (width - len(cells))


def read_rows(rows: Iterable[Row | tuple[int, Run]], layout: Layout) -> Iterator[Sentence]:
    """Group rows into sentences."""
    width, word_index = len(layout.names), layout.word
    tag_index, feature_indices = layout.tags[0] if layout.tags else None, layout.tags[1:]
    decode_tag = lru_cache(1 << 14)(lambda cell: join_tag((layout.decode_tag or str)(cell)))
    decode_word = lru_cache(1 << 16)(layout.decode_word) if layout.decode_word else intern
    tokens: TaggedSentence = []
    lines: list[int] = []
    document, tag = None, UNTAGGED
    for line, cells in chain(rows, [(0, BREAK)]):
        if type(cells) is Run:
            tokens += cells.tokens
            lines += range(line, line + cells.size)
            check_length(lines[0], len(lines))
            continue
        if isinstance(cells, list):
            if len(cells) != width:
                cells = layout.pad(line, cells)
            if tag_index is not None:
                tag = decode_tag(cells[tag_index])
            if feature_indices:
                tag = join_tag(tag, *map(cells.__getitem__, feature_indices))
            word = cells[word_index].strip(" ") or cells[word_index]
            if not word:
                raise ParseError(line, f"there is no word in column {word_index + 1}")
            if "\n" in word or "\n" in tag:
                raise ParseError(line, "a quote is never closed on this line")
            if word not in MARKERS or not is_marker(cells, layout):
                tokens.append((decode_word(word), tag))
                lines.append(line)
                if len(lines) > MAX_SENTENCE_TOKENS:
                    check_length(lines[0], len(lines))
                continue
        if tokens:
            yield Sentence(tokens, lines, document)
            tokens, lines = [], []
        document = getattr(cells, "document", None) or document


def is_marker(cells: list[str], layout: Layout) -> bool:
    """Return whether a row is a sentence boundary such as `EOS EOS`."""
    tag = layout.tags[0] if layout.tags else layout.new_column or layout.word + 1
    word, tag_cell = ("".join(cells[i : i + 1]).strip() for i in (layout.word, tag))
    return word in MARKERS and tag_cell in layout.marker_tags


def add_punctuation_breaks(rows: Iterable[Row], layout: Layout) -> Iterator[Row]:
    """Add a break after sentence-final punctuation and any closing quotes and brackets that follow it."""
    has_ended = is_quoting = False
    for line, cells in rows:
        if isinstance(cells, Break):
            has_ended = is_quoting = False
        elif word := "".join(cells[layout.word : layout.word + 1]).strip(" "):
            is_final = not word.strip(_SENTENCE_FINAL) or any(
                cells[i].strip() in _SENTENCE_FINAL_TAGS for i in layout.tags[:1] if i < len(cells)
            )
            word = layout.decode_word(word) if layout.decode_word else word
            if has_ended and not (is_final or CLOSING.fullmatch(word) or (is_quoting and word in _QUOTES)):
                yield line, BREAK
                has_ended = False
            has_ended |= is_final
            is_quoting ^= word in _QUOTES
        yield line, cells
