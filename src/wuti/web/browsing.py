"""The routes that read a collection."""

from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from wuti.document.records import Layout, PastEdit, StoredCharacter, StoredPage, Summary, Work
from wuti.web.context import Here, Id, shown, without_folder
from wuti.web.messages import Message, coded

router = APIRouter(prefix="/api", tags=["browse"])


class Paging(BaseModel):
    offset: int = Field(0, ge=0)
    limit: int = Field(60, ge=0, le=1000)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


class Search(Paging):
    text: str | None = None
    script: str | None = None
    calligrapher: str | None = None
    title: str | None = None
    suggested: bool = Field(True, description="Where a character has no text, go by the machine's reading.")
    across_hands: bool = Field(False, description="One character from each hand, before a second from any.")


@dataclass
class Works:
    total: int
    items: list[Work]


@dataclass
class Characters:
    total: int
    items: list[StoredCharacter]


@dataclass
class Pages:
    total: int
    items: list[StoredPage]


@dataclass(frozen=True)
class Status(Summary):
    messages: list[Message]
    """Why each file failed."""


class HistoryPaging(Paging):
    removals: bool = Field(False, description="Only what is removed, and can be restored.")


class ReviewPaging(Paging):
    work: int | None = None
    page: int | None = None


@dataclass
class WorkAndPages:
    work: Work
    pages: list[StoredPage]


@router.get("/status")
def status(site: Here) -> Status:
    """The counts, and the files that failed."""
    summary = site.collection.status()
    failed = [replace(it, source=PureWindowsPath(it.source).name) for it in summary.failed]
    return Status(**vars(replace(summary, failed=failed)), messages=[coded(it.error) for it in failed])


@router.get("/works")
def works(site: Here, search: Annotated[Search, Query()]) -> Works:
    """Lists or searches the works."""
    found = site.collection.search(
        search.text, script=search.script, calligrapher=search.calligrapher, title=search.title
    )
    return Works(len(found.works), found.works[search.window])


@router.get("/pages")
def pages(site: Here, search: Annotated[Search, Query()]) -> Pages:
    """The pages with a text in their file's name, or at the start of a note of their own."""
    found = site.collection.search(**search.model_dump(exclude=set(Paging.model_fields))).pages
    return Pages(len(found), [*map(without_folder, found[search.window])])


@router.get("/missing")
def missing(site: Here, paging: Annotated[Paging, Query()]) -> Pages:
    """The pages whose files have moved or changed."""
    found = site.collection.missing()
    return Pages(len(found), [*map(without_folder, found[paging.window])])


@router.get("/characters")
def characters(site: Here, search: Annotated[Search, Query()]) -> Characters:
    """The characters that say a text."""
    found = site.collection.search(**search.model_dump(exclude=set(Paging.model_fields))).characters
    return Characters(len(found), [*map(without_folder, found[search.window])])


@router.get("/review")
def review(site: Here, paging: Annotated[Paging, Query()]) -> Works:
    """Works not yet accepted: those whose label the model disputes, and then the least certain."""
    queue = site.collection.to_review()
    return Works(len(queue), list(queue[paging.window]))


@router.get("/review/characters")
def review_characters(site: Here, paging: Annotated[ReviewPaging, Query()]) -> Characters:
    """Characters that have a reading and no text, the least sure first."""
    queue = site.collection.characters_to_review(paging.work, paging.page)
    return Characters(len(queue), [*map(without_folder, queue[paging.window])])


@router.get("/works/{id}")
def work(site: Here, id: Id) -> WorkAndPages:
    """A work, and its pages in reading order."""
    return WorkAndPages(site.collection.work(id), [*map(without_folder, site.collection.pages(id))])


@router.get("/pages/{id}")
def page(site: Here, id: Id) -> Layout:
    """A page with its sections, characters and stamps."""
    return shown(site.collection.layout(id))


@router.get("/history")
def history(site: Here, paging: Annotated[HistoryPaging, Query()]) -> list[PastEdit]:
    """The latest edits first."""
    if paging.removals:
        removals = [it for it in site.collection.history() if it.summary.startswith("remove ") and not it.undone]
        return removals[paging.window]
    return site.collection.history(min(paging.window.stop, 2**62))[paging.window]
