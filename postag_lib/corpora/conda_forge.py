"""conda-forge's copy of NLTK's data, for networks that reach a package mirror but not NLTK's server."""

import asyncio
import hashlib
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final

from postag_lib.errors import CorpusError

_PACKAGE = "nltk_data==2022.05.27"
_SHA256 = "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e"
_PLATFORM: Final = "linux-64"  # The package holds only data, so this build serves every system.
_INSIDE = "lib/nltk_data"


def unpack_nltk_data(folders: list[str], scratch: Path) -> Path:
    """Download the package, unpack only `folders` (such as `corpora/brown`), and return their root."""
    archive = scratch / "nltk_data.tar.bz2"
    try:
        _download(archive)
    except ModuleNotFoundError as error:
        raise CorpusError("That needs py-rattler, which the extra `conda-forge` installs.") from error
    except Exception as error:  # rattler's errors share no base class.
        raise CorpusError(str(error)) from error
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256:
            raise CorpusError(f"The download of {_PACKAGE} has the wrong checksum. Try again.")
    wanted = tuple(f"{_INSIDE}/{folder}/" for folder in folders)
    with tarfile.open(archive, "r:bz2") as members:
        for member in members:
            if member.name.startswith(wanted):
                members.extract(member, scratch)
    return scratch / _INSIDE


def _download(archive: Path) -> None:
    """Use rattler, a conda client as a library, so that no conda program need be installed."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_path

    async def download() -> None:
        client = Client.default_client()
        gateway = Gateway(cache_dir=archive.parent / "index", client=client)
        found = await gateway.query(["conda-forge"], [_PLATFORM], [_PACKAGE], recursive=False)
        urls = [r.url for records in found for r in records if r.sha256 == bytes.fromhex(_SHA256)]
        if not urls:
            raise LookupError(f"the channel has no {_PACKAGE}")
        await download_to_path(client, urls[0], archive)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(download())
    else:  # A notebook's kernel already runs a loop in this thread.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, download()).result()
