"""Taggers by name: our own, those of other packages, and those registered in a running program."""

import os
import pkgutil
import warnings
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from postag_lib.errors import InputError, ModelFileError, unknown_name
from postag_lib.taggers.core.base import Tagger
from postag_lib.taggers.core.fields import check_saved_settings
from postag_lib.taggers.core.model_file import blamed_on, newer_file, read_model

FAMILIES = ("baseline", "brill", "tree", "hmm", "crf", "perceptron", "recurrent", "ensemble", "pretrained")
ENTRY_POINT_GROUP = "postag_lib.taggers"
_PACKAGE = "postag_lib.taggers"
_classes: dict[str, type[Tagger]] = {}


def register[TaggerClass: type[Tagger]](name: str) -> Callable[[TaggerClass], TaggerClass]:
    """Make a `Tagger` subclass available by name: `@register("mine")`."""
    if not isinstance(name, str) or not name.replace("-", "_").isidentifier():
        raise InputError('register needs a name of letters, digits and hyphens, as in @pt.register("mine").')

    def add(cls: TaggerClass) -> TaggerClass:
        if not (isinstance(cls, type) and issubclass(cls, Tagger)):
            raise InputError(f"The tagger {name!r} must be a subclass of pt.Tagger.")
        if not cls.__module__.startswith(_PACKAGE):
            _import_own_taggers()
        # The same module may register a name again, as when a notebook cell is run twice.
        if name in _classes and _classes[name].__module__ != cls.__module__:
            raise InputError(f"The name {name!r} is taken by {_classes[name].__module__}. Choose another.")
        cls.name = name
        _classes[name] = cls
        return cls

    return add


def tagger_names() -> list[str]:
    """List every registered tagger, family by family."""
    _import_own_taggers()
    _import_other_packages()
    return sorted(_classes, key=lambda name: _place(_classes[name]))


def _place(cls: type[Tagger]) -> tuple[Any, ...]:
    """Order a family by file, whichever was imported first. Variants of another file's tagger come later."""
    family = FAMILIES.index(cls.family) if cls.family in FAMILIES else len(FAMILIES)
    is_variant = any(vars(base).get("name") and base.__module__ != cls.__module__ for base in cls.__mro__)
    return family, not cls.__module__.startswith(_PACKAGE), bool(cls.long_run), is_variant, cls.__module__


def tagger_class(name: str) -> type[Tagger]:
    """Find the class registered as `name`."""
    _import_own_taggers()
    if not isinstance(name, str) or (name not in _classes and name not in tagger_names()):
        raise unknown_name("tagger", name, tagger_names())
    return _classes[name]


def make_tagger(name: str, **settings: Any) -> Tagger:
    """Make an untrained tagger, such as `make_tagger("hmm", order=1)`."""
    cls = tagger_class(name)
    cls.check_setting_names(settings)
    return cls(**settings)


def load_tagger(path: str | os.PathLike[str], **settings: Any) -> Tagger:
    """Open a file written by `Tagger.save`. `settings` are for tagging, such as `device` or `search`."""
    return tagger_from(read_model(path), path, **settings)


def tagger_from(content: dict[str, Any], path: str | os.PathLike[str], **settings: Any) -> Tagger:
    """Build a tagger from what a model file holds."""
    with blamed_on(path):
        if content["tagger"] not in _classes and content["tagger"] not in tagger_names():
            raise ModelFileError(
                f"{path} holds a {content['tagger']!r} tagger. Import or install the code that defines it."
            )
        cls = tagger_class(content["tagger"])
        if content["version"] > cls.version:
            raise newer_file(path, f"{cls.name} version {content['version']}")
        # The device belongs to the machine that tags, not to the one that trained.
        tagger = make_tagger(cls.name, **{n: v for n, v in content["settings"].items() if n != "device"})
        check_saved_settings(tagger)
    cls.check_setting_names(settings)
    for name, value in settings.items():
        if name not in cls.tagging_settings and value != getattr(tagger, name):
            raise InputError(f"{name} applies to training, so a saved model cannot change it. Train again.")
    tagger.set_params(**settings)
    with blamed_on(path):
        return tagger._restore(content)


@cache
def _import_own_taggers() -> None:
    for module in pkgutil.iter_modules(import_module(_PACKAGE).__path__):
        import_module(f"{_PACKAGE}.{module.name}")


@cache
def _import_other_packages() -> None:
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry_point.load()
        except Exception as error:  # One broken plug-in must not take every other tagger with it.
            warnings.warn(f"The tagger plug-in {entry_point.value} failed to load: {error}", stacklevel=2)
