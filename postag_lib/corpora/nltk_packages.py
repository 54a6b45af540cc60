"""NLTK's data packages: taken from NLTK's path, from its downloader, or from conda-forge.

Each is copied into the data folder, where it is found next time without importing NLTK. The copy is made of
plain private files, since NLTK refuses the hard links and group-writable files that conda installs.
"""

import io
import shutil
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from postag_lib.corpora.folders import data_folder
from postag_lib.errors import CorpusError, unknown_name
from postag_lib.files import scratch_path

#: The packages that the study and its tests use, and the folder that NLTK keeps each in.
PACKAGES = {
    "treebank": "corpora",
    "brown": "corpora",
    "universal_treebanks_v20": "corpora",
    "conll2000": "corpora",
    "masc_tagged": "corpora",
    "nps_chat": "corpora",
    "smultron": "corpora",
    "word2vec_sample": "models",
}


def nltk_package(name: str) -> Path:
    """Make sure that a package is present and that NLTK's own readers find it. Return its folder."""
    import nltk

    folder = package_folder(name)
    if str(_root()) not in nltk.data.path:
        nltk.data.path.insert(0, str(_root()))
    return folder


def package_folder(name: str) -> Path:
    """Return a package's folder, fetching the package if need be."""
    if name not in PACKAGES:
        raise unknown_name("NLTK package", name, PACKAGES)
    fetch([name])
    return _root() / _place(name)


def fetch(names: Iterable[str]) -> None:
    """Fetch those of the packages that are missing."""
    if not (missing := _missing(names)):
        return
    from filelock import FileLock

    try:
        _root().mkdir(mode=0o755, parents=True, exist_ok=True)
        # With the lock, processes that start together download once.
        with FileLock(_root() / ".lock"), scratch_path(_root()) as scratch:
            scratch.mkdir(mode=0o700)
            _fetch(_missing(missing), scratch)
    except OSError as error:
        raise CorpusError(f"Cannot put NLTK's data in {_root()}: {error}") from error


def _fetch(names: list[str], scratch: Path) -> None:
    import nltk

    from postag_lib.corpora import conda_forge

    on_path = [Path(str(root)) for root in nltk.data.path]
    for name in names:
        if _keep(name, on_path, scratch):
            continue
        failure = _download(name, scratch)
        if not failure and _keep(name, [scratch], scratch):
            continue
        # This one download holds every package, so keep all that may be wanted later.
        wanted = _missing(PACKAGES)
        print(f"NLTK's downloader failed: {failure}\nTrying conda-forge's copy (500 MB)", file=sys.stderr)
        try:
            unpacked = conda_forge.unpack_nltk_data(list(map(_place, wanted)), scratch)
        except CorpusError as error:
            raise CorpusError(
                f"Cannot download NLTK's {name}. Check the network, or set NLTK_DATA to a folder that holds "
                f"it. From NLTK: {failure} From conda-forge: {error}"
            ) from error
        for other in wanted:
            _keep(other, [unpacked], scratch)
        break
    if missing := _missing(names):
        raise CorpusError(
            f"NLTK's {missing[0]} was not found. Put it in a folder, and set NLTK_DATA to that."
        )


def _download(name: str, folder: Path) -> str | None:
    """Return NLTK's own account of a failure: behind a proxy, it names the setting that it needs."""
    import nltk

    print(f"Downloading NLTK's {name}", file=sys.stderr)
    said = io.StringIO()
    if nltk.download(name, str(folder), quiet=True, print_error_to=said):
        return None
    return " ".join(said.getvalue().replace("[nltk_data]", "").split()) or "it gave no reason."


def _keep(name: str, roots: list[Path], scratch: Path) -> bool:
    """Copy a package from the first root that has it. It is renamed into place, so it is whole or absent."""
    copy, target = scratch / "copies" / name, _root() / _place(name)
    for root in roots:
        source = root / _place(name)
        if source.is_dir():
            shutil.copytree(source, copy, copy_function=shutil.copyfile)
        elif source.with_suffix(".zip").is_file():
            shutil.unpack_archive(source.with_suffix(".zip"), copy.parent)
        else:
            continue
        for path in (copy, *copy.rglob("*")):
            path.chmod((path.stat().st_mode | stat.S_IWUSR) & ~(stat.S_IWGRP | stat.S_IWOTH))
        target.parent.mkdir(mode=0o755, exist_ok=True)
        copy.rename(target)
        return True
    return False


def _root() -> Path:
    return data_folder() / "nltk_data"


def _place(name: str) -> str:
    return f"{PACKAGES[name]}/{name}"


def _missing(names: Iterable[str]) -> list[str]:
    return [name for name in names if not (_root() / _place(name)).is_dir()]
