"""A page with its result drawn on it."""

from PIL import Image, ImageDraw, ImageFont

from wuti.document.arrays import Pixels
from wuti.document.results import Character, PageResult, Role
from wuti.io.scaling import resize
from wuti.render.colours import DOUBT_COLOUR, SCRIPT_COLOURS, STAMP_COLOUR
from wuti.render.fonts import chinese_font
from wuti.render.wording import headline, source_of

_SMALLEST_SIDE, _LARGEST_AREA, _LARGEST_SIDE = 900, 16e6, 60_000
_LEGEND_WIDTH = 32
"""In units of the lettering's size."""


def annotate(picture: Pixels, result: PageResult) -> Image.Image:
    """Boxes in each character's own script, thin for inscriptions, with lines numbered and a legend below."""
    height, width = picture.shape[:2]
    scale = min(
        max(1, _SMALLEST_SIDE / max(height, width)),
        (_LARGEST_AREA / (height * width)) ** 0.5,
        _LARGEST_SIDE / max(height, width),
    )
    page = Image.fromarray(resize(picture, scale))
    unit = max(15, round((page.width * page.height) ** 0.5 / 55))
    canvas = Image.new("RGB", (max(page.width, _LEGEND_WIDTH * unit), page.height + 5 * unit), "white")
    left = (canvas.width - page.width) // 2
    canvas.paste(page, (left, 0))
    pen = ImageDraw.Draw(canvas)

    def placed(box: tuple[int, ...]) -> tuple[float, float, float, float]:
        return left + box[0] * scale, box[1] * scale, left + box[2] * scale, box[3] * scale

    for stamp in result.stamps:
        x0, y0, x1, y1 = box = placed(stamp)
        radius = int(min(unit / 2, (x1 - x0) / 4, (y1 - y0) / 4))  # Pillow raises where the corners meet.
        pen.rounded_rectangle(box, radius, outline=STAMP_COLOUR, width=max(2, unit // 8))
    firsts: dict[int, tuple[float, ...]] = {}
    for character in result.characters:
        x0, y0, x1, y1 = box = placed(character.box)
        thickness = max(2, min(unit // 5, round((x1 - x0 + y1 - y0) / 50)))
        thickness = thickness if character.role == Role.MAIN else 1
        pen.rectangle(box, outline=SCRIPT_COLOURS[character.script], width=thickness)
        firsts.setdefault(character.line, box)
    for character in result.characters:
        if character.text:
            _draw_text(pen, character, placed(character.box), unit)
    numerals = ImageFont.load_default(0.75 * unit)
    for line, (x0, y0, _, _) in firsts.items():
        pen.text((x0, max(0, y0 - unit)), str(line), "black", numerals, stroke_width=2, stroke_fill="white")
    _draw_legend(pen, result, page.height, unit)
    return canvas


def _draw_text(pen: ImageDraw.ImageDraw, character: Character, box: tuple[float, ...], unit: int) -> None:
    """On a tag at the box's corner, which is amber where the reading is doubtful."""
    size = round(min(max(0.32 * max(box[2] - box[0], box[3] - box[1]), 12), 2 * unit))
    x, y = min(box[2] - size / 2, pen.im.size[0] - size), box[3] - size
    ground = DOUBT_COLOUR if character.doubtful else "white"
    pen.rectangle((x - 1, y - 1, x + size + 1, y + size + 1), ground, "#444444")
    pen.text((x + size / 2, y + 0.88 * size), character.text or "", "black", chinese_font(size), "ms")


def _draw_legend(pen: ImageDraw.ImageDraw, result: PageResult, top: int, unit: int) -> None:
    words = headline(result) + (f"   {source_of(result.match)}" if result.match else "")
    pen.text((unit, top + 0.7 * unit), words, "black", chinese_font(round(1.2 * unit)))
    font, x, y = ImageFont.load_default(0.9 * unit), float(unit), top + 3 * unit
    for name, colour in [*SCRIPT_COLOURS.items(), ("stamp", STAMP_COLOUR)]:
        radius = unit // 3 if name == "stamp" else 0
        pen.rounded_rectangle((x, y, x + unit, y + unit), radius, outline=colour, width=unit // 5)
        pen.text((x + 1.3 * unit, y), name, "#444444", font)
        x += 2.2 * unit + font.getlength(name)
