"""Lays a transcription over a run of boxes, and says where the two do not fit.

It is an edit-distance alignment. A box gets a character only if every alignment that is nearly as good as the best
gives it that character, so a missed box makes a stretch to look at, not a shifted text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wuti.document.arrays import Integers
from wuti.document.errors import WutiError
from wuti.text.characters import MARKS, REPEATS, is_chinese, split_characters, without_selectors
from wuti.text.forms import forms

_GAP, _OPTIONAL_GAP = 10, 4
_ANCHOR, _ANCHOR_ON_MARK, _HINT = 60, 52, 3
_NEARLY = 4
"""Above one hint, so that one misreading decides nothing; below a gap less an optional one."""
_SLACK = 200
"""How far the text may run ahead of the boxes or behind them, beyond their difference in length."""
_MOST_CELLS, _NEVER = 60_000_000, 10**8


@dataclass(frozen=True)
class Slot:
    """What is known of a box beforehand."""

    anchor: str | None = None
    """The character that a person gave it."""
    hint: str | None = None
    """The character that a machine is fairly sure of."""


@dataclass(frozen=True)
class Stretch:
    """Boxes and text that lie between the same two certain places, and cannot be paired."""

    boxes: range
    text: str


@dataclass(frozen=True)
class Alignment:
    characters: list[str | None]
    misfits: list[Stretch]
    unboxed: str = ""
    """What may well have no box, and was taken to have none."""


def tokens(transcription: str) -> list[tuple[str, bool]]:
    """The characters, each with whether it may well have no box: lost, a repetition mark, or an editor's aside."""
    found, aside = [], False
    for character in split_characters(transcription):
        aside = character in "(（" or (aside and character not in ")）\n")
        if is_chinese(character):
            found.append((character, aside or character[0] in MARKS))
    return found


def align(transcription: str, slots: Sequence[Slot]) -> Alignment:
    if not (written := tokens(transcription)):
        return Alignment([None] * len(slots), [])
    text = [character for character, _ in written]
    plain = [*map(without_selectors, text)]
    gaps = np.array([_OPTIONAL_GAP if optional else _GAP for _, optional in written], np.int32)
    places = list(_certain_places(plain, gaps, slots))
    for index, (slot, place) in enumerate(zip(slots, places, strict=True)):
        if place is not None and slot.anchor and not _agrees(slot.anchor, plain, place):
            places[index] = None
    misfits, unboxed, box_start, text_start = [], "", 0, 0
    for box, place in [*enumerate(places), (len(slots), len(text))]:
        if place is not None:
            if box > box_start or _GAP in gaps[text_start:place]:
                misfits.append(Stretch(range(box_start, box), "".join(text[text_start:place])))
            else:
                unboxed += "".join(text[text_start:place])
            box_start, text_start = box + 1, place + 1
    return Alignment([None if place is None else text[place] for place in places], misfits, unboxed)


def _agrees(anchor: str, text: Sequence[str], place: int) -> bool:
    """A transcriber may give a repetition mark as it is, or spell it out."""
    doubled = place > 0 and text[place - 1] == text[place]
    return text[place] in forms(anchor) | MARKS or (doubled and anchor in REPEATS)


def _certain_places(text: Sequence[str], gaps: Integers, slots: Sequence[Slot]) -> Iterator[int | None]:
    """Each box's place in the text, where the good alignments agree on its character."""
    band = _Band(text, gaps, len(slots))
    if band.width * len(slots) > _MOST_CELLS:
        raise WutiError(f"a text of {len(text)} characters is too far from {len(slots)} boxes to be laid over them")
    ahead = list(_Band(text[::-1], gaps[::-1], len(slots)).costs(slots[::-1]))[::-1]
    good = ahead[0][::-1][band.lead] + _NEARLY
    for index, (slot, behind) in enumerate(zip(slots, band.costs(slots), strict=False)):
        rest = ahead[index + 1][::-1]
        paired = np.flatnonzero(behind + band.pairing(index, slot) + rest <= good) + index - band.lead
        spare = (behind[1:] + _GAP + rest[:-1] <= good).any()
        yield None if spare or np.ptp(band.codes[paired]) else int(paired[0])


class _Band:
    """The part of the alignment table near its diagonal. Cell k of row i pairs box i with character i + k - lead."""

    def __init__(self, text: Sequence[str], gaps: Integers, boxes: int) -> None:
        self._numbers = {character: number for number, character in enumerate(text, start=1)}
        self.codes = codes = np.array([self._numbers[character] for character in text], np.int32)
        self.lead = _SLACK + max(0, boxes - len(codes))
        self.width = abs(len(codes) - boxes) + 2 * _SLACK + 1
        self._codes = np.pad(codes, self.lead + 1)[1:]
        self._skipped = np.pad(gaps, self.lead + 1, constant_values=_GAP).cumsum()
        self._length = len(codes)

    def pairing(self, row: int, slot: Slot) -> Integers:
        codes = self._codes[row : row + self.width]
        costs = np.where(codes == 0, _NEVER, 0)
        if slot.anchor:
            costs[np.isin(codes, [self._numbers.get(mark, -1) for mark in MARKS])] = -_ANCHOR_ON_MARK
        if known := slot.anchor or slot.hint:
            for form in forms(known):
                costs[codes == self._numbers.get(form, -1)] = -(_ANCHOR if slot.anchor else _HINT)
        return costs

    def costs(self, slots: Sequence[Slot]) -> Iterator[Integers]:
        """Row by row, the least cost of reaching each cell."""
        cells = np.full(self.width, _NEVER)
        cells[self.lead] = 0
        for row in range(len(slots) + 1):
            skipped = self._skipped[row : row + self.width]
            cells = np.minimum(skipped + np.minimum.accumulate(cells - skipped), _NEVER)
            cells[self._length + self.lead - row + 1 :] = _NEVER
            yield cells.astype(np.int32)
            if row < len(slots):
                cells = np.minimum(cells + self.pairing(row, slots[row]), np.append(cells[1:] + _GAP, _NEVER))
