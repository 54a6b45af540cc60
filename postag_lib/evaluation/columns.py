"""List the tag columns of a file, and measure how well a column matches a tagset."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from postag_lib.errors import CorpusError
from postag_lib.sentences import UNTAGGED, TaggedSentence, sort_features

PREDICTED_COLUMN_NAMES = ("predicted", "prediction", "pred")
_NONEXISTENT_COLUMN = "\0"


class TagsetOverlap(NamedTuple):
    """How many of a column's tags are in a tagset."""

    shared_tag_count: int
    #: The fraction of the column's distinct tags, and of its tokens, that the tagset covers.
    type_coverage: float
    token_coverage: float


def measure_overlap(sentences: Iterable[TaggedSentence], tagset: Set[str]) -> TagsetOverlap:
    """Compare the tags of `sentences` with `tagset`, whose tags must have sorted features."""
    counts = Counter(sort_features(tag) for sentence in sentences for _, tag in sentence if tag != UNTAGGED)
    shared = counts.keys() & tagset
    token_coverage = sum(counts[tag] for tag in shared) / max(1, counts.total())
    return TagsetOverlap(len(shared), len(shared) / max(1, len(counts)), token_coverage)


def list_columns(read: Callable[[str], object]) -> list[str]:
    """Return one value of `tags` for each column that `read(tags)` accepts: its number, else its name."""
    names: list[str] = []
    try:
        read(_NONEXISTENT_COLUMN)
    except CorpusError as error:
        names = list(error.columns)
    return [name for name in names if name.isdecimal()] or names


def read_columns[Column, Data](
    read: Callable[[Column], Data], columns: Iterable[Column]
) -> Iterator[tuple[Column, Data]]:
    """Yield each of `columns` with `read(column)`. Skip those that are missing, blank or hold the words."""
    for column in columns:
        with suppress(CorpusError):
            yield column, read(column)
