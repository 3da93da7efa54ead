"""Adds leaves to a collection. Each page is one transaction, so a run can be cut off anywhere and repeated."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlalchemy import Connection, bindparam, delete, exists, insert, select

from wuti.collection.analyser import Analyser
from wuti.collection.database import Database
from wuti.collection.leaves import Gatherer, Grouping, Leaf
from wuti.collection.matching import Matcher
from wuti.collection.originals import Fingerprint
from wuti.collection.predictions import record_model, rejudge_works
from wuti.collection.queries import row_of
from wuti.collection.records import Failed
from wuti.collection.schema import failures, files, pages
from wuti.collection.shelving import Shelver, file_row, is_gone, manifest_work
from wuti.files import readable
from wuti.images.formats import SUFFIXES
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
    edit: str | None = None
    """What the catalog changed."""
    removed: int = 0
    """Pages that were left out, since someone had removed them."""


class Intake:
    """One run."""

    def __init__(self, database: Database, gatherer: Gatherer, analyser: Analyser, direction: Direction) -> None:
        self._database, self._gatherer, self._analyser, self._direction = database, gatherer, analyser, direction
        self._folders: dict[Path, int] = {}
        self._moved: set[int] = set()
        self._last_work, self._report = 0, Added()
        self._outcomes: dict[int, str] = {}
        """By the leaf's place in the run: the field of `Added` that counts it."""
        self._shared: dict[int, str] = {}
        """The manifests of those leaves that matched a page of another manifest."""
        self._small: dict[str, dict[int, str]] = defaultdict(dict)
        """By manifest and canvas, how pictures fall short of their canvases."""
        with database.reading() as connection:
            self._matcher = Matcher(database, connection)

    def run(self, leaves: Sequence[Leaf], progress: Progress) -> Added:
        with self._database.writing() as connection:
            record_model(connection, self._analyser.settings)
            _forget_failures(connection, leaves)
            fileless = set(connection.scalars(select(pages.c.id).where(_FILELESS)))
        self._follow_moves(leaves)
        waiting = dict(enumerate(leaves))
        while waiting:
            for (index, leaf, file), outcome in self._analyser.outcomes(self._tasks(waiting)):
                with self._database.writing(flush=False) as connection:
                    if file is None or isinstance(outcome, Failure):
                        self._fail(connection, leaf, outcome.cause if outcome else str(leaf.source.fault))
                        self._outcomes[index] = "failed"
                    else:
                        self._shelve(connection, index, leaf, file, outcome)
                progress(len(self._outcomes), len(leaves))
            # A leaf goes round again if its match proved to be another canvas's page, or another work's.
            with self._database.reading() as connection:
                again = {index for index, address in self._shared.items() if manifest_work(connection, address)}
            waiting = {
                index: leaf for index, leaf in enumerate(leaves) if index in again or index not in self._outcomes
            }
            self._shared.clear()
        with self._database.writing() as connection:
            rejudge_works(connection)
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

    def _follow_moves(self, leaves: Sequence[Leaf]) -> None:
        """First, so that a new leaf in a folder that has moved finds its work there."""
        with self._database.reading() as connection:
            sizes = set(connection.scalars(select(files.c.size)))
        for leaf in leaves if sizes else ():
            with suppress(OSError):
                content = leaf.source.content
                if isinstance(content, Path) and not leaf.source.fault and content.stat().st_size in sizes:
                    self._follow(leaf, content)

    def _follow(self, leaf: Leaf, content: Path) -> None:
        with self._database.reading() as connection:
            if file_row(self._database, connection, leaf) and not leaf.manifest:
                return
        file = Fingerprint.of(content)
        with self._database.writing(flush=False) as connection:
            shelver = Shelver(self._database, connection, leaf, file, self._folders)
            if (found := self._matcher.find(connection, leaf, file)) and not found.removed:
                self._matcher.take(leaf, page_id := found.page["id"])
                if shelver.recognise(page_id):
                    self._moved.add(page_id)

    def _tasks(self, leaves: dict[int, Leaf]) -> Iterator[tuple[tuple[int, Leaf, Fingerprint | None], Task | None]]:
        """Each leaf with its file's fingerprint if it can be read, and a task if its bytes are new."""
        model, version = self._analyser.model, self._analyser.settings.version
        for index, listed in leaves.items():
            leaf = self._gatherer.at_hand(listed, self._database)
            if leaf.source.fault or not isinstance(leaf.source.content, Path):
                yield (index, leaf, None), None
                continue
            try:
                with self._database.reading() as connection:
                    file = Fingerprint.of(leaf.source.content, file_row(self._database, connection, leaf))
                    known = self._matcher.find(connection, leaf, file)
            except OSError as error:
                yield (index, replace(leaf, source=replace(leaf.source, fault=error.strerror)), None), None
            else:
                yield (index, leaf, file), None if known else Task(leaf.source, model, version, self._direction)

    def _fail(self, connection: Connection, leaf: Leaf, cause: str) -> None:
        self._report.failed.append(Failed(readable(leaf.source.name), leaf.source.page, cause))
        values = {"origin": leaf.origin, "number": leaf.source.page, "cause": readable(cause)}
        connection.execute(insert(failures).prefix_with("OR REPLACE"), values)

    def _shelve(
        self, connection: Connection, index: int, leaf: Leaf, file: Fingerprint, analysis: Analysis | None
    ) -> None:
        shelver = Shelver(self._database, connection, leaf, file, self._folders)
        if found := self._matcher.find(connection, leaf, file, analysis.pixels if analysis else None):
            self._matcher.take(leaf, page_id := found.page["id"])
            other = found.page["manifest"]
            if leaf.manifest and other not in (None, leaf.manifest.address) and not is_gone(other):
                self._shared[index] = leaf.manifest.address
            if found.removed:
                self._outcomes[index] = "removed"
                return
            self._outcomes[index] = "moved" if shelver.recognise(page_id) or page_id in self._moved else "known"
            self._moved.discard(page_id)
            if leaf.grouping != Grouping.FILE:
                shelver.regroup(page_id)
        elif analysis:
            work_id, page_id = shelver.store(analysis, self._analyser.settings.version, self._direction)
            self._matcher.take(leaf, page_id)
            self._outcomes[index] = "added"
            if work_id != self._last_work:
                rejudge_works(connection, but=work_id)
            self._last_work = work_id
        else:
            return
        if leaf.manifest and (canvas := leaf.shown_on):
            page, (width, height) = row_of(connection, pages, page_id), canvas.size
            if page.width < width - 1 and page.height < height - 1:
                sizes = f"{page.width} × {page.height} pixels, on a canvas of {width} × {height}"
                self._small[leaf.manifest.address][leaf.canvas] = f"page {page_id}: {sizes}"


_FILELESS = ~exists().where(files.c.page_id == pages.c.id)


def _forget_failures(connection: Connection, leaves: Sequence[Leaf]) -> None:
    """Those that this run tries again, and those of what is gone or was never a picture."""
    tried = {leaf.origin for leaf in leaves} | {leaf.manifest.address for leaf in leaves if leaf.manifest}
    tried |= {leaf.shown_on.listed for leaf in leaves if leaf.shown_on and leaf.shown_on.listed}
    origins = connection.scalars(select(failures.c.origin).distinct())
    if over := [{"which": origin} for origin in origins if origin in tried or not _may_be_mended(origin)]:
        connection.execute(delete(failures).where(failures.c.origin == bindparam("which")), over)


def _may_be_mended(origin: str) -> bool:
    with suppress(OSError):
        return is_address(origin) or (Path(origin).suffix.lower() in {*SUFFIXES, ".json"} and Path(origin).is_file())
    return True
