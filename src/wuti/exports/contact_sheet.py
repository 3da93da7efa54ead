"""Characters side by side, each with its hand and work."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from PIL import Image, ImageDraw, ImageFont

from wuti.arrays import Pixels
from wuti.collection.records import StoredCharacter
from wuti.drawing.colours import SCRIPT_COLOURS
from wuti.errors import CollectionError, ImageError
from wuti.images.scaling import cut_out
from wuti.scripts import Script

_MOST = 120
_SIDE, _GAP, _LINE, _COLUMNS = 160, 16, 20, 8
_CHINESE_FONTS = (
    *("NotoSansCJK-Regular.ttc", "NotoSerifCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "uming.ttc"),
    *("msyh.ttc", "msjh.ttc", "simsun.ttc", "Hiragino Sans GB.ttc", "STHeiti Light.ttc", "Songti.ttc"),
)


def contact_sheet(characters: Sequence[StoredCharacter], picture_of: Callable[[int], Pixels]) -> Image.Image:
    if not (chosen := characters[:_MOST]):
        raise CollectionError("no character was found, so there is no sheet")
    columns, (width, height) = min(_COLUMNS, len(chosen)), (_SIDE + _GAP, _SIDE + 2 * _LINE + 2 * _GAP)
    sheet = Image.new("RGB", (columns * width + _GAP, -(-len(chosen) // columns) * height + _GAP), "white")
    pen, chinese = ImageDraw.Draw(sheet), _chinese_font()
    font = chinese or ImageFont.load_default(14)
    for index, character in enumerate(chosen):
        x, y = _GAP + index % columns * width, _GAP + index // columns * height
        try:
            crop = Image.fromarray(cut_out(picture_of(character.page_id), character.box, _SIDE))
            sheet.paste(crop, (x + (_SIDE - crop.width) // 2, y + (_SIDE - crop.height) // 2))
        except ImageError:
            pen.text((x, y + _SIDE // 2), "its file is missing", "grey", font)
        if character.script:
            pen.rectangle((x, y + _SIDE + 3, x + _SIDE, y + _SIDE + 5), SCRIPT_COLOURS[Script(character.script)])
        guess = "? " if not character.text and character.suggestions else ""
        captions = [(character.calligrapher and guess + character.calligrapher, guess + "-")]
        captions.append((character.work, f"work {character.work_id}"))
        for line, (name, plain) in enumerate(captions):
            text = " ".join(name.split())[:40] if name and (chinese or name.isascii()) else plain
            while font.getlength(text) > _SIDE:
                text = text[:-2] + "…"
            pen.text((x, y + _SIDE + 8 + line * _LINE), text, "#666666" if line else "black", font)
    return sheet


def _chinese_font() -> ImageFont.FreeTypeFont | None:
    for name in _CHINESE_FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, 15)
    return None
