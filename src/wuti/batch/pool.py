"""Threads that hand their pages to other processes once a batch proves long.

Threads start at once but contend for the interpreter's lock, and processes do neither. So the threads work by
themselves until a worker is ready, and one of them always does.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from operator import length_hint
from queue import Empty, SimpleQueue
from threading import Semaphore, Thread

from wuti.batch.parallel import Failure, Job, Outcome, attempt, on_threads, worker_count
from wuti.batch.processes import Process

LONG_BATCH = 50
_IN_HAND = 2
"""Pages sent to each worker at once, so that it never waits for this process."""


class WorkerPool:
    def __init__(self, workers: int | None = None) -> None:
        self._workers = worker_count(workers)
        self._here = Semaphore(self._workers)
        self._unstarted = self._workers - 1
        self._started: list[Process] = []
        self._idle: SimpleQueue[Process] = SimpleQueue()

    def expect(self, pages: int) -> None:
        """Told before this process has loaded its libraries, the workers load theirs meanwhile."""
        while pages >= LONG_BATCH and self._unstarted:
            self._unstarted -= 1
            with suppress(OSError):  # Not every process may have children.
                self._started.append(worker := Process())
                Thread(target=self._enlist, args=[worker], daemon=True).start()

    def _enlist(self, worker: Process) -> None:
        with suppress(Exception):
            worker.call(_load_libraries)
            for _ in range(_IN_HAND):
                self._idle.put(worker)

    def for_each(self, job: Callable[[Job], Outcome], pages: Iterable[Job]) -> Iterator[tuple[Job, Outcome | Failure]]:
        """In order. The job must be one that can be pickled. The workers are dismissed after the last page."""

        def counted() -> Iterator[Job]:
            for seen, page in enumerate(pages, start=1):
                self.expect(seen)
                yield page

        try:
            self.expect(length_hint(pages))
            yield from on_threads(partial(self._run, job), counted(), 1 + _IN_HAND * (self._workers - 1))
        finally:
            for worker in self._started:
                worker.close()

    def _run(self, job: Callable[[Job], Outcome], page: Job) -> Outcome | Failure:
        if not getattr(page, "stays_here", False):
            with suppress(Empty, BrokenExecutor):
                worker = self._idle.get_nowait()
                outcome = worker.call(attempt, job, page)
                self._idle.put(worker)
                return outcome
        with self._here:
            return job(page)


def _load_libraries() -> None:
    import wuti.pipeline  # noqa: F401
