"""Calling functions side by side, on joblib or on a Dask cluster. A worker that dies loses only its call."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

from joblib import Parallel, delayed
from joblib.externals.loky.backend import resource_tracker as loky_resource_tracker

from postag_lib.errors import InputError, PostagError

_WORKER_TIMEOUT_SECONDS = 20
_PARENT_POLL_SECONDS = 0.2

#: Each call's place in the list with its result, or with the error that stopped it, as the calls end.
Results = Iterator[tuple[int, Any]]


def on_joblib(calls: Sequence[Callable[[], Any]], jobs: int) -> Results:
    """One dead worker ends all that joblib is running. Those calls are then made alone, to find the cause."""
    waiting = dict(enumerate(calls))
    started: list[int] = []

    def run(places: list[int]) -> Results:
        def start(place: int) -> Any:
            started.append(place)
            return delayed(_placed)(place, waiting[place])

        parallel = Parallel(
            jobs,
            backend="loky",
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="n_jobs",
            initializer=_initialize_worker,
            initargs=(os.getpid(),),
        )
        with _block_sigint():
            results = parallel(map(start, places))
        for place, result in results:
            del waiting[place]
            yield place, result

    while waiting:
        started.clear()
        try:
            yield from run(list(waiting))
        except Exception:
            if not started:
                raise
        for place in [place for place in started if place in waiting]:
            try:
                yield from run([place])
            except Exception as error:
                del waiting[place]
                yield place, error


def on_dask(calls: Sequence[Callable[[], Any]], scheduler: str) -> Results:
    """Dask gives the calls of a worker that dies to another."""
    try:
        from dask import config
        from distributed import Client, wait
    except ImportError:
        raise InputError("A cluster needs Dask: pip install 'postag-lib[dask]'.") from None
    waiting = list(enumerate(calls))
    running: dict[Any, int] = {}
    # Each call carries its corpus, so that it outlives any worker, and only a few are sent at a time.
    with config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}), Client(scheduler) as client:
        while waiting or running:
            workers = _count_workers(client, scheduler)
            while waiting and len(running) < 2 * workers:
                place, call = waiting.pop(0)
                running[client.submit(call, pure=False, priority=-place)] = place
            with suppress(TimeoutError):
                wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                try:
                    result = future.result()
                except Exception as error:  # Such as a call that kills every worker it is given to.
                    result = error
                yield running.pop(future), result


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Defer Ctrl-C. Workers started in the block inherit the mask, so none is interrupted in its imports."""
    if os.name != "posix":
        yield
        return
    for tracker in (resource_tracker, loky_resource_tracker):
        tracker.ensure_running()  # Starting a tracker unblocks SIGINT.
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _initialize_worker(parent_pid: int) -> None:
    """Leave Ctrl-C to the parent, which kills its workers. On POSIX, exit when `parent_pid` dies."""

    def exit_with_parent() -> None:
        while os.getppid() == parent_pid:
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=exit_with_parent, daemon=True).start()


def _placed(place: int, call: Callable[[], Any]) -> tuple[int, Any]:
    return place, call()


def _count_workers(client: Any, scheduler: str) -> int:
    deadline = time.monotonic() + _WORKER_TIMEOUT_SECONDS
    while not (threads := client.nthreads()):
        if time.monotonic() > deadline:
            raise PostagError(
                f"The cluster at {scheduler} has had no worker for {_WORKER_TIMEOUT_SECONDS} seconds. "
                f"Start one with `dask worker {scheduler} --nthreads 1`, and run this again to resume."
            )
        time.sleep(0.2)
    if max(threads.values()) > 1:  # Thread limits are per process.
        raise InputError("Each Dask worker must have one thread: start them with --nthreads 1.")
    return len(threads)
