"""Chunks of a file with one token on each row. Rewriting one keeps its other columns and lines."""

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat

from postag_lib.formats.base import ParseError, Sentence, check_words
from postag_lib.formats.chunks import OwnFormat, SentenceChunk, Surface, Tagging
from postag_lib.formats.header import DECLARATION
from postag_lib.formats.registry import Reader
from postag_lib.formats.rows import Layout
from postag_lib.formats.source import Source
from postag_lib.formats.spreadsheets import format_tsv_row
from postag_lib.formats.streams import resegment
from postag_lib.sentences import UNTAGGED

CHUNK_TOKENS = 50_000
_BLANK_ROW = ",;| \t\r\n"
_GLUE = "<g/>"  # No space separates the tokens on its two sides.


@dataclass(kw_only=True)
class RowChunk(SentenceChunk):
    """`lines` are the input's, with their line breaks. `rows` has each word's index in them."""

    lines: list[str]
    rows: list[int]
    layout: Layout
    drops_columns: bool = False

    @property
    def _is_vertical(self) -> bool:
        """Whether `rewrite` gives plain TSV, with one blank line after each sentence."""
        layout = self.layout
        return layout.new_column is not None and not layout.header_line and layout.dialect.delimiter == "\t"

    def get_own_format(self, requested: str | None) -> OwnFormat:
        name = {"\t": "tsv", " ": ""}.get(self.layout.dialect.delimiter, "csv")
        if requested == "tsv" != name and self.layout.is_extensible:
            return OwnFormat("tsv", is_verbatim=False)
        return OwnFormat(name, not self._is_vertical)

    def _split(self, row: int) -> list[str]:
        dialect = self.layout.dialect
        if dialect.is_quoted:
            return next(dialect.parse_csv(map(self.lines.__getitem__, range(row, len(self.lines)))))
        return dialect.split(self.lines[row].rstrip("\r\n"))

    def _get_other_columns(self) -> list[int]:
        layout = self.layout
        used = {layout.word, *(layout.tags[:1] if layout.new_column is None else ())}
        return [i for i in range(len(layout.names)) if i not in used and not self.drops_columns]

    def get_columns(self, tagging: Tagging) -> dict[str, list]:
        layout = self.layout
        if not layout.header_line:
            return {}
        rows = [self._split(row) + [""] * len(layout.names) for row in self.rows]
        decode, columns = layout.decode_word or str, dict[str, list]()
        for i in self._get_other_columns():
            name = layout.names[i] or f"column{i + 1}"
            name = f"original_{name}" if i in layout.tags[:1] else name
            while name in ("word", "tag", "tokens", "tags", *columns):
                name = f"original_{name}"
            columns[name] = [decode(cells[i]) for cells in rows]
        return columns

    def get_surface(self) -> Surface:
        surface, layout, others = super().get_surface(), self.layout, self._get_other_columns()
        indices, header = {row: i for i, row in enumerate(self.rows)}, layout.header_line - self.line
        for row, next_row in pairwise([-1, *sorted(indices), len(self.lines)] if indices else ()):
            cells = self._split(row) if row >= 0 else []
            rows = range(row + 1 + "".join(cells).count("\n"), next_row)
            markup = [self.lines[i].strip() for i in rows if i != header and self.lines[i].strip(_BLANK_ROW)]
            cells = [cell for i, cell in enumerate(cells) if i in others or i >= len(layout.names)]
            columns = "" if layout.header_line or self.drops_columns else "\t".join(cells).rstrip("\t")
            index, side = (indices[row], "After") if row >= 0 else (indices[next_row], "Before")
            for name, value in {"Columns": columns, f"Markup{side}": "\n".join(markup)}.items():
                if value:
                    surface.attributes.setdefault(index, {})[name] = value
            if row >= 0 and _GLUE in markup:
                surface.spaces[index] = ""
        return surface

    def _edit(self, cells: list[str], tag: str | None, confidence: str | None) -> list[str]:
        """Set a row's tag and confidence, where they are not None."""
        layout = self.layout
        column = layout.tags[0] if layout.new_column is None else layout.new_column
        old_confidence = layout.names.index("confidence") if "confidence" in layout.names else -1
        cells = cells[:1] if self.drops_columns else cells
        cells += [""] * (max(column + (layout.new_column is None), old_confidence + 1) - len(cells))
        if confidence and old_confidence >= 0:
            cells[old_confidence] = confidence
        if tag:
            cells[column : column + (layout.new_column is None)] = [tag]
        if confidence and old_confidence < 0:
            cells.insert(column + 1, confidence)
        return cells

    def rewrite(self, tagging: Tagging, format: str | None) -> bytes:
        layout, lines, is_vertical = self.layout, list(self.lines), self._is_vertical
        if (has_confidence := tagging.confidence is not None) and not layout.is_extensible:
            raise ParseError(None, "only this format's tags change. For confidence, add --json or --to csv")
        is_converted = format == "tsv" and layout.dialect.delimiter != "\t"

        def write(row: int, cells: list[str]) -> None:
            last = row + "".join(self._split(row)).count("\n") if layout.dialect.is_quoted else row
            end = "\n" if is_vertical else self.lines[last][len(self.lines[last].rstrip("\r\n")) :]
            text = format_tsv_row(cells) if is_converted else layout.dialect.join(cells)
            lines[row : last + 1] = [text + end] + [""] * (last - row)

        if is_vertical:
            lines = [line and line + "\n" for line in (line.strip(" \t\r\n") for line in lines)]
        elif is_converted:
            lines = [line if line.strip(_BLANK_ROW) else "\n" for line in lines]
        has_new_column = layout.new_column is not None
        if (row := layout.header_line - self.line) >= 0 and (
            has_confidence or has_new_column or is_converted
        ):
            names, name = list(layout.names), "tag" if has_new_column else None
            if has_new_column and layout.tags:
                name, names[layout.tags[0]] = names[layout.tags[0]], f"original_{names[layout.tags[0]]}"
            names = self._edit(names, name, "confidence" * has_confidence)
            is_declaration = DECLARATION.fullmatch(lines[row])
            write(
                row, [f"<!-- #vrt positional-attributes: {' '.join(names)} -->"] if is_declaration else names
            )
        confidences = repeat(None) if tagging.confidence is None else map("{:.4f}".format, tagging.confidence)
        is_plain = is_vertical and not (has_confidence or layout.word or self.drops_columns)
        for row, old, tag, confidence in zip(self.rows, self.get_tags(), tagging.tags, confidences):
            if is_plain:  # The common case, for speed.
                word, tab, rest = lines[row][:-1].partition("\t")
                lines[row] = f"{word}\t{tag}{tab}{rest}\n"
            elif (is_new := old == UNTAGGED or not tagging.is_fill) or confidence or is_converted:
                new_tag = layout.encode_tag(tag) if is_new else None
                new_tag = tag if is_converted and not layout.decode_word else new_tag  # TSV has no escapes.
                write(row, self._edit(self._split(row), new_tag, confidence))
        for _, end in self.bounds if is_vertical else ():
            row = self.rows[end - 1]
            while row + 1 < len(lines) and lines[row + 1].startswith("</") and "\t" not in lines[row + 1]:
                row += 1
            lines[row] += "\n"
        return "".join(lines).encode()


def iter_parsed_chunks(source: Source, read: Reader) -> Iterator[SentenceChunk]:
    """Group a reader's sentences into chunks, with their lines if the reader sets `source.layout`."""
    consumed: deque[str] = deque()  # The blocks that the reader has taken, until they are split into lines.
    source.blocks = (consumed.append(block) or block for block in source.blocks)  # type: ignore[func-returns-value]
    sentences, layout = read(source), source.layout
    consumed = consumed if layout else deque(maxlen=0)
    blocks = iter(lambda: consumed.popleft() if consumed else None, None)
    lines = chain.from_iterable(io.StringIO(text, newline="") for _, text in resegment(blocks))
    batch: list = []
    first_line, token_count = 1, 0
    sentence: Sentence | None
    for sentence in chain(sentences, [None]):
        if sentence is None or (token_count >= CHUNK_TOKENS and (not layout or layout.is_ordered)):
            chunk = SentenceChunk(file=source.name, line=first_line, tagged=batch)
            own = list(islice(lines, sentence.lines[0] - first_line if layout and sentence else None))
            # A mere list of words has nothing else to keep, and the TSV writer is faster.
            is_list = len(own) == token_count + own.count("\n") and not re.search(r"\t|&\w+;", "".join(own))
            if layout and not (is_list and layout.names == ("",) and layout.dialect.delimiter == "\t"):
                rows = [line - first_line for tagged in batch for line in tagged.lines]
                drops = source.format == "vertical" and layout.new_column == 1 > layout.header_line
                chunk = RowChunk(**vars(chunk), lines=own, rows=rows, layout=layout, drops_columns=drops)
            yield chunk
            first_line += len(own)
            batch, token_count = [], 0
        if sentence:
            check_words(sentence.lines[0], next(zip(*sentence)))
            batch.append(sentence)
            token_count += len(sentence)
