"""Model files: one safetensors file that holds arrays and a JSON description. Nothing in it is code."""

import json
import math
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from postag_lib.errors import ModelFileError, PostagError
from postag_lib.files import replacing
from postag_lib.taggers.core.migrations import from_format_1, from_format_2, from_format_3

FORMAT_VERSION = 4
_FORMAT_KEY = "postag_format"
_ARRAY_KEY, _PACKED_KEY = "__array__", "__packed__"
_SAMPLE = 4096  # So many numbers show whether an array is worth packing.
#: A file's packed arrays may unpack to so many times its size, or else to so many bytes; likewise its JSON.
_MAX_EXPANSION, _MIN_ARRAY_LIMIT, _MIN_JSON_LIMIT = 100, 1 << 28, 1 << 24


def write_model(path: str | os.PathLike[str], content: dict[str, Any]) -> None:
    """Write nested dicts and lists of JSON values and NumPy arrays."""
    arrays: dict[str, np.ndarray] = {}

    unpacked_size = 0

    def set_aside(value: Any) -> Any:
        nonlocal unpacked_size
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            raise TypeError(f"a {type(value).__name__} is neither a JSON value nor an array of numbers")
        name = str(len(arrays))
        sample = value.flat[:: value.size // _SAMPLE + 1]
        if _packed(sample).nbytes < sample.nbytes * 2 / 3:  # Not keys, nor a network's weights.
            arrays[name] = _packed(value)
            if unpacked_size + value.nbytes <= _get_size_limit(arrays, _MIN_ARRAY_LIMIT):
                unpacked_size += value.nbytes
                return {_PACKED_KEY: [name, value.dtype.str, value.shape]}
        arrays[name] = np.asarray(value, order="C")
        return {_ARRAY_KEY: name}

    try:
        description = json.dumps(content, default=set_aside, separators=(",", ":"))
        arrays["description"] = _packed(np.frombuffer(description.encode(), np.uint8))
        metadata = {_FORMAT_KEY: str(FORMAT_VERSION), "crc32": _checksum(arrays)}
        with replacing(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(arrays, metadata))
    except (TypeError, OSError) as error:
        raise ModelFileError(f"Cannot save {path}: {getattr(error, 'strerror', None) or error}.") from error


def read_model(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read what `write_model` wrote. Tuples come back as lists."""
    try:
        with Path(path).open("rb") as file:
            opening = file.read(256)
    except OSError as error:
        raise ModelFileError(f"Cannot open the model file {path}: {error.strerror}.") from error
    if not opening:
        raise ModelFileError(f"{path} is empty: the model file was cut off.")
    if f'"{_FORMAT_KEY}"'.encode() not in opening:
        raise ModelFileError(f"{path} is not a postag model file.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata, names = file.metadata(), file.keys()
            version = int(metadata[_FORMAT_KEY])
            arrays = {name: file.get_tensor(name) for name in names}
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(f"The model file {path} is cut off or damaged ({error}).") from error
    if version > FORMAT_VERSION:
        raise newer_file(path, f"format {version}")
    if metadata.get("crc32") != _checksum(arrays):
        raise ModelFileError(f"The model file {path} is damaged: its checksum does not match.")

    remaining_size = _get_size_limit(arrays, _MIN_ARRAY_LIMIT)

    def put_back(item: dict[str, Any]) -> Any:
        nonlocal remaining_size
        if item.keys() == {_PACKED_KEY}:
            name, dtype, shape = item[_PACKED_KEY]
            size = math.prod(shape) * np.dtype(dtype).itemsize
            if not 0 <= size <= remaining_size:
                raise ValueError(f"its arrays unpack past the limit of {_MAX_EXPANSION} times its size")
            remaining_size -= size
            return _unpacked(_decompress(arrays[name], size), np.dtype(dtype)).reshape(shape)
        return arrays[item[_ARRAY_KEY]] if item.keys() == {_ARRAY_KEY} else item

    with blamed_on(path):
        packed, limit = arrays["description"], _get_size_limit(arrays, _MIN_JSON_LIMIT)
        description = _decompress(packed, limit) if version >= 3 else packed.tobytes()
        content = json.loads(description, object_hook=put_back)
        for migrate in (from_format_1, from_format_2, from_format_3)[version - 1 :]:
            content = migrate(content)
        return content


@contextmanager
def blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report whatever goes wrong while a model is put together as the fault of its file."""
    try:
        yield
    except ModelFileError:
        raise
    except (PostagError, ImportError) as error:
        raise ModelFileError(f"Cannot load {path}. {error}") from error
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelFileError(f"The model file {path} is damaged: its parts do not fit ({cause}).") from error


def newer_file(path: str | os.PathLike[str], what: str) -> ModelFileError:
    """Build the error for a file from a later release."""
    return ModelFileError(f"{path} was saved by a newer release ({what}). Upgrade postag-lib to open it.")


def _packed(array: np.ndarray) -> np.ndarray:
    """Compress all the first bytes of the numbers, then all the second, since most of a place are alike."""
    by_place = array.ravel().view(np.uint8).reshape(-1, array.itemsize).T
    return np.frombuffer(zlib.compress(by_place.tobytes(), 4), np.uint8)


def _get_size_limit(arrays: dict[str, np.ndarray], minimum: int) -> int:
    return max(minimum, _MAX_EXPANSION * sum(array.nbytes for array in arrays.values()))


def _decompress(packed: np.ndarray, max_size: int) -> bytes:
    decompressor = zlib.decompressobj()
    content = decompressor.decompress(packed.data, max_size + 1)
    if len(content) > max_size or not decompressor.eof:
        raise ValueError(f"an entry is truncated, or unpacks past its limit of {max_size:,} bytes")
    return content


def _unpacked(content: bytes, dtype: np.dtype) -> np.ndarray:
    by_place = np.frombuffer(content, np.uint8).reshape(dtype.itemsize, -1)
    return np.stack(list(by_place), axis=1).view(dtype)


def _checksum(arrays: dict[str, np.ndarray]) -> str:
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return str(checksum)
