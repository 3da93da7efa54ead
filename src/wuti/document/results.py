"""What wuti finds on a page: frozen types, and their JSON form."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self, overload

import numpy as np

from wuti.document.arrays import Boxes, Flags, Floats, Integers
from wuti.document.scripts import SCRIPTS, Script

Box = tuple[int, int, int, int]
_DIGITS = 4
UNREAD = "□"
"""Stands where there is no fair guess."""
READINGS = 5
"""How many are kept for each character: its text, and its alternatives."""
DOUBTFUL = 0.7
"""A character with a lower confidence is marked wherever it is shown."""
_LEAST_ALTERNATIVE = 0.001


class Status(StrEnum):
    OK = "ok"
    NO_CALLIGRAPHY = "no-calligraphy"
    ERROR = "error"


class Role(StrEnum):
    MAIN = "main"
    INSCRIPTION = "inscription"


_ROLES = {True: Role.MAIN, False: Role.INSCRIPTION}


@dataclass(frozen=True)
class Verdict:
    """The script of many characters taken together."""

    script: Script | None = None
    confidence: float | None = None
    also: Script | None = None
    scores: Mapping[Script, float] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "script": self.script,
            "confidence": self.confidence and round(self.confidence, _DIGITS),
            "also": self.also,
            "scores": self.scores and {script: round(score, _DIGITS) for script, score in self.scores.items()},
        }


@dataclass(frozen=True)
class WorkVerdict(Verdict):
    """The script of several pages. Where they plainly differ it is `mixed`, and only those of the commonest count."""

    mixed: bool = False

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"mixed": self.mixed}


@dataclass(frozen=True)
class Match:
    """The known text that a page is part of."""

    title: str
    author: str | None


@dataclass(frozen=True)
class Alternative:
    text: str
    probability: float


@dataclass(frozen=True)
class Section:
    """Lines in one size and script: a title, the text, a colophon, a panel."""

    box: Box
    role: Role
    script: Script
    confidence: float
    text: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "box": list(self.box),
            "role": self.role,
            "script": self.script,
            "confidence": round(self.confidence, _DIGITS),
            **({} if self.text is None else {"text": self.text}),
        }


@dataclass(frozen=True)
class Character:
    box: Box
    section: int
    line: int
    role: Role
    script: Script
    scores: Mapping[Script, float]
    text: str | None = None
    """None, like `text_confidence`, unless the page was read."""
    text_confidence: float | None = None
    alternatives: tuple[Alternative, ...] = ()

    @property
    def doubtful(self) -> bool:
        return self.text_confidence is not None and self.text_confidence < DOUBTFUL


@dataclass(frozen=True, eq=False)
class Characters:
    """A page's characters in reading order, as parallel arrays. Index or loop to get `Character`s."""

    boxes: Boxes = field(default_factory=lambda: np.zeros((0, 4), int))
    sections: Integers = field(default_factory=lambda: np.zeros(0, int))
    """Indices into the page's sections."""
    lines: Integers = field(default_factory=lambda: np.zeros(0, int))
    """Counted from 1 over the whole page."""
    main: Flags = field(default_factory=lambda: np.zeros(0, bool))
    """True for main text, false for inscriptions."""
    scores: Floats = field(default_factory=lambda: np.zeros((0, len(SCRIPTS))))
    """A row for each character, a column for each of `SCRIPTS`."""
    readings: Integers = field(default_factory=lambda: np.zeros(0, int))
    """Empty unless the page was read. A row of code points for each character: its text, then alternatives or 0."""
    probabilities: Floats = field(default_factory=lambda: np.zeros(0))
    """The chance that each of those is right."""

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.setflags(write=False)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), tuple(vars(self).values())  # So that its arrays arrive read-only.

    def __len__(self) -> int:
        return len(self.boxes)

    @overload
    def __getitem__(self, index: int) -> Character: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Character | Self:
        if isinstance(index, slice):
            return type(self)(**{name: array[index] for name, array in vars(self).items()})
        scores = self.scores[index].tolist()
        return Character(
            box=tuple(self.boxes[index].tolist()),
            section=int(self.sections[index]),
            line=int(self.lines[index]),
            role=_ROLES[bool(self.main[index])],
            script=SCRIPTS[scores.index(max(scores))],
            scores=dict(zip(SCRIPTS, scores, strict=True)),
            **(
                _reading(*(it[index].tolist() for it in (self.readings, self.probabilities)))
                if len(self.readings)
                else {}
            ),
        )

    def text(self, rows: Flags | Integers) -> str | None:
        """Some of the characters, a line of text for each of their lines."""
        if not len(self.readings):
            return None
        lines, codes = self.lines[rows], self.readings[rows, 0]
        return "".join(map(chr, np.insert(codes, np.flatnonzero(np.diff(lines)) + 1, ord("\n")).tolist()))

    def __iter__(self) -> Iterator[Character]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} characters, {int(self.main.sum())} in the main text>"

    def to_dicts(self) -> list[dict[str, Any]]:
        columns = (self.boxes, self.sections, self.lines, self.main, self.scores.argmax(axis=1))
        rounded = self.scores.astype(float).round(_DIGITS)
        rows = [
            {
                "box": box,
                "section": section,
                "line": line,
                "role": _ROLES[main],
                "script": SCRIPTS[best],
                "scores": dict(zip(SCRIPTS, scores, strict=True)),
            }
            for box, section, line, main, best, scores in zip(*(it.tolist() for it in (*columns, rounded)), strict=True)
        ]
        for row, codes, chances in zip(rows, self.readings.tolist(), self.probabilities.tolist(), strict=False):
            row |= _reading(codes, chances)
            row["alternatives"] = [vars(alternative) for alternative in row["alternatives"]]
        return rows


def _reading(codes: list[int], chances: list[float]) -> dict[str, Any]:
    best, *others = (
        Alternative(chr(code), round(chance, _DIGITS)) for code, chance in zip(codes, chances, strict=True)
    )
    alternatives = tuple(other for other in others if other.probability >= _LEAST_ALTERNATIVE)
    return {"text": best.text, "text_confidence": best.probability, "alternatives": alternatives}


@dataclass(frozen=True, eq=False, kw_only=True)
class PageResult:
    source: str
    page: int = 1
    status: Status
    width: int | None = None
    height: int | None = None
    rotation: int = 0
    script: Script | None = None
    confidence: float | None = None
    also: Script | None = None
    mixed: bool = False
    scores: Mapping[Script, float] | None = None
    sections: tuple[Section, ...] = ()
    characters: Characters = field(default_factory=Characters)
    stamps: tuple[Box, ...] = ()
    error: str | None = None
    text: str | None = None
    """The main text, line by line. None unless the page was read."""
    match: Match | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.script, self.confidence, self.also, self.scores)

    @property
    def deciding(self) -> Flags:
        """Which characters are main text, outside any section in another script."""
        agrees = np.array([section.script == self.script for section in self.sections], bool)
        return np.asarray(self.characters.main & agrees[self.characters.sections])

    @property
    def deciding_scores(self) -> Floats:
        return self.characters.scores[self.deciding]

    def to_dict(self) -> dict[str, Any]:
        """The object that `wuti identify --json` or `wuti read --json` prints."""
        return {
            "source": self.source,
            "page": self.page,
            "status": self.status,
            **({"error": self.error} if self.error else {}),
            "width": self.width,
            "height": self.height,
            "rotation": self.rotation,
            **self.verdict.to_dict(),
            "mixed": self.mixed,
            **({} if self.text is None else {"text": self.text, "match": self.match and asdict(self.match)}),
            "sections": [section.to_dict() for section in self.sections],
            "characters": self.characters.to_dicts(),
            "stamps": [list(stamp) for stamp in self.stamps],
        }
