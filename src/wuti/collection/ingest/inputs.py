"""Turns what a user names into input pages, which each know the work that they would join."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, select
from sqlalchemy.dialects.sqlite import insert as upsert

from wuti.collection.db.database import Database
from wuti.collection.db.schema import downloads, files
from wuti.document.errors import ImageError
from wuti.io import formats, iiif
from wuti.io.files import absolute, readable
from wuti.io.folders import exported_under
from wuti.io.image_service import largest_picture
from wuti.io.sources import PageSource, list_pages

if TYPE_CHECKING:
    from wuti.io.downloads import Downloader

DOWNLOADS, UPLOADS = "downloads", "uploads"
_MOST_PICTURE_BYTES = 2_000_000_000
_DOWNLOAD = select(downloads.c.name).where(downloads.c.address == bindparam("address"))


def is_upload(path: str) -> bool:
    """Whether a stored path is that of a file from the web app."""
    return bool(re.match(rf"{UPLOADS}/\d{{4}}-\d\d-\d\d-\w{{8}}/", path))


class Grouping(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    MANIFEST = "manifest"


@dataclass(frozen=True, slots=True)
class InputPage:
    source: PageSource
    origin: str
    """An absolute path or a web address."""
    grouping: Grouping = Grouping.FILE
    manifest: iiif.Manifest | None = field(default=None, repr=False)
    canvas: int = 0
    named: bool = False
    """The user gave its own file or manifest, and not a folder, collection or catalog that has it."""

    def place(self, path: str) -> str:
        """Text that sorts as the pages should: 2 before 10, and 3 before 3-2."""
        if self.manifest:
            return f"{readable(self.manifest.address)}\x01{self.canvas:07}"
        folders = (UPLOADS,) if is_upload(path) else Path(path).parent.parts  # Each upload has a folder of its own.
        parts = (*folders, Path(path).stem, "", str(self.source.page))
        return re.sub(r"\d+", lambda digits: f"{int(digits[0]):020}", readable("\x01".join(parts)).casefold())

    @property
    def shown_on(self) -> iiif.Canvas | None:
        return self.manifest.canvases[self.canvas - 1] if self.manifest else None

    @property
    def title(self) -> str:
        if self.manifest:
            return self.manifest.title or readable(self.manifest.address)
        return readable(Path(self.origin).parent.name if self.grouping == Grouping.FOLDER else Path(self.origin).stem)


class InputFinder:
    """Touches the network only for an address that the user gave, or that a manifest of theirs names."""

    @cached_property
    def _downloader(self) -> "Downloader":
        from wuti.io.downloads import Downloader

        return Downloader()

    def close(self) -> None:
        if "_downloader" in vars(self):
            self._downloader.close()

    def inputs(self, names: Iterable[str | os.PathLike[str]], per_folder: bool) -> Iterator[InputPage]:
        for name in (os.fspath(it) for it in names):
            if iiif.is_manifest(name):
                for manifest in iiif.load_manifests(name, self._fetch):
                    named = manifest.address in (name, str(absolute(name)))
                    yield from (replace(item, named=named) for item in _inputs_of(manifest))
                continue
            sources = list(list_pages([name]))
            exported = exported_under(Path(name)) if len(sources) > 1 else set()
            for source in [source for source in sources if source.content not in exported] or sources:
                by_folder = per_folder and source.pages == 1  # A PDF is a work already.
                grouping, path = Grouping.FOLDER if by_folder else Grouping.FILE, absolute(source.name)
                at_path = source if source.fault else replace(source, content=path)
                yield InputPage(at_path, str(path), grouping, named=source.name == name)

    def _fetch(self, address: str, most_bytes: int = iiif.MOST_BYTES) -> bytes:
        return b"".join(self._downloader.pieces(address, most_bytes))

    def at_hand(self, item: InputPage, database: Database) -> InputPage:
        """With its picture on disk. Each address is downloaded once, and kept in the collection."""
        if item.source.fault or not iiif.is_address(item.origin):
            return item
        with database.reading() as connection:
            name = connection.scalar(_DOWNLOAD, {"address": item.origin})
            if not name and item.shown_on:  # Older collections made their pages from the listed address.
                old = connection.scalar(_DOWNLOAD, {"address": item.shown_on.listed})
                if connection.scalar(select(files.c.id).where(files.c.path == f"{DOWNLOADS}/{old}")):
                    name = old
        try:
            if not (name and (database.folder / DOWNLOADS / name).is_file()):
                name = _keep_picture(self._pieces(item), database.folder / DOWNLOADS)
                with database.writing(flush=False) as connection:
                    values = {"address": item.origin, "name": name}
                    connection.execute(upsert(downloads).values(values).on_conflict_do_update(["address"], set_=values))
        except ImageError as error:
            return replace(item, source=replace(item.source, fault=str(error)))
        return replace(item, source=replace(item.source, content=database.folder / DOWNLOADS / name))

    def _pieces(self, item: InputPage) -> Iterable[bytes]:
        if (canvas := item.shown_on) and canvas.service:
            return [largest_picture(canvas, canvas.service, partial(self._fetch, most_bytes=_MOST_PICTURE_BYTES))]
        return self._downloader.pieces(item.origin, _MOST_PICTURE_BYTES)


def _keep_picture(pieces: Iterable[bytes], folder: Path) -> str:
    """Writes a file under a name made from its content, and gives the name."""
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".") as scratch:
        digest = hashlib.sha256()
        with (file := Path(scratch, "picture")).open("wb") as stream:  # Windows moves or deletes only a closed file.
            for piece in pieces:
                digest.update(piece)
                stream.write(piece)
            stream.flush()
            os.fsync(stream.fileno())
        return file.replace(folder / f"{digest.hexdigest()[:32]}.{formats.format_of(file).lower()}").name


def _inputs_of(manifest: iiif.Manifest) -> Iterator[InputPage]:
    if manifest.fault:
        yield InputPage(PageSource(manifest.address, b"", fault=manifest.fault), manifest.address)
    for number, canvas in enumerate(manifest.canvases, start=1):
        if canvas.picture is None:
            source = PageSource(
                manifest.address, b"", number, fault="a manifest on the web may name only web addresses"
            )
        elif isinstance(canvas.picture, Path) and not canvas.picture.is_dir():
            source = next(list_pages([canvas.picture]))
        else:
            source = PageSource(str(canvas.picture), b"")
        yield InputPage(source, source.name, Grouping.MANIFEST, manifest, number)
