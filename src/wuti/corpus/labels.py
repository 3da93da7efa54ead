"""How a corpus spells its labels."""

from enum import StrEnum

from wuti.document.errors import CorpusError
from wuti.document.scripts import NONE, SCRIPTS, Script


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"


def parse_label(text: str, place: str) -> Script | None:
    """A script's English name in any letter case, or None for `none`. `place` goes into the error."""
    name = text.strip().lower()
    if name == NONE:
        return None
    if name not in SCRIPTS:
        raise CorpusError(f"{place}: {text!r} is not one of {', '.join(SCRIPTS)} or {NONE}")
    return Script(name)
