"""Puts the routes, the pages and the guard together."""

import mimetypes
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

import wuti
from wuti.collection.collection import Collection
from wuti.document import errors
from wuti.document.results import DOUBTFUL
from wuti.io.files import readable
from wuti.pipeline import Pipeline
from wuti.render.colours import SCRIPT_COLOURS
from wuti.stages.recognize.known_texts import TextPaths, load_texts
from wuti.stages.recognize.recognizer import load_recognizer
from wuti.stages.recognize.stage import Recognize
from wuti.web import browsing, editing, hands, identifying, pictures, traditional, transfers
from wuti.web.context import Here, Site
from wuti.web.guard import MOST_BYTES, STATIC, Guard, Tokens
from wuti.web.messages import coded, refusal

_STATUSES: dict[type, int] = {
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.StorageError: 503,
    errors.ImageError: 410,
}


@dataclass
class About:
    version: str
    collection: str | None
    may_edit: bool
    run: str
    identity: str
    """A request that has this as its `Wuti-Collection` header is refused by any other collection."""
    tile: int
    colours: dict[str, str]
    most_bytes: dict[str, int]
    doubtful: float = DOUBTFUL
    """A reading with less confidence is doubtful."""


def create_app(
    collection: Collection | None = None,
    model: Path | None = None,
    tokens: Tokens | None = None,
    names: Iterable[str] = (),
    text: TextPaths | None = None,
) -> FastAPI:
    pipeline = Pipeline.from_folder(model)
    recognize = Recognize(load_recognizer(model), load_texts(text))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.site = site = Site(pipeline, recognize, collection, model)
        yield
        site.jobs.close()

    # FastAPI's own pages of documentation load scripts from other hosts, so /docs is among the static files.
    app = FastAPI(title="wuti", version=wuti.__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    for routes in (identifying, browsing, pictures, editing, transfers, hands, traditional):
        app.include_router(routes.router)
    app.get("/api/about", tags=["identify"])(about)
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say otherwise, and browsers then refuse it.
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    for kind in (errors.WutiError, RequestValidationError, HTTPException, OSError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, tokens=tokens, names=frozenset({"localhost", *map(str.lower, names)}))
    return app


async def about(site: Here, request: Request) -> About:
    """What this server offers, and what the caller may do."""
    name = readable(site.opened.folder.name) if site.opened else None
    colours = {str(script): colour for script, colour in SCRIPT_COLOURS.items()}
    may_edit = request.state.may_edit
    return About(wuti.__version__, name, may_edit, site.run, site.identity, pictures.TILE, colours, MOST_BYTES)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        faults = error.errors()
        return refusal(422, "; ".join(f"{it['loc'][-1]}: {it['msg']}" for it in faults), coded(faults[0]["msg"]))
    if isinstance(error, HTTPException):
        response = refusal(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, OSError):
        return refusal(503, error.strerror or "the server's disk failed")
    return refusal(_STATUSES.get(type(error), 422), str(error))
