"""A result as HTML, for notebooks."""

import base64
import io
from html import escape

from PIL import Image

from wuti.drawing.wording import headline
from wuti.results import PageResult


def figure(result: PageResult, drawn: Image.Image | None) -> str:
    name = f"{result.script.chinese} {result.script.pinyin}: " if result.script else ""
    caption = escape(f"{result.source}, page {result.page}. {name}{headline(result)}")
    picture = ""
    if drawn:
        drawn.thumbnail((1400, 1000))
        drawn.save(stream := io.BytesIO(), "JPEG", quality=85)
        data = base64.b64encode(stream.getvalue()).decode()
        picture = f'<img alt="{caption}" style="max-width:100%;max-height:640px" src="data:image/jpeg;base64,{data}">'
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"
