"""Many jobs on any executor, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from wuti.errors import WutiError
from wuti.images.sources import PageSource

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_MOST_WORKERS = 8
"""Beyond this the interpreter's lock leaves more threads idle, while each may hold a large page."""


@dataclass(frozen=True)
class Failure:
    cause: str


WORKER_DIED = Failure("its worker died on every attempt; the page may need more memory than there is")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(asked: int | None) -> int:
    return min(usable_cores(), _MOST_WORKERS) if asked is None else asked


def results_in_order(started: Iterable[tuple[Job, Future[Outcome]]], ahead: int) -> Iterator[tuple[Job, Outcome]]:
    """Each job with its outcome. No more than `ahead` are taken, and so started, before their outcomes are wanted."""
    running: deque[tuple[Job, Future[Outcome]]] = deque()
    try:
        for job in started:
            running.append(job)
            while running and (len(running) >= ahead or running[0][1].done()):
                yield running[0][0], running.popleft()[1].result()
        while running:
            yield running[0][0], running.popleft()[1].result()
    finally:
        for _, future in running:
            future.cancel()


def map_in_order(
    function: Callable[[Job], Outcome], jobs: Iterable[Job], executor: Executor, ahead: int
) -> Iterator[Outcome]:
    """Like `executor.map`, in bounded memory."""
    for _, outcome in results_in_order(((job, executor.submit(function, job)) for job in jobs), ahead):
        yield outcome


def for_each_page(
    job: Callable[[PageSource], Outcome], sources: Iterable[PageSource], workers: int | None = None
) -> Iterator[tuple[PageSource, Outcome | Failure]]:
    # Threads, since decoding and the networks release the interpreter's lock and threads start at once.
    with ThreadPoolExecutor(count := worker_count(workers)) as executor:
        yield from results_in_order(((it, executor.submit(attempt, job, it)) for it in sources), ahead=8 * count)


def attempt(job: Callable[[PageSource], Outcome], source: PageSource) -> Outcome | Failure:
    try:
        return job(source)
    except WutiError as error:
        return Failure(str(error))
    except Exception as error:  # Each library has its own way to run out of memory, and no page may end a batch.
        return Failure(f"the analysis failed: {' '.join(repr(error).split())}")
