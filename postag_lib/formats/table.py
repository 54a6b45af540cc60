"""Tables whose columns no standard fixes: TSV, CSV, vertical text, and space-separated columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, islice, repeat, takewhile
from sys import intern

from postag_lib.formats import column_kinds as kinds
from postag_lib.formats import header as headers
from postag_lib.formats.base import BLANKS, PLACEHOLDERS, ParseError, Sentence
from postag_lib.formats.column_kinds import Kind, classify_column
from postag_lib.formats.markup import MARKUP_BREAK, Markup, unescape_entities
from postag_lib.formats.registry import Match, register
from postag_lib.formats.rows import (
    BREAK,
    MARKERS,
    SPACES,
    TABS,
    Break,
    Dialect,
    Layout,
    Row,
    Run,
    add_punctuation_breaks,
    is_marker,
    read_rows,
)
from postag_lib.formats.sentence_ids import IdColumns
from postag_lib.formats.source import MAX_ROW_CHARACTERS, Source
from postag_lib.formats.spreadsheets import escape_csv_formula, unescape_csv_formula, unquote_tsv_cell
from postag_lib.formats.streams import normalize_newlines, resegment
from postag_lib.formats.text import are_words
from postag_lib.sentences import UNTAGGED

_SAMPLE_ROWS, _MAX_TITLE_ROWS, _MAX_SINGLE_SENTENCE_ROWS = 2_000, 5, 200
_CSV_DELIMITERS = ",;|\t"
_VERTICAL_SUFFIXES = (".vrt", ".vert")
#: A table with `word`, `tag` and two of these is our own CSV, in which formulas are escaped.
_OWN_COLUMNS = {"sentence", "position", "confidence", "start", "end", "misc"}
_ADVICE = "Add a header such as `word`, `tag`, or set `words` and `tags` to column numbers."
_METADATA = re.compile(r"#+ ?[\w.-]+( id)? ?=( |\w|$)|# ?new(doc|par)\b")
_COMMENT = re.compile(r"(#+|%%)(\s|$)")
#: Quotes that only a CSV parser can read: around every cell of a row, or around a line break.
_CSV_QUOTING = re.compile(
    r'^"[^"\t\n]*"\t"[^"\t\n]+"(?![^\t\n])|\t"[^"\t\n]+\n[^\t]*"(?![^\t\n])', re.MULTILINE
)
_BARE_QUOTE = re.compile(r'(?<![^\t\n])"(?![^\t\n])')


class Table:
    """A table's dialect, header and columns, inferred from the start of `source`."""

    def __init__(self, source: Source, delimiters: str) -> None:
        self.source, self.markup = source, Markup(source.head)
        self.header = _find_header(source, delimiters)
        self.dialect = self._detect_dialect(delimiters)
        self.skipped_lines = self.header.line if self.header else 0
        self.width = self.header.width if self.header else 0
        self._take_sample()
        self.width = self.width or self._get_usual_width()
        self._take_sample()
        if not self.header:
            self.skipped_lines = self._find_title_end()
        elif self.tokens and headers.is_second_header([cells for _, cells in self.tokens]):
            self.skipped_lines = self.tokens[0][0]
        self._take_sample()
        rows = [cells for _, cells in self.tokens if len(cells) > 1 or self.width == 1] or [[]]
        self.columns = [[row[i].strip() if i < len(row) else "" for row in rows] for i in range(self.width)]
        self.first_line = self.tokens[0][0] if self.tokens else 1

    def read(self) -> Iterator[Sentence]:
        """Yield the sentences, and set `source.layout`."""
        source, header, layout = self.source, self.header, self._get_layout()
        is_marked = self.markup.marks_sentences or any(is_marker(cells, layout) for _, cells in self.tokens)
        ids, ids_rule = (IdColumns(), False) if self.markup.marks_sentences else self._find_ids(layout)
        rows = self._iter_rows(source.iter_lines())
        if header or ids != IdColumns():
            rows = self._check_rows(rows, layout, drop_blanks=ids_rule)
        if header and ids.sentences and header.find_columns(headers.SENTENCE_NAMES):
            for position in header.find_columns(headers.POSITION_NAMES)[:1]:
                rows = ids.restore_order(rows, position, is_sequential=self._is_own_csv())
                layout = replace(layout, is_ordered=False)
        source.layout = layout
        if ids != IdColumns():
            rows = ids.add_breaks(rows)
        is_short = len(self.tokens) <= _MAX_SINGLE_SENTENCE_ROWS
        is_one_sentence = is_short and re.search(r"\S\n\n\Z", source.head)
        if not (is_marked or ids_rule or self._count_blank_rows() or is_one_sentence):
            rows = add_punctuation_breaks(rows, layout)
        elif not (header or ids != IdColumns() or self.dialect.is_quoted or layout.tags[1:]):
            return read_rows(self._iter_runs(layout), layout)
        return read_rows(rows, layout)

    def _iter_runs(self, layout: Layout) -> Iterator[Row | tuple[int, Run]]:
        """Yield what `_iter_rows` would, but split each sentence of plain rows in bulk, for speed."""
        delimiter, width, cell = self.dialect.delimiter, self.width, r'(?:[^\s<&"]++|")'
        row = f"{cell}(?:{delimiter}{cell}){{{width - 1}}}"
        is_plain = re.compile(rf"(?![#%]){row}(?:\n{row})*+").fullmatch
        for line, segment in resegment(self.source.blocks, max_size=MAX_ROW_CHARACTERS):
            for index, text in enumerate(normalize_newlines(segment).removesuffix("\n").split("\n\n")):
                if index:
                    yield line, BREAK
                is_bulk = line > self.skipped_lines and "-DOCSTART-" not in text and is_plain(text)
                if is_bulk and MARKERS.isdisjoint(cells := text.replace("\n", delimiter).split(delimiter)):
                    tags = map(intern, cells[layout.tags[0] :: width]) if layout.tags else repeat(UNTAGGED)
                    yield line, Run(zip(map(intern, cells[layout.word :: width]), tags), len(cells) // width)
                else:
                    yield from self._iter_rows(enumerate(text.split("\n"), line))
                line += text.count("\n") + 2

    def _detect_dialect(self, delimiters: str) -> Dialect:
        head = self.source.head
        delimiter = self.header.delimiter if self.header else max(delimiters, key=head[:10_000].count)
        if delimiter != "\t":
            return SPACES if delimiter == " " else Dialect(delimiter, is_quoted=True)
        if self.markup.is_present:
            return TABS
        if _CSV_QUOTING.search(head) and not _BARE_QUOTE.search(head):
            return Dialect("\t", is_quoted=True)
        rows = [line.strip().split("\t") for line in head[:10_000].split("\n")[:-1] if "\t" in line.strip()]
        is_aligned = len({len(row) - row.count("") for row in rows}) == 1 < len(set(map(len, rows)))
        has_blank_tags = re.search(r"^[^\t\n]+\t_?$", head, re.MULTILINE)
        return Dialect("\t", is_aligned=is_aligned and not (self.header or has_blank_tags))  # As in TnT.

    def _take_sample(self) -> None:
        lines = enumerate(self.source.head.split("\n"), 1)
        self.rows = list(islice(self._iter_rows(lines), _SAMPLE_ROWS))
        self.tokens = [(line, cells) for line, cells in self.rows if isinstance(cells, list)]

    def _iter_rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        """Split lines into cells. Drop the title, the header, and comments above a sentence."""
        dialect, skipped_lines = self.dialect, self.skipped_lines
        records = _iter_csv(lines, dialect) if dialect.is_quoted else self.markup.iter_content(lines)
        is_plain, is_above_sentence = dialect == TABS, True
        for line, record in records:
            if line <= skipped_lines:
                continue
            if isinstance(record, str):
                record = record.split("\t") if is_plain else dialect.split(record)
            if isinstance(record, Break):
                is_above_sentence = True
            elif record[0][:1] in "-E#%":  # Tested first, for speed.
                if record[0].startswith("-DOCSTART-"):
                    record, is_above_sentence = Break(f"line {line}"), True
                elif record == ["EOS"] and self.width > 1:
                    record, is_above_sentence = BREAK, True
                elif is_above_sentence and self._is_comment(record):
                    if not re.match(r"# ?newdoc", dialect.delimiter.join(record)):
                        continue
                    record = Break(f"line {line}")
                else:
                    is_above_sentence = False
            else:
                is_above_sentence = False
            yield line, record

    def _is_comment(self, cells: list[str]) -> bool:
        """`#` is also a word."""
        text, fits = self.dialect.delimiter.join(cells), len(cells) == self.width > 1
        if _METADATA.match(text) and (self.dialect == SPACES or not fits):
            return True
        is_word = cells[:2] == ["#", "#"] or (text == "#" and self.source.tags != "required")
        return bool(self.width and _COMMENT.match(text)) and not (fits or is_word)

    def _get_usual_width(self) -> int:
        """Count the columns that most rows reach, if only with blank cells, and that some row fills."""
        rows = [cells for _, cells in self.tokens if cells != ["EOS"]] or [["_"]]
        rows = [row for row in rows if not row[0].startswith(("#", "%%"))] or rows
        usual = Counter(map(len, rows)).most_common(1)[0][0]
        filled = max(i for row in rows if len(row) == usual for i, cell in enumerate(row, 1) if cell.strip())
        return max(filled, 1 if self.source.tags == "ignored" else 2)

    def _find_title_end(self) -> int:
        """Return the last line of a title, or 0. Its rows have one cell, like an untagged word's."""
        is_single = [sum(map(bool, map(str.strip, cells))) == 1 for _, cells in self.tokens]
        title = [row for row, _ in zip(self.tokens, takewhile(bool, is_single))]
        if not 0 < len(title) < min(len(self.tokens), _MAX_TITLE_ROWS + 1):
            return 0
        is_set_off, is_unique = (title[-1][0] + 1, BREAK) in self.rows, sum(is_single) == len(title)
        has_spaces = all(" " in "".join(cells).strip() for _, cells in title)
        is_title = has_spaces + is_set_off + is_unique > 1 and (has_spaces or len(title) == 1)
        return title[-1][0] if is_title else 0

    def _count_blank_rows(self) -> int:
        """Count the gaps between the sample's tokens that have a blank row and no markup."""
        rows = (cells for line, cells in self.rows if self.tokens and line <= self.tokens[-1][0])
        runs = [list(run) for _, run in groupby(rows, lambda cells: isinstance(cells, Break))]
        return sum(BREAK in run and MARKUP_BREAK not in run for run in runs[1:])

    def _is_own_csv(self) -> bool:
        names = set(self.header.names if self.header else ())
        has_own_columns = names >= {"word", "tag"} and len(names & _OWN_COLUMNS) > 1
        return has_own_columns or names >= {"sentence", "position"}

    def _get_layout(self) -> Layout:
        source, dialect, header = self.source, self.dialect, self.header
        layout = self._select_by_name(header) if header else self._select_by_content()
        is_vertical = source.suffix in _VERTICAL_SUFFIXES or source.format == "vertical"
        is_xml = dialect.delimiter == "\t" and (self.markup.is_present or is_vertical)
        decode = unescape_entities if is_xml else None if dialect.is_quoted else unquote_tsv_cell
        is_escaped = self._is_own_csv() or dialect.delimiter in ",;|"
        # Editors drop the tabs at the end of a line, and with them any blank cells.
        min_width = max([layout.word, *layout.tags[: source.tags == "required"]]) + 1
        if source.tags == "required" and dialect.delimiter != "\t":
            min_width = len(header.names) if header else self.width
        if self._is_own_csv():
            decode = unescape_csv_formula if dialect.is_quoted else _decode_own_tsv_cell
        return replace(
            layout,
            is_ragged=is_xml or (source.tags != "required" and dialect.delimiter == "\t"),
            min_width=min_width,
            decode_word=None if dialect == SPACES else decode,
            decode_tag=decode or (unescape_csv_formula if is_escaped else None),
            dialect=dialect,
            encode_tag=escape_csv_formula if is_escaped else str,
            marker_tags=MARKERS | self._find_marker_tags(layout),
            is_extensible=True,
            header_line=header.line if header else 0,
        )

    def _find_marker_tags(self, layout: Layout) -> set[str]:
        """Return the placeholders, such as `O`, that several rows like `EOS` have and no word has."""
        pairs = list(zip(self.columns[layout.word], self.columns[layout.tags[0]])) if layout.tags else []
        counts = Counter(tag for word, tag in pairs if word in MARKERS and tag in PLACEHOLDERS)
        word_tags = {tag for word, tag in pairs if word not in MARKERS}
        return {tag for tag in counts if counts[tag] > 1} - word_tags

    def _select_by_name(self, header: headers.Header) -> Layout:
        def find_name(usual_names: tuple[str, ...]) -> str:
            indices = header.find_columns(usual_names) or [0]  # `pos` may stand for a position.
            return header.names[
                min(indices, key=lambda i: classify_column(self.columns[i]) is Kind.POSITIONS)
            ]

        options, is_untagged = self.source.columns, self.source.tags == "ignored"
        layout = Layout((*header.names, *[""] * (self.width - len(header.names))))
        if options.tags is None and not header.find_columns(headers.TAG_NAMES):
            if self.source.tags == "required":
                names = ", ".join(filter(None, header.names))
                raise ParseError(header.line, f"no column is named as tags. Set `tags`: {names}")
            layout = layout.select(options, find_name(headers.WORD_NAMES), None)
            return replace(layout, new_column=layout.word + 1)
        layout = layout.select(options, find_name(headers.WORD_NAMES), find_name(headers.TAG_NAMES))
        for name in (layout.names[i] for i in (layout.word, *layout.tags)):
            if name and header.names.count(name) > 1 and not str(options.tags).isdigit():
                raise ParseError(header.line, f"two columns are named {name!r}. Choose by number")
        tags = self.columns[layout.tags[0]]
        if options.tags is None and kinds.starts_with_name(tags):
            cause = "this seems to be a second header. Remove it or, if it is a token, set `tags`"
            raise ParseError(self.first_line, cause)
        return replace(layout, new_column=layout.tags[0]) if is_untagged and set(tags) - {*BLANKS} else layout

    def find_word_column(self) -> int:
        """Return the index of the words: by name, else the first column that does not number the rows."""
        if self.header:
            return self._select_by_name(self.header).word
        is_untagged = self.source.tags == "ignored"
        if is_untagged and self.source.format == "vertical":
            return 0
        last = self.width - (1 if is_untagged else 2)
        # Where a header cannot be an error, it must not hide a column of IDs.
        columns = (column[is_untagged and len(column) > 3 :] for column in self.columns[:last])
        return next((i for i, c in enumerate(columns) if classify_column(c) not in kinds.STRUCTURE), last)

    def _select_by_content(self) -> Layout:
        """Take the first two columns that are not IDs as words and tags, unless the content disagrees."""
        options, layout, first = self.source.columns, Layout(("",) * self.width), self.find_word_column()
        requested = [str(column).partition("+")[0].strip() for column in (options.words, options.tags)]
        word, tag = (int(n) - 1 if n in map(str, range(1, self.width + 1)) else None for n in requested)
        word = first if word is None else word
        if self.source.tags == "ignored":
            return replace(layout.select(options, str(word + 1), None), new_column=word + 1)
        if tag is None:
            tag = first + (word == first)
            if kinds.starts_with_name(self.columns[tag], expected=self.dialect.delimiter not in "\t "):
                raise ParseError(self.first_line, f"no header names the words and the tags. {_ADVICE}")
            if cause := kinds.check_columns(self.columns, word, tag):
                raise ParseError(self.first_line, f"{cause}. {_ADVICE}")
        names = tuple("word" if i == word else "xpos" if i == tag else "" for i in range(self.width))
        return Layout(names).select(options, str(word + 1), names[tag])

    def _find_ids(self, layout: Layout) -> tuple[IdColumns, bool]:
        """Find the ID columns. Also return whether they alone delimit sentences, overriding blank rows."""
        header = self.header
        documents = header.find_columns(headers.DOCUMENT_NAMES)[:1] if header else None
        if header and (sentences := header.find_columns(headers.SENTENCE_NAMES)[:1]):
            if self.tokens and not self.columns[sentences[0]][0]:
                cause = f"the first row has no value in {header.names[sentences[0]]!r}"
                raise ParseError(self.first_line, cause)
            return IdColumns(documents or [], sentences), True
        ids = IdColumns.detect(self.columns, layout.word, layout.tags[:1])
        ids.documents = ids.documents if documents is None else documents
        count = ids.boundary_count
        if count and self._count_blank_rows() <= max(count > 1, count // 10):
            return ids, True
        return IdColumns(ids.documents, [], [i for i in ids.positions if i < layout.word]), False

    def _check_rows(self, rows: Iterable[Row], layout: Layout, drop_blanks: bool) -> Iterator[Row]:
        word, tag, width = layout.word, (layout.tags or [layout.word - 1])[0], self.width
        word_name = layout.names[word] if self.header and width > 1 else None
        for line, cells in rows:
            if isinstance(cells, list):
                if len(cells) != width:
                    cells = layout.pad(line, cells)
                is_header = cells[word].strip() == word_name and cells[tag].strip() == layout.names[tag]
                if is_header and not any(map(str.isdecimal, cells)):
                    continue  # The header again, where two tables were concatenated.
                if " " in cells[tag] and cells[word].strip().count(" ") == cells[tag].strip().count(" ") > 1:
                    raise ParseError(line, "the row holds a whole sentence. Give each token its own row")
            elif drop_blanks and cells == BREAK:
                continue
            yield line, cells


def _find_header(source: Source, delimiters: str) -> headers.Header | None:
    name, needs_tags = source.head.partition("\n")[0].strip(), source.tags == "required"
    is_spreadsheet = source.suffix in (".csv", ".tsv", ".xlsx", ".parquet")
    if is_spreadsheet and not needs_tags and "\t" in delimiters and name.lower() in headers.WORD_NAMES:
        return headers.Header(1, "," if source.suffix == ".csv" else "\t", [name], 1)
    return headers.find_header(source.head, delimiters, source.columns, needs_tags)


def _decode_own_tsv_cell(cell: str) -> str:
    return unescape_csv_formula(unquote_tsv_cell(cell))


def _iter_csv(lines: Iterable[tuple[int, str]], dialect: Dialect) -> Iterator[Row]:
    line, reader = 1, dialect.parse_csv(text + "\n" for _, text in lines)
    try:
        for cells in reader:
            yield line, cells if "".join(cells).strip() else BREAK
            line = reader.line_num + 1  # type: ignore[attr-defined]
    except csv.Error as error:
        raise ParseError(line, f"the row is not valid CSV ({error})") from None


def _match(source: Source, name: str) -> int:
    """Score the content as the table format `name`."""
    lines = [line for line in source.sample if line[0] != "#" and line != "EOS"] or source.sample
    has_tabs = 2 * sum("\t" in line for line in lines) >= max(1, len(lines))
    delimiters = {"csv": ",;|", "columns": " "}.get(name, "\t")
    header = _find_header(source, delimiters)
    if name == "csv":
        has_shape = any(2 * sum(mark in line for line in lines) > len(lines) for mark in delimiters)
        has_shape = has_shape and (source.suffix == ".csv" or not has_tabs)
    elif name == "columns":  # Prose also has spaces, but not the same few on every line.
        widths = Counter(len(SPACES.split(line)) for line in lines)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        is_regular = count >= 0.65 * len(lines) and (count > 2 or width <= 3 or count > 1 == len(widths))
        has_shape, header = 2 <= width <= 20 and is_regular and not has_tabs, None
    else:
        is_list = source.tags != "required" and 4 * sum(" " in line for line in lines) < len(lines)
        has_shape = has_tabs or is_list
        is_vertical = source.suffix in _VERTICAL_SUFFIXES or Markup(source.head).is_present or not has_tabs
        if (name == "vertical") != (is_vertical and not (header and not has_tabs)):
            return Match.NONE
    if not (header or has_shape):
        return Match.NONE
    if source.tags == "ignored" or (name == "csv" and not header and source.suffix != ".csv"):
        try:
            table = Table(source, delimiters)
            words = table.columns[table.find_word_column()]
        except ParseError:
            return Match.NONE
        has_tags = len(words) > 2 and any(map(kinds.are_familiar_tags, table.columns[1:]))
        is_structured = has_tags or table.header or table.markup.marks_sentences
        is_candidate = table.tokens and (is_structured or (delimiters == "\t" and len(words) > 1))
        has_words = (
            are_words(words, None, max_prose=0.6) if is_structured else are_words(words, source.tokenize)
        )
        if not (is_candidate and has_words):
            return Match.NONE
    return Match.MARKED if header else Match.WEAK


def _read(source: Source, delimiters: str) -> Iterator[Sentence]:
    return Table(source, delimiters).read()


for _names, _delimiters, _suffixes in [
    (["tsv"], "\t", (".tsv",)),
    (["vertical"], "\t", _VERTICAL_SUFFIXES),
    (["csv"], _CSV_DELIMITERS, (".csv",)),
    (["columns", "conll2000", "conll2003"], " ", ()),
]:
    register(*_names, match=partial(_match, name=_names[0]), suffixes=_suffixes)(
        partial(_read, delimiters=_delimiters)
    )
