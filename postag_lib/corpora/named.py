"""The corpora that have names, and `load_corpus`."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from postag_lib.corpora.corpus import Corpus
from postag_lib.corpora.folders import corpus_folders
from postag_lib.corpora.nltk_packages import package_folder
from postag_lib.corpora.paths import load_files, load_path, read_documents
from postag_lib.corpora.splits import split_up
from postag_lib.corpora.ud import treebank_folder
from postag_lib.errors import CorpusError, unknown_name
from postag_lib.formats.base import ColumnOptions, Sentence
from postag_lib.formats.reading import is_dataset, read_sentences
from postag_lib.formats.streams import strip_compression_suffix

_TIGER_URL = "https://www.ims.uni-stuttgart.de/en/research/resources/corpora/tiger/"


def _tiger_file() -> Path:
    for folder in corpus_folders():
        for pattern in ("[Tt][Ii][Gg][Ee][Rr]*", "[Tt][Ii][Gg][Ee][Rr]*/*"):
            if files := [file for file in folder.glob(pattern) if file.suffix in (".xml", ".conll09")]:
                return max(files)
    raise CorpusError(
        f"Tiger is licensed to each user, so it cannot be downloaded for you. Get it from {_TIGER_URL} and "
        "pass the path of its TIGER-XML or CoNLL-2009 file, or put that file in the folder POSTAG_CORPORA."
    )


#: How to find each corpus, and its tag column.
_NAMED: dict[str, tuple[Callable[[], Path], str | None]] = {
    "penn": (lambda: package_folder("treebank") / "combined", None),
    "brown": (lambda: package_folder("brown"), None),
    "ewt": (partial(treebank_folder, "English-EWT"), "upos"),
    "ewt-xpos": (partial(treebank_folder, "English-EWT"), "xpos"),
    "imst-morph": (partial(treebank_folder, "Turkish-IMST"), "morph"),
    "german": (lambda: package_folder("universal_treebanks_v20") / "std" / "de", "coarse"),
    "tiger": (_tiger_file, None),
}
CORPUS_NAMES = tuple(_NAMED)


def load_corpus(
    source: str | os.PathLike[str] | Any,
    *,
    tags: str | int | None = None,
    words: str | int | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Load a corpus by name (`"penn"`, `"ud:Finnish-TDT"`), or from a file, directory or `DatasetDict`.

    A folder's files named `*train*`, `*dev*` and `*test*` give the split. Anything else is split here, the
    same way each time, and by document where it has documents. The options are those of `read_tagged`.
    """
    if is_dataset(source) or (isinstance(source, dict) and source and all(map(is_dataset, source.values()))):
        return _load_dataset(
            source, partial(read_sentences, columns=ColumnOptions(words, tags), format=format)
        )
    name, path, usual_tags = _locate(source)
    if tags not in (None, usual_tags):  # Results are filed by name, and these are other tags.
        name = f"{name}-{tags}"
    columns = ColumnOptions(words, usual_tags if tags is None else tags)
    read = partial(read_sentences, columns=columns, format=format, encoding=encoding)
    if source == "brown":
        files = sorted(Path(file.name) for file in path.glob("c[a-r][0-9][0-9]"))
        return split_up(
            name, _with_plain_brown_tags(read_documents(files, partial(read, format="word/tag"), path))
        )
    is_named = isinstance(source, str) and (source in _NAMED or source.startswith("ud:"))
    return load_path(name, path, read, lists_auxiliary=not is_named)


def _load_dataset(source: Any, read: Callable[[Any], list[Sentence]]) -> Corpus:
    """Load a Hugging Face `Dataset`, or a `DatasetDict`, whose keys name the splits as file names do."""
    if is_dataset(source):
        return replace(split_up("dataset", read(source)), files=[])
    corpus = load_files(
        "dataset", list(map(Path, map(str, source))), lambda key: read(source[key.name]), Path()
    )
    return replace(corpus, files=[])


def _locate(source: str | os.PathLike[str]) -> tuple[str, Path, str | None]:
    if not isinstance(source, str | os.PathLike) or source == "":
        raise CorpusError("load_corpus takes a name or a path. For sentences in memory, use pt.Corpus.")
    if isinstance(source, str) and source in _NAMED:
        find, tags = _NAMED[source]
        return source, find(), tags
    if isinstance(source, str) and source.startswith("ud:"):
        return source, treebank_folder(source.removeprefix("ud:")), "upos"
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long.)
        hint = f" {unknown_name('corpus', source, _NAMED)}" if re.fullmatch(r"[\w-]+", str(source)) else ""
        raise CorpusError(f"There is no file or folder {path}.{hint}")
    return path.resolve().name if path.is_dir() else strip_compression_suffix(path).stem, path, None


def _with_plain_brown_tags(sentences: list[Sentence]) -> list[Sentence]:
    """Drop the marks for titles, headlines and cited words, and give all foreign words one tag."""

    @cache
    def plain(token: tuple[str, str]) -> tuple[str, str]:
        tag = re.sub("-(TL|HL|NC)", "", token[1].upper())
        return token[0], "FW" if tag.startswith("FW-") else tag

    for sentence in sentences:
        sentence[:] = map(plain, sentence)
    return sentences
