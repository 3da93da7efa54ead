"""The font of drawn pictures: Noto Sans CJK, cut down to GB 2312, Big5 and the recogniser's characters."""

from functools import lru_cache
from pathlib import Path

from PIL import ImageFont


@lru_cache(maxsize=32)
def chinese_font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(__file__).parent / "font" / "NotoSansCJK-subset.otf", size)
