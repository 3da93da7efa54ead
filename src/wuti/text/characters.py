"""Splits a text into characters as a reader counts them, which is not always one to a code point."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

LOST = "□■▢〓○"
"""What transcribers put for a character that is lost or illegible."""
REPEATS = "々〻ゝ〃"
MARKS = frozenset(LOST + REPEATS)
RADICALS = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)} | dict(
    zip(
        "⺟⺠⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "母民西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
)
"""Text copied from a PDF often has these in place of the characters that they look like."""
_RADICAL = re.compile(f"[{''.join(RADICALS)}]")

_PARTS = dict.fromkeys([*map(chr, range(0x2FF0, 0x2FFE)), "\u31ef"], 2) | {"⿲": 3, "⿳": 3, "\u2ffe": 1, "\u2fff": 1}
"""How many parts follow each ideographic description character: ⿰氵每 describes one character."""
_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_USUAL_SELECTORS = ("", *map(chr, range(0xFE00, 0xFE03)), *map(chr, range(0xE0100, 0xE0120)))
_RARE = re.compile("[\u2e80-\u2fd5\u31c0-\u31e5\ue000-\uf8ff\U00020000-\U0003ffff\U000f0000-\U0010fffd]")
"""Radicals, strokes, private and newly encoded characters, which Python does not take for letters."""
_WESTERN = re.compile("[\0-\u2e7f\u3200-\u33ff\uff00-\uffef]")


def split_characters(text: str) -> Iterator[str]:
    """Punctuation and spaces too. A variation selector stays with its character, and a description is kept whole."""
    current, awaited = "", 0
    for point in text:
        if current and _SELECTOR.match(point):
            current += point
        elif awaited and (is_written(point) or point == "？"):  # Unicode's sign for a part that it lacks.
            current, awaited = current + point, awaited - 1 + _PARTS.get(point, 0)
        else:
            if current:
                yield current
            current, awaited = RADICALS.get(point, point), _PARTS.get(point, 0)
    if current:
        yield current


def is_written(character: str) -> bool:
    """Not punctuation or space."""
    first = character[0]
    return first.isalnum() or first in MARKS or first in _PARTS or bool(_RARE.match(first))


def is_chinese(character: str) -> bool:
    return character[0] in MARKS or (is_written(character) and not _WESTERN.match(character))


def without_selectors(character: str) -> str:
    return _SELECTOR.sub("", character)


def plain_forms(text: str) -> str:
    """Without selectors, and with characters in place of the radicals that look like them."""
    return _RADICAL.sub(lambda radical: RADICALS[radical[0]], without_selectors(text))


def with_selectors(characters: Iterable[str]) -> list[str]:
    """Each as it is, and with whatever may follow it to pick one of its glyphs."""
    return [character + selector for character in characters for selector in _USUAL_SELECTORS]
