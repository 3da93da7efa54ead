"""Many jobs on any executor, in order and in bounded memory."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from wuti.document.errors import WutiError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_MOST_WORKERS = 8
"""By default, since each may hold a large page."""


@dataclass(frozen=True)
class Failure:
    cause: str


WORKER_DIED = Failure("its worker died on every attempt; the page may need more memory than there is")


def tune_process() -> None:
    """For a process that is wuti's own, before it loads its libraries."""
    # Pages run in parallel already, and idle pools of numerical threads only cost start-up time.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    # Nearly all that the imports make lives to the end, and searching it for garbage is a fifth of a short run.
    gc.set_threshold(200_000)
    # Once it has freed a block so large, glibc keeps the memory of one page for the next.
    bytes(30_000_000)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise ValueError(f"workers must be at least 1, not {asked}")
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


def on_threads(
    function: Callable[[Job], Outcome], pages: Iterable[Job], workers: int | None = None
) -> Iterator[tuple[Job, Outcome | Failure]]:
    with ThreadPoolExecutor(count := worker_count(workers)) as executor:
        yield from results_in_order(((it, executor.submit(attempt, function, it)) for it in pages), ahead=16 * count)


def attempt(function: Callable[[Job], Outcome], page: Job) -> Outcome | Failure:
    try:
        return function(page)
    except WutiError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for this page")
    except Exception as error:  # No page may end a batch.
        return Failure(f"the analysis failed: {' '.join(repr(error).split())}")
