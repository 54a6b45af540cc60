"""No worker process outlives `postag compare`."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

PLUGIN = """
import os, pathlib, time
import postag_lib as pt

@pt.register("blocking")
class Blocking(pt.Tagger):
    def _fit(self, train, dev):
        pathlib.Path(f"{os.getpid()}.worker").touch()
        time.sleep(600)
"""
TIMEOUT_SECONDS = 90

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="Needs POSIX signals.")]


@pytest.mark.parametrize(
    ("signal_name", "is_sent_to_group"),
    [("SIGTERM", False), ("SIGKILL", False), ("SIGINT", False), ("SIGINT", True)],
)
def test_workers_exit_with_the_command(signal_name, is_sent_to_group, tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (tmp_path / "corpus.txt").write_text("We/PRP can/MD\n" * 20)
    arguments = "compare corpus.txt --taggers blocking --seeds 3 --jobs 2 --plugin plugin.py --quiet"
    process = subprocess.Popen(
        [sys.executable, "-m", "postag_lib.cli", *arguments.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while len(list(tmp_path.glob("*.worker"))) < 2:
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        (os.killpg if is_sent_to_group else os.kill)(process.pid, signal.Signals[signal_name])
        # Every worker inherits the pipe, so it reaches end of file only when all of them have exited.
        _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert "Traceback" not in stderr
    if signal_name == "SIGINT":
        assert (process.returncode, stderr) == (130, "")
