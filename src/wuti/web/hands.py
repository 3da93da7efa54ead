"""The routes about hands. Nothing that is sent to them is kept."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, UploadFile
from pydantic import Field

from wuti.collection.search.similarity import Neighbours
from wuti.document.errors import ImageError
from wuti.hands import attribution
from wuti.hands.attribution import Attribution
from wuti.io.sources import PageSource, list_pages
from wuti.render.html import data_address, inline
from wuti.web.changes import Strict, Words
from wuti.web.context import Here, Id, Outcome, Site, without_folder
from wuti.web.identifying import Region, box_of
from wuti.web.jobs import Job

router = APIRouter(prefix="/api/hands", tags=["hands"])
_LIKE = 12
PageNumber = Annotated[int, Form(ge=1)]
Limit = Annotated[int, Form(ge=1, le=100)]


class Text(Strict):
    text: str = Field(max_length=10_000)
    calligrapher: Words | None = None
    work: int | None = None
    script: Words | None = None
    rows: int | None = Field(None, ge=1)


@dataclass
class Clusters:
    works: list[dict[str, Any]]
    picture: str
    """An SVG, as a data address."""


def _page(file: UploadFile, number: int) -> PageSource:
    if number > len(pages := list(list_pages([file.file.read()]))):
        raise HTTPException(422, f"{file.filename}: there is no page {number}")
    return replace(pages[number - 1], name=file.filename or "")


async def _run(site: Site, job: Callable[[], Outcome]) -> Outcome:
    try:
        return await site.analysis.run(job)
    except ImageError as error:
        raise HTTPException(422, str(error)) from error


@router.post("/preparation", status_code=202)
def prepare(site: Here) -> Job:
    """Starts to work out the hands of new and changed pages, for which the other routes would wait."""
    collection = site.collection

    def work(job: Job) -> None:
        collection.hands(site.jobs.progress(job))

    return site.jobs.start(work)


@router.post("/attribution")
async def attribute(
    site: Here,
    file: UploadFile,
    page: PageNumber = 1,
    limit: Limit = 5,
    in_collection: Annotated[bool, Form(description="Among its calligraphers, not the shipped masters.")] = False,
) -> Attribution:
    """In whose manner a page is written."""

    def ask() -> Attribution:
        if in_collection:
            return site.collection.attribute(_page(file, page), limit=limit)[0]
        return attribution.attribute(_page(file, page), limit=limit, model=site.model)[0]

    return await _run(site, ask)


@router.post("/neighbours")
async def similar(
    site: Here, file: UploadFile, page: PageNumber = 1, limit: Limit = 12, characters: Annotated[bool, Form()] = False
) -> Neighbours:
    """The collection's works, or characters, whose hand is nearest."""
    (found,) = await _run(site, lambda: site.collection.similar(_page(file, page), limit=limit, characters=characters))
    return _shown(found)


@router.get("/neighbours/{id}")
async def similar_to_page(site: Here, id: Id) -> Neighbours:
    """The other works whose hand is nearest to a stored page's."""

    def ask() -> Neighbours:
        page = without_folder(site.collection.page(id))
        (found,) = site.collection.similar(site.collection.original(id), limit=_LIKE + 1)  # Its own work is one.
        return replace(found, source=page.source, matches=[it for it in found.matches if it.work_id != page.work_id])

    return _shown(await _run(site, ask))


def _shown(found: Neighbours) -> Neighbours:
    matches = [
        replace(it, source=PureWindowsPath(it.source).name, character=it.character and without_folder(it.character))
        for it in found.matches
    ]
    return replace(found, matches=matches)


@router.post("/comparison")
async def compare(
    site: Here,
    a: UploadFile,
    b: UploadFile,
    page_a: PageNumber = 1,
    page_b: PageNumber = 1,
    region_a: Region = None,
    region_b: Region = None,
) -> dict[str, Any]:
    """As `wuti compare --json` prints it, with the `picture`."""

    from wuti.hands.comparison import compare as compare_pages

    def ask() -> dict[str, Any]:
        regions = (box_of(region_a), box_of(region_b))
        comparison = compare_pages(_page(a, page_a), _page(b, page_b), regions=regions, model=site.model)
        return comparison.to_dict() | {"picture": data_address(comparison.draw(), 1400)}

    return await _run(site, ask)


@router.get("/clusters")
async def cluster(site: Here, script: str | None = None) -> Clusters:
    """The works in groups by hand, with their dendrograms and maps."""
    from wuti.writers.dendrogram import draw_clusters

    def ask() -> Clusters:
        found = site.collection.cluster(script)
        return Clusters(
            [vars(it) for own in found for it in own.members], inline(draw_clusters(found), "image/svg+xml")
        )

    return await _run(site, ask)


@router.post("/composition")
async def compose(site: Here, request: Text) -> dict[str, Any]:
    """As `wuti compose --json` prints it, with the `png` and `pdf` as data addresses."""

    def ask() -> dict[str, Any]:
        composition = site.collection.compose(**request.model_dump())
        answer = composition.to_dict()
        for name, kind in (("png", "image/png"), ("pdf", "application/pdf")):
            composition.write(stream := io.BytesIO(), name)
            answer[name] = inline(stream.getvalue(), kind)
        return answer

    return await _run(site, ask)
