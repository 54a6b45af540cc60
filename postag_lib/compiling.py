"""Compiling with numba, and keeping the machine code on disk.

numba's own cache notices edits only in a function's own file, and trusts what it reads. Ours names each
piece of machine code by a digest of all that went into it: the function, the constants and compiled functions
that it uses, its argument types, and the compiler. What cannot be digested, read or written is compiled anew.
numba has no public way to replace a cache, so this file, and no other, uses its private names.
"""

import dis
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, cast

import numba
import numba.cpython.hashing  # Defines the symbols that saved code needs to hash a string.
import numpy as np
from numba.core import caching, compiler, registry, runtime

from postag_lib.collector import collector_paused
from postag_lib.files import replacing

#: Widens a number inside compiled code. To the type checker, the result is any integer.
int64: Callable[[Any], int] = cast(Any, np.int64)

_PACKAGES_KNOWN_BY_VERSION = {"builtins", "math", "cmath", "_heapq", "numpy", "numba"}
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "nopython": True, "nogil": True}
_LAYOUT = 1  # Raise it when what a file holds changes.
_VERSIONS_KEPT = 32  # Of each function, so that edits do not fill the disk.


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    return _compile(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a small helper into its callers, which spares the cost of passing arrays."""
    return _compile(function, forceinline=True)


def allow_overflow[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a compiled hash function. Under `NUMBA_DISABLE_JIT`, NumPy would warn that its integers wrap."""
    return np.errstate(over="ignore")(function) if cast(Any, numba.config).DISABLE_JIT else function


def _compile[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    if cast(Any, numba.config).DISABLE_JIT:
        return function
    dispatcher: Any = _Dispatcher(function, {}, _OPTIONS | options)
    dispatcher._cache = _Cache(function, dispatcher.targetoptions)
    return cast(Function, dispatcher)


class _Dispatcher(registry.CPUDispatcher):
    """A compiled function, as numba makes them, but quicker to compile."""

    def compile(self, sig: Any) -> Any:
        with collector_paused():
            return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # numba would compile one version for a variable's first value, such as 0, and another for any value.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _UnknowableError(Exception):
    """The machine code depends on something in which an edit would go unnoticed."""


class _Cache(caching.NullCache):
    """One function's machine code: a checksummed file for each version and each list of argument types."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self.function, self.options = function, sorted(options.items())
        self.qualified_name = function.__qualname__
        self.name = f"{function.__module__}.{function.__name__}"
        self.first_digest: str | None = None

    def digest(self, within: tuple[Any, ...] = ()) -> str:
        """Sum up the function, and all that it uses, as they are now."""
        if self in within:
            raise _UnknowableError
        function = self.function
        global_names, attributes = _names_in(function.__code__)
        used = [function.__globals__.get(name) for name in global_names]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        whole = (self.name, self.options, function.__code__, function.__defaults__, used, enclosed)
        digest = _digest(_describe(whole, attributes, (*within, self)))
        self.first_digest = self.first_digest or digest
        if digest != self.first_digest:  # As in a notebook: the code in memory may be from before the change.
            raise _UnknowableError
        return digest

    def file_name(self, arguments: Any, codegen: Any) -> str:
        """Name the file that holds the machine code for these argument types."""
        versions = (_LAYOUT, sys.version, numba.__version__, np.__version__, codegen.magic_tuple())
        settings = [getattr(numba.config, name) for name in ("OPT", "BOUNDSCHECK", "DEBUGINFO_DEFAULT")]
        return f"{self.name}.{_digest((self.digest(), _describe(arguments), versions, settings))}.compiled"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the saved machine code, or None to have numba compile it."""
        with suppress(_UnknowableError):
            name = self.file_name(sig, target_context.codegen())
            # Two versions of a function must not share a symbol, or the linker takes the first for both.
            self.function.__qualname__ = f"{self.qualified_name}_{_digest(name)}"
            for path in (folder / name for folder in _folders()):
                with suppress(Exception):
                    content = path.read_bytes() if path.is_file() else b""
                    checksum, saved = content[:32], content[32:]
                    if checksum == sha256(name.encode() + saved).digest():
                        runtime.rtsys.initialize(target_context)  # All of numba that finished code needs.
                        return compiler.CompileResult._rebuild(target_context, *pickle.loads(saved))
        _say_once("Compiling for this machine. It takes some seconds, on first use only.")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Keep new machine code in the first folder that takes it."""
        if cres.lifted or cres.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        try:
            name, saved = self.file_name(sig, cres.codegen), _serialise(cres)
        except _UnknowableError, pickle.PicklingError, AttributeError, KeyError, TypeError:
            return
        for folder in _folders():
            with suppress(OSError):
                (folder / name).unlink(missing_ok=True)
                with replacing(folder / name) as temporary:
                    temporary.write_bytes(sha256(name.encode() + saved).digest() + saved)
                with suppress(OSError):  # Another process may be tidying too.
                    versions = sorted(folder.glob(f"{self.name}.*.compiled"), key=os.path.getmtime)
                    for old in versions[:-_VERSIONS_KEPT]:
                        old.unlink()
                return
        _say_once("The compiled code cannot be kept. Set NUMBA_CACHE_DIR to a folder that can be written.")


def _serialise(result: Any) -> bytes:
    *rest, environments = result._reduce()
    # Those of numba's own functions are empty, yet opening them imports SciPy, which slows every start.
    needed = [
        each for each in environments if each.consts or not each.globals["__name__"].startswith("numba.")
    ]
    return pickle.dumps((*rest, needed))


def _describe(value: Any, attributes: tuple[str, ...] = (), within: tuple[Any, ...] = ()) -> Any:
    """Reduce what compiled code uses to plain values, which are the same in every process."""

    def each(*values: Any) -> list[Any]:
        return [_describe(item, attributes, within) for item in values]

    if isinstance(value, np.ndarray | np.generic):
        return (str(value.dtype), value.shape, value.strides, sha256(value.tobytes()).hexdigest())
    if type(value) in (type(None), type(...), bool, int, float, complex, str, bytes):
        return value
    if isinstance(value, np.dtype):
        return str(value)
    if isinstance(value, tuple | list):
        return each(type(value), *value)
    if isinstance(value, slice):
        return each(slice, value.start, value.stop, value.step)
    if isinstance(value, frozenset):
        return sorted(map(repr, each(*value)))
    if isinstance(value, CodeType):
        names = (value.co_names, value.co_varnames, value.co_freevars)
        return (value.co_code, value.co_exceptiontable, value.co_argcount, names, each(*value.co_consts))
    if isinstance(value, numba.types.Type):
        return each(type(value), value.key)
    if isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
        return each(value.__module__, value.__qualname__, value._fields, value.__new__.__defaults__)
    if isinstance(value, type) and value.__module__ == "postag_lib.holding":  # numba writes all their code.
        return value.__qualname__
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] in _PACKAGES_KNOWN_BY_VERSION:
            return value.__name__
        if value in within:
            raise _UnknowableError
        members = {name: getattr(value, name) for name in attributes if hasattr(value, name)}
        return _describe(list(members.items()), attributes, (*within, value))
    if isinstance(getattr(value, "_cache", None), _Cache):
        return value._cache.digest(within)
    home, name = str(getattr(value, "__module__", "")), getattr(value, "__name__", "")
    if (
        home.partition(".")[0] in _PACKAGES_KNOWN_BY_VERSION
        and getattr(sys.modules[home], name, None) is value
    ):
        return (home, name)
    raise _UnknowableError


def _digest(description: Any) -> str:
    return sha256(repr(description).encode()).hexdigest()[:24]


@cache
def _names_in(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the globals that code reads, and all its names, with those of the functions inside it."""
    global_names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    inner = [_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    global_names.update(name for names, _ in inner for name in names)
    return tuple(sorted(global_names)), code.co_names + tuple(name for _, names in inner for name in names)


def _folders() -> list[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    folders = [Path(__file__).parent / "__pycache__"]
    with suppress(RuntimeError):  # A service's account may have no home.
        folders.append(
            Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "postag_lib", "compiled")
        )
    return folders


@cache
def _say_once(message: str) -> None:
    if sys.stderr is not None and (sys.stderr.isatty() or _is_in_open_notebook()):
        print(message, file=sys.stderr, flush=True)


def _is_in_open_notebook() -> bool:
    """Jupyter allows input only if someone is there. A notebook that a script runs keeps clean outputs."""
    with suppress(KeyError, AttributeError):
        return bool(sys.modules["IPython"].get_ipython().get_parent()["content"]["allow_stdin"])
    return False
