"""Writes pictures of results into a folder."""

from itertools import count
from pathlib import Path

from PIL import Image

from wuti.images.folders import ANNOTATED_SUFFIX
from wuti.results import PageResult

_LONGEST_STEM = 200
"""In bytes. File systems allow 255 for the whole name."""


class AnnotatedFolder:
    """Names each picture after its page. Two pages of one run never share a name."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._taken: set[str] = set()

    def save(self, picture: Image.Image, page: PageResult, tag: str = "") -> Path:
        stem = Path(page.source).stem.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore")
        stem += f"-page-{page.page}" if page.page > 1 else ""
        names = (stem + (f"-{copy}" if copy > 1 else "") + tag for copy in count(1))
        name = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        file = self._folder / (name + ANNOTATED_SUFFIX)
        picture.save(file, quality=90, subsampling=0)
        return file
