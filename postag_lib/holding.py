"""Many arrays as one argument. Compiled code otherwise checks and unpacks each, at every call."""

from types import SimpleNamespace
from typing import Any, cast

from numba import config, types
from numba.experimental import structref

from postag_lib.compiling import compiled


@structref.register
class _HeldType(types.StructRef):
    pass


class Held(structref.StructRefProxy):
    """What `hold` returns. Compiled code finds the arrays in its `value`."""

    value: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return hold, (self.value,)


structref.define_proxy(Held, _HeldType, ["value"])


def hold(value: tuple[Any, ...]) -> Held:
    """Unpack a tuple of parts once. Their arrays are shared, not copied."""
    if cast(Any, config).DISABLE_JIT:  # Only compiled code can construct a `Held`.
        return cast(Held, SimpleNamespace(value=value))
    held = _hold(value)
    held.value = value
    return held


@compiled
def _hold(value: Any) -> Held:
    return Held(value)
