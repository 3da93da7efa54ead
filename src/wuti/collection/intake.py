"""Adds leaves to a collection. Each page is one transaction, so a run can be cut off anywhere and repeated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import bindparam, delete, insert, select

from wuti.collection.analyser import Analyser
from wuti.collection.database import Database
from wuti.collection.leaves import Gatherer, Leaf
from wuti.collection.originals import Fingerprint
from wuti.collection.predictions import record_model, rejudge_works
from wuti.collection.records import Failed
from wuti.collection.schema import failures
from wuti.collection.shelving import Shelver, file_row, page_with_bytes
from wuti.files import readable
from wuti.images.iiif import is_address
from wuti.layout.direction import Direction
from wuti.pipeline.analysis import Analysis, Task
from wuti.pipeline.parallel import Failure

Progress = Callable[[int, int], None]
"""Told how many pages are done, and how many there are."""


@dataclass
class Added:
    """What one run did, in pages."""

    added: int = 0
    known: int = 0
    moved: int = 0
    """Known pages that were found in a new place."""
    failed: list[Failed] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """Why rows of the catalog were not applied."""
    warnings: list[str] = field(default_factory=list)
    """Rows that were, but hold an unknown script or a text that does not fit."""


def take_in(
    database: Database,
    leaves: Sequence[Leaf],
    gatherer: Gatherer,
    analyser: Analyser,
    direction: Direction,
    progress: Progress,
) -> Added:
    with database.writing() as connection:
        record_model(connection, analyser.settings)
    _forget_failures(database, leaves)
    report, work_id = Added(), 0
    tasks = _tasks(database, leaves, gatherer, analyser, direction)
    for done, ((leaf, file), outcome) in enumerate(analyser.outcomes(tasks), start=1):
        with database.writing(flush=False) as connection:
            if file is None or isinstance(outcome, Failure):
                cause, number = outcome.cause if outcome else str(leaf.source.fault), leaf.source.page
                report.failed.append(Failed(readable(leaf.source.name), number, cause))
                values = {"origin": leaf.origin, "number": number, "cause": readable(cause)}
                connection.execute(insert(failures).prefix_with("OR REPLACE"), values)
            elif page_id := (shelver := Shelver(database, connection, leaf, file)).known_page(
                outcome and outcome.pixels
            ):
                moved = shelver.recognise(page_id)
                report.moved, report.known = report.moved + moved, report.known + (not moved)
            elif isinstance(outcome, Analysis):
                previous, work_id = work_id, shelver.store(outcome, analyser.settings.version, direction)
                report.added += 1
                if work_id != previous:
                    rejudge_works(connection, but=work_id)
        progress(done, len(leaves))
    with database.writing() as connection:
        rejudge_works(connection)
    return report


def _tasks(
    database: Database, leaves: Sequence[Leaf], gatherer: Gatherer, analyser: Analyser, direction: Direction
) -> Iterator[tuple[tuple[Leaf, Fingerprint | None], Task | None]]:
    """Each leaf with its file's fingerprint if it can be read, and a task if its bytes are new."""
    last: tuple[object, Fingerprint] | None = None
    for leaf in (gatherer.at_hand(leaf, database) for leaf in leaves):
        content = leaf.source.content
        if leaf.source.fault or not isinstance(content, Path):
            yield (replace(leaf, source=replace(leaf.source, fault=leaf.source.fault or "not a file")), None), None
            continue
        try:
            with database.reading() as connection:
                if not last or last[0] != content:
                    last = content, Fingerprint.of(content, file_row(database, connection, leaf))
                known = page_with_bytes(connection, leaf, last[1])
        except OSError as error:
            yield (replace(leaf, source=replace(leaf.source, fault=error.strerror)), None), None
            continue
        source = replace(leaf.source, content=content.absolute())
        yield (leaf, last[1]), None if known else Task(source, analyser.model, analyser.settings.version, direction)


def _forget_failures(database: Database, leaves: Sequence[Leaf]) -> None:
    """Those that this run tries again, and those of files that are gone."""
    tried = {leaf.origin for leaf in leaves} | {leaf.manifest.address for leaf in leaves if leaf.manifest}
    with database.writing() as connection:
        origins = connection.scalars(select(failures.c.origin).distinct())
        if over := [{"which": it} for it in origins if it in tried or not (is_address(it) or _is_file(it))]:
            connection.execute(delete(failures).where(failures.c.origin == bindparam("which")), over)


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:
        return True
