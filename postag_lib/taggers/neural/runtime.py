"""Choosing a device, and borrowing torch's global state without leaving a trace."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import torch

from postag_lib.errors import InputError

_ONE_BORROWER = threading.RLock()


def choose_device(setting: str | None) -> str:
    """Take the setting, else the `DEVICE` environment variable, else a GPU if one works."""
    wanted = str(setting or os.environ.get("DEVICE") or "")
    if wanted.startswith("cuda") or not wanted:
        with suppress(RuntimeError, AssertionError):  # torch also counts a GPU whose driver it cannot use.
            if torch.cuda.device_count() and torch.ones(1, device=wanted or "cuda").item():
                return wanted or "cuda"
    if wanted not in ("", "cpu"):
        source = "device" if setting else "The environment variable DEVICE"
        raise InputError(f"{source} is {wanted!r}, which is not a working GPU of this machine. Try 'cpu'.")
    return "cpu"


class Randomness:
    """One network's random numbers. Layers draw from torch's global generators, so networks take turns."""

    def __init__(self, random_state: int | None, device: str, threads: int | None = None) -> None:
        self.seed = secrets.randbits(63) if random_state is None else int(random_state)
        self.threads, self.shared = threads, [torch.default_generator]
        if device != "cpu":
            self.shared.append(torch.cuda.default_generators[torch.ones(1, device=device).get_device()])
        self.states = [
            torch.Generator(each.device).manual_seed(self.seed).get_state() for each in self.shared
        ]

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Run a block with gradients on, on `threads` threads, drawing on from where the last turn ended."""
        with _ONE_BORROWER, torch.enable_grad():
            self._swap()
            try:
                yield
            finally:
                self._swap()

    def _swap(self) -> None:
        for i, generator in enumerate(self.shared):
            ours, self.states[i] = self.states[i], generator.get_state()
            generator.set_state(ours)
        if self.threads not in (None, theirs := torch.get_num_threads()):
            torch.set_num_threads(self.threads)
            self.threads = theirs
