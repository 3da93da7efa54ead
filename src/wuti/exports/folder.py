"""The folder that an export goes into."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from wuti.collection.leaves import EXPORT_LIST
from wuti.collection.records import Failed, StoredPage
from wuti.errors import CollectionError, ImageError
from wuti.files import replacing
from wuti.images.rasters import plain_suffix
from wuti.images.sources import PageSource


class ExportFolder:
    """A hidden list names what wuti wrote here. Only those files are ever replaced or removed."""

    def __init__(self, path: Path, format: str) -> None:
        self.path, self._list = path, path / f"{EXPORT_LIST}{format}"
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

    def picture(self, stem: str, source: PageSource, suffixes: tuple[str, ...] = (".jpg", ".png")) -> str | None:
        """A copy of the page's file if any program shows it as wuti does, and else a PNG. None if it is lost."""
        try:
            if (suffix := plain_suffix(source.content) if source.pages == 1 else None) in suffixes:
                with self.writing(f"{stem}{suffix}") as file:
                    shutil.copyfile(str(source.content), file)
            else:
                picture = Image.fromarray(source.read())
                with self.writing(f"{stem}.png") as file:
                    picture.save(file, compress_level=3)
        except ImageError as error:
            self.failed.append(Failed(source.name, source.page, str(error)))
            # A drive that is unplugged must not empty an earlier export.
            if not (earlier := [stem + it for it in suffixes if stem + it in self._earlier]):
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


def page_stem(page: StoredPage) -> str:
    """Unique by the page's number in the collection, and safe on any system."""
    name = re.sub(r"[^\w-]+", "_", Path(page.source).stem)[:40]
    return f"{page.id:06}-{name}"
