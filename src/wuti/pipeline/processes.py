"""Worker processes whose death costs one page at most."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from queue import SimpleQueue
from typing import Any

import loky

from wuti.pipeline.parallel import WORKER_DIED

_ATTEMPTS = 2
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


class Processes(Executor):
    """In a shared pool one death fails every job in hand, and hides which was to blame. So each has its own.

    A job that kills its worker twice gives a `Failure`. loky starts workers afresh, as spawn does, but
    does not run the user's script again in each.
    """

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[Executor] = SimpleQueue()
        for _ in range(count):
            self._idle.put(one_process())

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        return self._threads.submit(self._run, function, arguments)

    def _run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        process = self._idle.get()
        try:
            for _ in range(_ATTEMPTS):
                try:
                    return process.submit(function, *arguments).result()
                except BrokenProcessPool:
                    process = one_process()
            return WORKER_DIED
        finally:
            self._idle.put(process)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().shutdown(wait=False)


def one_process() -> Executor:
    process: Executor = loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ONE_THREAD)
    return process


def _serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Decoders complain there, without the file's name.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot dismiss its workers."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
