"""What decides what a tagger learns: its version and settings, and the files and code behind them."""

import hashlib
import json
import os
import site
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

from postag_lib.taggers import Tagger, tagger_class, tagger_names

_LIBRARY = "postag_lib"
_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), str(Path(os.__file__).parent))


def name_of(tagger: Tagger) -> str:
    """Return a tagger's registered name, or that of its class."""
    return vars(type(tagger)).get("name") or type(tagger).__name__


def settings_of(tagger: Tagger) -> dict[str, Any]:
    """Return the settings that decide what is learned, as they read back from JSON."""
    return json.loads(json.dumps(_settings(tagger), default=_as_text, skipkeys=True))


def default_settings(tagger: Tagger) -> dict[str, Any]:
    """Return the settings that a tagger of this class has unless told otherwise."""
    with suppress(TypeError):  # Some setting has no default.
        return settings_of(type(tagger)())
    return {}


def is_ours(cls: type[Tagger]) -> bool:
    """Say whether a tagger is one of the study's, whose `version` is raised when its code learns anew."""
    return cls.__module__.startswith(f"{_LIBRARY}.") and cls.family != "other"


def inputs_of(tagger: Tagger) -> dict[str, str]:
    """Return a checksum of each thing that the tagger depends on, and that its settings do not show."""
    inputs: dict[str, Any] = {}
    if not is_ours(type(tagger)):
        inputs["code"] = _Description(type(tagger)).of(type(tagger))
    if tagger.user_lexicon:
        inputs["lexicon"] = sorted(tagger.user_lexicon.items())
    defaults = default_settings(tagger) if is_ours(type(tagger)) else {}  # None of ours names a file.
    shown = settings_of(tagger)
    for name, value in _settings(tagger).items():
        if shown[name] != defaults.get(name) and (behind := list(_behind(value))):
            inputs[name] = behind
    return {name: _checksum(value) for name, value in inputs.items()}


def key_of(tagger: Tagger, *more: Any) -> str:
    """Return a name under which to cache what the tagger makes of `more`."""
    cls = type(tagger)
    device = "device" in cls.setting_names() and (tagger.get_params()["device"] or os.environ.get("DEVICE"))
    own_code = _Description(cls).of(cls)
    return _checksum([cls.version, settings_of(tagger), inputs_of(tagger), own_code, str(device), *more])


def file_checksum(path: Path) -> str:
    """Return the SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _settings(tagger: Tagger) -> dict[str, Any]:
    return {name: value for name, value in tagger.get_params().items() if name != "device"}


def _as_text(value: Any) -> str:
    if isinstance(value, FunctionType):  # Its repr holds an address.
        return value.__qualname__
    return os.fspath(value) if isinstance(value, os.PathLike) else repr(value)


def _checksum(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _behind(value: Any) -> Iterator[Any]:
    """Describe what a setting stands for: the content of a file, a user's code, or any other object."""
    if isinstance(value, str | os.PathLike):
        path = os.path.expanduser(value)  # noqa: PTH111 (Path raises for text that is no path.)
        if os.path.isfile(path):  # noqa: PTH113
            yield file_checksum(Path(path))
        elif os.path.isdir(path):  # noqa: PTH112
            yield [
                (file.name, file_checksum(file)) for file in sorted(Path(path).iterdir()) if file.is_file()
            ]
        elif value in tagger_names() and not is_ours(cls := tagger_class(str(value))):
            yield _Description(cls).of(cls)
    elif isinstance(value, Tagger):
        yield key_of(value), _Description(type(value)).of(vars(value).get("counts_"))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _behind(item)
    elif isinstance(value, dict) and all(isinstance(name, str) for name in value):
        yield from _behind(list(value.values()))
    elif not isinstance(value, int | float | None):
        yield _Description(value).of(value)


class _Description:
    """Code as it is loaded now, with all that it refers to, as far as the edge of the user's own work.

    A file's text would not do: it may have changed since it was imported, and a notebook has none.
    """

    def __init__(self, start: Any) -> None:
        home = getattr(start, "__module__", None) or ""
        # An installed plug-in's whole package is followed, but in this library only the tagger's file.
        self.home = home if home.startswith(f"{_LIBRARY}.") else home.partition(".")[0]
        self.seen: dict[int, Any] = {}

    def of(self, value: Any) -> Any:
        """Return plain values whose repr is the same in every process."""
        if isinstance(value, str | bytes | int | float | None):
            return value
        if isinstance(value, tuple | list):
            return [self.of(item) for item in value]
        if isinstance(value, Set):
            return sorted(repr(self.of(item)) for item in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self.of(value.co_consts)
        if id(value) in self.seen:
            return "as before"
        self.seen[id(value)] = value
        if isinstance(value, Mapping):
            return self.of(list(value.items()))
        if isinstance(value, Path):
            return list(_behind(value))
        if isinstance(value, type | FunctionType | ModuleType):
            return self._of_code(value)
        if isinstance(value, property):
            return self.of([value.fget, value.fset])
        if isinstance(value, partial | cached_property):
            return self.of([getattr(value, name, None) for name in ("func", "args", "keywords")])
        if wrapped := getattr(value, "__wrapped__", None):  # Static methods, caches and compiled functions.
            return self.of(wrapped)
        if self._is_followed(type(value).__module__):
            return self.of([type(value), getattr(value, "__dict__", None) or repr(value)])
        try:
            return joblib.hash(value)
        except Exception:  # What cannot be pickled, such as a lock or an open file, has no content to tell.
            return type(value).__qualname__

    def _of_code(self, value: type | FunctionType | ModuleType) -> Any:
        if isinstance(value, ModuleType):
            return self.of(_public(vars(value))) if self._is_followed(value.__name__) else value.__name__
        if not self._is_followed(value.__module__ or ""):
            return value.__module__, value.__name__  # Compiling changes a function's `__qualname__`.
        if isinstance(value, type):
            return self.of([value.__bases__, _public(vars(value))])
        used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        return self.of([value.__code__, value.__defaults__, value.__kwdefaults__, closure, used])

    def _is_followed(self, module: str) -> bool:
        if f"{module}.".startswith(f"{self.home}."):
            return module != "builtins"
        if module.partition(".")[0] in (_LIBRARY, *sys.stdlib_module_names):
            return False
        return not (getattr(sys.modules.get(module), "__file__", None) or "").startswith(_INSTALLED)


def _public(members: Mapping[str, Any]) -> dict[str, Any]:
    """Keep special methods, but drop the interpreter's other attributes.

    A class's `__annotate__` closes over the class namespace, in which the interpreter caches values.
    """
    return {
        name: value
        for name, value in members.items()
        if not name.startswith("__annotate" if isinstance(value, FunctionType) else ("__", "_abc_"))
    }


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
