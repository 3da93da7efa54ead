"""Many jobs on any executor, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from wuti.errors import WutiError
from wuti.images.sources import PageSource

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_MOST_THREADS = 8
"""Beyond this the interpreter's lock leaves more threads idle, while each may hold a large page."""


@dataclass(frozen=True)
class Failure:
    cause: str


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    function: Callable[[Job], Outcome], jobs: Iterable[Job], executor: Executor, ahead: int
) -> Iterator[Outcome]:
    """Like `executor.map`, but takes no more than `ahead` jobs before their outcomes are wanted."""
    running: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            running.append(executor.submit(function, job))
            if len(running) >= ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def for_each_page(
    job: Callable[[PageSource], Outcome], sources: Iterable[PageSource], workers: int | None = None
) -> Iterator[tuple[PageSource, Outcome | Failure]]:
    # Threads, since decoding and the networks release the interpreter's lock and threads start at once.
    workers = min(usable_cores(), _MOST_THREADS) if workers is None else workers
    with ThreadPoolExecutor(workers) as executor:
        yield from map_in_order(partial(_attempt, job), sources, executor, ahead=8 * workers)


def _attempt(job: Callable[[PageSource], Outcome], source: PageSource) -> tuple[PageSource, Outcome | Failure]:
    try:
        return source, job(source)
    except WutiError as error:
        return source, Failure(str(error))
    except Exception as error:  # Each library has its own way to run out of memory, and no page may end a batch.
        return source, Failure(f"the analysis failed: {' '.join(repr(error).split())}")
