"""The `postag` command."""

import atexit
import gc
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

from postag_lib.collector import collector_paused

_INTERRUPTED = 130
# The library's messages name a parameter in backticks, or as the subject of "must be".
_PARAMETER = re.compile(r"`(\w+)`|^(\w+)(?= must be )")

atexit.register(gc.freeze)  # A last search for garbage would take a fifth of a short command's time.


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A failure is one line on standard error."""
    flags: dict[str, str] = {}  # Filled by `commands.prepare_command`.
    try:
        with collector_paused():  # Inside the `try`, since Ctrl-C may come during imports.
            from postag_lib.cli.commands import app

            if args is None:  # The process is ours, and its modules need never be searched for garbage.
                gc.freeze()

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _report(f"warning: {message}", flags)
            status = app(args, prog_name="postag", standalone_mode=False, obj=flags)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return 1
    except Exception as error:
        if os.environ.get("POSTAG_TRACEBACK"):
            raise
        _report(_described(error), flags)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return getattr(error, "exit_code", 1)


def _described(error: Exception) -> str:
    from postag_lib.errors import PostagError

    if hasattr(error, "format_message"):  # typer's own.
        return f"{error.format_message()} (See postag --help.)"
    if isinstance(error, PostagError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error} (Set POSTAG_TRACEBACK=1 to see where.)"


def _report(message: str, flags: dict[str, str]) -> None:
    """Print `message` on one line, with each parameter that has an entry in `flags` replaced by that."""
    message = _PARAMETER.sub(lambda match: flags.get(match[1] or match[2], match[0]), message)
    print("postag:", *message.split(), file=sys.stderr)


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would complain a second time."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
