"""Running a user's Python files, so that what they register can be named in a command."""

import sys
import traceback
import zlib
from pathlib import Path
from types import ModuleType

from postag_lib.errors import InputError


def load_plugins(paths: list[Path] | None) -> list[Path] | None:
    """Run each file as a module."""
    for path in paths or ():
        _load(path)
    return paths


def _load(path: Path) -> None:
    import cloudpickle

    source, whole_path = path.read_bytes(), path.resolve()
    # Not the file's own name, which may be that of another module, as `test` and `random` are.
    module = ModuleType(f"postag_plugin_{zlib.crc32(bytes(whole_path)):x}")
    module.__file__ = str(whole_path)
    sys.modules[module.__name__] = module
    sys.path.append(str(whole_path.parent))  # It may import its neighbours, as a script can.
    try:
        exec(compile(source, whole_path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == module.__file__]
        raise InputError(
            f"The plug-in {path}{lines[-1] if lines else ''} failed: {type(error).__name__}: {error}"
        ) from error
    cloudpickle.register_pickle_by_value(module)  # Worker processes cannot import it by that name.
