"""wuti ships no Chinese font, and uses the system's where there is one."""

from contextlib import suppress

from PIL import ImageFont

_USUAL = (
    *("NotoSansCJK-Regular.ttc", "NotoSerifCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "uming.ttc"),
    *("msyh.ttc", "msjh.ttc", "simsun.ttc", "Hiragino Sans GB.ttc", "STHeiti Light.ttc", "Songti.ttc"),
)


def chinese_font(size: int) -> ImageFont.FreeTypeFont | None:
    for name in _USUAL:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return None
