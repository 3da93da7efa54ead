"""One job over many items, on any executor: in order, in bounded memory, and whatever one item does."""

import logging
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from wuti.batch.workers import LoggedCall, ProcessPool, can_start_processes
from wuti.document.errors import ClusterError, WutiError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
log = logging.getLogger(__name__)
_MOST_WORKERS = 8
"""By default, since each may hold a large page."""
_AHEAD = 8
"""Items in hand for each worker, so that a slow one does not leave the others idle."""


@dataclass(frozen=True)
class Failure:
    cause: str


WORKER_DIED = Failure("its worker died on every attempt; the page may need more memory than there is")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(asked: int | None) -> int:
    if asked is not None and asked < 1:
        raise ValueError(f"workers must be at least 1, not {asked}")
    return min(usable_cores(), _MOST_WORKERS) if asked is None else asked


def attempt(job: Callable[[Item], Outcome], item: Item) -> Outcome | Failure:
    try:
        return job(item)
    except ClusterError:  # It is no fault of this page, and would fail every other.
        raise
    except WutiError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for this page")
    except Exception as error:  # No page may end a batch.
        log.debug("the job failed", exc_info=True)
        return Failure(f"the analysis failed: {' '.join(repr(error).split())}")


def run_batch(
    job: Callable[[Any], Outcome],
    items: Iterable[Item],
    workers: int | None = None,
    *,
    executor: Executor | None = None,
    isolate: bool = False,
    task: Callable[[Item], object] = lambda item: item,
) -> Generator[tuple[Item, Outcome | Failure], None, None]:
    """Each item with its outcome. Workers start at the first item that needs one, and end with the batch.

    Args:
        workers: how many items to work on at once. By default one a core, up to eight.
        executor: one of the caller's, in place of worker processes. It is left running.
        isolate: use a worker process even for one item or one worker, which otherwise run in the caller's thread.
        task: what the job is given for an item. Where that is None, nothing runs, and the outcome is None.
    """
    count = worker_count(workers)

    def outcomes(rest: Iterator[Item]) -> Generator[tuple[Item, Any], None, None]:
        first = [] if executor or isolate or count == 1 else [*islice(rest, 2)]
        if executor or isolate or len(first) > 1:
            yield from _Batch(job, task, count, executor).run(chain(first, rest))
            return
        for item in chain(first, rest):
            yield item, None if (given := task(item)) is None else attempt(job, given)

    return outcomes(iter(items))


class _Batch(Generic[Item]):
    def __init__(
        self, job: Callable[[Any], object], task: Callable[[Item], object], workers: int, executor: Executor | None
    ) -> None:
        self._job, self._task, self._ahead = job, task, _AHEAD * workers
        self._threads, self._processes = ThreadPoolExecutor(workers), ProcessPool(workers)
        self._executor = executor or (self._processes if can_start_processes() else self._threads)
        self._in_hand: deque[tuple[Item, Future[Any]]] = deque()

    def run(self, items: Iterable[Item]) -> Iterator[tuple[Item, Any]]:
        try:
            for item in items:
                self._in_hand.append((item, self._submit(item)))
                while self._in_hand and (len(self._in_hand) >= self._ahead or self._in_hand[0][1].done()):
                    yield from self._oldest()
            while self._in_hand:
                yield from self._oldest()
        finally:
            self._processes.shutdown()
            for _, future in self._in_hand:
                future.cancel()
            self._threads.shutdown(wait=False)

    def _submit(self, item: Item) -> Future[Any]:
        settled: Future[Any] = Future()
        if (given := self._task(item)) is None:
            settled.set_result((None, []))
            return settled
        executor = self._threads if getattr(given, "stays_here", False) else self._executor
        try:
            return executor.submit(LoggedCall(partial(attempt, self._job, given)))
        except BrokenExecutor as error:
            settled.set_exception(error)
            return settled

    def _oldest(self) -> Iterator[tuple[Item, Any]]:
        """A worker's death fails every item in hand. Each is then tried alone, which shows the one to blame."""
        if (outcome := _outcome(self._in_hand[0][1])) is not _BROKEN:
            yield self._in_hand.popleft()[0], outcome
            return
        log.info("a worker died; its pages are tried again, one at a time")
        self._processes.shutdown()
        self._executor = self._processes  # A caller's executor cannot be started again.
        while self._in_hand:
            item, future = self._in_hand.popleft()
            if (outcome := _outcome(future)) is _BROKEN and (outcome := _outcome(self._submit(item))) is _BROKEN:
                self._processes.shutdown()
            yield item, WORKER_DIED if outcome is _BROKEN else outcome


_BROKEN = object()


def _outcome(future: Future[Any]) -> object:
    try:
        outcome, records = future.result()
    except BrokenExecutor:
        return _BROKEN
    except CancelledError as error:
        raise ClusterError("the workers were lost before the last page was done") from error
    except Exception as error:
        if type(error).__name__ == "KilledWorker":  # From Dask, which has already tried several.
            return WORKER_DIED
        raise
    for record in records:
        logging.getLogger(record.name).handle(record)
    return outcome
