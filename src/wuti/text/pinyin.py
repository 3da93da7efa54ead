"""How texts and names are pronounced."""

import re

from wuti.text.forms import converter

_SURNAMES = dict(re.findall(r"(\S)(\S+)", "曾zēng 单shàn 解xiè 仇qiú 查zhā 区ōu 乐yuè 任rén 华huà 缪miào 翟zhái"))
_CLASSICAL = {"尽": "jìn,jǐn", "长": "cháng,zhǎng", "还": "huán,hái", "为": "wéi,wèi", "都": "dū,dōu"}
_CLASSICAL |= {"了": "liǎo,le,liào", "芾": "fú,fèi"}
"""Readings, the usual one in old texts first, where pypinyin puts that of modern speech first."""
_LONG_SURNAME = re.compile("欧阳|鲜于|康里|司马|诸葛|上官|皇甫|令狐|耶律")


def syllables(text: str) -> list[str]:
    """One for each character, as it is said in the word that it seems part of. Empty where there is none."""
    from pypinyin import Style, lazy_pinyin, load_single_dict

    load_single_dict({ord(character): readings for character, readings in _CLASSICAL.items()})
    # pypinyin knows words only in their simplified forms.
    plain = converter("t2s").convert(text)
    said = lazy_pinyin(plain, Style.TONE, errors=list)  # type: ignore[arg-type]  # Any other character comes back.
    return ["" if syllable == character else syllable for character, syllable in zip(plain, said, strict=True)]


def name_in_pinyin(name: str) -> str | None:
    """None unless it is a bare Chinese name."""
    name = converter("t2s").convert(name)
    if not 2 <= len(name) <= 4 or not all(said := syllables(name)):
        return None
    said[0] = _SURNAMES.get(name[0], said[0])
    said = [re.sub("^(?=[aāáǎàeēéěèoōóǒò])", "'", it) for it in said]
    cut = 2 if _LONG_SURNAME.match(name) else 1
    return " ".join("".join(part).lstrip("'").capitalize() for part in (said[:cut], said[cut:]) if part)
