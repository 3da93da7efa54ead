"""Worker processes, from loky. They start afresh, as by spawn, but do not run the user's script again."""

import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from queue import Queue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

log = logging.getLogger(__name__)
_IMPORTED_BY = os.urandom(8)
ENVIRONMENT = {
    # Pages run in parallel already, and idle pools of numerical threads only cost start-up time.
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "PYTHONSAFEPATH": "1",  # A .py file among the scans must not be imported.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12",  # A large scan is no leak.
}


def tune_process() -> None:
    """For a process that is wuti's own, before it loads its libraries."""
    os.environ.update(ENVIRONMENT | os.environ)
    # Nearly all that the imports make lives to the end, and searching it for garbage is a fifth of a short run.
    gc.set_threshold(200_000)


def can_start_processes() -> bool:
    """Not in a frozen program, in another pool's worker, or without the standard streams, which loky needs."""
    from multiprocessing import current_process

    return bool(sys.stdout and sys.stderr) and not (getattr(sys, "frozen", False) or current_process().daemon)


class ProcessPool(Executor):
    """It starts at the first job, and again at the first after a shutdown. A shutdown waits for no job."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool: Any = None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        if not self._pool:
            from multiprocessing import Pipe

            import loky

            log.info("starting worker processes: %d", self._workers)
            theirs, self._lifeline = Pipe(duplex=False)
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_start_worker, initargs=(theirs,), env=ENVIRONMENT
            )
        future: Future[Any] = self._pool.submit(function, *arguments, **options)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        if pool := self._pool:
            self._pool = None
            pool.shutdown(wait, kill_workers=True)
            self._lifeline.close()


def _start_worker(lifeline: "Connection") -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    threading.Thread(target=end_with_parent, daemon=True).start()
    for stream in (1, 2):  # Decoders complain there, without the file's name.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    tune_process()


class LoggedCall:
    """Gives a function's result and, if it ran in another process, what it logged there."""

    def __init__(self, function: Callable[[], object]) -> None:
        self._function, self._origin = function, (os.getpid(), _IMPORTED_BY)
        self._level = logging.getLogger("wuti").getEffectiveLevel()

    def __call__(self) -> tuple[object, list[logging.LogRecord]]:
        if self._origin == (os.getpid(), _IMPORTED_BY):
            return self._function(), []
        from logging.handlers import QueueHandler

        kept: Queue[logging.LogRecord] = Queue()
        logger, handler, thread = logging.getLogger("wuti"), QueueHandler(kept), threading.get_ident()
        handler.addFilter(lambda record: record.thread == thread)  # A cluster's worker runs several jobs at once.
        logger.setLevel(self._level)
        logger.propagate = False
        logger.addHandler(handler)
        try:
            return self._function(), list(kept.queue)
        finally:
            logger.removeHandler(handler)
