import signal
import subprocess
import sys

import pytest

from postag_lib.files import replacing

WRITER = """
import select
import sys
from postag_lib.files import replacing
with replacing(sys.argv[1]) as temporary:
    temporary.write_text("new")
    print("writing", flush=True)
    # Python runs a handler between bytecodes, so a signal just before a blocking read would wait for input.
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        pass
"""


@pytest.fixture
def writer(tmp_path):
    """Start a process, and wait until it is in the middle of replacing a file."""
    (tmp_path / "a.txt").write_text("old")
    command = [sys.executable, "-c", WRITER, tmp_path / "a.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_terminated_write_leaves_only_the_old_file(writer, tmp_path):
    writer.terminate()
    assert writer.wait(timeout=60) == -signal.SIGTERM
    assert contents(tmp_path) == {"a.txt": "old"}


def test_the_next_write_removes_what_a_killed_one_left(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert len(contents(tmp_path)) == 2
    with replacing(tmp_path / "b.txt") as temporary:
        temporary.write_text("b")
    assert contents(tmp_path) == {"a.txt": "old", "b.txt": "b"}


def test_a_write_in_progress_is_left_alone(writer, tmp_path):
    with replacing(tmp_path / "b.txt") as temporary:
        temporary.write_text("b")
    writer.stdin.close()
    assert writer.wait() == 0
    assert contents(tmp_path) == {"a.txt": "new", "b.txt": "b"}


def test_a_failed_write_leaves_the_file_and_the_signals_as_found(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.txt") as temporary:
        temporary.write_text("new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a.txt": "old"}
    assert signal.getsignal(signal.SIGTERM) == handler
