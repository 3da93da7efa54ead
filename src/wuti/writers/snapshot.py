"""The one input of the writers. A collection makes one, and so do page results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import count, groupby
from pathlib import PurePath
from typing import Any, TypeVar

from wuti.document.records import Layout, Stamp, StoredCharacter, StoredPage, StoredSection, Work, reading_fields
from wuti.document.results import PageResult, Status
from wuti.io.files import readable
from wuti.io.sources import PageSource
from wuti.pipeline import Pipeline
from wuti.stages.aggregate import work_verdict

Record = TypeVar("Record", Work, StoredPage, StoredSection, StoredCharacter)
_UNEDITED = {"revision": 0, "text": None} | dict.fromkeys(
    ("reviewed", "corrected", "placed", "typed", "inherited", "reordered", "with_inscriptions"), False
)


@dataclass(frozen=True)
class Snapshot:
    name: str
    works: Callable[[], Iterable[Work]]
    pages: Callable[[], Iterable[StoredPage]]
    layouts: Callable[[Work], Iterable[Layout]]
    original: Callable[[StoredPage], PageSource]

    @classmethod
    def of_results(cls, results: Iterable[tuple[PageSource, PageResult]], pipeline: Pipeline) -> "Snapshot":
        """As a new collection would hold them: a work a file, all numbered from 1, and no page that failed."""
        layouts: dict[int, list[Layout]] = {}
        works, sources, numbers = [], list[PageSource](), [count(1) for _ in range(3)]
        how = {"model": pipeline.model.settings.version, "direction": pipeline.direction}
        readable_pages = (pair for pair in results if pair[1].status != Status.ERROR)
        for id, (name, group) in enumerate(groupby(readable_pages, key=lambda pair: pair[1].source), start=1):
            its_sources, pages = zip(*group, strict=True)
            title, first = readable(PurePath(name).stem), len(sources) + 1
            sizes = {"pages": len(pages), "characters": sum(len(page.characters) for page in pages)}
            verdict = work_verdict(pages, pipeline.calibration).to_dict()
            works.append(_record(Work, verdict | sizes, id=id, title=title, first_page=first))
            place = how | {"work_id": id, "work": title, "source": readable(name)}
            layouts[id] = [_layout(page, number, place, numbers) for number, page in enumerate(pages, first)]
            sources += its_sources
        return cls(
            name="wuti",
            works=lambda: works,
            pages=lambda: (layout.page for its in layouts.values() for layout in its),
            layouts=lambda work: layouts[work.id],
            original=lambda page: sources[page.id - 1],
        )


def _layout(result: PageResult, id: int, place: dict[str, Any], numbers: Sequence[Iterator[int]]) -> Layout:
    """The records' fields are filled by name from the result's JSON form."""
    found, (section_ids, character_ids, stamp_ids) = result.to_dict(), numbers
    place = place | {"page_id": id, "page": result.page}
    sections = [_record(StoredSection, it | place, id=next(section_ids)) for it in found["sections"]]
    characters = []
    for position, it in enumerate(found["characters"], start=1):
        section = sections[it["section"]]
        own = {"position": position, "section_id": section.id, "script": section.script, "predicted": it["script"]}
        characters.append(_record(StoredCharacter, it | place | reading_fields(it), id=next(character_ids), **own))
    page = _record(StoredPage, found | place, id=id, characters=len(characters))
    return Layout(page, sections, characters, [Stamp(next(stamp_ids), id, box, None) for box in result.stamps])


def _record(kind: type[Record], found: dict[str, Any], **own: Any) -> Record:
    """With nothing that only a person can give."""
    values: dict[str, Any] = (
        found | _UNEDITED | {"notes": {}, "predicted": found["script"], "box": tuple(found.get("box", ()))} | own
    )
    known: dict[str, Any] = {field.name: values.get(field.name) for field in fields(kind)}
    return kind(**known)
