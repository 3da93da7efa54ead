"""Draws the example pages and the tests' glyph strips from openly licensed fonts.

    python examples/draw.py FONTS

FONTS is a folder that holds, at any depth, the files named in FONT_FILES. README.md says where they come from.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

HERE = Path(__file__).parent
FONT_FILES = {
    "regular": "ma-shan-zheng-chinese-simplified-400-normal.woff",
    "rare regular": "ma-shan-zheng-66-400-normal.woff",
    "running": "zhi-mang-xing-chinese-simplified-400-normal.woff",
    "cursive": "liu-jian-mao-cao-chinese-simplified-400-normal.woff",
    "song": "NotoSerifCJK-Regular.ttc",
    "hei": "NotoSansCJK-Regular.ttc",
}
POEM = "白日依山尽黄河入海流欲穷千里目更上一层楼"
STRIP_TEXT, STRIP_SIDE = "春眠不觉晓处闻啼鸟夜来风雨声花落知多少明松间照清", 96


def font(style: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(next(Path(sys.argv[1]).rglob(FONT_FILES[style])), size)


def ground(size: tuple[int, int], colour: tuple[int, int, int]) -> Image.Image:
    rng = np.random.default_rng(0)
    clouds = Image.fromarray(rng.normal(0, 3, (9, 9)).astype(np.float32)).resize(size, Image.Resampling.BICUBIC)
    tone = np.asarray(clouds) + rng.normal(0, 2.5, size[::-1])
    return Image.fromarray(np.clip(tone[..., None] + colour, 0, 255).astype(np.uint8))


def write(page: Image.Image, text: str, style: str, size: int, start: tuple[int, int], rows: int, ink: str) -> None:
    pen, face = ImageDraw.Draw(page), font(style, size)
    for index, character in enumerate(text):
        column, row = divmod(index, rows)
        pen.text((start[0] - 1.12 * size * column, start[1] + 1.03 * size * row), character, ink, face, anchor="mm")


def scroll() -> Image.Image:
    page = ground((900, 900), (234, 222, 194))
    write(page, POEM, "running", 150, (770, 140), 5, "#1c1815")
    write(page, "王之涣登鹳雀楼", "running", 58, (105, 250), 7, "#2a2420")
    ImageDraw.Draw(page).rounded_rectangle((70, 675, 140, 745), 4, "#bf3b2b")
    write(page, "五体之印", "hei", 28, (121, 694), 2, "#eadec2")
    return page


def rubbing() -> Image.Image:
    page = ground((620, 760), (38, 36, 34))
    write(page, "天地玄黄宇宙洪荒日月盈", "regular", 160, (490, 130), 4, "#ddd6c4")
    write(page, "昃", "rare regular", 160, (132, 624), 4, "#ddd6c4")  # The main file lacks it.
    return page


def strip(style: str) -> Image.Image:
    picture = Image.new("L", (STRIP_SIDE * len(STRIP_TEXT), STRIP_SIDE))
    for index, character in enumerate(STRIP_TEXT):
        place = ((index + 0.5) * STRIP_SIDE, STRIP_SIDE / 2)
        ImageDraw.Draw(picture).text(place, character, 255, font(style, 80), anchor="mm")
    return picture.point(lambda level: level // 64 * 85)


if __name__ == "__main__":
    for name, page in {"scroll": scroll(), "rubbing": rubbing()}.items():
        page.filter(ImageFilter.GaussianBlur(0.6)).save(HERE / f"{name}.jpg", quality=82)
    for style in FONT_FILES.keys() - {"rare regular"}:
        strip(style).save(HERE.parent / "tests" / "glyphs" / f"{style}.png", optimize=True)
