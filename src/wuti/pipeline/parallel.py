"""Many jobs on any executor, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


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
