"""Writing a file so that a failure leaves the old one whole, and nothing half written beside it."""

import os
import platform
import shutil
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

_PREFIX = f".postag-{zlib.crc32(platform.node().encode()):08x}-"  # A folder may be shared between machines.
_ENDINGS = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]
_in_use: set[Path] = set()
_swept: set[Path] = set()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to; it takes the place of `path` only if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file():  # A pipe or device is written to, never replaced.
        yield target
        return
    target = target.resolve()
    with scratch_path(target.parent, target.suffix) as temporary:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


@contextmanager
def scratch_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a free name in `folder` for a file or folder, which is removed however the process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep(folder)
    path = folder / f"{_PREFIX}{os.getpid()}-{uuid4().hex}{suffix}"
    # By default these signals end Python at once, and run no `finally`.
    is_main = threading.current_thread() is threading.main_thread()
    caught = [ending for ending in _ENDINGS if is_main and signal.getsignal(ending) == signal.SIG_DFL]
    _in_use.add(path)
    try:
        for ending in caught:
            signal.signal(ending, _remove_and_end)
        yield path
    finally:
        _remove(path)
        _in_use.discard(path)
        for ending in caught:
            signal.signal(ending, signal.SIG_DFL)


def _remove_and_end(ending: int, _: object) -> None:
    for path in list(_in_use):
        if _writer(path) == os.getpid():  # A forked worker inherits its parent's list.
            _remove(path)
    signal.signal(ending, signal.SIG_DFL)
    signal.raise_signal(ending)


def _sweep(folder: Path) -> None:
    """Remove what a process that was killed outright left here. Only POSIX can ask whether one lives."""
    if folder in _swept or os.name != "posix":
        return
    _swept.add(folder)
    for path in folder.glob(f"{_PREFIX}[0-9]*-*"):
        with suppress(PermissionError, ValueError):
            try:
                os.kill(_writer(path), 0)
            except ProcessLookupError:
                _remove(path)


def _writer(path: Path) -> int:
    return int(path.name.removeprefix(_PREFIX).partition("-")[0])


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
