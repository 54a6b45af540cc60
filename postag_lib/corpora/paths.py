"""A corpus from the user's own file or folder."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

from postag_lib.corpora import file_names
from postag_lib.corpora.corpus import Corpus, some_of
from postag_lib.corpora.splits import assemble, split_up
from postag_lib.errors import CorpusError
from postag_lib.formats.base import Sentence
from postag_lib.formats.column_kinds import are_familiar_tags
from postag_lib.sentences import UNTAGGED

Read = Callable[[Path], list[Sentence]]
_UNNAMED, _NOT_TAGGED = "not named train, dev or test", "not a corpus file"


def load_path(name: str, path: Path, read: Read, lists_auxiliary: bool = True) -> Corpus:
    """Read a file or a directory. Keep the split that its file names give; if they give none, make one.

    `Corpus.left_out` lists the files that are not read; README and the like only if `lists_auxiliary`.
    """
    if not path.is_dir():
        test_only = file_names.named_splits(Path(path.name)) == {"test"}
        return replace(split_up(name, read(path)), test_only=test_only)
    read = cache(read)
    files, left_out = file_names.list_files(path)
    left_out |= _find_unused(files, read, path)
    listed = [file for file in left_out if lists_auxiliary or not file_names.is_auxiliary(file)]
    reasons = [f"{file.as_posix()} ({left_out[file]})" for file in listed]
    if not (files := [file for file in files if file not in left_out]):
        raise CorpusError(f"{path} has no corpus files." + f" Left out: {some_of(reasons)}." * bool(reasons))
    return replace(load_files(name, files, read, path), left_out=reasons)


def _find_unused(files: list[Path], read: Read, folder: Path) -> dict[Path, str]:
    """Return the files to leave out, each with the reason. Where a name is in doubt, the content decides."""
    data = [file for file in files if not file_names.is_auxiliary(file)]
    named = file_names.by_split(data, folder) if data else {}
    unnamed = named.pop(None, [])
    suffixes = {file.suffix for group in named.values() for file in group}
    doubtful = {*files} - {*data} | {file for file in unnamed if named and file.suffix not in suffixes}
    if len(named) > 1 and "train" in named:
        if surprising := [file.as_posix() for file in unnamed if file not in doubtful]:
            warnings.warn(f"Left out of {folder}, as {_UNNAMED}: {some_of(surprising, 10)}", stacklevel=4)
        return {f: _UNNAMED if f in data else _NOT_TAGGED for f in files if f in doubtful or f in unnamed}
    certain = [file for file in files if file not in doubtful] if doubtful else []
    tagset = {tag for file in certain for sentence in read(folder / file) for _, tag in sentence}
    reasons = {}
    for file in sorted(doubtful):
        try:
            tags = [tag for sentence in read(folder / file) for _, tag in sentence if tag != UNTAGGED]
        except CorpusError as error:
            cause = str(error).removeprefix(str(folder / file)).strip(",:. ")
            reasons[file] = cause if file in data else _NOT_TAGGED
        else:
            if not (2 * sum(map(tagset.__contains__, tags)) >= len(tags) or are_familiar_tags(tags)):
                reasons[file] = "its tags are not those of the other files" if file in data else _NOT_TAGGED
    return reasons


def load_files(name: str, files: list[Path], read: Read, folder: Path) -> Corpus:
    """Read `files`, which are relative to `folder`, into the splits that their names give."""
    named = file_names.by_split(files, folder)
    if None in named:  # These are documents, whatever some are called.
        return split_up(name, read_documents(files, read, folder))
    for split in ("dev", "test"):
        file_names.check_no_versions(named.get(split, []), folder)
    if len(named) == 1:
        (group,) = named.values()
        return replace(split_up(name, _read_split(group, read, folder)), test_only="test" in named)
    for needed in ("train", "test"):  # A study can do without dev data, but not without these.
        if needed not in named:
            named[needed] = named.pop("dev")
    parts = {str(split): _read_split(group, read, folder) for split, group in named.items()}
    sources = {str(split): some_of([file.as_posix() for file in group]) for split, group in named.items()}
    return assemble(name, parts, sources)


def _read_split(files: list[Path], read: Read, folder: Path) -> list[Sentence]:
    """Refuse a file that repeats another's words, unless it is a mere stray document among many."""
    sentences = read_documents(files, read, folder)
    first_with: dict[tuple[str, ...], str] = {}
    for file, group in groupby(sentences if len(files) > 1 else [], lambda sentence: sentence.file):
        own = list(group)
        if 10 * len(own) > len(sentences):
            first = first_with.setdefault(tuple(word for sentence in own for word, _ in sentence), file)
            if first != file:
                raise file_names.unclear(folder, f"{file} has the same words as {first}")
    return sentences


def read_documents(files: list[Path], read: Read, folder: Path) -> list[Sentence]:
    """Read files of a folder in order. Of several files, each is a document, unless it marks its own."""
    if len(files) == 1:
        return read(folder / files[0])
    sentences = []
    for file in files:
        label = file.as_posix()
        for sentence in read(folder / file):
            sentence.document = f"{label}: {sentence.document}" if sentence.document else label
            sentences.append(sentence)
    return sentences
