"""The `pages/` part of a corpus: labelled pages, listed in `pages.csv`."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wuti.corpus.labels import Split, parse_label
from wuti.document.arrays import Boxes, Pixels
from wuti.document.errors import CorpusError, ImageError
from wuti.document.scripts import Script
from wuti.io.sources import PageSource
from wuti.io.tables import load_table

_REQUIRED, _OPTIONAL = ("file", "split", "script", "work"), ("calligrapher", "also", "scored", "count", "boxes")
_YES_AND_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class CorpusPage:
    file: Path
    split: Split
    script: Script | None
    """None for a page with no calligraphy."""
    also: Script | None
    work: str
    scored: bool
    count: int | None
    boxes_file: Path | None
    calligrapher: str = ""

    def accepts(self, script: Script | None) -> bool:
        return script is not None and script in (self.script, self.also)

    @property
    def source(self) -> PageSource:
        return PageSource(str(self.file), self.file)

    def picture(self) -> Pixels:
        try:
            return self.source.decode()
        except ImageError as error:
            raise CorpusError(f"{self.file}: {error}") from error

    def true_boxes(self) -> Boxes | None:
        if self.boxes_file is None:
            return None
        try:
            return np.array(json.loads(self.boxes_file.read_bytes())["boxes"], float).reshape(-1, 4)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CorpusError(f'{self.boxes_file}: expected JSON with "boxes", a list of [x0, y0, x1, y1]') from error


def _names(headers: list[str]) -> list[str]:
    return [name if name in _REQUIRED + _OPTIONAL else "" for name in map(str.lower, headers)]


def load_corpus(corpus: Path) -> list[CorpusPage]:
    table = corpus / "pages" / "pages.csv"
    pages = [_page(table.parent, row.place, row.cells) for row in load_table(table, _REQUIRED, _names)]
    for noun, names in (
        ("work", [page.work.casefold() for page in pages]),
        ("file", [os.path.normpath(page.file) for page in pages]),
    ):
        splits: dict[str, Split] = {}
        for name, page in zip(names, pages, strict=True):
            if splits.setdefault(name, page.split) != page.split:
                raise CorpusError(f"{table}: the {noun} {name!r} is in both splits, which would flatter every figure")
    return pages


def load_split(corpus: Path, split: Split) -> list[CorpusPage]:
    if not (chosen := [page for page in load_corpus(corpus) if page.split == split]):
        raise CorpusError(f"{corpus}: no page is in the {split} split")
    return chosen


def _whole_number(text: str, place: str, name: str) -> int | None:
    with suppress(ValueError):
        # 1.000 is one or a thousand, by country.
        if not text or (float(text).is_integer() and float(text) >= 0 and not text.endswith(".000")):
            return int(float(text)) if text else None
    raise CorpusError(f"{place}: {name} is {text!r}, not a whole number")


def _page(folder: Path, place: str, row: dict[str, str]) -> CorpusPage:
    split, scored = row["split"].lower(), row.get("scored", "1")
    if not row["file"]:
        raise CorpusError(f"{place}: no file is named")
    if split not in tuple(Split):
        raise CorpusError(f"{place}: the split {row['split']!r} is neither train nor dev")
    return CorpusPage(
        file=folder / row["file"].replace("\\", "/"),
        split=Split(split),
        script=parse_label(row["script"], place),
        also=parse_label(row["also"], place) if row.get("also") else None,
        work=row["work"] or row["file"],
        calligrapher=row.get("calligrapher", ""),
        scored=bool(_whole_number(_YES_AND_NO.get(scored.lower(), scored), place, "scored")),
        count=_whole_number(row.get("count", ""), place, "the count"),
        boxes_file=folder / row["boxes"].replace("\\", "/") if row.get("boxes") else None,
    )
