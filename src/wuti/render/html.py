"""Results and pictures as HTML."""

import base64
import io
from html import escape

from PIL import Image

from wuti.document.results import PageResult
from wuti.render.wording import headline, source_of


def inline(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def data_address(image: Image.Image, longest_side: int) -> str:
    """The picture as a JPEG that can stand inside a page."""
    image = image.copy()
    image.thumbnail((longest_side, longest_side))
    image.save(stream := io.BytesIO(), "JPEG", quality=82)
    return inline(stream.getvalue(), "image/jpeg")


def figure(result: PageResult, drawn: Image.Image | None) -> str:
    name = f"{result.script.chinese} {result.script.pinyin}: " if result.script else ""
    caption = escape(f"{result.source}, page {result.page}. {name}{headline(result)}")
    picture = ""
    if drawn:
        picture = f'<img alt="{caption}" style="max-width:100%;max-height:640px" src="{data_address(drawn, 1400)}">'
    text = "\n".join(filter(None, [source_of(result.match) if result.match else "", result.text]))
    read = f'<pre lang="zh" style="font-size:1.4em">{escape(text)}</pre>' if text else ""
    return f"<figure>{picture}<figcaption>{caption}</figcaption>{read}</figure>"
