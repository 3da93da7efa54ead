"""Works and pages as a collection holds them, and as the writers take them.

`label` is the script that a person gave: the thing's own, or else that of what it belongs to. `predicted` is the
model's. `script` is the label where there is one, and else the prediction. `inherited` says that the label is not
the thing's own. Likewise `text` is always a person's, and `reading` a machine's.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wuti.document.results import UNREAD, Box

Suggestions = list[tuple[str, float]]
"""What a character may say, with the probability of each, best first."""


@dataclass(frozen=True)
class Work:
    id: int
    title: str | None
    book: str | None
    calligrapher: str | None
    dynasty: str | None
    kind: str | None
    script: str | None
    label: str | None
    subscript: str | None
    predicted: str | None
    confidence: float | None
    also: str | None
    mixed: bool
    pages: int
    characters: int
    first_page: int | None
    transcription: str | None
    viewing_direction: str | None
    notes: dict[str, str]
    reviewed: bool
    revision: int
    with_inscriptions: bool
    """Its transcription covers them too."""


@dataclass(frozen=True)
class StoredPage:
    id: int
    work_id: int
    work: str | None
    source: str
    page: int
    """Its number in its file."""
    caption: str | None
    status: str
    width: int
    height: int
    rotation: int
    direction: str
    script: str | None
    label: str | None
    subscript: str | None
    predicted: str | None
    confidence: float | None
    also: str | None
    mixed: bool
    scores: dict[str, float] | None
    model: str
    characters: int
    notes: dict[str, str]
    corrected: bool
    revision: int
    inherited: bool
    reordered: bool
    """A person has set the order of its characters."""
    transcription: str | None
    """One that was given for this page alone."""
    match: dict[str, str | None] | None
    """The `title` and `author` of the known text that the machine took it to be part of."""


@dataclass(frozen=True)
class StoredSection:
    id: int
    page_id: int
    box: Box
    role: str
    calligrapher: str | None
    script: str | None
    label: str | None
    subscript: str | None
    predicted: str | None
    confidence: float | None
    inherited: bool


@dataclass(frozen=True)
class StoredCharacter:
    id: int
    text: str | None
    work_id: int
    work: str | None
    calligrapher: str | None
    page_id: int
    source: str
    page: int
    section_id: int
    position: int
    """Its place in the page's reading order, from 1."""
    line: int
    box: Box
    role: str
    script: str | None
    """Its label, or else its section's prediction, which is far surer than its own."""
    label: str | None
    subscript: str | None
    predicted: str | None
    scores: dict[str, float] | None
    suggestions: Suggestions | None
    placed: bool
    """A person drew or moved its box."""
    typed: bool
    """A person gave its text, which did not come from a transcription."""
    inherited: bool
    reading: str | None
    """Its first suggestion, or □ where that is no fair guess. None until it has been read."""
    reading_confidence: float | None

    @property
    def alternatives(self) -> Suggestions:
        return [it for it in self.suggestions or () if it[0] != self.reading]


def reading_fields(character: Mapping[str, Any]) -> dict[str, Any]:
    """From a character's JSON form in a page's result."""
    text, confidence = character.get("text"), character.get("text_confidence")
    ranked = [(text, confidence), *((it["text"], it["probability"]) for it in character.get("alternatives", ()))]
    suggestions = text and [it for it in ranked if it[0] != UNREAD]
    return {"reading": text, "reading_confidence": confidence, "suggestions": suggestions}


@dataclass(frozen=True)
class Stamp:
    id: int
    page_id: int
    box: Box
    text: str | None


@dataclass(frozen=True)
class Layout:
    """A page with all that is on it."""

    page: StoredPage
    sections: list[StoredSection]
    characters: list[StoredCharacter]
    stamps: list[Stamp]


@dataclass(frozen=True)
class Failed:
    source: str
    page: int
    error: str


@dataclass(frozen=True)
class Summary:
    works: int
    pages: int
    characters: int
    failed: list[Failed]
    books: int
    labelled: int
    """Works whose script a person has given."""
    scripts: dict[str, int]
    """Works by script."""


@dataclass(frozen=True)
class PastEdit:
    id: int
    time: str
    summary: str
    undoes: int | None
    undone: bool
