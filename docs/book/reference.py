"""The taggers' part of the API reference, which follows the registry."""

import re
from typing import Any

from postag_lib import Tagger, tagger_names
from postag_lib.taggers import tagger_class

_SAME_FOR_ALL = "name, version, family, tolerance, randomised, outside_data, long_run, note, reason_to_skip"
_SETTING = re.compile(r"^    (\w+(?:, \w+)*): (.*)")


def taggers() -> str:
    """Return Markdown that documents each tagger, and then the classes from which they inherit settings."""
    classes = {name: tagger_class(name) for name in tagger_names()}
    ancestors = dict.fromkeys(base for cls in classes.values() for base in cls.__mro__)
    shared = [base for base in ancestors if Tagger in base.__mro__[1:] and base not in classes.values()]
    sections = [f"### `{name}`\n\n{_autoclass(cls)}" for name, cls in classes.items()]
    return "\n".join([*sections, "### Shared settings\n", *map(_autoclass, shared)])


def list_settings(app: Any, kind: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Turn a docstring's indented `setting: meaning` lines into a list."""
    if kind == "class":
        text = "\n".join(_SETTING.sub(r"\n- `\1`: \2", line) for line in lines)
        lines[:] = text.replace("\n" + 8 * " ", " ").split("\n")


def _autoclass(cls: type) -> str:
    options = (":members:", ":show-inheritance:", f":exclude-members: {_SAME_FOR_ALL}")
    directive = "\n   ".join([f".. autoclass:: {cls.__module__}.{cls.__name__}", *options])
    return f"```{{eval-rst}}\n{directive}\n```\n"
