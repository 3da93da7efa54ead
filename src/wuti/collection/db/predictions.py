"""Stores what a model says, and keeps the verdicts of pages and works in step with their characters."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, delete, insert, select, update
from sqlalchemy.dialects.sqlite import insert as upsert

from wuti.collection.db.readings import Reading, store_match
from wuti.collection.db.schema import CORNERS, SCORES, characters, models, pages, sections, stamps, works
from wuti.document.arrays import Floats
from wuti.document.results import Characters, PageResult, Role, Status, Verdict
from wuti.models.settings import Calibration, Settings
from wuti.stages.aggregate import Tally, aggregate_page, aggregate_work

_DIGITS = 4
_CHARACTER_COLUMNS = ("page_id", "section_id", "position", "line", *CORNERS, *SCORES, *Reading._fields)
# Plain tuples: SQLAlchemy's own handling of so many rows would cost more than SQLite's.
_INSERT_CHARACTERS = (
    f"INSERT INTO characters (placed, typed, {', '.join(_CHARACTER_COLUMNS)})"
    f" VALUES (0, 0{', ?' * len(_CHARACTER_COLUMNS)})"
)
_SCORED_BOXES = f"SELECT section_id, {', '.join((*CORNERS, *SCORES))} FROM characters WHERE page_id = ?"


def record_model(connection: Connection, settings: Settings) -> None:
    values = {"version": settings.version, "calibration": asdict(settings.calibration)}
    connection.execute(upsert(models).values(values).on_conflict_do_update(["version"], set_=values))


def page_values(result: PageResult) -> dict[str, Any]:
    """The columns of `pages` that follow from a result."""
    return {
        **_verdict_values(result.verdict, result.mixed),
        **{name: getattr(result, name) for name in ("status", "width", "height", "rotation")},
        "characters": len(result.characters),
        "tally": vars(Tally.of(result.deciding_scores)),
    }


def _verdict_values(verdict: Verdict, mixed: bool) -> dict[str, Any]:
    values = verdict.to_dict()
    return {"predicted": values.pop("script"), **values, "mixed": mixed}


def score_values(scores: Floats) -> dict[str, float]:
    return dict(zip(SCORES, scores.round(_DIGITS).tolist(), strict=True))


def store_layout(connection: Connection, page_id: int, result: PageResult, readings: Sequence[Reading]) -> None:
    section_ids = []
    for section in result.sections:
        values = {"role": section.role, "predicted": section.script, "confidence": round(section.confidence, _DIGITS)}
        section_ids.append(connection.execute(insert(sections), values | {"page_id": page_id}).lastrowid)
    found = result.characters
    columns = (found.sections, found.lines, found.boxes, found.scores.round(_DIGITS))
    if rows := [
        (page_id, section_ids[section], position, line, *box, *scores, *readings[position - 1].as_stored())
        for position, (section, line, box, scores) in enumerate(zip(*map(np.ndarray.tolist, columns), strict=True), 1)
    ]:
        connection.exec_driver_sql(_INSERT_CHARACTERS, rows)
    store_match(connection, page_id, result.match)
    if result.stamps:
        connection.execute(
            insert(stamps), [dict(zip(CORNERS, box, strict=True), page_id=page_id) for box in result.stamps]
        )


def replace_layout(connection: Connection, page_id: int, result: PageResult, readings: Sequence[Reading]) -> None:
    for table in (characters, sections, stamps):
        connection.execute(delete(table).where(table.c.page_id == page_id))
    store_layout(connection, page_id, result, readings)
    connection.execute(update(pages).where(pages.c.id == page_id), page_values(result))


def store_scores(connection: Connection, character_ids: list[int], scores: Floats) -> None:
    if rows := [score_values(row) | {"which": id} for id, row in zip(character_ids, scores, strict=True)]:
        connection.execute(update(characters).where(characters.c.id == bindparam("which")), rows)


def update_page_verdict(connection: Connection, page_id: int) -> None:
    """After its boxes, sections or scores have changed."""
    page = connection.execute(select(pages, models.c.calibration).join(models).where(pages.c.id == page_id)).one()
    rows = connection.exec_driver_sql(_SCORED_BOXES, (page_id,)).all()
    status = Status.OK if rows else Status.NO_CALLIGRAPHY
    result = PageResult(source="", status=status, width=page.width, height=page.height, rotation=page.rotation)
    if scored := [row for row in rows if row[-1] is not None]:
        numbers = np.fromiter(chain.from_iterable(map(tuple, scored)), float).reshape(len(scored), -1)
        ids, boxes, scores = np.hsplit(numbers, [1, 1 + len(CORNERS)])
        section_ids, section_of = np.unique(ids.ravel().astype(int), return_inverse=True)
        owners = select(sections).where(sections.c.id.in_(section_ids.tolist())).order_by(sections.c.id)
        own = connection.execute(owners).all()
        main = np.array([it.role == Role.MAIN for it in own])[section_of]
        # Sections that were pooled still are. One that a person has just made stands alone.
        groups = np.unique([f"{it.role} {it.predicted or it.id}" for it in own], return_inverse=True)[1][section_of]
        written = Characters(boxes.astype(int), section_of, np.ones_like(section_of), main, scores)
        result = aggregate_page(result, written, groups, Calibration(**page.calibration))
        for id, section in zip(section_ids.tolist(), result.sections, strict=True):
            values = {"predicted": section.script, "confidence": round(section.confidence, _DIGITS)}
            connection.execute(update(sections).where(sections.c.id == id), values)
    connection.execute(update(pages).where(pages.c.id == page_id), page_values(result) | {"characters": len(rows)})
    mark_stale(connection, page.work_id)


_MARK = update(works).where(works.c.id == bindparam("which")).values(stale=True)
_STALE = select(works.c.id).where(works.c.stale == True, works.c.id != bindparam("spared"))  # noqa: E712
_TALLIES = select(pages.c.tally, models.c.calibration).join(models).where(pages.c.work_id == bindparam("which"))
_SETTLE = update(works).where(works.c.id == bindparam("which"))


def mark_stale(connection: Connection, work_id: int) -> None:
    connection.execute(_MARK, {"which": work_id})


def update_work_verdicts(connection: Connection, but: int = 0) -> None:
    """Every stale work. A long one is pooled once its last page is in, not after each."""
    for id in connection.scalars(_STALE, {"spared": but}).all():
        rows = connection.execute(_TALLIES, {"which": id}).all()
        calibration = Calibration(**rows[-1].calibration) if rows else Calibration()
        verdict = aggregate_work([Tally(**row.tally) for row in rows], calibration)
        connection.execute(_SETTLE, _verdict_values(verdict, verdict.mixed) | {"stale": False, "which": id})
