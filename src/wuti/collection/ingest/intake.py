"""Adds input pages to a collection. Each page is one transaction, so a run can be cut off anywhere and repeated."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection, bindparam, delete, exists, insert, select

from wuti.batch import Failure
from wuti.collection.db.database import Database
from wuti.collection.db.originals import Fingerprint
from wuti.collection.db.predictions import record_model, update_work_verdicts
from wuti.collection.db.queries import row_of
from wuti.collection.db.schema import failures, files, pages
from wuti.collection.ingest.analysis import Analyser, Analysis, Task
from wuti.collection.ingest.inputs import Grouping, InputFinder, InputPage
from wuti.collection.ingest.matching import Matcher
from wuti.collection.ingest.storing import PageWriter, file_row, is_gone, manifest_work
from wuti.document.direction import Direction
from wuti.document.records import Failed
from wuti.io.files import readable
from wuti.io.formats import SUFFIXES
from wuti.io.iiif import is_address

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
    edit: str | None = None
    """What the catalog changed."""
    edit_id: int | None = None
    removed: int = 0
    """Pages that were left out, since someone had removed them."""


class Intake:
    """One run."""

    def __init__(self, database: Database, finder: InputFinder, analyser: Analyser, direction: Direction) -> None:
        self._database, self._finder, self._analyser, self._direction = database, finder, analyser, direction
        self._folders: dict[Path, int] = {}
        self._moved: set[int] = set()
        self._last_work, self._report = 0, Added()
        self._outcomes: dict[int, str] = {}
        """By the input page's place in the run: the field of `Added` that counts it."""
        self._shared: dict[int, str] = {}
        """The manifests of those input pages that matched a page of another manifest."""
        self._small: dict[str, dict[int, str]] = defaultdict(dict)
        """By manifest and canvas, how pictures fall short of their canvases."""
        with database.reading() as connection:
            self._matcher = Matcher(database, connection)

    def run(self, inputs: Sequence[InputPage], progress: Progress) -> Added:
        with self._database.writing() as connection:
            record_model(connection, self._analyser.settings)
            _forget_failures(connection, inputs)
            fileless = set(connection.scalars(select(pages.c.id).where(_FILELESS)))
        self._follow_moves(inputs)
        waiting = dict(enumerate(inputs))
        while waiting:
            for (index, item, file), outcome in self._analyser.outcomes(self._tasks(waiting)):
                with self._database.writing(flush=False) as connection:
                    if file is None or isinstance(outcome, Failure):
                        self._fail(connection, item, outcome.cause if outcome else str(item.source.fault))
                        self._outcomes[index] = "failed"
                    else:
                        self._store(connection, index, item, file, outcome)
                progress(len(self._outcomes), len(inputs))
            # An input page goes round again if its match proved to be another canvas's page, or another work's.
            with self._database.reading() as connection:
                again = {index for index, address in self._shared.items() if manifest_work(connection, address)}
            waiting = {index: it for index, it in enumerate(inputs) if index in again or index not in self._outcomes}
            self._shared.clear()
        with self._database.writing() as connection:
            update_work_verdicts(connection)
            self._report.warnings = [
                f"{page.source} no longer holds page {page.id}; if it is replaced, `wuti remove --page {page.id}`"
                for page in connection.execute(select(pages.c.id, pages.c.source).where(_FILELESS))
                if page.id not in fileless
            ]
        self._report.warnings += [
            f"{readable(address)}: pictures smaller than their canvases: {len(small)}. The first is {small[min(small)]}"
            for address, small in self._small.items()
        ]
        counts = Counter(self._outcomes.values())
        return replace(
            self._report, added=counts["added"], known=counts["known"], moved=counts["moved"], removed=counts["removed"]
        )

    def _follow_moves(self, inputs: Sequence[InputPage]) -> None:
        """First, so that a new input page in a folder that has moved finds its work there."""
        with self._database.reading() as connection:
            sizes = set(connection.scalars(select(files.c.size)))
        for item in inputs if sizes else ():
            with suppress(OSError):
                content = item.source.content
                if isinstance(content, Path) and not item.source.fault and content.stat().st_size in sizes:
                    self._follow(item, content)

    def _follow(self, item: InputPage, content: Path) -> None:
        with self._database.reading() as connection:
            if file_row(self._database, connection, item) and not item.manifest:
                return
        file = Fingerprint.of(content)
        with self._database.writing(flush=False) as connection:
            writer = PageWriter(self._database, connection, item, file, self._folders)
            if (found := self._matcher.find(connection, item, file)) and not found.removed:
                self._matcher.take(item, page_id := found.page["id"])
                if writer.recognise(page_id):
                    self._moved.add(page_id)

    def _tasks(
        self, inputs: dict[int, InputPage]
    ) -> Iterator[tuple[tuple[int, InputPage, Fingerprint | None], Task | None]]:
        """Each input page with its file's fingerprint if it can be read, and a task if its bytes are new."""
        for index, listed in inputs.items():
            item = self._finder.at_hand(listed, self._database)
            if item.source.fault or not isinstance(item.source.content, Path):
                yield (index, item, None), None
                continue
            try:
                with self._database.reading() as connection:
                    file = Fingerprint.of(item.source.content, file_row(self._database, connection, item))
                    known = self._matcher.find(connection, item, file)
            except OSError as error:
                yield (index, replace(item, source=replace(item.source, fault=error.strerror)), None), None
            else:
                yield (index, item, file), None if known else Task(item.source, self._direction)

    def _fail(self, connection: Connection, item: InputPage, cause: str) -> None:
        self._report.failed.append(Failed(readable(item.source.name), item.source.page, cause))
        values = {"origin": item.origin, "number": item.source.page, "cause": readable(cause)}
        connection.execute(insert(failures).prefix_with("OR REPLACE"), values)

    def _store(
        self, connection: Connection, index: int, item: InputPage, file: Fingerprint, analysis: Analysis | None
    ) -> None:
        writer = PageWriter(self._database, connection, item, file, self._folders)
        if found := self._matcher.find(connection, item, file, analysis.pixels if analysis else None):
            self._matcher.take(item, page_id := found.page["id"])
            other = found.page["manifest"]
            if item.manifest and other not in (None, item.manifest.address) and not is_gone(other):
                self._shared[index] = item.manifest.address
            if found.removed:
                self._outcomes[index] = "removed"
                return
            self._outcomes[index] = "moved" if writer.recognise(page_id) or page_id in self._moved else "known"
            self._moved.discard(page_id)
            if item.grouping != Grouping.FILE:
                writer.regroup(page_id)
        elif analysis:
            work_id, page_id = writer.store(analysis, self._analyser.settings.version, self._direction)
            self._matcher.take(item, page_id)
            self._outcomes[index] = "added"
            if work_id != self._last_work:
                update_work_verdicts(connection, but=work_id)
            self._last_work = work_id
        else:
            return
        if item.manifest and (canvas := item.shown_on):
            page, (width, height) = row_of(connection, pages, page_id), canvas.size
            if page.width < width - 1 and page.height < height - 1:
                sizes = f"{page.width} × {page.height} pixels, on a canvas of {width} × {height}"
                self._small[item.manifest.address][item.canvas] = f"page {page_id}: {sizes}"


_FILELESS = ~exists().where(files.c.page_id == pages.c.id)


def _forget_failures(connection: Connection, inputs: Sequence[InputPage]) -> None:
    """Those that this run tries again, and those of what is gone or was never a picture."""
    tried = {item.origin for item in inputs} | {item.manifest.address for item in inputs if item.manifest}
    tried |= {item.shown_on.listed for item in inputs if item.shown_on and item.shown_on.listed}
    origins = connection.scalars(select(failures.c.origin).distinct())
    if over := [{"which": origin} for origin in origins if origin in tried or not _may_be_mended(origin)]:
        connection.execute(delete(failures).where(failures.c.origin == bindparam("which")), over)


def _may_be_mended(origin: str) -> bool:
    with suppress(OSError):
        return is_address(origin) or (Path(origin).suffix.lower() in {*SUFFIXES, ".json"} and Path(origin).is_file())
    return True
