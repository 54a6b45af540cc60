"""Reading one file, in any format: whole, or as a stream of chunks."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from postag_lib.collector import collector_paused
from postag_lib.errors import CorpusError, InputError
from postag_lib.formats import conll, inline, json_lines, penn, table, text, treebanks, xml_tokens  # noqa: F401
from postag_lib.formats.base import (
    PLACEHOLDERS,
    ColumnOptions,
    ParseError,
    Sentence,
    check_words,
    wrap_parse_errors,
)
from postag_lib.formats.chunks import Chunk
from postag_lib.formats.containers import convert_records
from postag_lib.formats.registry import REGISTRY, TEXT_FORMATS, detect_format
from postag_lib.formats.row_chunks import iter_parsed_chunks
from postag_lib.formats.source import Source
from postag_lib.formats.streams import normalize_newlines, open_file
from postag_lib.sentences import MAX_TAGS, UNTAGGED, TaggedSentence, Words, words_of

FORMATS = tuple(REGISTRY)
text.register_text_formats()


def read_tagged(
    path: str | os.PathLike[str] | Any,
    *,
    tags: str | int | None = None,
    words: str | int | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> list[TaggedSentence]:
    """Read one file, or a `datasets.Dataset`, as a list of sentences, each a list of (word, tag) pairs.

    `tags` is `"upos"` (or `"coarse"`), `"xpos"` (or `"fine"`), `"morph"` for the default tag with its
    morphology, a column's name or number, or several joined by `+`. `words` is a column's name or number.
    `format` is one of `FORMATS`; by default it is detected. `encoding` is UTF-8 by default.
    """
    if not (isinstance(path, str | os.PathLike) or is_dataset(path)):
        raise InputError(f"read_tagged takes the path of a file, or a Dataset, not a {type(path).__name__}.")
    if not is_dataset(path) and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a long name.)
        raise CorpusError(
            f"{path} is a directory. read_tagged reads one file; load_corpus reads a directory."
        )
    return [*read_sentences(path, ColumnOptions(words, tags), format, encoding)]


def read_untagged(
    path: str | os.PathLike[str],
    tokenize: Callable[[str], list[Words]],
    *,
    words: str | int | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> list[Words]:
    """Read a file's words as `postag tag` does. `tokenize`, such as `Splitter.split`, segments raw text."""
    with _open(path, ColumnOptions(words), format, encoding, "ignored", tokenize) as source:
        return words_of(list(REGISTRY[detect_format(source)].read(source)))


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """Read a whole file as text, with LF for every line break."""
    with _open(path, encoding=encoding) as source:
        return normalize_newlines("".join(source.blocks))


def read_sentences(
    path: Any, columns: ColumnOptions, format: str | None = None, encoding: str | None = None
) -> list[Sentence]:
    """Read a whole file, or raise a `CorpusError` that names the file, the line and the cause."""
    with _open(path, columns, format, encoding) as source, collector_paused():
        read = REGISTRY[detect_format(source)].read
        return _validate(read(source) if source.head.strip() else (), source.name)


def iter_chunks(source: Source, format: str, splitter: Any, tag_columns: str) -> Iterator[Chunk]:
    """Cut `source` into one chunk or more, for a model with this `splitter` and these CoNLL-U columns."""
    if format in TEXT_FORMATS:
        return text.iter_text_chunks(source, format, splitter)
    if format in conll.COLUMNS:
        return conll.iter_conll_chunks(source, format, tag_columns)
    return iter_parsed_chunks(source, REGISTRY[format].read)


def is_dataset(value: Any) -> bool:
    """Return whether `value` is a Hugging Face `Dataset` or `IterableDataset`."""
    return hasattr(value, "features") and hasattr(value, "with_format")


@contextmanager
def _open(path: Any, *options: Any, **keywords: Any) -> Iterator[Source]:
    source = Source("Dataset" if is_dataset(path) else str(Path(path).expanduser()), *options, **keywords)
    with wrap_parse_errors(source.name):
        if is_dataset(path):
            features = path.features.to_dict() if path.features else {}
            yield source.open_text(convert_records(path.with_format(None), features))
            return
        try:
            stream = open_file(source.name)
        except OSError as error:
            raise CorpusError(f"Cannot read {source.name}: {error.strerror}.") from None
        with stream:
            yield source.open(stream)


def _validate(stream: Iterable[Sentence], file: str) -> list[Sentence]:
    """Reject what no format may hold: text past the limits, masked words, and placeholders for all tags."""
    sentences: list[Sentence] = []
    masked: list[Sentence] = []
    tagset: set[str] = set()
    for sentence in filter(None, stream):
        words, tags = zip(*sentence)
        check_words(sentence.lines[0], words)
        tagset.update(tags)
        if len(tagset) > MAX_TAGS:
            cause = f"there are more than {MAX_TAGS:,} distinct tags. The word and tag columns may be swapped"
            raise ParseError(sentence.lines[0], cause)
        if 2 * (words.count("_") + words.count("[WORD]")) > len(words) > 1:  # UD's mask, and OntoNotes'.
            masked.append(sentence)
        sentence.file = file
        sentences.append(sentence)
    if not sentences:
        raise ParseError(None, "there are no sentences")
    if 20 * sum(map(len, masked)) > sum(map(len, sentences)):
        cause = "the words are blanked out, as where the text has its own licence. Restore them first"
        raise ParseError(masked[0].lines[0], cause)
    if len(tagset - {UNTAGGED}) < 2 and tagset <= PLACEHOLDERS:
        value = "blank or `_`" if tagset == {UNTAGGED} else f"the placeholder `{min(tagset - {UNTAGGED})}`"
        cause = f"there are no tags: each is {value}. If they are in another column, such as xpos, set `tags`"
        raise ParseError(sentences[0].lines[0], cause)
    return sentences
