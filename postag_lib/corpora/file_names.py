"""What the names in a folder say: which files are data, and which split each belongs to."""

import re
from pathlib import Path

from postag_lib.errors import CorpusError

_NAMES_OF_SPLIT = {
    "train": "train training trainset traindata trn",
    "dev": "dev devel development devset devdata val valid validation testa",  # CoNLL-2003's dev is testa.
    "test": "test testing testset testdata testb tst",
    "eval": "eval evaluation",  # Dev or test, whichever the folder lacks.
}
_SPLIT_OF_WORD = {word: split for split, words in _NAMES_OF_SPLIT.items() for word in words.split()}
_PREDICTION_WORDS = {"pred", "preds", "predicted", "prediction", "predictions"}
_COPY_WORDS = {"bak", "backup", "backups", "copy", "old", "orig", "original", "tmp"}
_COPY_WORDS |= {"out", "output", "outputs", *_PREDICTION_WORDS}
_HIDDEN_PREFIXES = (".", "~$", "__", "not-to-release")  # The last has a UD repository's working files.
_BACKUP = re.compile(r".*(~|\.(bak|old|orig|swp|tmp))|#.*#", re.IGNORECASE)
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|copying|contributing|changelog|contents|stats)(\.\w+)*|cats\.txt|thumbs\.db|desktop\.ini"
    r"|.*\.(md|pdf|html?|log|dtd|xsd|py|sh|ya?ml|ipynb|postag)",
    re.IGNORECASE,
)
_WSJ_FILE = re.compile(r"wsj_(\d\d)\d\d\.(mrg|pos)", re.IGNORECASE)
_LAST_WSJ_TRAIN_SECTION, _LAST_WSJ_DEV_SECTION = 18, 21


def list_files(directory: Path) -> tuple[list[Path], dict[Path, str]]:
    """Return the files that may hold sentences, and the others with a reason, relative to `directory`."""
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    files = [file for file in paths if not any(part.startswith(_HIDDEN_PREFIXES) for part in file.parts)]
    files.sort(key=Path.as_posix)
    wsj = [file for file in files if _WSJ_FILE.fullmatch(file.name)]  # The Treebank has each text many times.
    if wsj:
        wsj = [file for file in wsj if file.suffix.lower() == ".mrg"] or wsj
        return wsj, dict.fromkeys(sorted(set(files) - set(wsj)), "not one of the Treebank's wsj files in use")
    left_out = dict.fromkeys(sorted(set(files) - set(without_copies(files))), "a copy or a prediction")
    for file in files:
        if file.suffix == ".txt" and (directory / file).with_suffix(".conllu").exists():  # As in UD.
            left_out[file] = "the raw text of a CoNLL-U file"
    return [file for file in files if file not in left_out], left_out


def is_auxiliary(file: Path) -> bool:
    """Return whether a file's name suggests documentation or code, rather than data."""
    return bool(_NOT_DATA.fullmatch(file.name))


def without_copies(files: list[Path]) -> list[Path]:
    """Leave out backups, and files named as another file is, but for a word such as `copy` or `pred`."""
    files = [file for file in files if not _BACKUP.fullmatch(file.name)]
    originals = {_name(file.with_suffix("")) for file in files} | set(map(_name, files))

    def is_copy(file: Path) -> bool:
        names = (_name(file), _name(file.with_suffix("")))
        return any(name & _COPY_WORDS and name - _COPY_WORDS in originals for name in names)

    return [file for file in files if not is_copy(file)]


def by_split(files: list[Path], folder: Path) -> dict[str | None, list[Path]]:
    """Group files by the split that their names give. Those that name none are under `None`."""
    everywhere = set.intersection(*(_splits_in(file.name) for file in files))
    groups: dict[str | None, list[Path]] = {}
    for file in files:
        splits = named_splits(file)
        if len(splits) > 1 and len(files) > 1:  # As in eval-train.tsv beside eval-test.tsv.
            splits = splits - everywhere or splits
        if len(splits) > 1 and len(files) > 1:
            raise unclear(folder, f"{file} is named both {' and '.join(sorted(splits))}")
        groups.setdefault(min(splits) if len(splits) == 1 else None, []).append(file)
    if "eval" in groups:
        if "dev" in groups and "test" in groups:
            raise unclear(
                folder, f"{groups['eval'][0]} could be dev or test data, and there are both already"
            )
        groups["dev" if "test" in groups else "test"] = groups.pop("eval")
    return groups


def named_splits(file: Path) -> set[str]:
    """Find the splits in a file's own name or, failing that, in that of the nearest folder above it."""
    if wsj := _WSJ_FILE.fullmatch(file.name):
        section = int(wsj[1])
        is_dev = _LAST_WSJ_TRAIN_SECTION < section <= _LAST_WSJ_DEV_SECTION
        return {"dev" if is_dev else "train" if section <= _LAST_WSJ_TRAIN_SECTION else "test"}
    return next(filter(None, map(_splits_in, reversed(file.parts))), set())


def check_no_versions(files: list[Path], folder: Path) -> None:
    """Refuse test.final.tsv beside test.tsv. Numbered parts, and news-test beside web-test, are no doubt."""
    for file in files:
        if _name(file) & _PREDICTION_WORDS:
            raise unclear(folder, f"{file} is named as a tagger's output, which is no standard to score by")
    own = [file for file in files if _splits_in(file.name)]
    names = [{word for word in _name(file) if not word.isdigit()} for file in own]
    shortest = min(names, key=len, default=set())
    for file, name in zip(own, names):
        if shortest < name:
            raise unclear(folder, f"{file} may be more data, or a version of {own[names.index(shortest)]}")


def unclear(folder: Path, cause: str) -> CorpusError:
    """Build the error for a folder whose split is in doubt."""
    return CorpusError(f"The split of {folder} is unclear: {cause}. Rename it, or move it out of the folder.")


def _splits_in(name: str) -> set[str]:
    return {_SPLIT_OF_WORD[word] for word in _words(name) if word in _SPLIT_OF_WORD}


def _name(file: Path) -> frozenset[str]:
    return frozenset(_words(file.as_posix()))


def _words(name: str) -> list[str]:
    """Split `myTest_2.tsv` into my, test, 2 and tsv."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())
