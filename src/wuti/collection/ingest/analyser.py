"""A model, and the workers that run it for a collection."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from wuti.batch.analysis import Task, analyse
from wuti.batch.parallel import results_in_order, worker_count
from wuti.io.files import absolute
from wuti.models.settings import SHIPPED, Settings

Job = TypeVar("Job")


class Analyser:
    def __init__(self, model: str | os.PathLike[str] | None, workers: int | None, scheduler: str | None) -> None:
        self.model = None if model is None else absolute(model)
        self.settings = Settings.load(self.model or SHIPPED)
        self._executor: Executor
        if scheduler:
            from wuti.batch.cluster import Cluster

            self._executor = cluster = Cluster(scheduler)
            self._ahead = 4 * cluster.threads
        else:
            from wuti.batch.processes import Processes

            self._executor, self._ahead = Processes(worker_count(workers)), 8 * worker_count(workers)

    def close(self) -> None:
        self._executor.shutdown()

    def outcomes(self, jobs: Iterable[tuple[Job, Task | None]]) -> Iterator[tuple[Job, Any]]:
        """In order, so that numbers in the database do not depend on the workers. A job with no task gets None."""
        nothing: Future[Any] = Future()
        nothing.set_result(None)
        started = ((job, self._executor.submit(analyse, task) if task else nothing) for job, task in jobs)
        return results_in_order(started, self._ahead)
