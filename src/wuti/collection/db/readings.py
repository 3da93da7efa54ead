"""A machine's reading of each character, as the columns of `characters` hold it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, Row, update

from wuti.collection.db.schema import pages
from wuti.document.detections import Detections
from wuti.document.records import Suggestions, reading_fields
from wuti.document.results import Characters, Match
from wuti.text.matching import Evidence
from wuti.text.variants import code_points, fold

_LEVELS_IN_NAT, _CHANCE, _LEVELS = 4, ord("@"), (ord("!"), ord("~"))
_LEAST_RATIO = 0.01
FAIRLY_SURE = 0.5
_OLD_SUGGESTION = chr(_CHANCE + 5)
"""Release 0.2.0 stored no evidence. Its suggestions count so little that one misreading decides nothing."""


class Reading(NamedTuple):
    suggested: str | None = None
    reading_confidence: float | None = None
    suggestions: Suggestions | None = None
    evidence: str | None = None
    """A level for any character that is not listed, then each candidate and its level. It is text, for the history."""

    def as_stored(self) -> tuple[object, ...]:
        return self.suggested, self.reading_confidence, json.dumps(self.suggestions, ensure_ascii=False), self.evidence


_STORE = f"UPDATE characters SET {', '.join(f'{name} = ?' for name in Reading._fields)} WHERE id = ?"


def readings_of(found: Detections) -> list[Reading]:
    if not len(found):
        return []
    read = Characters(
        found.boxes, found.line, found.line, found.main, found.scores, found.readings, found.probabilities
    )
    ratios = np.column_stack([found.rest, found.ratios])
    levels = np.rint(_CHANCE + _LEVELS_IN_NAT * np.log(ratios + 1e-9)).clip(*_LEVELS).astype(int)
    listed = (found.ratios > np.maximum(found.rest, _LEAST_RATIO)[:, None]) & (found.candidates > 0)
    pairs = np.stack([found.candidates, levels[:, 1:]], axis=2)
    return [
        Reading._make([*reading_fields(character).values(), "".join(map(chr, [rest, *its[kept].ravel().tolist()]))])
        for character, rest, its, kept in zip(read.to_dicts(), levels[:, 0].tolist(), pairs, listed, strict=True)
    ]


def evidence_of(rows: Sequence[Row[Any]]) -> Evidence:
    """From the columns of `Reading`. A box that has not been read looks like nothing in particular."""
    texts = [row.evidence or chr(_CHANCE) + _old_evidence(row) for row in rows]
    width = max([3, *map(len, texts)])
    table = code_points("".join(text.ljust(width, "\0") for text in texts)).reshape(-1, width)
    ratios = np.exp((table[:, ::2].astype(int) - _CHANCE) / _LEVELS_IN_NAT)
    return Evidence(fold(table[:, 1::2]), ratios[:, 1:], ratios[:, 0])


def _old_evidence(row: Row[Any]) -> str:
    return row.suggested + _OLD_SUGGESTION if (row.reading_confidence or 0) >= FAIRLY_SURE else ""


def store_readings(connection: Connection, character_ids: Sequence[int], readings: Sequence[Reading]) -> None:
    if rows := [(*reading.as_stored(), id) for id, reading in zip(character_ids, readings, strict=True)]:
        connection.exec_driver_sql(_STORE, rows)


def store_match(connection: Connection, page_id: int, match: Match | None) -> None:
    connection.execute(update(pages).where(pages.c.id == page_id), {"match": match and asdict(match)})
