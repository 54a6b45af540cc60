"""An ordered, lazy parallel map over worker processes, with one pending item per worker."""

import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from multiprocessing import get_context
from multiprocessing.connection import Connection
from threading import current_thread, main_thread
from typing import Any

from postag_lib.errors import PostagError

_MIN_ITEMS = 4  # With fewer, starting the workers takes longer than it saves.
_MAX_DEFAULT_JOBS = 4  # More workers would wait for the parent's I/O.


def map_ordered[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Generator[Result]:
    """Yield `function(item)` for each item. If `jobs` is None, use workers only where they can be forked."""
    items = iter(items)
    yield from map(function, islice(items, 1))  # Loads the compiled code, which forked workers inherit.
    lookahead = deque(islice(items, 0 if jobs == 1 else _MIN_ITEMS))
    can_fork = sys.platform == "linux" and "torch" not in sys.modules  # Its thread pool is not fork-safe.
    jobs = jobs or (min(os.process_cpu_count() or 1, _MAX_DEFAULT_JOBS) if can_fork else 1)
    is_serial = jobs == 1 or len(lookahead) < _MIN_ITEMS
    items = chain((lookahead.popleft() for _ in range(len(lookahead))), items)
    yield from map(function, items) if is_serial else _map_in_workers(function, items, jobs, can_fork)


def _map_in_workers(function: Callable, items: Iterator, jobs: int, can_fork: bool) -> Iterator:
    import cloudpickle  # Unlike pickle, it can serialize a plug-in's classes.

    context: Any = get_context("fork" if can_fork else "spawn")
    payload = function if can_fork else cloudpickle.dumps(function)
    processes, connections = [], deque[Connection]()
    try:
        for item in islice(items, jobs):
            connection, worker_connection = context.Pipe()
            connections.append(connection)
            arguments = payload, worker_connection, list(connections)
            with _defer_interrupt(), worker_connection:
                process = context.Process(target=_run_worker, args=arguments, daemon=True)
                process.start()
                processes.append(process)
            _exchange(connection, item, receive=False)
        for item in items:
            yield _exchange(connections[0], item)
            connections.rotate(-1)
        yield from map(_exchange, connections)
    finally:
        with _defer_interrupt():
            for process in processes:
                process.kill()
                process.join()


def _exchange(connection: Connection, *items: Any, receive: bool = True) -> Any:
    """Receive a worker's result, and send it its next item, if there is one."""
    try:
        result = connection.recv() if receive else None
        for item in items:
            connection.send(item)
    except EOFError, OSError:
        raise PostagError("A worker process died, perhaps for lack of memory. Try --jobs 1.") from None
    if isinstance(result, Exception):
        raise result
    return result


@contextmanager
def _defer_interrupt() -> Iterator[None]:
    """Postpone SIGINT: Python discards a KeyboardInterrupt that is raised in an at-fork handler."""
    if current_thread() is not main_thread():  # Only the main thread receives signals.
        yield
        return
    received = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])  # Workers inherit the mask for life.
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if received:
            signal.raise_signal(signal.SIGINT)


def _run_worker(payload: Any, connection: Connection, parent_connections: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for parent_connection in parent_connections:  # So that the parent's exit gives EOF.
        parent_connection.close()
    function = pickle.loads(payload) if isinstance(payload, bytes) else payload
    with suppress(EOFError, ConnectionError):
        while True:
            item = connection.recv()
            try:
                result = function(item)
            except Exception as error:
                result = error
            connection.send(result)
