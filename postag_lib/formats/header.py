"""The row that names a table's columns, and the usual names."""

import re
from typing import NamedTuple

from postag_lib.formats.base import ColumnOptions
from postag_lib.formats.column_kinds import are_familiar_tags

_MAX_LINES = 50
# The usual names of each column, the preferred first, as `normalize_name` spells them.
WORD_NAMES = ("word", "form", "token", "wordform", "words", "tokens", "wort", "mot", "palabra", "text")
TAG_NAMES = (
    *("pos", "postag", "partofspeech", "xpos", "upos", "postags", "xpostag", "upostag", "wordclass"),
    *("stts", "wortart", "tag", "tags", "label", "labels", "category", "catégorie", "etiqueta"),
)
SENTENCE_NAMES = (
    *("sentenceid", "sentid", "sentenceno", "sentno", "sentencenr", "sentencenum", "sentencenumber"),
    *("sentenceidx", "sentenceindex", "sid", "sentence", "sent", "satz"),
)
POSITION_NAMES = (
    "position",
    "tokenid",
    "wordid",
    "tokenindex",
    "wordindex",
    "tokenno",
    "wordno",
    "id",
    "start",
)
DOCUMENT_NAMES = ("documentid", "docid", "document", "doc")
#: A corpus workbench's file names its columns in a comment.
DECLARATION = re.compile(r"\s*<!--\s*(?:#vrt positional-|Positional )attributes:(.*)-->\s*")
_RULE = re.compile(r":?[-=]{2,}:?")


class Header(NamedTuple):
    """A header's line number, delimiter and names. `width` includes unnamed columns at the end."""

    line: int
    delimiter: str
    names: list[str]
    width: int

    def find_columns(self, usual_names: tuple[str, ...]) -> list[int]:
        """Return the indices of the columns that have one of `usual_names`, the preferred first."""
        names = list(map(normalize_name, self.names))
        return [names.index(name) for name in usual_names if name in names]


def find_header(text: str, delimiters: str, options: ColumnOptions, needs_tags: bool) -> Header | None:
    """Find the first row that names a word column and, if `needs_tags`, a tag column, below any title."""
    words, tags = {*WORD_NAMES, *_get_names(options.words)}, {*TAG_NAMES, *_get_names(options.tags)}
    lines = [line[:10_000] for line in text.split("\n", _MAX_LINES)[:_MAX_LINES]]
    for number, line in enumerate(lines, 1):
        if "\t" in delimiters and (declaration := DECLARATION.fullmatch(line)):
            cells = [name.rstrip("/") for name in declaration[1].split()]
            return Header(number, "\t", cells, len(cells))
        for delimiter in delimiters:
            cells = _split(line, delimiter)
            names = set(map(normalize_name, cells))
            if names.isdisjoint(words) or (len(names) < 2 and names.isdisjoint(_get_names(options.words))):
                continue
            # Below rows of the same shape, this is data that only looks like a header.
            row_count = sum(len(_split(above, delimiter)) == len(cells) for above in lines[: number - 1])
            is_data = any(are_familiar_tags([cell]) or cell[:1].isdigit() or cell == "_" for cell in cells)
            is_prose = delimiter == " " or ", " in line or "; " in line
            if row_count < 3 if names & tags else not (needs_tags or row_count or is_data or is_prose):
                return Header(number, delimiter, cells, len(line.split(delimiter.strip(" ") or None)))
    return None


def is_second_header(rows: list[list[str]]) -> bool:
    """Return whether the first row under a header is a rule of dashes, or names the columns again."""
    first, *rest = ([cell.strip() for cell in row] for row in rows[:_MAX_LINES])
    names = set(map(normalize_name, first))
    if all(map(_RULE.fullmatch, filter(None, first))) or (names & {*WORD_NAMES} and names & {*TAG_NAMES}):
        return True
    # In any language, a name above the numbers of the first column belongs to no token.
    numbers = [row[0] for row in rest if row[0]]
    is_count = len(numbers) > 2 and all(map(str.isdecimal, numbers)) and numbers[0] in ("0", "1")
    return is_count and first[0][:1].isalpha()


def normalize_name(name: str) -> str:
    """Return `sentence` for `Sentence #`, and `postag` for `POS_tag`."""
    return re.sub(r"[\s_.#-]", "", name).lower()


def _split(line: str, delimiter: str) -> list[str]:
    cells = [cell.strip().strip('"').strip() for cell in line.split(delimiter.strip(" ") or None)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _get_names(column: str | int | None) -> list[str]:
    is_name = isinstance(column, str) and not column.isdigit()
    return list(filter(None, map(normalize_name, str(column).split("+")))) if is_name else []
