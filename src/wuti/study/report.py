"""Writes a study as one self-contained page, and as JSON."""

import json
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

import wuti
from wuti.io.files import replacing
from wuti.io.sources import PageSource
from wuti.render.html import data_address
from wuti.study import charts
from wuti.study.exhibits import Cell, Exhibit, Gallery

REPORT_FILE, RESULTS_FILE = "report.html", "results.json"
_PAGE_SIDE, _CROP_SIDE = 1000, 160


@dataclass(frozen=True)
class Study:
    settings: dict[str, object]
    parts: dict[str, list[Exhibit]]
    """By the heading that they stand under."""

    def of_kind(self, kind: type) -> list[Any]:
        return [exhibit for exhibits in self.parts.values() for exhibit in exhibits if isinstance(exhibit, kind)]

    def to_dict(self) -> dict[str, Any]:
        exhibits = {
            e.id: {"kind": _kind(e), "part": part, **asdict(e, dict_factory=_plain)}
            for part, own in self.parts.items()
            for e in own
        }
        return {"wuti": wuti.__version__, **self.settings, "exhibits": exhibits}


def _plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Files by name alone: a shared result should not tell where its author keeps things."""
    return {name: value.name if isinstance(value, Path) else value for name, value in fields}


def _kind(exhibit: Exhibit) -> str:
    return type(exhibit).__name__.lower()


def _cell(value: Cell, digits: int) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.{digits}f}"


def _spans(columns: list[str]) -> list[tuple[str, int]]:
    """Columns named "group: measure" share a heading."""
    return [(name, len(list(own))) for name, own in groupby(column.split(": ")[0] for column in columns)]


def _pictures(galleries: list[Gallery]) -> dict[Path, dict[str, Any]]:
    """Each page that a gallery leads to, embedded once, with the crops of its voters."""
    voters = [voter for gallery in galleries for ballot in gallery.ballots for voter in ballot.voters]
    pages = {}
    for number, file in enumerate(dict.fromkeys(voter.file for voter in voters)):
        image = Image.fromarray(PageSource(file.name, file).decode())
        crops = {voter.box: data_address(image.crop(voter.box), _CROP_SIDE) for voter in voters if voter.file == file}
        pages[file] = {
            "id": f"page-{number}",
            "name": file.name,
            "size": image.size,
            "crops": crops,
            "data": data_address(image, _PAGE_SIDE),
        }
    return pages


def write_study(study: Study, out: Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wuti.study", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": _kind, "cell": _cell, "spans": _spans}
    page = environment.get_template("report.html.jinja").render(
        study=study, version=wuti.__version__, charts=charts, pages=_pictures(study.of_kind(Gallery))
    )
    results = json.dumps(study.to_dict(), ensure_ascii=False, indent=1, allow_nan=False)
    for name, text in ((REPORT_FILE, page), (RESULTS_FILE, results)):
        with replacing(out / name) as file:
            file.write_text(text, encoding="utf-8", errors="backslashreplace")
