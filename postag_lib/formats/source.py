"""An open input: a sample of its start for format detection, and all of its text as a stream."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal, Self

from postag_lib.formats import containers, markup, streams
from postag_lib.formats.base import ColumnOptions
from postag_lib.formats.rows import Layout
from postag_lib.sentences import Words

HEAD_CHARACTERS, _SAMPLE_CHARACTERS = 50_000, 5_000
MAX_ROW_CHARACTERS = 1 << 20


@dataclass
class Source:
    """The input and the options for reading it. Call `open` or `open_text`, then one reader."""

    name: str
    columns: ColumnOptions = ColumnOptions()
    format: str | None = None
    encoding: str | None = None
    #: What the caller needs: tags; the tags that exist, to fill in the rest; or only the words.
    tags: Literal["required", "partial", "ignored"] = "required"
    #: Segments raw text into sentences of words.
    tokenize: Callable[[str], list[Words]] | None = None
    #: The text as decoded, without its byte-order mark.
    blocks: Iterator[str] = field(init=False)
    #: Its start, with LF for every line break.
    head: str = field(init=False)
    has_bom: bool = field(init=False)
    #: Set by a reader that finds one token on each row, so that the file can be rewritten.
    layout: Layout | None = None

    def open(self, stream: BinaryIO, on_read: Callable[[int], None] = lambda _: None) -> Self:
        """Start to read `stream`. `on_read` receives the size of each block."""
        blocks = streams.iter_bytes(stream, on_read)
        first = next(blocks, b"")
        self.encoding = streams.resolve_encoding(self.encoding, first)
        if convert := containers.get_converter(first, self.suffix):
            self.encoding = "utf-8"
            return self.open_text(convert(BytesIO(b"".join([first, *blocks])), self.columns))
        return self.open_text(streams.decode(chain([first], blocks), self.encoding))

    def open_text(self, blocks: Iterable[str]) -> Self:
        """Start to read text that is already decoded."""
        blocks, start = iter(blocks), ""
        for block in blocks:
            start += block
            if len(start.lstrip()) > HEAD_CHARACTERS or len(start) > streams.MAX_SENTENCE_CHARACTERS:
                break
        self.has_bom, start = start.startswith(streams.BOM), start.removeprefix(streams.BOM)
        self.blocks = chain(iter([start]), blocks)
        head = start[: len(start) - len(start.lstrip()) + HEAD_CHARACTERS]
        if len(head) < len(start):
            head = head[: streams.find_line_end(head.rstrip()) or None].rstrip() or head
        self.head = streams.normalize_newlines(head)
        return self

    @cached_property
    def suffix(self) -> str:
        return streams.strip_compression_suffix(Path(self.name)).suffix.lower()

    @cached_property
    def sample(self) -> list[str]:
        """The first lines of `head` that are not blank, markup or a treebank's comments."""
        sample, size = [], 0
        for line in markup.unwrap_sentences(self.head).split("\n"):
            if line.strip() and not (markup.classify(line) or line.startswith(("*x*", "%% "))):
                sample.append(line.strip(" "))
                if (size := size + len(line) * (line[0] != "#")) > _SAMPLE_CHARACTERS:
                    break
        return sample

    def iter_lines(self, max_size: int | None = MAX_ROW_CHARACTERS) -> Iterator[tuple[int, str]]:
        """Yield each line's number and text. Unlike `str.splitlines`, split only at LF and CR."""
        return chain.from_iterable(
            enumerate(streams.normalize_newlines(text).removesuffix("\n").split("\n"), line)
            for line, text in streams.resegment(self.blocks, max_size=max_size)
        )
