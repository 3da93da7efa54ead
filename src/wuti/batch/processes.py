"""Worker processes. They start afresh, as by spawn, but do not run the user's script again, and end at once."""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from threading import Lock
from typing import Any

from wuti.batch.parallel import WORKER_DIED, Outcome
from wuti.batch.worker import READY

_ATTEMPTS = 2


class Process:
    """Raises `OSError`, at once or at its first call, where no other Python can be started."""

    def __init__(self) -> None:
        if getattr(sys, "frozen", False):
            raise ChildProcessError("the executable is the program itself, not a Python")
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "wuti.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Decoders complain there, without the file's name.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._ready, self._sending, self._receiving = False, Lock(), Lock()
        self.close = weakref.finalize(self, _end, self._child)

    def call(self, function: Callable[..., Outcome], *arguments: object) -> Outcome:
        """A second thread may send its call while the first waits, so that the process is never idle."""
        assert self._child.stdin and self._child.stdout
        message = pickle.dumps((function, arguments))
        with self._sending:
            self._ready = self._ready or any(line.endswith(READY) for line in self._child.stdout)
            if not self._ready:
                raise ChildProcessError("the worker did not start")
            with suppress(OSError, ValueError):  # If it has died, that shows below.
                self._child.stdin.write(message)
                self._child.stdin.flush()
            self._receiving.acquire()
        try:
            answer: tuple[Outcome, Exception | None] = pickle.load(self._child.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self._child.kill()
            raise BrokenExecutor from error
        finally:
            self._receiving.release()
        if answer[1]:
            raise answer[1]
        return answer[0]


def _end(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:
        child.kill()


class Processes(Executor):
    """In a shared pool one death fails every job in hand, and hides which was to blame. Here each has one job.

    A job that kills its worker twice gives a `Failure`. A worker starts only once there is a job for it,
    and where none can start, the job runs in this process.
    """

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._idle: LifoQueue[Process | None] = LifoQueue()
        for _ in range(count):
            self._idle.put(None)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        return self._threads.submit(self._run, function, arguments)

    def _run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        process = self._idle.get()
        try:
            for _ in range(_ATTEMPTS):
                try:
                    process = process or Process()
                    return process.call(function, *arguments)
                except BrokenExecutor:
                    process = None
                except OSError:
                    return function(*arguments)
            return WORKER_DIED
        finally:
            self._idle.put(process)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            if process := self._idle.get():
                process.close()
