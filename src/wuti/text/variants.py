"""Folds the many written forms of a character into one, so that texts can be counted and compared."""

import unicodedata

import numpy as np

from wuti.document.arrays import Flags, Integers
from wuti.text.forms import converted, converter

_PAIRS = (
    "疎疏 踈疏 劒剑 劔剑 簷檐 鴈雁 慙惭 鬰郁 鬬斗 鬭斗 敧欹 猨猿 徧遍 媿愧 嬾懒 櫂棹 罇樽 粧妆 臯皋 煖暖 僊仙 斾旆 "
    "彊强 廻回 鉏锄 飜翻 妬妒 堦阶 檝楫 桮杯 椀碗 盌碗 歛敛 覩睹 俛俯 暎映 牋笺 穉稚 鼇鳌 毬球 筯箸 餠饼 竝并 燄焰 "
    "隄堤 緜绵 嚬颦 醆盏 懽欢 驩欢 鵶鸦 逰游 缾瓶 髴佛 髣仿 呌叫 閙闹 麤粗 迺乃 羇羁 荅答 遰递 笻筇 朶朵 遯遁 鸎莺 "
    "讐雠 栢柏 邨村 秔粳 鏁锁 壻婿 隣邻 賸剩 鼈鳖 牕窗 逈迥 羮羹 懃勤 氊毡 偪逼 秖只 秪只 揜掩 瓌瑰 怱匆 牓榜 姪侄 "
    "輭软 藂丛 樷丛 櫺棂 峩峨 欵款 邉边 穽阱 柂舵 瓈璃 廐厩 繖伞 戸户 鞵鞋 胷胸 曵曳 逺远 厓崖 汚污 徃往 幙幕 濶阔 "
    "躭耽 呪咒 聨联 餽馈 飡餐 舩船 碁棋 阨厄 碪砧 噉啖 搆构 珮佩 衘衔 脩修 灋法 祕秘 慼戚 鍊炼 霑沾 "
)
_STANDARD = {pair[0]: pair[1] for pair in _PAIRS.split()}
"""Variants (異體字) that are common in classical texts, and that OpenCC leaves as they are."""


def code_points(text: str) -> Integers:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(codes: Integers) -> str:
    return "".join(map(chr, codes.tolist()))


def keeps_form(codes: Integers) -> Flags:
    """Which characters of a traditional text stay as they are in a simplified one: 乾 does in 乾坤, but not in 乾淨."""
    return np.asarray(code_points(converter("t2s").convert(text_of(codes))) == codes)


def is_han(character: str) -> bool:
    return (character >= "\u3400" and unicodedata.name(character, "").startswith("CJK")) or character >= "\U00020000"


def in_charset(character: str, encoding: str) -> bool:
    """GB 2312 holds the simplified characters in common use, and Big5 the traditional ones."""
    return bool(character.encode(encoding, "ignore"))


def fold(codes: Integers) -> Integers:
    """Each character in its simplified standard form, and 0 for what is no Chinese character."""
    table = np.zeros(int(codes.max(initial=0)) + 1, np.uint32)
    table[codes] = 1
    if present := [code for code in np.flatnonzero(table).tolist() if is_han(chr(code))]:
        text = "".join(unicodedata.normalize("NFC", chr(code)) for code in present)
        forms = zip(converted("t2s", text), converted("t2s", "".join(converted("jp2t", text))), strict=True)
        standard = [
            japanese if in_charset(japanese, "gb2312") > in_charset(plain, "gb2312") else _STANDARD.get(plain, plain)
            for plain, japanese in forms
        ]
    table[:] = 0
    table[present] = code_points("".join(standard)) if present else 0
    return np.asarray(table[codes])
