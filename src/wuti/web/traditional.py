"""The app's words for Taiwan and Hong Kong, made from the simplified ones."""

import re
from typing import Literal

from fastapi import APIRouter, Response

from wuti.text.forms import converter
from wuti.web.guard import STATIC

Region = Literal["tw", "hk"]
router = APIRouter(include_in_schema=False)
_MENDED = {
    "隻": "只",
    "稽核": "審核",
    "釋出": "發佈",
    "許可權": "權限",
    "重新新增": "重新加入",
    "康裡": "康里",
    "康裏": "康里",
    "“": "「",
    "”": "」",
}
"""What OpenCC gets wrong in the app's own words, and the quotation marks."""


def traditional(text: str, region: Region) -> str:
    converted = converter({"tw": "s2twp", "hk": "s2hk"}[region]).convert(text)
    return re.sub("|".join(_MENDED), lambda found: _MENDED[found[0]], converted)


@router.get("/chinese-{region}.js")
def words(region: Region) -> Response:
    script = (STATIC / "chinese.js").read_text("utf-8")
    script = re.sub(r'[^"\n]*[\u4e00-\u9fff][^"\n]*', lambda found: traditional(found[0], region), script)
    return Response(script, media_type="text/javascript")
