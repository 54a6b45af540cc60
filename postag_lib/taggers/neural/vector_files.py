"""Files of word vectors, as words and a table. Only the binary formats need gensim."""

import codecs
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from postag_lib.corpora import cache_folder
from postag_lib.corpora.nltk_packages import package_folder
from postag_lib.errors import InputError, NotApplicableError
from postag_lib.files import replacing
from postag_lib.formats import open_file, strip_compression_suffix
from postag_lib.taggers.neural.frozen_vectors import KINDS
from postag_lib.taggers.neural.polyglot import read_polyglot

SAMPLE = "sample"
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


class WordTable(NamedTuple):
    """Row `i` of `vectors` is for word `index_to_key[i]`, as in gensim's `KeyedVectors`."""

    index_to_key: list[str]
    vectors: np.ndarray


def read_table(source: str | os.PathLike[str]) -> Any:
    """Return a `WordTable` or, for a fastText model, gensim's vectors with their sub-words."""
    if source == SAMPLE:
        return _read_sample()
    if not isinstance(source, str | os.PathLike) or not Path(source).expanduser().is_file():
        names = ", ".join(map(repr, (SAMPLE, *KINDS)))
        raise InputError(f"There is no file of word vectors at {source!r}. Give a path, or one of {names}.")
    try:
        table = _read_file(Path(source).expanduser().absolute())
    except NotApplicableError:
        raise
    except Exception as error:  # On a damaged file, gensim and pickle raise errors of every kind.
        raise InputError(f"Cannot read word vectors from {source}: {str(error)[:200]}.") from error
    if not table.vectors.size or not np.isfinite(table.vectors).all():
        raise InputError(f"Cannot read word vectors from {source}: numbers are missing or not finite.")
    return table


@contextmanager
def gensim_models() -> Iterator[Any]:
    """Give `gensim.models`, and meanwhile keep its running commentary out of the program's log."""
    if not find_spec("gensim"):
        raise NotApplicableError("These word vectors need gensim: conda install -c conda-forge gensim")
    from gensim import models

    log = logging.getLogger("gensim")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield models
    finally:
        log.setLevel(level)


def _read_file(path: Path) -> Any:
    if path.name.lower().endswith((".pkl", ".pickle", ".tar.bz2")):
        return WordTable(*read_polyglot(path))
    with open_file(path) as file:
        is_fasttext = file.read(4) == _FASTTEXT_MAGIC
    if not is_fasttext and strip_compression_suffix(path).suffix.lower() != ".bin":
        return _read_text(path)
    with gensim_models() as models:
        if is_fasttext:
            return models.fasttext.load_facebook_vectors(str(path))
        read = models.KeyedVectors.load_word2vec_format(str(path), binary=True)
    distinct = len(read.key_to_index)  # For each repeated word, gensim leaves an empty row at the end.
    return WordTable(read.index_to_key[:distinct], read.vectors[:distinct])


def _read_text(path: Path) -> WordTable:
    """Each line is a word and its numbers, after any line that counts both. Repeats of a word are dropped."""
    rows: dict[str, np.ndarray] = {}
    promised = found = size = 0
    with open_file(path) as file:
        for number, line in enumerate(file, 1):
            line = line.removeprefix(codecs.BOM_UTF8).rstrip()
            if not size and [field.isdigit() for field in line.split()] == [True, True]:
                promised, size = map(int, line.split())
            elif line:
                try:
                    word, numbers = _split(line, size)
                    size = size or len(numbers)
                    if not 0 < len(numbers) == size:
                        raise ValueError(f"expected a word and {size or 'some'} numbers")
                    rows.setdefault(word.decode(), np.array([*map(float, numbers)], np.float32))
                except ValueError as error:
                    raise ValueError(f"line {number:,}: {error}") from None
                found += 1
    if found < promised:
        raise ValueError(f"it is cut off after {found:,} of its {promised:,} words")
    return WordTable(list(rows), np.array(list(rows.values())))


def _split(line: bytes, size: int) -> tuple[bytes, list[bytes]]:
    """A tab ends the word. Otherwise it runs up to the numbers, and may hold spaces, as `. . .` does."""
    word, tab, rest = line.partition(b"\t")
    if tab:
        return word, rest.split()
    fields = line.split()
    first = max(1, len(fields) - size)
    while first > 1 and _is_number(fields[first - 1]):
        first -= 1
    return b" ".join(fields[:first]), fields[first:]


def _is_number(field: bytes) -> bool:
    with suppress(ValueError):
        float(field)
        return True
    return False


@lru_cache(maxsize=1)
def _read_sample() -> WordTable:
    quick_copy = cache_folder() / "word2vec_sample.npz"  # The text takes many times as long to parse.
    with suppress(Exception), np.load(quick_copy) as arrays:
        return WordTable(arrays["words"].tolist(), arrays["vectors"])
    table = read_table(package_folder("word2vec_sample") / "pruned.word2vec.txt")
    with suppress(OSError), replacing(quick_copy) as temporary, temporary.open("wb") as file:
        np.savez(file, words=table.index_to_key, vectors=table.vectors)
    return table
