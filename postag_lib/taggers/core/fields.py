"""The fields of a tagger's dataclass: settings that know their range, and what is learned and saved."""

from collections.abc import Callable, Collection
from dataclasses import Field, field, fields
from math import inf
from typing import Any, get_type_hints

import numpy as np

from postag_lib.errors import InputError, check_range, unknown_name


def setting(default: Any, least: float | None = None, most: float = inf, among: Collection[str] = ()) -> Any:
    """Declare a hyperparameter that `fit` validates. If `least` is an int, the value must be an integer.

    A subclass that redeclares the field with a plain default inherits the constraints.
    """

    def check(name: str, value: Any) -> None:
        if among and not (isinstance(value, str) and value in among):
            raise unknown_name(f"value for {name}:", value, among)
        if least is not None and not (value is default is None):
            check_range(name, value, least, most)

    return field(default=default, metadata={"check": check})


def learned() -> Any:
    """Declare something that `_fit` sets: a part, an array or a JSON value. Model files hold it."""
    return field(init=False, repr=False, metadata={"learned": True})


def check_settings(tagger: Any, names: Collection[str] | None = None) -> None:
    """Raise `InputError` for an invalid value of any hyperparameter, or of those in `names`."""
    for declared in fields(tagger):
        if not declared.init or (names is not None and declared.name not in names):
            continue
        name, value = declared.name, getattr(tagger, declared.name, declared.default)
        if _is_boolean(declared) and not isinstance(value, bool | np.bool_):
            raise InputError(f"{name} must be True or False, not {value!r}.")
        if value is not declared.default and (check := _find_check(type(tagger), name)):
            check(name, value)


def check_saved_settings(tagger: Any) -> None:
    """Validate the hyperparameters of a model file, which earlier releases checked less strictly.

    They read any value of a Boolean by its truth value, and did not apply inherited constraints.
    """
    for declared in fields(tagger):
        if _is_boolean(declared):
            setattr(tagger, declared.name, bool(getattr(tagger, declared.name)))
    check_settings(tagger, [declared.name for declared in fields(tagger) if "check" in declared.metadata])


def _is_boolean(declared: Field[Any]) -> bool:
    return declared.init and declared.type in (bool, "bool")


def _find_check(cls: type, name: str) -> Callable[[str, Any], None] | None:
    """Return the check of the nearest `setting` declaration of `name` in the class or its bases."""
    declarations = (vars(base).get("__dataclass_fields__", {}).get(name) for base in cls.__mro__)
    return next((each.metadata["check"] for each in declarations if each and "check" in each.metadata), None)


def learned_types(tagger: Any) -> dict[str, Any]:
    """Return the name and type of all that a tagger has declared with `learned`."""
    names = [declared.name for declared in fields(tagger) if "learned" in declared.metadata]
    types = get_type_hints(type(tagger)) if names else {}
    return {name: types[name] for name in names}
