"""Characters or pages side by side, each with its hand and work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from wuti.document.arrays import Pixels
from wuti.document.errors import CollectionError, ImageError
from wuti.document.records import StoredCharacter
from wuti.document.results import Box
from wuti.document.scripts import Script
from wuti.render.colours import SCRIPT_COLOURS
from wuti.render.fonts import chinese_font

Cutter = Callable[[int, Box | None, int], Pixels]
_MOST = 1000
_SIDE, _GAP, _LINE, _COLUMNS = 160, 16, 20, 8


@dataclass(frozen=True)
class Cell:
    page: int
    box: Box | None
    script: str | None
    calligrapher: str | None
    work: str | None
    work_id: int
    prefix: str

    @property
    def captions(self) -> tuple[str, str]:
        return self.prefix + (self.calligrapher or "") or "-", self.work or f"work {self.work_id}"


def _sheet(cells: Sequence[Cell | None], cut_out: Cutter, total: int) -> Image.Image:
    """Where it cannot hold all `total`, it says so at its foot and in `info["note"]`."""
    if not cells:
        raise CollectionError("nothing was found, so there is no sheet")
    columns, (width, height) = min(_COLUMNS, len(cells)), (_SIDE + _GAP, _SIDE + 2 * _LINE + 2 * _GAP)
    sheet = Image.new("RGB", (columns * width + _GAP, -(-len(cells) // columns) * height + _GAP), "white")
    pen, font = ImageDraw.Draw(sheet), chinese_font(15)
    if (shown := sum(map(bool, cells))) < total:
        sheet.info["note"] = f"the sheet is full: it shows the first {shown:,} of {total:,}"
        pen.text((_GAP, sheet.height - 2 * _GAP), sheet.info["note"], "black", font)
    # Page by page, so that each is decoded once.
    for index, cell in sorted(((index, cell) for index, cell in enumerate(cells) if cell), key=lambda it: it[1].page):
        x, y = _GAP + index % columns * width, _GAP + index // columns * height
        try:
            crop = Image.fromarray(cut_out(cell.page, cell.box, _SIDE))
            sheet.paste(crop, (x + (_SIDE - crop.width) // 2, y + (_SIDE - crop.height) // 2))
        except ImageError:
            pen.text((x, y + _SIDE // 2), "its file is missing", "grey", font)
        if cell.script:
            pen.rectangle((x, y + _SIDE + 3, x + _SIDE, y + _SIDE + 5), SCRIPT_COLOURS[Script(cell.script)])
        for line, name in enumerate(cell.captions):
            text = " ".join(name.split())[:40]
            while font.getlength(text) > _SIDE:
                text = text[:-2] + "…"
            pen.text((x, y + _SIDE + 8 + line * _LINE), text, "#666666" if line else "black", font)
    return sheet


def contact_sheet(characters: Sequence[StoredCharacter], cut_out: Cutter) -> Image.Image:
    """Each has its number and its text, with a question mark if that is only machine-read."""
    cells = []
    for it in characters[:_MOST]:
        text = it.text or (f"{it.reading}?" if it.reading else "")
        cells.append(Cell(it.page_id, it.box, it.script, it.calligrapher, it.work, it.work_id, f"{it.id} {text} "))
    return _sheet(cells, cut_out, len(characters))


def grouped_sheet(groups: Sequence[Sequence[Cell]], cut_out: Cutter) -> Image.Image:
    """Each group starts a row."""
    cells = [cell for group in groups for cell in (*group, *[None] * (-len(group) % _COLUMNS))]
    return _sheet(cells[:_MOST], cut_out, sum(map(len, groups)))
