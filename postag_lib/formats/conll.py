"""The CoNLL treebank formats: CoNLL-U and Plus, CoNLL-X and CoNLL-2009.

Most of such a file is never looked at, so NumPy locates the cells and only the needed columns are decoded.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import batched, count, pairwise, repeat
from reprlib import repr as short
from sys import intern
from typing import NamedTuple

import numpy as np

from postag_lib.formats.base import (
    PARAGRAPH_BREAK,
    ColumnOptions,
    ParseError,
    Sentence,
    check_words,
    join_tag,
)
from postag_lib.formats.chunks import Chunk, OwnFormat, Tagging, parse_misc
from postag_lib.formats.column_kinds import are_familiar_tags
from postag_lib.formats.registry import Match, register
from postag_lib.formats.rows import Layout
from postag_lib.formats.source import Source
from postag_lib.formats.streams import resegment
from postag_lib.formats.tag_columns import split_tags
from postag_lib.sentences import MAX_WORD_CHARACTERS, Tags, Words

_TEN_COLUMNS = "id form lemma upos xpos feats head deprel deps misc"
COLUMNS = {
    "conllu": _TEN_COLUMNS,
    "conllx": "id form lemma upos xpos feats head deprel",
    "conll2009": "id form lemma plemma xpos ppos feats pfeats head phead deprel pdeprel",
}
_GLOBAL_COLUMNS = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
_NEW_PARAGRAPH = re.compile(rb"# *new(?:par\b|(doc)\b(?: +id *=([^\r\n]*))?)")
_UD_MARK = re.compile(r"^(#|[0-9]+[-.][0-9]+\t)", re.MULTILINE)
_ID = re.compile(r"(?:[0-9]+_)?([0-9]{1,9})(?:-([0-9]{1,9})|(\.[0-9]+))?")  # Tiger prefixes the sentence's.
_TO_LAST_BLANK_LINE = re.compile(r".*(\n[ \t\r]*\n|\r[ \t]*\r(?=[^\n]))", re.DOTALL)
_BLOCKS_PER_CHUNK = 8  # A block has few words, and a tagger is faster on many.
_TAB, _LF, _CR, _SPACE, _HASH, _ZERO = b"\t\n\r #0"
_RANGE, _EMPTY_NODE = -1, -2


class _Index(NamedTuple):
    """Cell `c` of line `i` lies strictly between `separators[first[i] + c]` and the next separator."""

    separators: np.ndarray
    first: np.ndarray
    last: np.ndarray


@dataclass(kw_only=True)
class ConllChunk(Chunk):
    """Whole sentences, as UTF-8."""

    data: bytes
    layout: Layout

    @cached_property
    def _content(self) -> np.ndarray:
        return np.frombuffer(self.data + b"\n", np.uint8)

    @cached_property
    def _index(self) -> _Index:
        separators = np.flatnonzero(self._content <= _CR)
        ends = np.flatnonzero((values := self._content[separators]) != _TAB)
        if not (is_break := np.isin(values[ends], (_LF, _CR))).all():  # Other control characters are data.
            separators = np.delete(separators, ends[~is_break])
            ends = np.flatnonzero(self._content[separators] != _TAB)
        separators, first, last = np.append(-1, separators), np.append(0, ends[:-1] + 1), ends + 1
        before, after = separators[first], separators[last]
        is_line = (after > before + 1) | (self._content[before] != _CR) | (self._content[after] != _LF)
        return _Index(separators, first[is_line], last[is_line])

    def _get_line(self, row: int) -> bytes:
        separators, first, last = self._index
        return self.data[separators[first[row]] + 1 : separators[last[row]]]

    def _get_spans(self, rows: np.ndarray, columns: int | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = np.add.outer(self._index.first[rows], columns)
        return self._index.separators[cells] + 1, self._index.separators[cells + 1]

    def _get_cells(self, rows: np.ndarray, column: int) -> list[str]:
        starts, ends = self._get_spans(rows, column)
        cells = self._content[_concatenate_ranges(starts, ends + 1)]
        cells[np.cumsum(ends + 1 - starts) - 1] = _LF
        text = str(cells.data, "utf-8")
        if " " in text:
            return [cell.strip(" ") or cell for cell in text.split("\n")[:-1]]
        return text.split("\n")[:-1]

    def _parse_ids(self, rows: np.ndarray, column: int) -> np.ndarray:
        """Return each word's number, or `_RANGE` or `_EMPTY_NODE`. One or two digits need no decoding."""
        starts, ends = self._get_spans(rows, column)
        tens, units = (self._content[starts] - _ZERO) * (ends - starts == 2), self._content[ends - 1] - _ZERO
        ids = 10 * tens.astype(np.int64) + units
        others = np.flatnonzero((ends - starts > 2) | (tens > 9) | (units > 9))
        for i, cell in zip(others.tolist(), self._get_cells(rows[others], column)):
            if not (match := _ID.fullmatch(cell)):
                raise ParseError(self.line + int(rows[i]), f"{short(cell)} is not a word's ID")
            ids[i] = _RANGE if match[2] else _EMPTY_NODE if match[3] else int(match[1])
        return ids

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows of words, ranges and comments, and the index of each sentence's first word."""
        (separators, first, last), names = self._index, self.layout.names
        initials, widths = self._content[separators[first] + 1], last - first
        is_blank = separators[last] == separators[first] + 1
        for row in np.flatnonzero((initials <= _SPACE) & ~is_blank):
            is_blank[row] = not self._get_line(int(row)).strip()
        # Only where FORM is the first column can a word's row start with #.
        is_comment = (initials == _HASH) & ((names[0] != "form") | (widths != len(names)))
        rows = np.flatnonzero(~is_blank & ~is_comment)
        for row in rows[widths[rows] < len(names) if self.layout.is_ragged else widths[rows] != len(names)]:
            self.layout.pad(self.line + int(row), self._get_line(row).decode().split("\t"))
        ids = self._parse_ids(rows, names.index("id")) if "id" in names else np.arange(len(rows))
        word_rows, range_rows, ids = rows[ids >= 0], rows[ids == _RANGE], ids[ids >= 0]
        is_first = np.diff(np.cumsum(is_blank)[word_rows], prepend=-1) > 0
        for i in np.flatnonzero(~is_first[1:] & (ids[1:] <= ids[:-1]) & (ids[:-1] > 0))[:1]:
            cause = f"word {ids[i + 1]} follows word {ids[i]}. Is a blank line missing?"
            raise ParseError(self.line + int(word_rows[i + 1]), cause)
        return word_rows, range_rows, np.flatnonzero(is_comment), np.flatnonzero(is_first)

    @cached_property
    def sentences(self) -> list[Words]:
        rows, _, _, firsts = self._rows
        self.words = words = self._get_cells(rows, self.layout.word)
        if "" in words:
            cause = f"there is no word in column {self.layout.word + 1}"
            raise ParseError(self.line + int(rows[words.index("")]), cause)
        sentences = [words[first:end] for first, end in pairwise([*firsts.tolist(), len(words)])]
        sizes = np.diff(self._index.separators[self._index.first[rows[firsts]]], append=len(self.data))
        for i in np.flatnonzero(sizes > MAX_WORD_CHARACTERS):
            check_words(self.line + int(rows[firsts[i]]), sentences[i])
        return sentences

    def get_tags(self) -> Tags:
        return list(map(join_tag, *(self._get_cells(self._rows[0], column) for column in self.layout.tags)))

    def get_columns(self, tagging: Tagging) -> dict[str, list]:
        columns = enumerate(self.layout.names if tagging.is_fill else ())
        used = self.layout.word, *self.layout.tags
        return {f"conll_{name}": self._get_cells(self._rows[0], i) for i, name in columns if i not in used}

    def get_own_format(self, requested: str | None) -> OwnFormat:
        return OwnFormat("" if "plemma" in self.layout.names else "conllu")

    def rewrite(self, tagging: Tagging, format: str | None) -> bytes:
        if tagging.confidence is not None:
            raise ParseError(None, "only a CoNLL file's tags change. For confidence, add --json or --to csv")
        columns = np.array(sorted(self.layout.tags))
        cells = split_tags(tagging.tagset, tuple(self.layout.names[column] for column in self.layout.tags))
        order = np.argsort(self.layout.tags)
        encoded = [row[i].encode() for row in cells.values() for i in order]
        bounds = np.cumsum([0, *map(len, encoded)])
        # A tag that the input has need not be the model's, and is not written.
        numbers = np.fromiter(map(dict(zip(cells, count())).get, tagging.tags, repeat(0)), np.int64)
        new = np.add.outer(numbers * len(order), np.arange(len(order)))
        starts, ends = self._get_spans(self._rows[0], columns)
        is_blank = (ends == starts) | ((ends == starts + 1) & (self._content[starts] == ord("_")))
        replaced = is_blank & is_blank[:, [order.argmin()]] if tagging.is_fill else ...
        starts, ends, new = (array[replaced].ravel() for array in (starts, ends, new))
        values = np.frombuffer(b"".join(encoded), np.uint8)[_concatenate_ranges(bounds[new], bounds[new + 1])]
        kept = np.delete(self._content[:-1], _concatenate_ranges(starts, ends))
        offsets = np.repeat(ends - np.cumsum(ends - starts), bounds[new + 1] - bounds[new])
        return np.insert(kept, offsets, values).tobytes()

    def parse(self) -> list[Sentence]:
        """Return the tagged sentences, with their documents, paragraphs, multiword tokens and text."""
        (rows, range_rows, comment_rows, firsts), names = self._rows, self.layout.names
        bounds, words, lines = self.bounds, list(map(intern, self.words)), (rows + self.line).tolist()
        has_text = "misc" in names and names[self.layout.word] == "form"
        misc = self._get_cells(rows, names.index("misc")) if has_text else ["_"] * len(words)
        for i in range(len(words) if b"SpacesInToken=" in self.data else 0):
            words[i] = parse_misc(misc[i]).get("SpacesInToken") or words[i]
        pairs, forms = list(zip(words, self.get_tags())), words
        sentences = [Sentence(pairs[first:end], lines[first:end]) for first, end in bounds]
        offsets = [match.start() for match in _NEW_PARAGRAPH.finditer(self.data)]
        starts = self._index.separators[self._index.first[comment_rows]] + 1
        for row in comment_rows[np.isin(starts, offsets)].tolist():
            match = _NEW_PARAGRAPH.match(self._get_line(row))
            if match and (index := firsts.searchsorted(rows.searchsorted(row))) < len(sentences):
                sentences[index].opens_paragraph = True
                if match[1]:
                    sentences[index].document = (
                        match[2] or b""
                    ).decode().strip() or f"line {self.line + row}"
        for row, i in zip(
            range_rows.tolist(), rows.searchsorted(range_rows).tolist() if "form" in names else ()
        ):
            cells = dict(zip(names, map(str.strip, self._get_line(row).decode().split("\t"))))
            low, high = map(int, cells["id"].rpartition("_")[2].split("-"))
            size, index = high - low + 1, int(firsts.searchsorted(i, "right")) - 1
            if index < 0 or not 1 <= size <= bounds[index][1] - i:
                raise ParseError(self.line + row, f"the range {cells['id']} does not fit the words below it")
            vars(sentences[index]).setdefault("contractions", {})[i - bounds[index][0]] = cells["form"], size
            forms[i : i + size] = [cells["form"]] + [""] * (size - 1)
            misc[i : i + size] = [cells.get("misc", "_")] + ["SpaceAfter=No"] * (size - 1)
        spaces = list(map(_parse_space, misc))
        for i in range(len(words) if b"NewPar=Yes" in self.data else 0):
            if parse_misc(misc[i]).get("NewPar") == "Yes":
                index = int(firsts.searchsorted(i, "right")) - 1
                if i == bounds[index][0]:
                    sentences[index].opens_paragraph = True
                else:
                    spaces[i - 1] = "\n\n"
        pieces = list(map(str.__add__, forms, spaces))
        for sentence, (first, end) in zip(sentences, bounds if has_text else ()):
            sentence.text = "".join(pieces[first:end])
        return sentences


def _concatenate_ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    sizes = ends - starts
    return np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


@lru_cache(1 << 12)
def _parse_space(misc: str) -> str:
    attributes = parse_misc(misc) if "Space" in misc else {}
    space = attributes.get("SpacesAfter", "" if attributes.get("SpaceAfter") == "No" else " ")
    return " " if space.strip() else space


def iter_conll_chunks(source: Source, format: str, tag_columns: str | None = None) -> Iterator[ConllChunk]:
    """Cut a file between sentences. `tag_columns` are a model's, for use unless the user selected any."""
    declaration = _GLOBAL_COLUMNS.match(source.head)
    names = tuple((declaration[1].lower() if declaration else COLUMNS[format]).split())
    layout, rows = Layout(names, is_ragged=not declaration), _get_sample_rows(source)
    if format == "conllx" and rows and len(rows[0]) == 10:
        layout = Layout((*names, "phead", "pdeprel"), is_ragged=False)
    candidates = [name for name in ("upos", "xpos")[:: 1 if format == "conllu" else -1] if name in names]
    is_used = {name: any(r[names.index(name) :][:1] not in ([], ["_"]) for r in rows) for name in candidates}
    default = max(candidates, key=is_used.__getitem__, default="xpos")
    options = source.columns
    if tag_columns and options.tags is None:
        parts: Sequence[str] = tag_columns.replace("upos", "upos" if "upos" in names else "xpos").split("+")
        options = ColumnOptions(options.words, "+".join(dict.fromkeys(parts)))
    is_unused = source.tags == "ignored" and not tag_columns and not candidates
    layout = layout.select(options, "form", None if is_unused else default)
    segments = resegment(
        source.blocks, lambda block: m.end() if (m := _TO_LAST_BLANK_LINE.match(block)) else 0
    )
    encoded = ((line, text.encode()) for line, text in segments)
    for batch in batched(encoded, _BLOCKS_PER_CHUNK, strict=False):
        lines, parts = zip(*batch)
        yield ConllChunk(file=source.name, line=lines[0], data=b"".join(parts), layout=layout)


def _read(source: Source, format: str) -> Iterator[Sentence]:
    """Sentences are held until one records its spacing, since `text` is None in a file where none does."""
    pending: list[Sentence] = []
    document, has_spacing, previous_text = None, False, ""
    for chunk in iter_conll_chunks(source, format):
        for sentence in chunk.parse():
            document = sentence.document = sentence.document or document
            if "\n" in previous_text and PARAGRAPH_BREAK.search(previous_text, len(previous_text.rstrip())):
                sentence.opens_paragraph = True
            previous_text = sentence.text or ""
            pending.append(sentence)
        if has_spacing := has_spacing or bool(re.search(rb"[\t|]Space(After=No|sAfter=)", chunk.data)):
            yield from pending
            pending = []
    for sentence in pending:
        sentence.text = None
        yield sentence


def _get_sample_rows(source: Source) -> list[list[str]]:
    return [line.strip("\t").split("\t") for line in source.sample if line[0] != "#"]


def _match(source: Source, format: str) -> int:
    """Most rows must have an ID and seven more cells. Their number and content distinguish the formats."""
    if _GLOBAL_COLUMNS.match(source.head):
        return Match.SIGNATURE * (format == "conllu")
    sample, is_named = _get_sample_rows(source), source.suffix in (".conllu", ".conllup")
    rows = [row for row in sample if len(row) >= (6 if is_named else 8) and row[0][:1].isdigit()]
    if source.tags == "ignored" and not is_named:  # HEAD is the seventh column, or the ninth.
        rows = [row for row in rows if any(head == "_" or head.isdecimal() for head in row[6:9:2])]
    if 2 * len(rows) < len(sample) or not rows:
        return Match.NONE
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if width >= 12:  # The fourth column of CoNLL-2009 has lemmas.
        has_upos = are_familiar_tags([row[3] for row in rows]) or (is_named and rows[0][3] != rows[0][2])
        detected = "conllu" if has_upos else "conll2009"
    else:
        is_ud = width >= 10 and source.suffix != ".conllx" and _UD_MARK.search(source.head)
        detected = "conllu" if is_named or is_ud else "conllx"
    return Match.SHAPE * (format == detected)


for _name, _suffixes in zip(COLUMNS, [(".conllu", ".conllup"), (".conllx",), (".conll09",)]):
    register(_name, match=partial(_match, format=_name), suffixes=_suffixes)(partial(_read, format=_name))
