"""Lays a transcription over a run of boxes, and says where the two do not fit.

It is an edit-distance alignment, in which a pair costs less the more the box looks like the character. A box gets a
character only if every alignment that is nearly as good as the best gives it that character, so what cannot be told is
left blank, and the text is never shifted. `matching` does another job: it searches a library for a page's passages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wuti.document.arrays import Floats, Integers
from wuti.document.errors import WutiError
from wuti.text.characters import MARKS, REPEATS, is_chinese, split_characters, without_selectors
from wuti.text.forms import forms
from wuti.text.matching import Evidence
from wuti.text.variants import code_points, fold

_NAT = 10
"""Costs are whole numbers, in tenths of a nat."""
_GAP, _OPTIONAL_GAP, _OPENING = 50, 10, 30
"""A run of spare boxes or missed characters pays the opening only once. Two gaps still cost more than any pair."""
_ANCHOR, _ANCHOR_ON_MARK = 300, 260
_NEARLY = 15
_SLACK = 200
"""How far the text may run ahead of the boxes or behind them, beyond their difference in length."""
_MOST_CELLS, _NEVER = 60_000_000, 10**8
_BLOCK = 32
"""Boxes whose evidence is looked up together."""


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


def align(transcription: str, anchors: Sequence[str | None], evidence: Evidence | None = None) -> Alignment:
    """`anchors` has, for each box, the character that a person gave it or None."""
    if not (written := tokens(transcription)):
        return Alignment([None] * len(anchors), [])
    text = [character for character, _ in written]
    plain = [*map(without_selectors, text)]
    gaps = np.array([_OPTIONAL_GAP if optional else _GAP for _, optional in written], np.int32)
    places, similarity = _certain_places(plain, gaps, anchors, evidence)
    if similarity < 0:  # The boxes look less like the text than by chance, so their looks would only mislead.
        places, _ = _certain_places(plain, gaps, anchors, None)
    for index, (anchor, place) in enumerate(zip(anchors, places, strict=True)):
        if place is not None and anchor and not _agrees(anchor, plain, place):
            places[index] = None
    misfits, unboxed, box_start, text_start = [], "", 0, 0
    for box, place in [*enumerate(places), (len(anchors), len(text))]:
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


def _certain_places(
    text: Sequence[str], gaps: Integers, anchors: Sequence[str | None], evidence: Evidence | None
) -> tuple[list[int | None], int]:
    """Each box's place in the text, where the good alignments agree on its character; and how alike the pairs look."""
    band = _Band(text, gaps, anchors, evidence)
    if band.width * len(anchors) > _MOST_CELLS:
        raise WutiError(f"a text of {len(text)} characters is too far from {len(anchors)} boxes to be laid over them")
    backwards = _Band(text[::-1], gaps[::-1], anchors[::-1], evidence and Evidence(*(it[::-1] for it in evidence)))
    ahead = [(cells[::-1], saving[::-1]) for cells, saving, _ in backwards.rows()]
    best = ahead.pop()[0][band.lead]
    places, similarity = list[int | None](), 0
    for box, (anchor, (behind, saving, pairing)) in enumerate(zip(anchors, band.rows(), strict=False)):
        rest, later_saving = ahead.pop()
        totals = behind + pairing + rest
        paired = np.flatnonzero(totals <= best + _NEARLY) + box - band.lead
        spare = ((behind - saving)[1:] + _GAP + (rest - later_saving)[:-1] <= best + _NEARLY).any()
        places.append(None if spare or np.ptp(band.numbers[paired]) else int(paired[0]))
        if not anchor and totals.min() == best:
            similarity -= int(pairing[totals.argmin()])
    return places, similarity


class _Band:
    """The part of the alignment table near its diagonal. Cell k of row i pairs box i with character i + k - lead."""

    def __init__(
        self, text: Sequence[str], gaps: Integers, anchors: Sequence[str | None], evidence: Evidence | None
    ) -> None:
        self._anchors, self._evidence, self._length = anchors, evidence, len(text)
        self._numbering = {character: number for number, character in enumerate(text, start=1)}
        self.numbers = np.array([self._numbering[character] for character in text], np.int32)
        self.lead = _SLACK + max(0, len(anchors) - len(text))
        self.width = abs(len(text) - len(anchors)) + 2 * _SLACK + 1
        codes = fold(code_points("".join(character[0] for character in text)))
        self._numbers, self._codes = (np.pad(it, self.lead + 1)[1:] for it in (self.numbers, codes))
        self._marks = np.isin(self._numbers, [self._numbering.get(mark, -1) for mark in MARKS])
        gaps = np.pad(gaps, self.lead + 1, constant_values=_GAP)
        self._skipped_singly, self._skipped_in_run = gaps.cumsum(), np.minimum(gaps, _GAP - _OPENING).cumsum()

    def _looks(self) -> Iterator[Floats]:
        """Row by row, in nats. A mark or a description may look like anything."""
        for start in range(0, len(self._anchors), _BLOCK):
            codes = self._codes[start : start + _BLOCK + self.width]
            block = self._evidence and self._evidence.part(start, start + _BLOCK).scores(codes) * (codes > 0)
            for row in range(_BLOCK):
                yield np.zeros(self.width) if block is None else block[row, row : row + self.width]

    def _pairings(self) -> Iterator[Integers]:
        for row, (anchor, looks) in enumerate(zip(self._anchors, self._looks(), strict=False)):
            numbers, costs = self._numbers[row : row + self.width], np.rint(-_NAT * looks).astype(int)
            if anchor:
                costs = -_ANCHOR_ON_MARK * self._marks[row : row + self.width]
                for form in forms(anchor):
                    costs[numbers == self._numbering.get(form, -1)] = -_ANCHOR
            yield np.where(numbers == 0, _NEVER, costs)

    def rows(self) -> Iterator[tuple[Integers, Integers, Integers]]:
        """The least cost of reaching each cell; what a spare box saves there by joining a run; the cost of a pair."""
        cells, spare, pairings = np.full(self.width, _NEVER), np.full(self.width, _NEVER), self._pairings()
        cells[self.lead] = 0
        for row in range(len(self._anchors) + 1):
            singly, in_run = (it[row : row + self.width] for it in (self._skipped_singly, self._skipped_in_run))
            cells = np.minimum(cells, _OPENING + in_run + np.minimum.accumulate(cells - in_run))
            cells = np.minimum(singly + np.minimum.accumulate(cells - singly), _NEVER)
            cells[self._length + self.lead - row + 1 :] = _NEVER
            saving = (cells - spare + _OPENING).clip(0, _OPENING)
            yield cells.astype(np.int32), saving.astype(np.int8), (pairing := next(pairings, cells))
            spare = np.append((cells - saving)[1:] + _GAP, _NEVER)
            cells = np.minimum(cells + pairing, spare)
