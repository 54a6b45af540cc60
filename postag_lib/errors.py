"""The library's own errors. Each message names the cause and, where there is one, the cure."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from math import inf
from numbers import Integral, Real
from reprlib import repr as short
from typing import Any


class PostagError(Exception):
    """Base of every error that the library raises on purpose."""


class InputError(PostagError, ValueError, TypeError):
    """An argument has the wrong shape or value, or is past a limit."""


class CorpusError(PostagError, ValueError):
    """A corpus cannot be found or read."""

    #: The file's columns, if the error is that a requested column does not exist.
    columns: Sequence[str] = ()


class ModelFileError(PostagError, ValueError):
    """A model cannot be saved or loaded."""


class NotApplicableError(PostagError, ValueError):
    """A tagger cannot do this: it does not suit the corpus, or lacks the ability."""


def __getattr__(name: str) -> Any:
    """Load `NotFittedError` on first use: its base class imports scikit-learn, which takes about a second."""
    if name != "NotFittedError":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from sklearn import exceptions

    namespace = {"__doc__": "A tagger was used before `fit`.", "__module__": __name__}
    return globals().setdefault(name, type(name, (PostagError, exceptions.NotFittedError), namespace))


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """Build the error for a mistyped name, with the nearest valid one."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=1, cutoff=0)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 50 else ""
    return InputError(f"Unknown {kind} {name!r}.{hint}{choices}")


def check_range(name: str, value: Any, least: float, most: float = inf) -> None:
    """Refuse a setting outside its range. If `least` is an int, the setting must be whole."""
    whole = isinstance(least, int)
    if not isinstance(value, Integral if whole else Real) or not least <= float(value) <= most:
        bounds = f"of at least {least:g}" if most == inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a {'whole ' * whole}number {bounds}, not {short(value)}.")
