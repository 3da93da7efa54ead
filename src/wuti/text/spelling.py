"""Scripts and kinds of work, as people spell them."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from wuti.document.scripts import BLENDS, NONE, Script
from wuti.text.forms import simplified


class Kind(StrEnum):
    """How far a work stands from its calligrapher's brush."""

    AUTOGRAPH = "autograph"
    COPY = "copy"
    RUBBING = "rubbing"
    PASTICHE = "pastiche"


@dataclass(frozen=True)
class Label:
    script: str | None = None
    """One of the five scripts, `none` for no calligraphy, or None for unknown."""
    subscript: str | None = None
    """A narrower name, as it was written."""


def _table(names: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in names.items() for spelling in spellings.split()}


_SCRIPTS = _table(
    {
        Script.SEAL: "seal 篆 zhuan chuan",
        Script.CLERICAL: "clerical official chancery 隶 隷 li",
        Script.REGULAR: "regular standard 楷 真 正 正楷 kai zhen zheng",
        Script.RUNNING: "running semicursive 行 xing hsing",
        Script.CURSIVE: "cursive grass 草 cao tsao",
        NONE: "none nocalligraphy 无 非书法",
    }
)
_SUBSCRIPTS = _table(
    {
        Script.SEAL: "金 钟鼎 甲骨 石鼓 籀 鸟虫 jinwen jiaguwen dazhuan xiaozhuan bronze oraclebone"
        " smallseal largeseal greatseal",
        Script.CLERICAL: "八分 分 汉简 简帛 bafen hanli",
        Script.REGULAR: "魏碑 北碑 瘦金 馆阁 台阁 写经 颜 欧 柳"
        " weibei xiaokai dakai shoujin smallregular smallstandard",
        Script.RUNNING: "行草 行楷 xingcao xingkai runningcursive runningregular runningstandard",
        Script.CURSIVE: "zhangcao jincao kuangcao dacao xiaocao wildcursive draftcursive",
    }
)
_KINDS = _table(
    {
        Kind.AUTOGRAPH: "autograph original 真迹 墨迹 原作 手迹",
        Kind.COPY: "copy tracing 摹本 临本 临摹 摹 临",
        Kind.RUBBING: "rubbing 拓本 拓片 拓 刻本 刻帖",
        Kind.PASTICHE: "pastiche 集字",
    }
)
_UNKNOWN = {"", "unknown", "na", "不详", "未知", "不明", "待考"}


def folded(text: str) -> str:
    """Without case, accents, spaces, punctuation or traditional forms."""
    return simplified("".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold()))))


def _stem(text: str) -> str:
    return re.sub(r"(?<=.)(script|style|shu|书体|书|体|文)$", "", folded(text))


def parse_script(text: str) -> Label | None:
    """The label that a cell or option means, or None if it is no name of a script."""
    text, stem = text.strip(), _stem(text)
    if stem in _UNKNOWN:
        return Label()
    if re.search("[?？]", text):  # A doubt is no label.
        return None
    if stem in _SCRIPTS:
        return Label(_SCRIPTS[stem])
    if (script := _SUBSCRIPTS.get(stem) or _SUBSCRIPTS.get(folded(text))) and not re.search("[、,，;；]", text):
        return Label(script, text)
    # 章草, 小楷, 玉箸篆: a compound is a kind of its last part. But 真草 is two scripts side by side.
    if text.isalpha() and len(stem) <= 4 and stem[-1] in "篆隶楷行草" and not re.search("[真正书]|楷[草篆]", stem):
        return Label(_SCRIPTS[stem[-1]], text)
    # "Clerical (隸書)", "楷书/小楷": several names for one thing.
    parts = re.findall(r"[\u2e80-\u2fff\u3400-\u9fff]+|[a-zÀ-ǜ][a-zÀ-ǜ -]*", text, re.IGNORECASE)
    labels = [parse_script(part) for part in parts] if len(parts) > 1 else [None]
    if len({label and label.script for label in labels}) > 1:
        return None
    return max(labels, key=lambda label: bool(label and label.subscript))


def second_script(label: Label) -> Script | None:
    """The other script of a manner between two, such as 行草."""
    for pair, names in BLENDS.items():
        if label.subscript and _stem(label.subscript) in map(folded, (*names, "running" + min(pair))):
            return next((script for script in pair if script != label.script), None)
    return None


def parse_kind(text: str) -> Kind | None:
    """Also with a word before it, as in 宋拓本 or "Tang copy"."""
    return next((Kind(kind) for spelling, kind in _KINDS.items() if folded(text).endswith(spelling)), None)
