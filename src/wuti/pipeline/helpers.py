"""Threads that hand their pages to other processes once a batch proves long."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Lock, Semaphore
from typing import Generic, TypeVar

from wuti.images.sources import PageSource

Outcome = TypeVar("Outcome")
_LONG_BATCH = 100
_IN_HAND = 3
"""Pages sent to each helper at once, so that it never waits for this process."""


class Helped(Generic[Outcome]):
    """A job that can be pickled. Threads start at once but contend for the interpreter's lock; processes do neither.

    So the threads work on by themselves until a helper is ready, and one of them always does.
    """

    def __init__(self, job: Callable[[PageSource], Outcome], helpers: int, expected: int) -> None:
        self._job, self._count, self._pages = job, helpers, expected
        self._started: list[Executor] = []
        self._idle: SimpleQueue[Executor] = SimpleQueue()
        self._lock, self._here = Lock(), Semaphore(helpers + 1)
        self.threads = _IN_HAND * helpers + 1

    def __call__(self, source: PageSource) -> Outcome:
        with self._lock:
            self._pages += 1
            due = self._count if self._pages >= _LONG_BATCH else 0
            self._count -= due
        for _ in range(due):
            self._start()
        with suppress(Empty, BrokenProcessPool):
            helper = self._idle.get_nowait()
            outcome = helper.submit(self._job, source).result()
            self._idle.put(helper)
            return outcome
        with self._here:
            return self._job(source)

    def _start(self) -> None:
        from wuti.pipeline.processes import one_process

        with suppress(OSError, AssertionError, NotImplementedError):  # Not every process may have children.
            self._started.append(helper := one_process())
            helper.submit(callable, self._job).add_done_callback(partial(self._enlist, helper))

    def _enlist(self, helper: Executor, loading: Future[bool]) -> None:
        for _ in range(0 if loading.exception() else _IN_HAND):
            self._idle.put(helper)

    def close(self) -> None:
        for helper in self._started:
            helper.shutdown(wait=False)
