"""Compressed files, and text that is decoded in blocks so that memory does not grow with the input."""

import bz2
import codecs
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from pathlib import Path
from typing import Any, BinaryIO

from postag_lib.errors import InputError
from postag_lib.formats.base import ParseError

BLOCK_BYTES = 1 << 18
MAX_SENTENCE_CHARACTERS = 1 << 24
BOM = "\ufeff"
#: What a file from `open_file` may raise.
READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError)
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_XML_ENCODING = re.compile(rb"""(?:\xff\xfe|\xfe\xff)?<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")


def open_file(path: str | os.PathLike[str], mode: str = "rb") -> BinaryIO:
    """Open a file in binary mode. It is compressed if its name ends in .gz, .bz2, .xz or .zst."""
    return _OPENERS.get(Path(path).suffix.lower(), open)(path, mode)


def strip_compression_suffix(path: Path) -> Path:
    """Return `a.tsv` for `a.tsv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def iter_bytes(stream: BinaryIO, on_read: Callable[[int], None]) -> Iterator[bytes]:
    """Yield a stream's blocks, and pass the size of each to `on_read`."""
    try:
        while block := stream.read(BLOCK_BYTES):
            yield block
            on_read(len(block))
    except READ_ERRORS as error:
        raise ParseError(None, f"it cannot be read ({error})") from None


def resolve_encoding(encoding: str | None, prefix: bytes) -> str:
    """Return `encoding`, else the one in the XML declaration of `prefix`, else UTF-8."""
    declaration = None if encoding else _XML_ENCODING.match(prefix[:400].replace(b"\0", b""))
    encoding = declaration[1].decode() if declaration else encoding or "utf-8"
    try:
        "a".encode(encoding)
    except LookupError, TypeError, ValueError:
        if declaration:
            raise ParseError(1, "the XML's encoding is unknown. Set `encoding`") from None
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, latin-1 or cp1252.") from None
    return encoding


def decode(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Decode blocks of bytes. An error names its line."""
    line = 1
    cause = f"this is not {encoding.upper()} text. Set `encoding`, for example to cp1252, latin-1 or utf-16"
    try:
        for text in codecs.iterdecode(blocks, encoding):
            if "\0" in text:
                raise ParseError(line + text.count("\n", 0, text.index("\0")), cause)
            yield text
            line += text.count("\n")
    except UnicodeError as error:
        decoded = getattr(error, "object", b"")[: getattr(error, "start", 0)]
        raise ParseError(line + decoded.count(b"\n"), cause) from None


def normalize_newlines(text: str) -> str:
    """Replace CRLF and CR with LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def find_line_end(block: str) -> int:
    """Return the offset after the last line break. A final CR may be half of a CRLF, so it is excluded."""
    return max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1


def resegment(
    blocks: Iterable[str], find_end: Callable[[str], int] = find_line_end, max_size: int | None = None
) -> Iterator[tuple[int, str]]:
    """Cut text at `find_end(block)`, where that is not 0. Yield each segment's first line number and text."""
    pending: list[str] = []
    line, size, max_size = 1, 0, max_size or MAX_SENTENCE_CHARACTERS
    for block in blocks:
        if end := find_end(block):
            text = "".join([*pending, block[:end]])
            yield line, text
            line += normalize_newlines(text).count("\n")
            pending, size = [], 0
        pending.append(block[end:])
        if (size := size + len(pending[-1])) > max_size:
            cause = f"this line or sentence is past the limit of {max_size:,} characters"
            raise ParseError(line, f"{cause}. Are the breaks missing?")
    yield line, "".join(pending)
