"""How parts are saved, and checked when they are loaded. Compiled code checks no index, so loading must.

A part is saved as its `state()`, or else as its fields. Its class method `from_state(state, tagset)` builds
it again, with `require` and `checked` to refuse what does not fit.
"""

from typing import Any, get_origin

import numpy as np

from postag_lib.parts.tagset import Tagset

_HUGE = 1e18  # Sums of smaller numbers stay finite.


def state_of(value: Any) -> Any:
    """Turn a part into JSON values and arrays."""
    if hasattr(value, "state"):
        return value.state()
    if hasattr(value, "_fields"):
        return {name: state_of(field) for name, field in value._asdict().items()}
    return value


def restore(kind: Any, state: Any, tagset: Tagset) -> Any:
    """Build a part, or a plain value, of the type `kind` from what `state_of` gave."""
    if hasattr(kind, "from_state"):
        return kind.from_state(state, tagset)
    plain = get_origin(kind) or kind
    if plain in (int, float, str, list, dict, np.ndarray):
        require(isinstance(state, (int, float) if plain is float else plain), f"expected {plain.__name__}")
    return state


def require(holds: Any, otherwise: str) -> None:
    """Refuse a part that does not fit."""
    if not holds:
        raise ValueError(otherwise)


def checked(
    array: Any, dtype: type, *shape: int | None, least: float = -np.inf, below: float = np.inf
) -> np.ndarray:
    """Return an array if it has this type, shape (`None` is any length) and range."""
    require(isinstance(array, np.ndarray) and array.dtype == dtype, f"expected an array of {dtype.__name__}")
    fits = array.ndim == len(shape) and all(n in (None, length) for n, length in zip(shape, array.shape))
    require(fits, f"expected the shape {shape}, found {array.shape}")
    if array.dtype.kind == "f":
        least, below = max(least, -_HUGE), min(below, _HUGE)
    require(not array.size or least <= array.min() <= array.max() < below, "a value is out of range")
    return array
