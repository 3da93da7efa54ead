"""The routes about hands. Nothing that is sent to them is kept."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, UploadFile
from PIL import Image
from pydantic import Field

from wuti.collection.search.similarity import Neighbours
from wuti.document.errors import ImageError
from wuti.document.scripts import SCRIPTS
from wuti.hands import attribution
from wuti.hands.attribution import Attribution, Candidate
from wuti.io.sources import PageSource, list_pages
from wuti.render.html import data_address, inline
from wuti.render.overlay import overlaid
from wuti.text.names import people
from wuti.text.pinyin import name_in_pinyin
from wuti.web import traditional as regional
from wuti.web.changes import Strict, Words
from wuti.web.context import Here, Id, Outcome, Site, without_folder
from wuti.web.identifying import Region, box_of
from wuti.web.jobs import Job
from wuti.web.messages import Message, coded

router = APIRouter(prefix="/api/hands", tags=["hands"])
_LIKE = 12
_NO_WORK = re.compile(r"(\w+) characters.*, from .*|untitled-\d+")
"""What a model calls a reference that has no title."""
PageNumber = Annotated[int, Form(ge=1)]
Limit = Annotated[int, Form(ge=1, le=100)]


class Text(Strict):
    text: str = Field(max_length=10_000)
    calligrapher: Words | None = None
    work: int | None = None
    script: Words | None = None
    rows: int | None = Field(None, ge=1)
    suggested: bool = Field(True, description="Also use characters that only the machine has read.")


@dataclass
class Clusters:
    works: list[dict[str, Any]]
    picture: str
    """An SVG, as a data address."""
    trees: list[dict[str, Any]]
    """The parts of that picture, for each script."""


@dataclass
class Hand:
    """A calligrapher's works in one script, or one work that has no calligrapher. The longest stands for them."""

    calligrapher: str | None
    pinyin: str | None
    script: str
    work: str | None
    work_id: int
    page_id: int | None
    characters: int = 0


@dataclass(frozen=True)
class NamedCandidate(Candidate):
    pinyin: str | None
    titles: list[str]
    """Those of its `works` that are works."""
    scripts: list[str]
    """In which its other references, single characters, are written."""


@dataclass(frozen=True)
class AttributionAnswer(Attribution):
    candidates: list[NamedCandidate] = field(default_factory=list)  # type: ignore[assignment]
    message: Message | None = None


@dataclass(frozen=True)
class NeighboursAnswer(Neighbours):
    message: Message | None = None


def _page(file: UploadFile, number: int) -> PageSource:
    if number > len(pages := list(list_pages([file.file.read()]))):
        raise HTTPException(422, f"{file.filename}: there is no page {number}")
    return replace(pages[number - 1], name=file.filename or "")


async def _run(site: Site, job: Callable[[], Outcome]) -> Outcome:
    try:
        return await site.analysis.run(job)
    except ImageError as error:
        raise HTTPException(422, str(error)) from error


@router.get("")
def hands(site: Here) -> list[Hand]:
    """The hands that a text can be composed in: named ones first, and then by their number of characters."""
    works = sorted(site.collection.works(), key=lambda it: -it.characters)
    person, found = people(it.calligrapher for it in works), dict[object, Hand]()
    for it in works:
        if it.characters and it.script in SCRIPTS:
            name = person.get(it.calligrapher or "")
            hand = Hand(name, name and name_in_pinyin(name), it.script, it.title, it.id, it.first_page)
            found.setdefault((name or it.id, it.script), hand).characters += it.characters
    return sorted(found.values(), key=lambda it: (not it.calligrapher, -it.characters))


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
    traditional: Annotated[regional.Region | None, Form(description="Spell the shipped masters so.")] = None,
) -> AttributionAnswer:
    """In whose manner a page is written."""

    def spelt(text: str) -> str:
        return regional.traditional(text, traditional) if traditional and not in_collection else text

    def named(it: Candidate) -> NamedCandidate:
        loose = [found[1] for found in map(_NO_WORK.fullmatch, it.works) if found and found[1]]
        titles = [spelt(work) for work in it.works if not _NO_WORK.fullmatch(work)]
        own, pinyin = vars(replace(it, calligrapher=spelt(it.calligrapher))), name_in_pinyin(it.calligrapher)
        return NamedCandidate(**own, pinyin=pinyin, titles=titles, scripts=list(dict.fromkeys(loose)))

    def ask() -> AttributionAnswer:
        among = site.collection.attribute if in_collection else partial(attribution.attribute, model=site.model)
        (it,) = among(_page(file, page), limit=limit)
        it = replace(it, candidates=[*map(named, it.candidates)], verdict=it.verdict and spelt(it.verdict))
        return AttributionAnswer(**vars(it), message=coded(it.error) if it.error else None)

    return await _run(site, ask)


@router.post("/neighbours")
async def similar(
    site: Here, file: UploadFile, page: PageNumber = 1, limit: Limit = 12, characters: Annotated[bool, Form()] = False
) -> NeighboursAnswer:
    """The collection's works, or characters, whose hand is nearest."""
    (found,) = await _run(site, lambda: site.collection.similar(_page(file, page), limit=limit, characters=characters))
    return _shown(found)


@router.get("/neighbours/{id}")
async def similar_to_page(site: Here, id: Id) -> NeighboursAnswer:
    """The other works whose hand is nearest to a stored page's."""

    def ask() -> Neighbours:
        page = without_folder(site.collection.page(id))
        (found,) = site.collection.similar(site.collection.original(id), limit=_LIKE + 1)  # Its own work is one.
        return replace(found, source=page.source, matches=[it for it in found.matches if it.work_id != page.work_id])

    return _shown(await _run(site, ask))


def _shown(found: Neighbours) -> NeighboursAnswer:
    matches = [
        replace(it, source=PureWindowsPath(it.source).name, character=it.character and without_folder(it.character))
        for it in found.matches
    ]
    return NeighboursAnswer(found.source, found.page, matches, found.error, coded(found.error) if found.error else None)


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
    """As `wuti compare --json` prints it, with the `picture`, its parts as `pictures`, and `why`, the reason coded."""
    from wuti.hands.comparison import compare as compare_pages

    def ask() -> dict[str, Any]:
        regions = (box_of(region_a), box_of(region_b))
        comparison = compare_pages(_page(a, page_a), _page(b, page_b), regions=regions, model=site.model)
        pairs = comparison.like_patches
        plain = [[*map(Image.fromarray, pair)] for pair in pairs]
        shown = [overlaid(*pairs[0])] if comparison.is_of_one_character else plain
        return comparison.to_dict() | {
            "picture": data_address(comparison.draw(), 1400),
            "pictures": [[data_address(it, 320) for it in its] for its in shown],
            "why": comparison.reason and coded(comparison.reason),
        }

    return await _run(site, ask)


@router.get("/clusters")
async def cluster(site: Here, script: str | None = None) -> Clusters:
    """The works in groups by hand, with their dendrograms and maps."""
    from wuti.writers.dendrogram import Dendrogram, draw_clusters

    def ask() -> Clusters:
        found = site.collection.cluster(script)
        works, trees = [vars(it) for own in found for it in own.members], [vars(Dendrogram.of(it)) for it in found]
        return Clusters(works, inline(draw_clusters(found), "image/svg+xml"), trees)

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
