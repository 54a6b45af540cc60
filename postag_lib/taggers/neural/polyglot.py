"""Polyglot's vector files: pickles of (words, array). A pickle can run code, so these are never trusted."""

import codecs
import pickle
import tarfile
from pathlib import Path
from typing import IO, Any

import numpy as np


def read_polyglot(path: Path) -> tuple[list[str], np.ndarray]:
    """Read a pickle, or the first file in a `.tar.bz2`."""
    if not path.name.lower().endswith(".tar.bz2"):
        with path.open("rb") as file:
            return _unpickle(file)
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (packed := archive.extractfile(member)):
                return _unpickle(packed)
    raise ValueError("the archive holds no file")


class _Recorded:
    """Stands in for an array or its type, so that NumPy never acts on what the pickle says."""

    state: tuple[Any, ...] = ()

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ("_reconstruct", "_frombuffer", "ndarray", "dtype"):
            return _Recorded
        if (module, name) == ("_codecs", "encode"):  # How Python 3 writes bytes for Python 2.
            return lambda text, _: codecs.encode(text, "latin1")
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, but may hold only words and an array")


def _unpickle(file: IO[bytes]) -> tuple[list[str], np.ndarray]:
    match _Unpickler(file, encoding="latin1").load():
        case [[*words], _Recorded(state=(_, shape, kind, by_column, data))]:
            order = "F" if by_column else "C"
        case [[*words], _Recorded(arguments=(data, kind, shape, order))]:
            pass
        case _:
            raise ValueError("it is not a pair of words and an array")
    if kind.arguments[0] not in ("f2", "f4", "f8") or not all(isinstance(word, str) for word in words):
        raise ValueError("it must hold strings and floating-point numbers")
    data = data.encode("latin1") if isinstance(data, str) else data
    table = np.frombuffer(data, kind.state[1] + kind.arguments[0]).reshape(shape, order=order)  # type: ignore[call-overload]
    if table.ndim != 2 or len(table) != len(words):
        raise ValueError(f"it has {len(words)} words but an array of shape {table.shape}")
    return words, table.astype(np.float32)
