"""The routes that bring files in and take exports out."""

import os
import re
import shutil
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PureWindowsPath
from tempfile import mkdtemp
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fastapi import APIRouter, Form, HTTPException, UploadFile
from fastapi.responses import FileResponse
from pydantic import Field

from wuti.collection.catalog.rows import Catalog, read_catalog
from wuti.collection.ingest import adding
from wuti.collection.ingest.inputs import UPLOADS
from wuti.collection.ingest.intake import Added
from wuti.collection.ingest.uploads import gather_uploads
from wuti.document.errors import NotFoundError, TableError
from wuti.document.methods import LOCAL_SERVER, Format
from wuti.document.records import Failed
from wuti.io.files import page_name
from wuti.io.iiif import is_manifest
from wuti.web.changes import Strict
from wuti.web.context import Here
from wuti.web.jobs import CatalogPreview, Job

router = APIRouter(prefix="/api", tags=["files"])
_PREVIEWED_ROWS = 20


class Export(Strict):
    format: Format
    base_url: str = LOCAL_SERVER
    publish: list[str] = Field([], description="For iiif: further columns of the catalog to show.")


@router.post("/uploads", status_code=202)
def upload(
    site: Here,
    files: list[UploadFile] | None = None,
    catalog: UploadFile | None = None,
    work: Annotated[str, Form(description="Makes the pictures the leaves of one work, with this title.")] = "",
    encoding: Annotated[str | None, Form(description="The catalog's, where it is ambiguous.")] = None,
    preview: Annotated[bool, Form(description="The catalog waits for `POST /api/jobs/{id}/catalog`.")] = False,
) -> Job:
    """Keeps the files in the collection's `uploads/`, and starts to add them. A catalog alone is for all pages."""
    if not (files or catalog):
        raise HTTPException(422, "send files, a catalog, or both")
    site.collection.database.check_writable()
    (uploads := site.collection.folder / UPLOADS).mkdir(exist_ok=True)
    batch = Path(mkdtemp(prefix=f"{datetime.now(UTC):%Y-%m-%d}-", dir=uploads))
    (folder := batch / _safe((title := work.strip()) or "files")).mkdir()
    try:
        table = read_catalog(_save(catalog, folder), encoding=encoding) if catalog else None
        saved = [_save(file, folder) for file in files or ()]
    except BaseException as error:
        shutil.rmtree(batch)
        if isinstance(error, TableError):
            raise TableError(_relative(str(error), folder)) from error
        raise
    # A manifest would have the server fetch addresses, or open files, that a request names.
    manifests = [file for file in saved if is_manifest(str(file))]
    for file in manifests:
        file.unlink()

    pictures, database = [file for file in saved if file not in manifests], site.collection.database
    at_hand = [*map(str, pictures)] if saved else None

    def add(job: Job) -> None:
        job.problems = [f"{file.name}: a manifest cannot be uploaded; add it with `wuti add`" for file in manifests]
        if pictures:
            added = site.collection.add(pictures, per_folder=bool(title), progress=site.jobs.progress(job))
            job.added, job.known, job.found = added.added, added.known + added.moved, added.moved
            job.problems += [*map(_line, added.failed), *added.warnings]
            job.problems += gather_uploads(database, pictures, title) if title else []
        if table and preview:
            site.jobs.sequels[job.id] = partial(apply, table)
            matches, applied = adding.rehearse(database, table, at_hand)
            matched = [it.entry for it in matches if it.target]
            first = [{"file": it.file, **it.values} for it in matched[:_PREVIEWED_ROWS]]
            job.preview = CatalogPreview(len(matches), len(matched), applied.works, applied.regrouped, first)
            job.problems += [_relative(line, folder) for line in applied.problems + applied.warnings]
        elif table:
            apply(table, job)

    def apply(table: Catalog, job: Job) -> None:
        added = adding.apply(database, table, at_hand, Added())
        job.edit, job.edit_id = added.edit, added.edit_id
        job.problems += [_relative(line, folder) for line in added.unmatched + added.warnings]

    return site.jobs.start(add)


@router.post("/jobs/{id}/catalog", status_code=202)
def apply_previewed(site: Here, id: str) -> Job:
    """Starts to apply the catalog that a job previewed."""
    if not (apply := site.jobs.sequels.pop(id, None)):
        raise NotFoundError("no catalog is waiting there; upload it again")
    return site.jobs.start(apply)


@router.delete("/failures")
def clear_failures(site: Here) -> None:
    """Forgets which files could not be added."""
    site.collection.clear_failures()


def _relative(line: str, folder: Path) -> str:
    return line.replace(f"{folder}{os.sep}", "")


def _safe(name: str) -> str:
    """One part of a path, on any system."""
    plain = (
        re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(" .").encode(errors="replace")[-200:].decode(errors="ignore")
    )
    return f"_{plain}" if not plain or re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", plain, re.IGNORECASE) else plain


def _save(upload: UploadFile, folder: Path) -> Path:
    file = wanted = folder / _safe(PureWindowsPath(upload.filename or "").name)
    copies = 1
    while file.exists():  # A phone calls every photo image.jpg.
        file = wanted.with_stem(f"{wanted.stem}-{(copies := copies + 1)}")
    with file.open("xb") as stream:
        shutil.copyfileobj(upload.file, stream)
    return file


def _line(failed: Failed) -> str:
    return f"{page_name(PureWindowsPath(failed.source).name, failed.page)}: {failed.error}"


@router.post("/exports", status_code=202)
def export(site: Here, request: Export) -> Job:
    """Starts to write an export as a zip file."""
    collection = site.collection

    def write(job: Job) -> None:
        out, name = site.jobs.folder(job) / "files", f"wuti-{request.format}.zip"
        exported = collection.export(
            request.format, out, base_url=request.base_url, publish=request.publish, progress=site.jobs.progress(job)
        )
        with ZipFile(out.with_name(name), "w") as archive:
            for file in exported.files:
                archive.write(
                    file, file.relative_to(out), ZIP_STORED if file.suffix in (".jpg", ".png") else ZIP_DEFLATED
                )
        shutil.rmtree(out)
        job.problems, job.download = [*map(_line, exported.failed)], name

    return site.jobs.start(write)


@router.get("/jobs/{id}")
async def job(site: Here, id: str) -> Job:
    """How far an upload or export has come."""
    return site.jobs[id]


@router.get("/jobs/{id}/download", response_class=FileResponse)
async def download(site: Here, id: str) -> FileResponse:
    """The zip file of a finished export."""
    if not (name := site.jobs[id].download):
        raise NotFoundError("this job has made no file")
    return FileResponse(site.jobs.folder(site.jobs[id]) / name, filename=name)
