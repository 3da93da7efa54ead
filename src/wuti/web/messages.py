"""Gives a message its code and values, by which a browser says it in its own language.

Workers send messages as English, and collections store them so. They are therefore recognised here, on the way out.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache

from starlette.responses import JSONResponse

from wuti.web.codes import CAUSES, PLACES

_LONGEST = 2000
"""Of a message that is searched. It may quote whatever was sent."""


@dataclass(frozen=True)
class Message:
    code: str
    values: dict[str, str]
    english: str
    """With each value's name in braces."""
    place: "Message | None" = None
    """The file, row or work that it is about."""


@cache
def _pattern(template: str, before: str) -> re.Pattern[str]:
    body = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(template)).replace("…", "(?:[;:,] .*)?")
    return re.compile(before + body, re.DOTALL | re.IGNORECASE)


def _recognised(text: str, templates: Mapping[str, str], before: str = "") -> Message | None:
    """Of several templates that fit, the one with the most words of its own."""
    for code in sorted(templates, key=lambda code: -len(re.sub(r"{\w+}", "", templates[code]))):
        if len(text) <= _LONGEST and (found := _pattern(templates[code], before).fullmatch(text)):
            return Message(code, found.groupdict(""), templates[code].removesuffix("…"))
    return None


def coded(text: str) -> Message:
    """A message that wuti did not word, such as a library's, has the code `other`."""
    text = _sendable(text)
    if not (message := _recognised(text, CAUSES, "(?:(?P<place>.*): )?")):
        return Message("other", {"text": text}, "{text}")
    if place := message.values.pop("place"):
        return replace(message, place=_recognised(place, PLACES) or Message("name", {"text": place}, "{text}"))
    return message


def refusal(status: int, detail: str, message: Message | None = None) -> JSONResponse:
    return JSONResponse({"detail": _sendable(detail), "message": asdict(message or coded(detail))}, status)


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()
