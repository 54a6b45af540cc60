"""Output, which replaces a file only when it is complete, and progress, which goes to standard error."""

import codecs
import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import BinaryIO, TextIO

from postag_lib.errors import InputError
from postag_lib.files import replacing
from postag_lib.formats import open_file

STANDARD_STREAM = "-"

#: A file's device and number, which all its names share.
Identity = tuple[int, int]


@contextmanager
def opened_input(file: str) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`."""
    if file != STANDARD_STREAM:
        with open_file(Path(file)) as stream:
            yield stream
        return
    if sys.stdin.isatty():
        print("Reading standard input. End it with Ctrl-D.", file=sys.stderr)
    yield sys.stdin.buffer


@contextmanager
def as_file(source: str) -> Iterator[str]:
    """Give standard input a path, for the readers of corpora. Any other source is left as it is."""
    if source != STANDARD_STREAM:
        yield source
        return
    with TemporaryDirectory() as folder, opened_input(source) as stream:
        path = Path(folder, "stdin")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield str(path)


@contextmanager
def opened_for_writing(path: Path | None, encoding: str = "utf-8") -> Iterator[Callable[[bytes], object]]:
    """Open a file, or standard output. Yield a function that takes UTF-8, and writes it in `encoding`."""
    if path is None and not hasattr(sys.stdout, "buffer"):  # As in a notebook.
        yield lambda utf8: sys.stdout.write(utf8.decode())
        return
    with open_file(path, "wb") if path else nullcontext(sys.stdout.buffer) as file:
        encode = codecs.getincrementalencoder(encoding)().encode

        def write_all(utf8: bytes) -> None:
            rest = memoryview(utf8 if encoding == "utf-8" else encode(utf8.decode()))
            while rest:  # Unbuffered, as under PYTHONUNBUFFERED, a stream may take only a part.
                rest = rest[file.write(rest) :]

        yield write_all
        file.flush()


def write(text: str, path: Path | None = None) -> None:
    """Write a whole result."""
    with replacing(path) if path else nullcontext() as temporary, opened_for_writing(temporary) as output:
        output(text.rstrip("\r\n").encode(errors="backslashreplace") + b"\n")


def say(note: str, quiet: bool = False) -> None:
    """Tell the user something that is no part of the result."""
    if not quiet:
        print(note, file=sys.stderr)


def identities(sources: Iterable[str | Path]) -> set[Identity]:
    """Identify those that are files, by whatever name or link. `-` is the file on standard input."""
    found = (_identity(sys.stdin if each == STANDARD_STREAM else each) for each in sources)
    return set(filter(None, found))


def _identity(file: str | Path | TextIO) -> Identity | None:
    try:
        status = Path(file).expanduser().stat() if isinstance(file, str | Path) else os.fstat(file.fileno())
    except OSError, ValueError, RuntimeError:  # It is no file's name.
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_output(path: Path | None, *inputs: str | Path, known: Set[Identity] = frozenset()) -> None:
    """Refuse, before any long work, an output that cannot be written or that would destroy an input.

    With no `path`, the output is standard output. `known` holds the `identities` of more inputs.
    """
    target = _identity(path or sys.stdout)
    if target in known or target in identities(inputs):
        raise InputError(f"The output would replace the input {path or 'file'}. Choose another name.")
    if path is None:
        return
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "The output must be a file, not a folder", str(path))
    nearest = next(place for place in (path, *path.resolve().parents) if place.exists())
    try:
        with suppress(FileNotFoundError):
            path.stat()  # Fails for a name that is too long, or a loop of symbolic links.
        if nearest == path and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if nearest != path or path.is_file():  # A regular file is replaced by a new one in its directory.
            TemporaryFile(dir=path.resolve().parent if nearest == path else nearest).close()
    except OSError as error:
        raise OSError(error.errno, f"The output cannot be written: {error.strerror}", str(path)) from None


@contextmanager
def progress(description: str, quiet: bool, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal, and yield the function that advances it. With no total, the bar pulses."""
    if quiet or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)
