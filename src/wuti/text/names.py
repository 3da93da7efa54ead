"""Calligraphers' names, which one collection may spell in several ways."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice, product

from wuti.text.forms import simplified
from wuti.text.spelling import folded

_NO_ONE = {
    "",
    "unknown",
    "unknownartist",
    "unidentified",
    "unidentifiedartist",
    "anonymous",
    "anon",
    "na",
    "佚名",
    "无名氏",
    "不详",
    "未知",
    "匿名",
    "无款",
}
_IN_NAMES = str.maketrans("徵锺𫖯俯禇", "征钟頫頫褚")
"""Forms that simplification leaves apart, and that catalogs use for one another."""
_CHINESE = re.compile(r"[\u3400-\u9fff\U00020000-\U0003ffff]+")
_ASIDE = re.compile(r"[(（\[【〔][^)）\]】〕]*[)）\]】〕]")
_PREFIX = re.compile(r"[东西南北]?[秦汉魏晋隋唐宋辽金元明清梁陈齐][代朝]?|三国|五代|[南北]朝|民国|[近现当]代|旧?传")


def _plain(name: str) -> str:
    """Without a dynasty, dates or "attributed to", and only its Chinese if it is given in two languages."""
    text = simplified(name)
    outside = _ASIDE.sub(" ", text)
    runs = _CHINESE.findall(outside)
    # "Yan Zhenqing (颜真卿)". But a surname such as 唐 goes only where it stands apart, before a whole name.
    runs = runs or [run for run in _CHINESE.findall(text) if len(run) > 1 and not _PREFIX.fullmatch(run)][:1]
    while len(runs) > 1 and _PREFIX.fullmatch(runs[0]) and len("".join(runs[1:])) > 1:
        runs.pop(0)
    return folded("".join(runs) or re.sub(r"(?i)\d|attributed to", "", outside)).translate(_IN_NAMES)


@cache
def _romanised(plain: str) -> frozenset[str]:
    """With every reading of each character, and the surname first or last."""
    from pypinyin import Style, pinyin

    readings = [pinyin(character, style=Style.NORMAL, heteronym=True)[0] for character in plain[:6]]
    orders = (its[cut:] + its[:cut] for its in islice(product(*readings), 200) for cut in (0, 1, 2))
    return frozenset("".join(order).replace("v", "u") for order in orders)


def people(names: Iterable[str | None]) -> dict[str, str]:
    """For each name that names someone, the first spelling of that person's, in Chinese if there is one.

    趙孟頫, 赵孟頫 and Zhao Mengfu are one. Two Chinese names that only sound alike are not.
    """
    plains = {name: _plain(name) for name in names if name and _plain(name) not in _NO_ONE}
    firsts = {plain: name for name, plain in reversed(plains.items())}
    chinese = [plain for plain in firsts if not plain.isascii()]
    for latin in [plain for plain in firsts if plain.isascii()] if chinese else ():
        if len(fitting := [plain for plain in chinese if latin in _romanised(plain)]) == 1:
            firsts[latin] = firsts[fitting[0]]
    return {name: firsts[plain] for name, plain in plains.items()}


def spellings(name: str, among: Iterable[str | None]) -> list[str]:
    """Those of the names that mean this person."""
    known = [it for it in among if it]
    person = people([*known, name])
    return [it for it in known if name in person and person.get(it) == person[name]]
