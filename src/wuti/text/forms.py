"""Which written forms answer to one another in a search."""

import re
from collections import defaultdict
from functools import cache

from opencc import OpenCC

from wuti.text.characters import LOST, RADICALS, is_written, without_selectors

_COMMON = range(0x3400, 0xA000)
"""The characters that are looked up backwards: the unified block and its first extension."""


@cache
def converter(name: str) -> OpenCC:
    return OpenCC(name)


def simplified(text: str) -> str:
    return "".join(converted("t2s", text))


def converted(name: str, text: str) -> list[str]:
    """By one of OpenCC's conversions, character by character, so that a neighbour cannot change the answer."""
    return str(converter(name).convert("\t".join(text))).split("\t")[: len(text)]


@cache
def _sources(name: str) -> dict[str, set[str]]:
    """For each character, the others that a conversion turns into it."""
    common, sources = "".join(map(chr, _COMMON)), defaultdict(set)
    for before, after in zip(common, converted(name, common), strict=True):
        if before != after:
            sources[after].add(before)
    return dict(sources)


@cache
def forms(character: str) -> frozenset[str]:
    """A character with its simplified, traditional and regional forms.

    后 and 後 answer to each other. 發 and 髮 do not, though 发 answers to both.
    """
    if len(character) > 1:
        plain = without_selectors(character)
        return frozenset({character, plain}).union(forms(plain) if len(plain) == 1 else ())
    if character < "\u2e80":
        return frozenset({character, character.lower()[:1], character.upper()[:1]})
    character = RADICALS.get(character, character)
    found = {character} | _sources("t2s").get(character, set())
    for name in ("tw2t", "hk2t"):
        for standard in converted(name, "".join(found)):
            found |= {standard} | _sources(name).get(standard, set())
    found.add(simplified(character))
    return frozenset(found | {radical for radical, its in RADICALS.items() if its in found})


def pattern(text: str, exact: bool = False) -> str:
    """A regular expression for the text in any of its forms, whatever punctuation and spaces break it up."""
    wanted = [character for character in text if is_written(character)] or text
    return rf"[^\w{LOST}]*".join(f"[{re.escape(it if exact else ''.join(sorted(forms(it))))}]" for it in wanted)
