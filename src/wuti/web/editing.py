"""The routes that change a collection. Each request is one edit, refused with 409 if its `revision` is old."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from wuti.collection.edit.transcription import Fit
from wuti.document.errors import NotFoundError
from wuti.document.records import Layout, PastEdit, Work
from wuti.web.changes import Change, Strict, Words
from wuti.web.context import Here, Id, Site, shown, without_folder
from wuti.web.idempotency import IdempotentRoute

router = APIRouter(prefix="/api", tags=["edit"], route_class=IdempotentRoute)


class Revised(Strict):
    revision: int = Field(description="The revision at which the page or work was read.")


class PageChange(Revised):
    change: Change
    brief: bool = Field(False, description="The answer may leave out the characters that did not change.")


class WorkChange(Revised):
    """What is left out stays, and an empty text clears."""

    title: Words | None = None
    book: Words | None = None
    calligrapher: Words | None = None
    dynasty: Words | None = None
    kind: Words | None = None
    script: Words | None = None


class Acceptance(Revised):
    script: Words | None = Field(None, description="By default its label, or else its prediction.")


class Transcription(Revised):
    text: str
    inscriptions: bool = False


class Order(Revised):
    page: int
    place_of: int = Field(description="The page whose place it takes.")


@dataclass
class Edited:
    edit: int | None
    """Its number, by which it is undone. Null if nothing changed."""


@dataclass
class PageEdited(Edited):
    layout: Layout
    selected: list[int]
    order: list[tuple[int, int]] | None = None
    """If characters are left out: the number and line of each, in reading order."""
    fit: Fit | None = None


@dataclass(frozen=True)
class Undoing(PastEdit):
    page: PageEdited | None = None


@dataclass
class WorkEdited(Edited):
    work: Work
    fit: Fit | None = None


def _summary(change: Change) -> str:
    said = change.model_dump(include={"text", "script", "role", "calligrapher", "direction"}, exclude_none=True)
    return ", ".join(f"{name} {value or 'cleared'}" for name, value in said.items()) or change.action


@router.post("/pages/{id}/edits")
def edit_page(site: Here, id: Id, request: PageChange) -> PageEdited:
    """Changes boxes, text, order, labels, sections or stamps."""
    with site.collection.editing(f"{_summary(request.change)} on page {id}") as edit:
        edit.expect(page=id, revision=request.revision)
        before = site.collection.layout(id, only=()) if request.brief else None
        selected = request.change.apply(edit, id)
    return _page_edited(site, id, edit.id, selected, before)


def _page_edited(site: Site, id: int, edit: int | None, changed: list[int], before: Layout | None) -> PageEdited:
    """Given the page as it was, it leaves out the other characters, if they cannot have changed."""
    if before:
        layout, order = site.collection.outline(id, changed)
        alone = layout.page.revision == before.page.revision + bool(edit)  # No other edit has come between.
        old = _passed_on(before)
        if alone and all(old.get(section, it) == it for section, it in _passed_on(layout).items()):
            return PageEdited(edit, shown(layout), changed, order)
    return PageEdited(edit, shown(site.collection.layout(id)), changed)


def _passed_on(layout: Layout) -> dict[int, object]:
    """What each section's characters take from it."""
    return {it.id: (it.role, it.calligrapher, it.script, it.label, it.subscript) for it in layout.sections}


@router.patch("/works/{id}")
def edit_work(site: Here, id: Id, request: WorkChange) -> WorkEdited:
    """Changes a work's details."""
    details = request.model_dump(exclude={"revision"}, exclude_none=True)
    with site.collection.editing(f"label work {id}: {', '.join(details)}") as edit:
        edit.expect(work=id, revision=request.revision)
        edit.set_work(id, **details)
    return WorkEdited(edit.id, site.collection.work(id))


@router.post("/works/{id}/acceptance")
def accept(site: Here, id: Id, request: Acceptance) -> WorkEdited:
    """Makes a script the work's label, and takes the work off the review queue."""
    with site.collection.editing(f"accept work {id}") as edit:
        edit.expect(work=id, revision=request.revision)
        edit.accept(id, request.script)
    return WorkEdited(edit.id, site.collection.work(id))


@router.put("/works/{id}/transcription")
def transcribe(site: Here, id: Id, request: Transcription) -> WorkEdited:
    """Lays a text over the work's characters, and says where it does not fit."""
    with site.collection.editing(f"transcribe work {id}") as edit:
        edit.expect(work=id, revision=request.revision)
        fit = edit.transcribe(id, request.text, inscriptions=request.inscriptions)
    return WorkEdited(edit.id, site.collection.work(id), fit)


@router.put("/pages/{id}/transcription")
def transcribe_page(site: Here, id: Id, request: Transcription) -> PageEdited:
    """Lays a text over this page alone."""
    with site.collection.editing(f"transcribe page {id}") as edit:
        edit.expect(page=id, revision=request.revision)
        fit = edit.transcribe_page(id, request.text, inscriptions=request.inscriptions)
    return PageEdited(edit.id, shown(site.collection.layout(id)), [], fit=fit)


@router.post("/works/{id}/order")
def reorder_pages(site: Here, id: Id, request: Order) -> WorkEdited:
    """Moves one of the work's pages."""
    with site.collection.editing(f"reorder work {id}") as edit:
        edit.expect(work=id, revision=request.revision)
        if not {request.page, request.place_of} <= set(ids := [it.id for it in site.collection.pages(id)]):
            raise NotFoundError(f"work {id} has no such page")
        edit.reorder_page(request.page, ids.index(request.place_of) + 1)
    return WorkEdited(edit.id, site.collection.work(id))


@router.delete("/works/{id}")
def remove_work(site: Here, id: Id, revision: int) -> Edited:
    """Its files stay."""
    with site.collection.editing(f"remove work {id}: {site.collection.work(id).title or ''}") as edit:
        edit.expect(work=id, revision=revision)
        edit.remove_work(id)
    return Edited(edit.id)


@router.delete("/pages/{id}")
def remove_page(site: Here, id: Id, revision: int) -> Edited:
    """Its file stays."""
    with site.collection.editing(f"remove page {id}: {without_folder(site.collection.page(id)).source}") as edit:
        edit.expect(page=id, revision=revision)
        edit.remove_page(id)
    return Edited(edit.id)


@router.post("/history/{id}/undo")
def undo(
    site: Here, id: Id, page: Annotated[int | None, Query(description="Answer with it, briefly.")] = None
) -> Undoing:
    """Gives the new edit that undoes it. Undoing that redoes it."""
    before = site.collection.layout(page, only=()) if page else None
    done = site.collection.undo(id)
    after = _page_edited(site, page, done.id, site.collection.characters_changed(done.id), before) if page else None
    return Undoing(**vars(done), page=after)
