"""The same jobs on a Dask cluster, whose workers need wuti but none of the user's files."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wuti.batch.analysis import Task
from wuti.batch.parallel import WORKER_DIED
from wuti.document.errors import ClusterError, ImageError, WutiError
from wuti.io.sources import PageSource

_WAIT_SECONDS = 30
_LARGEST_SENT_WHOLE = 2_000_000


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise ClusterError('--scheduler needs Dask: in the wuti folder, run pip install ".[cluster]"')
        import distributed

        try:
            self._client = distributed.Client(address, timeout=_WAIT_SECONDS / 3, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"{address}: no Dask scheduler answers there") from error
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError as error:
            self._client.close()
            raise ClusterError(f"{address}: the scheduler has no workers") from error
        self.threads: int = sum(self._client.nthreads().values())

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        (task,) = arguments
        assert isinstance(task, Task)
        outcome: Future[Any] = Future()
        # Wrapped, so that Dask does not search the task for its own keys and futures.
        sent = self._client.submit(_Call(function, replace(task, source=_portable(task.source))), pure=False)
        sent.add_done_callback(lambda done: _pass_on(done, outcome))
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._client.close()


class _Call:
    def __init__(self, function: Callable[[Task], Any], task: Task) -> None:
        self.function, self.task = function, task

    def __call__(self) -> Any:
        return self.function(self.task)


def _portable(source: PageSource) -> PageSource:
    """With its file's bytes. A page of a large volume goes as pixels, or the volume would travel once a page."""
    if source.fault or not isinstance(source.content, Path):
        return source
    try:
        if source.pages > 1 and source.content.stat().st_size > _LARGEST_SENT_WHOLE:
            return replace(source, content=source.read())
        return replace(source, content=source.content.read_bytes())
    except (ImageError, OSError) as error:
        return replace(source, fault=getattr(error, "strerror", None) or str(error))


def _pass_on(done: Any, outcome: Future[Any]) -> None:
    from distributed import KilledWorker

    with suppress(InvalidStateError):  # It may have been cancelled meanwhile.
        try:
            outcome.set_result(done.result())
        except KilledWorker:  # Dask has already tried it on several.
            outcome.set_result(WORKER_DIED)
        except WutiError as error:
            outcome.set_exception(error)
        except BaseException as error:  # Cancellation, when the scheduler is lost, is no Exception.
            outcome.set_exception(ClusterError(f"the cluster failed ({error!r}); the same command goes on from here"))
