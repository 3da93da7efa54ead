"""What the routes share."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, HTTPException, Request, Response
from fastapi import Path as InPath

from wuti.batch import worker_count
from wuti.collection.collection import Collection
from wuti.document.errors import NotFoundError
from wuti.document.records import Layout, StoredCharacter, StoredPage
from wuti.pipeline import Pipeline
from wuti.stages.recognize.stage import Recognize
from wuti.web.jobs import Jobs
from wuti.web.pyramids import Pyramids

Outcome = TypeVar("Outcome")
Sourced = TypeVar("Sourced", StoredPage, StoredCharacter)


class Lane:
    """A queue for heavy work, of one thread a core. Those who wait hold no thread, so browsing never waits for them."""

    def __init__(self) -> None:
        self._limiter = CapacityLimiter(worker_count(None))

    async def run(self, job: Callable[[], Outcome]) -> Outcome:
        return await to_thread.run_sync(job, limiter=self._limiter)


@dataclass
class Site:
    pipeline: Pipeline
    recognize: Recognize
    opened: Collection | None
    model: Path | None
    run: str = field(default_factory=lambda: secrets.token_hex(4))
    """Goes into pictures' addresses, so that a browser never shows those of another collection."""
    analysis: Lane = field(default_factory=Lane)
    drawing: Lane = field(default_factory=Lane)
    pyramids: Pyramids = field(default_factory=Pyramids)
    jobs: Jobs = field(default_factory=Jobs)
    answers: dict[str, asyncio.Task[Response]] = field(default_factory=dict)
    """To the latest edits, by their idempotency keys."""

    @cached_property
    def identity(self) -> str:
        """Tells the collection from any other, and is the same after a restart."""
        file = self.opened and self.opened.database.file
        return hashlib.sha256(ascii(file and (file, file.stat().st_ino)).encode()).hexdigest()[:16]

    @property
    def collection(self) -> Collection:
        if self.opened is None:
            raise NotFoundError("no collection is open; start `wuti serve` with -C DIR")
        return self.opened


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    # A tab may outlive its server, and its numbers would then name another collection's pages.
    if request.headers.get("wuti-collection", site.identity) != site.identity:
        raise HTTPException(412, "this address now serves another collection")
    return site


Here = Annotated[Site, Depends(_site)]
Id = Annotated[int, InPath(ge=1)]


def without_folder(record: Sourced) -> Sourced:
    """Where files lie on the server is nothing for its visitors."""
    return replace(record, source=PureWindowsPath(record.source).name)


def shown(layout: Layout) -> Layout:
    page = without_folder(layout.page)
    # `replace` takes twice as long, and a page may have thousands.
    characters = [StoredCharacter(**{**vars(it), "source": page.source}) for it in layout.characters]
    return replace(layout, page=page, characters=characters)
