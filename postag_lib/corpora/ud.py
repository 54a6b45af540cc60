"""Finding and downloading Universal Dependencies treebanks."""

import os
import re
import shutil
import sys
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from postag_lib.corpora.folders import corpus_folders, data_folder
from postag_lib.errors import CorpusError
from postag_lib.files import scratch_path

RELEASE = "2.16"
_URL = "https://github.com/UniversalDependencies"


def _pinned() -> dict[str, dict[str, str]]:
    """Read each pinned treebank's files and their checksums, as `sha256sum` wrote them."""
    checksums: dict[str, dict[str, str]] = {}
    for line in Path(__file__).with_suffix(".sha256").read_text(encoding="utf-8").splitlines():
        sha256, repository, file = re.split(" +|/", line)
        checksums.setdefault(repository, {})[file] = sha256
    return checksums


_SHA256 = _pinned()
#: The study's twenty treebanks, as `load_corpus` names them: those that are pinned and have training data.
PANEL = tuple(
    f"ud:{repository.removeprefix('UD_')}"
    for repository, files in _SHA256.items()
    if any(file.endswith("-train.conllu") for file in files)
)


def treebank_folder(name: str) -> Path:
    """Return the folder of a treebank such as `English-EWT`, downloading it if there is none."""
    if not re.fullmatch(r"\w+-\w+", name, re.ASCII):
        raise CorpusError(f"{name!r} is not the name of a UD treebank. Write it as in ud:English-EWT.")
    repository = "UD_" + name.removeprefix("UD_")
    for folder in corpus_folders():
        if any((folder / repository).glob("*.conllu")):
            return folder / repository
    url = f"{os.environ.get('POSTAG_UD_URL', _URL).rstrip('/')}/{repository}"
    target = data_folder() / repository
    try:
        _download(url, target)
    except (OSError, ValueError, BadZipFile) as error:  # pooch raises ValueError for a wrong checksum.
        raise CorpusError(
            f"Cannot download {repository} {RELEASE} from {url}. Check the name and the network, or set "
            f"POSTAG_CORPORA to a folder that holds {repository}. The cause: {error}"
        ) from error
    return target


def _download(url: str, target: Path) -> None:
    """Fill a scratch folder and rename it, so that a treebank is either whole or absent."""
    import pooch

    print(f"Downloading {target.name} {RELEASE}", file=sys.stderr)
    pooch.get_logger().setLevel("WARNING")
    with scratch_path(target.parent) as scratch:
        fresh = scratch / target.name
        fresh.mkdir(parents=True)
        if target.name in _SHA256:
            for file, sha256 in _SHA256[target.name].items():
                pooch.retrieve(f"{url}/raw/r{RELEASE}/{file}", sha256, file, fresh)
        else:  # Only the archive can be found without knowing the treebank's file names.
            archive = pooch.retrieve(f"{url}/archive/refs/tags/r{RELEASE}.zip", None, "all.zip", scratch)
            _unpack_treebank(archive, fresh)
        if not any(target.glob("*.conllu")):  # Another process may have been quicker.
            fresh.rename(target)


def _unpack_treebank(archive: str, folder: Path) -> None:
    with ZipFile(archive) as files:
        for member in files.namelist():
            if match := re.fullmatch(r"[^/]+/([\w.-]+\.conllu|LICENSE\.txt)", member):
                with files.open(member) as source, (folder / match[1]).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    if not any(folder.glob("*.conllu")):
        raise ValueError("the release has no CoNLL-U files")
