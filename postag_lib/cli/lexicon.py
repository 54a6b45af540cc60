"""Read a `--lexicon` file: lines of a word and its tags, or a tagged file in any format."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from postag_lib.errors import CorpusError
from postag_lib.formats import ParseError, read_tagged, read_text, wrap_parse_errors
from postag_lib.sentences import UNTAGGED, sort_features

type _Entry = tuple[str, list[str]]


def read_lexicon(path: Path, tagset: Iterable[str], **reader_options: str | None) -> dict[str, list[str]]:
    """Return the tags that `path` lists for each word. `reader_options` are `read_tagged`'s.

    The file is a list of entries if its first line is a word and a tag of `tagset`. Any other first line,
    such as a header or a comment, makes it a tagged file.
    """
    lines = _parse_lines(path, reader_options.get("encoding"))
    first_entry = None
    with suppress(CorpusError):
        if (first_entry := next(lines, None)) is None:
            return {}
    entries: Iterable[_Entry] = chain([first_entry], lines) if first_entry else []
    if not first_entry or sort_features(first_entry[1][0]) not in set(map(sort_features, tagset)):
        try:
            entries = _read_tagged_file(path, reader_options)
        except CorpusError:
            if not first_entry:  # Otherwise `with_lexicon` reports the unknown tag.
                raise
    lexicon: dict[str, list[str]] = {}
    for word, tags in entries:
        lexicon.setdefault(word, []).extend(tags)
    return lexicon


def _parse_lines(path: Path, encoding: str | None) -> Iterator[_Entry]:
    """Yield the word and the tags of each line. A word that has spaces must be followed by a tab."""
    with wrap_parse_errors(path):
        for line_number, line in enumerate(map(str.strip, read_text(path, encoding).split("\n")), 1):
            if line:
                word, *tags = re.split("\t" if "\t" in line else " ", line, maxsplit=1)
                if not tags:
                    raise ParseError(line_number, f"the word {word!r} has no tag")
                yield word.strip(), tags[0].split()


def _read_tagged_file(path: Path, reader_options: dict[str, str | None]) -> list[_Entry]:
    """The column options describe the corpus, so they apply only if they also fit `path`."""
    try:
        sentences = read_tagged(path, **reader_options | {"format": None})
    except CorpusError:
        sentences = read_tagged(path, encoding=reader_options.get("encoding"))
    return [(word, tags.split()) for word, tags in chain.from_iterable(sentences) if tags != UNTAGGED]
