"""The routes that need no collection. Nothing that is sent to them is kept."""

import json
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile

from wuti.batch import Failure, run_batch
from wuti.document.errors import ModelError
from wuti.document.page import PageRecord
from wuti.document.records import reading_fields
from wuti.document.results import Box, Character, Match, Section, Status
from wuti.document.scripts import Script
from wuti.io.pixels import to_jpeg
from wuti.io.scaling import resize
from wuti.io.sources import PageSource, list_pages
from wuti.pipeline import Pipeline
from wuti.render.html import data_address, inline
from wuti.text.forms import simplified
from wuti.text.pinyin import syllables
from wuti.web.context import Here, Site
from wuti.web.messages import Message, coded

router = APIRouter(prefix="/api", tags=["identify"])
_MOST_PAGES = 200
_PREVIEW_AREA, _SMALLEST_SIDE, _LARGEST_SIDE = 4e6, 700, 12_000


Region = Annotated[str | None, Form(pattern=r"^\d{1,9}(,\d{1,9}){3}$", description="Only x0,y0,x1,y1 of the page.")]
OnlyPage = Annotated[int | None, Form(ge=1, description="Only this page of a PDF or TIFF.")]
Details = Annotated[bool, Form(description="For one page, add a preview, the explanation and any text's pinyin.")]


def box_of(region: str | None) -> list[int] | None:
    return [int(number) for number in region.split(",")] if region else None


@dataclass
class PageAnswer:
    """As `wuti identify --json` prints it. The last three are there with `details`."""

    source: str
    page: int
    status: Status
    width: int | None
    height: int | None
    rotation: int
    script: Script | None
    confidence: float | None
    also: Script | None
    mixed: bool
    scores: dict[Script, float] | None
    sections: list[Section]
    characters: list[Character]
    stamps: list[Box]
    error: str | None = None
    message: Message | None = None
    pages: int | None = None
    preview: str | None = None
    explanation: dict[str, Any] | None = None


@dataclass
class PageReading(PageAnswer):
    """As `wuti read --json` prints it."""

    text: str = ""
    match: Match | None = None


@router.post("/identify", response_model=list[PageAnswer])
async def identify(
    site: Here, file: UploadFile, page: OnlyPage = None, region: Region = None, details: Details = False
) -> Response:
    """The script of each page of a picture or PDF. A file that cannot be read gives a page whose status is `error`."""
    return await _answers(site, site.pipeline, file, page, region, details)


@router.post("/read", response_model=list[PageReading])
async def read(
    site: Here,
    file: UploadFile,
    page: OnlyPage = None,
    region: Region = None,
    details: Details = False,
    simplified: Annotated[bool, Form(description="Give the text in simplified characters.")] = False,
) -> Response:
    """Like `identify`, with the text of each page."""
    reader = replace(site.pipeline, recognize=replace(site.recognize, simplified=simplified))
    return await _answers(site, reader, file, page, region, details)


async def _answers(
    site: Site, pipeline: Pipeline, file: UploadFile, page: int | None, region: str | None, details: bool
) -> Response:
    def answers() -> str:
        sources = [replace(source, name=file.filename or "") for source in list_pages([file.file.read()])]
        if page or details:
            sources = sources[(page or 1) - 1 :][:1]
        if not 0 < len(sources) <= _MOST_PAGES:
            raise HTTPException(422, f"over {_MOST_PAGES} pages: ask for one at a time" if sources else "no such page")
        batch = run_batch(partial(_answer, site, pipeline, box_of(region), details), sources, workers=1)
        return json.dumps([_failed(pipeline, of, it.cause) if isinstance(it, Failure) else it for of, it in batch])

    return Response(await site.analysis.run(answers), media_type="application/json")


def _failed(pipeline: Pipeline, source: PageSource, cause: str) -> dict[str, Any]:
    return pipeline.failed(source, cause).to_dict() | {"message": asdict(coded(cause))}


def _answer(site: Site, pipeline: Pipeline, box: list[int] | None, details: bool, source: PageSource) -> dict[str, Any]:
    page = pipeline.run(source, box)
    answer = page.result.to_dict()
    if details and pipeline.recognize:
        said = syllables("".join(it["text"] for it in answer["characters"]))
        for character, pinyin in zip(answer["characters"], said, strict=True):
            character |= {"pinyin": pinyin, **reading_fields(character)}
    return answer | (_details(site, page) | {"pages": source.pages} if details else {})


def _details(site: Site, page: PageRecord) -> dict[str, Any]:
    """A browser can show neither a TIFF nor a page of a PDF, so the preview is made here."""
    from wuti.papers.traits import Norms
    from wuti.render.explanation import explain

    picture = page.picture
    longest, area = max(picture.shape[:2]), picture.shape[0] * picture.shape[1]
    preview = resize(
        picture, min(max(1, _SMALLEST_SIDE / longest), (_PREVIEW_AREA / area) ** 0.5, _LARGEST_SIDE / longest)
    )
    try:
        explanation = explain(page, Norms.load(site.model)) if page.result.script else None
    except ModelError:  # A model trained without some script's pages has no norms.
        explanation = None
    if not explanation:
        return {"preview": inline(to_jpeg(preview), "image/jpeg")}
    words: dict[str, Any] = explanation.to_dict() | {"strokes": [data_address(it, 360) for it in explanation.strokes()]}
    for trait in words["traits"]:
        trait["simplified"] = simplified(trait["chinese"])
    return {"preview": inline(to_jpeg(preview), "image/jpeg"), "explanation": words}
