"""Pages with pictures of their results, and the folder that those go into."""

import hashlib
import io
import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from wuti.document.results import PageResult
from wuti.io.files import absolute, replacing
from wuti.io.folders import ANNOTATED_SUFFIX
from wuti.io.sources import PageSource
from wuti.pipeline import Pipeline

if TYPE_CHECKING:
    from wuti.papers.traits import Norms

_LONGEST_STEM = 200
"""In bytes. File systems allow 255 for the whole name."""


@dataclass(frozen=True)
class Illustrated:
    result: PageResult
    boxes: bytes | None = None
    explanation: dict[str, Any] | None = None
    strokes: bytes | None = None
    fault: str | None = None
    """Why a picture is missing."""


def illustrate(pipeline: Pipeline, annotated: bool, norms: "Norms | None", source: PageSource) -> Illustrated:
    """All in the worker, while it has the pixels. With `norms`, the page is explained too."""
    result = (page := pipeline.run(source)).result
    boxes = described = strokes = None
    try:
        if annotated:
            from wuti.render.annotation import annotate

            boxes = _jpeg(annotate(page.picture, result), result)
        if norms and result.script:
            from wuti.render.explanation import explain

            described = (explanation := explain(page, norms)).to_dict()
            strokes = _jpeg(explanation.draw(), result)
    except Exception as error:  # The page was analysed, and its result stands.
        return Illustrated(result, boxes, described, fault=f"its picture was not drawn: {error!r}")
    return Illustrated(result, boxes, described, strokes)


def _mark(page: PageResult) -> bytes:
    """Tells which page a picture shows, without giving away its path."""
    return hashlib.sha256(os.fsencode(absolute(page.source) / str(page.page))).hexdigest().encode()


def _jpeg(picture: Image.Image, page: PageResult) -> bytes:
    picture.save(stream := io.BytesIO(), "JPEG", quality=90, subsampling=0, comment=_mark(page))
    return stream.getvalue()


class AnnotatedFolder:
    """Names each picture after its page. It replaces only an earlier picture of that same page."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._heads: dict[str, bytes] = {}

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
        names = (f"{stem}{f'-{number}' * (number > 1)}{tag}{ANNOTATED_SUFFIX}" for number in count(1))
        mark = _mark(page)
        file = self._folder / next(name for name in names if self._is_free(name, mark))
        with replacing(file) as partial:
            partial.write_bytes(picture)
        return str(file)

    def _is_free(self, name: str, mark: bytes) -> bool:
        if name not in self._heads:  # Remembered, since a thousand folders may each have a 001.jpg.
            if not (file := self._folder / name).exists():
                return True
            with file.open("rb") as stream:
                self._heads[name] = stream.read(256)
        return mark in self._heads[name]
