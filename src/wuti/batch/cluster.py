"""A Dask cluster, whose workers need wuti but none of the user's files."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any

from wuti.document.errors import ClusterError, ImageError
from wuti.io.sources import PageSource

_WAIT_SECONDS = 30
_LARGEST_SENT_WHOLE = 2_000_000


class _Watched(Executor):
    """Dask's executor. Its futures would never end if the scheduler were lost while their results were on the way."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._waiting: set[Future[Any]] = set()
        Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(function, *arguments, **options)
        self._waiting.add(future)
        future.add_done_callback(self._waiting.discard)
        return future

    def _watch(self) -> None:
        while self._client.status != "closed":
            time.sleep(0.5)
        for future in self._waiting.copy():
            with suppress(InvalidStateError):
                future.set_exception(CancelledError())


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor, and how many threads it has."""
    if not find_spec("distributed"):
        raise ClusterError('--scheduler needs Dask: in the wuti folder, run pip install ".[cluster]"')
    import distributed

    try:
        client = distributed.Client(address, timeout=_WAIT_SECONDS / 3, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"{address}: no Dask scheduler answers there") from error
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError as error:
            raise ClusterError(f"{address}: the scheduler has no workers") from error
        try:
            yield _Watched(client), sum(client.nthreads().values())
        except Exception as error:
            if client.status != "running" or isinstance(error, distributed.comm.core.CommClosedError):
                raise ClusterError(f"{address}: the scheduler was lost; the same command goes on from here") from error
            raise


def portable(source: PageSource) -> PageSource:
    """With its file's bytes. A page of a large volume goes as pixels, or the volume would travel once a page."""
    if source.fault or not isinstance(source.content, Path):
        return source
    try:
        if source.pages > 1 and source.content.stat().st_size > _LARGEST_SENT_WHOLE:
            return replace(source, content=source.decode())
        return replace(source, content=source.content.read_bytes())
    except (ImageError, OSError) as error:
        return replace(source, fault=getattr(error, "strerror", None) or str(error))
