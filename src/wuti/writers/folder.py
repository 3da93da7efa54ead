"""The folder that an export goes into."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from wuti.document.errors import CollectionError, ImageError
from wuti.document.records import Failed, StoredPage
from wuti.io.files import absolute, replacing
from wuti.io.folders import EXPORT_LIST
from wuti.io.rasters import is_plain_jpeg
from wuti.io.sources import PageSource

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_NOT_PIXELS = re.compile(rb"\xff(?!\xe0\x00\x10JFIF|\xee\x00\x0eAdobe)[\xe0-\xfe]")
"""Comments and application segments, except the two short ones that say how colours are coded."""


class ExportFolder:
    """A hidden list names what wuti wrote here. Only those files are ever replaced or removed."""

    def __init__(self, path: Path, format: str, inputs: Sequence[str] = ()) -> None:
        """Pages that come from `inputs`, and not from a collection, have a list of their own."""
        mark = hashlib.sha256(repr([str(absolute(name)) for name in inputs]).encode()).hexdigest()[:12]
        self.path, self._list = path, path / (f"{EXPORT_LIST}{format}" + f"-{mark}" * bool(inputs))
        path.mkdir(parents=True, exist_ok=True)
        self._earlier = set(self._list.read_text("utf-8").splitlines()) if self._list.exists() else set()
        self.written: list[str] = []
        self.failed: list[Failed] = []

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        file = self.path / name
        if name not in self._earlier:
            if file.exists():
                raise CollectionError(
                    f"{file} is there already, and this export did not write it; choose another folder"
                )
            with self._list.open("a", encoding="utf-8") as names:  # First, so that a cut-off run can be repeated.
                names.write(name + "\n")
        with replacing(file) as partial:
            yield partial
        self.written.append(name)

    def write(self, name: str, content: bytes) -> None:
        with self.writing(name) as file:
            file.write_bytes(content)

    def picture(self, stem: str, source: PageSource) -> str | None:
        """The page's pixels alone: a JPEG if any program shows its file as wuti does, else a PNG. None if lost."""
        try:
            if isinstance(source.content, Path) and is_plain_jpeg(source.content):
                self.write(f"{stem}.jpg", b"".join(_pixel_segments(source.content.read_bytes())))
            else:
                picture = Image.fromarray(source.decode())
                with self.writing(f"{stem}.png") as file:
                    picture.save(file, compress_level=3)
        except ImageError as error:
            self.failed.append(Failed(source.name, source.page, str(error)))
            # A drive that is unplugged must not empty an earlier export.
            if not (earlier := [stem + it for it in (".jpg", ".png") if stem + it in self._earlier]):
                return None
            self.written.append(earlier[0])
        return self.written[-1]

    def finish(self) -> None:
        """Removes what an earlier export wrote and this one did not, such as a page that has since been removed."""
        for name in self._earlier - set(self.written):
            if (file := self.path / name).resolve().is_relative_to(self.path.resolve()):
                file.unlink(missing_ok=True)
        with replacing(self._list) as names:
            names.write_text("".join(name + "\n" for name in self.written), "utf-8")


def _pixel_segments(jpeg: bytes) -> Iterator[bytes]:
    """A JPEG without its metadata, or what follows its end. Saving it again would change its pixels."""
    yield jpeg[:2]
    marker = _JPEG_MARKER.search(jpeg, 2)
    while marker and marker[0] != b"\xff\xd9":
        start = marker.start()
        marker = _JPEG_MARKER.search(jpeg, start + 2 + int.from_bytes(jpeg[start + 2 : start + 4]))
        if not _NOT_PIXELS.match(jpeg, start):
            yield jpeg[start : marker.start() if marker else None]
    yield b"\xff\xd9"


def page_stem(page: StoredPage) -> str:
    """Unique by the page's number in the collection, and safe on any system."""
    name = re.sub(r"[^\w-]+", "_", Path(page.source).stem)[:40]
    return f"{page.id:06}-{name}"
