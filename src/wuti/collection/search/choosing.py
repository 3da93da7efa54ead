"""Finds a written character for each one of a text."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import case, exists, func, select

from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.schema import characters, sections, works
from wuti.collection.edit.labels import label_values
from wuti.collection.search.similarity import Hands, characters_by_id
from wuti.collection.search.text import says
from wuti.document.errors import CollectionError
from wuti.document.records import StoredCharacter
from wuti.document.results import DOUBTFUL, Role
from wuti.hands.model import Hand, similarities
from wuti.text.forms import forms
from wuti.text.names import spellings


@dataclass(frozen=True)
class Choice:
    text: str
    character: StoredCharacter | None
    """None if no one in the collection wrote it in this script."""
    borrowed: bool = False
    """It is from another hand than the one that was chosen."""

    @property
    def machine_read(self) -> bool:
        """No person has said that it is this character."""
        return bool(self.character and not self.character.text)


@dataclass(frozen=True)
class _Offer:
    id: int
    text: str
    work_id: int
    page_id: int
    script: str
    chosen: bool
    main: bool
    doubt: float
    """Below 0 for a person's text."""


def choose(
    database: Database,
    text: Sequence[str],
    hands: Callable[[], Hands],
    calligrapher: str | None,
    work: int | None,
    script: str | None,
    suggested: bool,
    is_readable: Callable[[int], bool],
) -> tuple[str | None, list[Choice]]:
    """Gives the script too. With no hand named, the work that has most of the text is the chosen one."""
    offers = _offers(database, set(text), calligrapher, work, suggested)
    script = label_values(script)["label"] or _commonest(offers, "script") or _usual_script(hands(), calligrapher, work)
    offers = {
        character: [it for it in its if it.script == script and is_readable(it.page_id)]
        for character, its in offers.items()
    }
    if not (calligrapher or work) and (work := _commonest(offers, "work_id")):
        return choose(database, text, hands, None, work, script, suggested, is_readable)

    @cache
    def nearness() -> dict[int, float]:
        """Of each work to the chosen hand. Embeddings are worked out only if something must be borrowed."""
        fellows = [(its, hand) for its, hand in hands().works() if hand.script == script]
        names = spellings(calligrapher, (its.calligrapher for its, _ in fellows)) if calligrapher else []
        own = [hand for its, hand in fellows if its.work_id == work or (not work and its.calligrapher in names)]
        similarity = similarities([Hand.pooled(own)], [hand for _, hand in fellows])[0].tolist() if own else []
        return {its.work_id: value for (its, _), value in zip(fellows, similarity, strict=False)}

    used, picks = Counter[int](), []
    for character in text:
        pool = [it for it in offers[character] if it.chosen]
        if not pool and offers[character]:
            lender = max(offers[character], key=lambda it: (it.main, nearness().get(it.work_id, -1))).work_id
            pool = [it for it in offers[character] if it.work_id == lender]
        # A person's text comes first, then the form as typed. A repeated character is written differently if it can be.
        pick = min(
            pool, key=lambda it: (not it.main, it.doubt >= 0, it.text != character, used[it.id], it.doubt), default=None
        )
        used[pick.id if pick else 0] += 1
        picks.append(pick)
    found = characters_by_id(database, used)
    return script, [
        Choice(character, found.get(pick.id), not pick.chosen) if pick else Choice(character, None)
        for character, pick in zip(text, picks, strict=True)
    ]


def _offers(
    database: Database, wanted: set[str], calligrapher: str | None, work: int | None, suggested: bool
) -> dict[str, list[_Offer]]:
    with database.reading() as connection:
        chosen: queries.Condition = characters.c.id > 0
        if work:
            chosen &= queries.IN_HAND_OF_WORK & (works.c.id == queries.row_of(connection, works, work).id)
        if calligrapher:
            if not (names := spellings(calligrapher, queries.calligraphers(connection))):
                raise CollectionError(f"no calligrapher in the collection is called {calligrapher!r}")
            if work and queries.row_of(connection, works, work).calligrapher not in names:
                raise CollectionError(f"work {work} is not by {calligrapher}")
            chosen &= queries.HAND.in_(names)
        said = func.coalesce(characters.c.text, characters.c.suggested)
        query = select(
            characters.c.id,
            said,
            works.c.id,
            characters.c.page_id,
            queries.CHARACTER_SCRIPT,
            chosen,
            sections.c.role == Role.MAIN,
            case((characters.c.text.is_(None), 1 - characters.c.reading_confidence), else_=-1),
        )
        query = query.select_from(queries.CHARACTERS_IN_PLACE).order_by(characters.c.id + 0)
        # The second of a doubled character is often two dots, though a transcription spells it out.
        before = characters.alias()
        doubled = exists().where(
            before.c.page_id == characters.c.page_id,
            before.c.position == characters.c.position - 1,
            before.c.section_id == characters.c.section_id,
            func.coalesce(before.c.text, before.c.suggested) == said,
        )
        trusted = characters.c.text.is_not(None) | (characters.c.reading_confidence + 0 >= DOUBTFUL)
        return {
            it: [
                _Offer(*row)
                for row in connection.execute(query.where(says(characters, forms(it), suggested), trusted, ~doubled))
            ]
            for it in wanted
        }


def _commonest(offers: dict[str, list[_Offer]], name: str) -> Any:
    """The script or work in which the chosen hand has most of the text."""
    votes = Counter(
        value for its in offers.values() for value in {getattr(it, name) for it in its if it.chosen} if value
    )
    return min(votes, key=lambda value: (-votes[value], value), default=None)


def _usual_script(hands: Hands, calligrapher: str | None, work: int | None) -> str | None:
    names = spellings(calligrapher, (it.calligrapher for it in hands.passages)) if calligrapher else []
    own = [it.hand for it in hands.passages if (it.work_id == work and it.is_the_works) or it.calligrapher in names]
    return Hand.pooled(own).script if own else None
