"""What a person can do to the boxes on a page."""

from collections.abc import Callable, Sequence
from itertools import groupby
from types import EllipsisType
from typing import Any

import numpy as np

from wuti.collection.db.predictions import score_values
from wuti.collection.db.readings import Reading
from wuti.collection.db.schema import CORNERS, SCORES, characters, pages, sections, stamps
from wuti.collection.edit.history import Journal, Values
from wuti.collection.edit.labels import Labeller, parse_role
from wuti.collection.ingest.analysis import BoxAnalysis, Settled
from wuti.document.arrays import Boxes
from wuti.document.boxes import centres, clip, extents, hull
from wuti.document.detections import Detections
from wuti.document.direction import Direction
from wuti.document.errors import CollectionError
from wuti.document.results import Role
from wuti.document.transforms import turned_boxes
from wuti.stages.layout.lines import find_lines

BoxAnalyser = Callable[[int, Settled], BoxAnalysis | None]
"""Scores and reads boxes on a page, unless its file is missing."""
Corners = Sequence[float]
_SMALLEST = 2
_CONTEXT = 4
"""A changed box is read with so many characters before it and after it."""


class Edit(Labeller):
    """One undoable edit, of any number of changes."""

    def __init__(self, journal: Journal, analyser: BoxAnalyser) -> None:
        super().__init__(journal)
        self._analyser = analyser

    def draw(self, page: int, box: Corners) -> int:
        """A new character, which joins the line and section of its nearest neighbour. Gives its number."""
        self._analyse(id := self._add(page, box))
        return id

    def _add(self, page: int, box: Corners) -> int:
        values, others = self._placed(page, box), self._in_order(page, *CORNERS)
        if not others:
            section = self._journal.insert(sections, {"page_id": page, "role": Role.MAIN})
            return self._journal.insert(characters, values | {"section_id": section, "position": 1, "line": 1})
        lines = self._lines(page, [*others, values])
        order = [index for line in lines for index in line]
        place = order.index(len(others))
        fellows = [
            others[index] for index in next(line for line in lines if len(others) in line) if index < len(others)
        ]
        distances = np.hypot(*(centres(_boxes(fellows or others)) - centres(_boxes([values]))).T)
        nearest = (fellows or others)[int(distances.argmin())]
        values |= {"section_id": nearest["section_id"], "line": nearest["line"] if fellows else 0}
        if fellows:
            index = others.index(nearest) + (order.index(others.index(nearest)) < place)
        else:
            index = order[place - 1] + 1 if place else 0
        return self._insert_at(others, index, values)

    def move(self, character: int, box: Corners) -> None:
        row = self._journal.row(characters, character)
        self._journal.update(characters, row, **self._placed(row["page_id"], box))
        self._analyse(character)

    def split(self, character: int) -> int:
        """In two, across its longer side. The first half keeps the text. Gives the second's number."""
        row = self._journal.row(characters, character)
        x0, y0, x1, y1 = (row[name] for name in CORNERS)
        halves = [(x0, y0, x1, (y0 + y1) // 2), (x0, (y0 + y1) // 2, x1, y1)]
        if x1 - x0 > y1 - y0:
            halves = [((x0 + x1) // 2, y0, x1, y1), (x0, y0, (x0 + x1) // 2, y1)]
            if self._direction(row["page_id"]) in (Direction.COLUMNS_FROM_LEFT, Direction.ROWS_FROM_LEFT):
                halves.reverse()
        self._journal.update(characters, row, **self._placed(row["page_id"], halves[0]))
        kept = {name: row[name] for name in ("section_id", "line", "label", "subscript")}
        second = self._insert_at(
            self._in_order(row["page_id"]), row["position"], self._placed(row["page_id"], halves[1]) | kept
        )
        self._analyse(character, second)
        return second

    def merge(self, ids: Sequence[int]) -> int:
        """Into the first in reading order, which takes the first text among them. Gives its number."""
        first, *rest = rows = self._on_one_page(ids)
        worded = next((row for row in rows if row["text"]), first)
        box = self._placed(first["page_id"], hull(_boxes(rows)).tolist())
        self._journal.update(characters, first, **box, text=worded["text"], typed=worded["typed"])
        if rest:
            self.delete([row["id"] for row in rest])
        self._analyse(first["id"])
        return int(first["id"])

    def delete(self, ids: Sequence[int]) -> None:
        for row in (rows := self._on_one_page(ids)):
            self._journal.delete(characters, row)
        self._tidy(rows[0]["page_id"])

    def reorder(self, character: int, position: int) -> None:
        """Moves it to this place in its page's reading order, counted from 1."""
        row = self._journal.row(characters, character)
        rows = [other for other in self._in_order(row["page_id"]) if other["id"] != character]
        index = min(max(position, 1), len(rows) + 1) - 1
        beside = [other["line"] for other in rows[max(0, index - 1) : index + 1]]
        line = row["line"] if row["line"] in beside or not beside else beside[0]
        self._number([*rows[:index], row, *rows[index:]], {character: line})
        if index + 1 != row["position"]:
            self._set(pages, row["page_id"], {"reordered": True})

    def position_of(self, character: int) -> int:
        return int(self._journal.row(characters, character)["position"])

    def set_role(self, ids: Sequence[int], role: str) -> None:
        """They join the page's first section in that role that names the same calligrapher, or make one."""
        rows, wanted = self._on_one_page(ids), parse_role(role)
        for id, moving in groupby(rows, key=lambda row: row["section_id"]):
            if (old := self._journal.row(sections, id))["role"] != wanted:
                alike = sections.c.page_id == old["page_id"], sections.c.calligrapher == old["calligrapher"]
                fitting = self._journal.rows(sections, sections.c.role == wanted, *alike)
                section = self.gather([row["id"] for row in moving], fitting[0]["id"] if fitting else None)
                self.set_section(section, role=wanted)

    def gather(self, ids: Sequence[int], section: int | None = None) -> int:
        """Puts characters in a section of their page, by default a new one like the first's. Gives its number."""
        rows = self._on_one_page(ids)
        page, old = rows[0]["page_id"], self._journal.row(sections, rows[0]["section_id"])
        kept = {name: old[name] for name in ("page_id", "role", "calligrapher", "label", "subscript")}
        section = section or self._journal.insert(sections, kept)
        if self._journal.row(sections, section)["page_id"] != page:
            raise CollectionError(f"section {section} is on another page")
        for row in rows:
            self._journal.update(characters, row, section_id=section)
        self._tidy(page)
        return section

    def set_direction(self, page: int, direction: Direction | str) -> None:
        """Puts the page's characters in that reading order."""
        self._journal.update(pages, self._journal.row(pages, page), direction=Direction(direction), reordered=False)
        rows = self._in_order(page, *CORNERS)
        lines = self._lines(page, rows)
        numbers = {rows[index]["id"]: number for number, line in enumerate(lines) for index in line}
        self._number([rows[index] for line in lines for index in line], numbers)

    def add_stamp(self, page: int, box: Corners, text: str | None = None) -> int:
        return self._journal.insert(stamps, self._corners(page, box) | {"page_id": page, "text": text or None})

    def set_stamp(self, stamp: int, box: Corners | None = None, text: str | EllipsisType | None = ...) -> None:
        """What is left out stays."""
        row = self._journal.row(stamps, stamp)
        values = {} if box is None else self._corners(row["page_id"], box)
        self._journal.update(stamps, row, **values, text=row["text"] if text is ... else text or None)

    def remove_stamp(self, stamp: int) -> None:
        self._journal.delete(stamps, self._journal.row(stamps, stamp))

    def _corners(self, page_id: int, box: Corners) -> dict[str, Any]:
        page = self._journal.row(pages, page_id)
        if len(box) == len(CORNERS) and np.isfinite(box).all():
            corners = np.rint(clip(np.array(box, float), page["width"], page["height"])).astype(int)
            if extents(corners).min() >= _SMALLEST:
                return dict(zip(CORNERS, corners.tolist(), strict=True))
        raise CollectionError(f"{list(box)} is no box [x0, y0, x1, y1] on a page of {page['width']} × {page['height']}")

    def _placed(self, page: int, box: Corners) -> dict[str, Any]:
        """The values of a character whose box is a person's. Its old scores and readings were of another box."""
        values = self._corners(page, box) | {"page_id": page, "placed": True}
        return values | dict.fromkeys((*SCORES, *Reading._fields))

    def _analyse(self, *ids: int) -> None:
        """Scores and reads characters that follow one another. It is journalled, so an undo brings back the old."""
        first = self._journal.row(characters, ids[0])
        page, position = self._journal.row(pages, first["page_id"]), first["position"]
        near = characters.c.position.between(position - _CONTEXT, position + len(ids) - 1 + _CONTEXT)
        rows = self._journal.rows(characters, characters.c.page_id == page["id"], near, order=characters.c.position)
        roles = self._roles(page["id"])
        line, main = zip(*((row["line"], roles[row["section_id"]] == Role.MAIN) for row in rows), strict=True)
        if found := self._analyser(page["id"], Settled(_boxes(rows), np.array(line), np.array(main), page["rotation"])):
            for row, scores, reading in zip(rows, found.scores, found.readings, strict=True):
                if row["id"] in ids:
                    self._journal.update(characters, row, **score_values(scores), **reading._asdict())

    def _roles(self, page: int) -> dict[int, str]:
        return {row["id"]: row["role"] for row in self._journal.rows(sections, sections.c.page_id == page)}

    def _direction(self, page: int) -> Direction:
        return Direction(self._journal.row(pages, page)["direction"])

    def _lines(self, page: int, rows: Sequence[Values]) -> list[list[int]]:
        """Indices into `rows`, line by line in reading order."""
        roles, size = self._roles(page), self._journal.row(pages, page)
        boxes = turned_boxes(_boxes(rows), size["rotation"] // 90, size["width"], size["height"])
        owners = np.array([row.get("section_id", 0) for row in rows])
        sizes = extents(boxes).max(axis=1, initial=0)
        for owner in set(owners.tolist()):
            sizes[owners == owner] = np.median(sizes[owners == owner])
        if len(rows) > 1 and not owners[-1]:  # A new box is taken to be like its nearest neighbour.
            nearest = np.hypot(*(centres(boxes[:-1]) - centres(boxes[-1])).T).argmin()
            owners[-1], sizes[-1] = owners[nearest], sizes[nearest]
        aside = np.array([roles[owner] != Role.MAIN for owner in owners.tolist()], float)
        detections = Detections(boxes, np.ones(len(rows)), sizes, aside)
        return [line.members.tolist() for line in find_lines(detections, self._direction(page))]

    def _in_order(self, page: int, *more: str) -> list[Values]:
        only = ("id", "page_id", "section_id", "position", "line", *more)
        return self._journal.rows(characters, characters.c.page_id == page, order=characters.c.position, only=only)

    def _on_one_page(self, ids: Sequence[int]) -> list[Values]:
        rows = sorted((self._journal.row(characters, id) for id in set(ids)), key=lambda row: row["position"])
        if len({row["page_id"] for row in rows}) != 1:
            raise CollectionError("name one or more characters of one page")
        return rows

    def _insert_at(self, rows: list[Values], index: int, values: Values) -> int:
        id = self._journal.insert(characters, {**values, "position": index + 1})
        self._number([*rows[:index], self._journal.row(characters, id), *rows[index:]], {})
        return id

    def _number(self, rows: Sequence[Values], new_lines: dict[int, int]) -> None:
        """Positions and lines both count from 1, without gaps."""
        old = np.array([new_lines.get(row["id"], row["line"]) for row in rows])
        lines = np.cumsum(np.diff(old, prepend=-1) != 0).tolist()
        self._journal.renumber(list(zip(rows, range(1, len(rows) + 1), lines, strict=True)))

    def _tidy(self, page: int) -> None:
        self._number(rows := self._in_order(page), {})
        used = {row["section_id"] for row in rows}
        for section in self._journal.rows(sections, sections.c.page_id == page, sections.c.id.not_in(used)):
            self._journal.delete(sections, section)


def _boxes(rows: Sequence[Values]) -> Boxes:
    return np.array([[row[name] for name in CORNERS] for row in rows], float).reshape(-1, len(CORNERS))
