"""Pages with pictures of their results, and the folder that those go into."""

import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from wuti.images.folders import ANNOTATED_SUFFIX
from wuti.images.sources import PageSource
from wuti.pipeline.page import PageReader
from wuti.results import PageResult

if TYPE_CHECKING:
    from wuti.classify.traits import Norms

_LONGEST_STEM = 200
"""In bytes. File systems allow 255 for the whole name."""


@dataclass(frozen=True)
class Illustrated:
    result: PageResult
    boxes: bytes | None = None
    explanation: dict[str, Any] | None = None
    strokes: bytes | None = None


def illustrate(reader: PageReader, annotated: bool, norms: "Norms | None", source: PageSource) -> Illustrated:
    """All in the worker, while it has the pixels. With `norms`, the page is explained too."""
    result, boxes = reader.read(picture := source.read(), source.name, source.page), None
    if annotated:
        from wuti.drawing.annotation import annotate

        boxes = _jpeg(annotate(picture, result))
    if not (norms and result.script):
        return Illustrated(result, boxes)
    from wuti.pipeline.explanation import explain

    explanation = explain(picture, result, norms)
    return Illustrated(result, boxes, explanation.to_dict(), _jpeg(explanation.draw()))


def _jpeg(picture: Image.Image) -> bytes:
    picture.save(stream := io.BytesIO(), "JPEG", quality=90, subsampling=0)
    return stream.getvalue()


class AnnotatedFolder:
    """Names each picture after its page. Two pages of one run never share a name."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._taken = Counter[str]()

    def save(self, page: Illustrated) -> dict[str, Any]:
        """Gives what the page's JSON gains by it."""
        extras: dict[str, Any] = {}
        if page.boxes:
            extras["annotated"] = self._write(page.boxes, page.result, "")
        if page.explanation and page.strokes:
            extras["explanation"] = page.explanation | {"picture": self._write(page.strokes, page.result, ".strokes")}
        return extras

    def _write(self, picture: bytes, page: PageResult, tag: str) -> str:
        stem = Path(page.source).stem.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore")
        stem += f"-page-{page.page}" if page.page > 1 else ""
        name = wanted = stem + tag
        while self._taken[name.casefold()]:
            self._taken[wanted.casefold()] += 1
            name = f"{stem}-{self._taken[wanted.casefold()]}{tag}"
        self._taken[name.casefold()] = 1
        (file := self._folder / (name + ANNOTATED_SUFFIX)).write_bytes(picture)
        return str(file)
