"""The five scripts and their names."""

from enum import StrEnum


class Script(StrEnum):
    """A script of Chinese calligraphy. Members are plain strings: `Script.SEAL == "seal"`."""

    SEAL = "seal"
    CLERICAL = "clerical"
    REGULAR = "regular"
    RUNNING = "running"
    CURSIVE = "cursive"

    @property
    def chinese(self) -> str:
        """The name in traditional characters."""
        return _NAMES[self][0]

    @property
    def pinyin(self) -> str:
        return _NAMES[self][1]


SCRIPTS = tuple(Script)
"""The order of the columns in every array of scores."""

NONE = "none"
"""The label of what is not calligraphy."""

_NAMES = {
    Script.SEAL: ("篆書", "zhuànshū"),
    Script.CLERICAL: ("隸書", "lìshū"),
    Script.REGULAR: ("楷書", "kǎishū"),
    Script.RUNNING: ("行書", "xíngshū"),
    Script.CURSIVE: ("草書", "cǎoshū"),
}

BLENDS = {
    frozenset({Script.SEAL, Script.CLERICAL}): ("篆隸", "zhuànlì"),
    frozenset({Script.CLERICAL, Script.REGULAR}): ("隸楷", "lìkǎi"),
    frozenset({Script.REGULAR, Script.RUNNING}): ("行楷", "xíngkǎi"),
    frozenset({Script.RUNNING, Script.CURSIVE}): ("行草", "xíngcǎo"),
}
"""The pairs that one hand can lie between, with the Chinese name and pinyin of that manner."""
