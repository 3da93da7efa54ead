"""Chooses the characters that the recogniser knows."""

from collections import Counter

import numpy as np

from wuti.document.arrays import Integers
from wuti.text.forms import converted, simplified
from wuti.text.variants import code_points, fold, in_charset

_MOST_FROM_TEXTS = 6800
_COMMON = bytes(byte for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF) for byte in (row, cell)).decode("gbk")
"""The first level of GB 2312, which covers modern writing."""
_ALSO_TRADITIONAL = (
    "了于云仆余借克冬准几凶出划制千占卜卷台只合同后向吁周咸回困夸姜家尸岳布干弦征御志念才托折斗曲朱松板栗沈注游系秋"
    "胡致舍蒙范藉表谷辟郁采里面丑伙佣症筑昆"
)
"""Simplified forms that are traditional characters in their own right."""


def choose_forms(written: Integers) -> Integers:
    """A row for each written form: its code point, that of its folded form, and 1 if it is a traditional form.

    `written` is all the text to go by. The forms of one character are together, the commonest traditional one first.
    """
    codes, counts = np.unique(written, return_counts=True)
    uses, totals = Counter(dict(zip(map(chr, codes.tolist()), counts.tolist(), strict=True))), Counter[str]()
    for folded, count in zip(fold(codes).tolist(), counts.tolist(), strict=True):
        totals[chr(folded)] += count
    del totals["\0"]
    common = map(chr, fold(code_points(_COMMON)).tolist())
    characters = "".join(sorted({*(it for it, _ in totals.most_common(_MOST_FROM_TEXTS)), *common} - {"\0"}))
    forms = {character: set[str]() for character in characters}
    big5 = "".join(it for it in uses if in_charset(it, "big5") and uses[it] > 5)
    in_taiwan = [form for form, usual in zip(big5, converted("t2tw", big5), strict=True) if form == usual]
    # Big5 also has rare old characters that share their shape with a simplified one, such as 万 and 机.
    offered = "".join([*converted("s2tw", characters), *(it for it in in_taiwan if it not in forms), _ALSO_TRADITIONAL])
    for form, character in zip(offered, map(chr, fold(code_points(offered)).tolist()), strict=True):
        if character in forms and simplified(form) == character:
            forms[character].add(form)
    forms = {character: traditional or {character} for character, traditional in forms.items()}
    rows = [
        (ord(form), ord(character), form in traditional)
        for character, traditional in forms.items()
        for form in [*sorted(traditional, key=lambda it: (it == character, -uses[it], it)), *{character} - traditional]
    ]
    return np.array([(0, 0, True), *rows], np.uint32)
