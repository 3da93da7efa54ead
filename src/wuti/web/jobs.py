"""Long work that goes on after its request, one job at a time."""

import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import computed_field

from wuti.document.errors import NotFoundError, WutiError
from wuti.web.messages import Message, coded

_KEPT = 10


@dataclass
class CatalogPreview:
    rows: int
    matched: int
    works: int
    regrouped: int
    """Pages that would change work."""
    first: list[dict[str, str | None]]
    """The first rows that match, as they were understood."""


@dataclass
class Job:
    id: str
    done: int = 0
    total: int = 0
    finished: bool = False
    error: str | None = None
    added: int = 0
    known: int = 0
    found: int = 0
    """Of the known pages, those whose files had been missing."""
    preview: CatalogPreview | None = None
    edit: str | None = None
    """What a catalog changed."""
    edit_id: int | None = None
    problems: list[str] = field(default_factory=list)
    download: str | None = None
    """The name of the file that it made."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def messages(self) -> list[Message]:
        """The error, and then the problems."""
        return [coded(line) for line in (self.error, *self.problems) if line]


class Jobs:
    def __init__(self) -> None:
        self._thread, self._closing = ThreadPoolExecutor(1), threading.Event()
        self._jobs: dict[str, Job] = {}
        self.sequels: dict[str, Callable[[Job], None]] = {}
        """By job, the work that waits for a person's word."""
        self._scratch = TemporaryDirectory(prefix="wuti-")

    def start(self, work: Callable[[Job], None]) -> Job:
        for old in [job for job in list(self._jobs.values()) if job.finished][:-_KEPT]:
            shutil.rmtree(self.folder(self._jobs.pop(old.id)), ignore_errors=True)
            self.sequels.pop(old.id, None)
        job = Job(secrets.token_hex(12))
        self._jobs[job.id] = job
        self._thread.submit(self._run, work, job)
        return job

    def __getitem__(self, id: str) -> Job:
        if id not in self._jobs:
            raise NotFoundError("there is no such job")
        return self._jobs[id]

    def folder(self, job: Job) -> Path:
        return Path(self._scratch.name, job.id)

    def progress(self, job: Job) -> Callable[[int, int], None]:
        def report(done: int, total: int) -> None:
            if self._closing.is_set():
                raise CancelledError
            job.done, job.total = done, total

        return report

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
        self._scratch.cleanup()

    def _run(self, work: Callable[[Job], None], job: Job) -> None:
        try:
            work(job)
        except Exception as error:  # No caller is left to hear of it.
            job.error = str(error) if isinstance(error, WutiError | OSError) else repr(error)
        job.finished = True
