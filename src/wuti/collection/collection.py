"""`wuti.Collection`: everything that can be done with a collection, in one class."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from PIL import Image
from sqlalchemy import delete, select, true

from wuti.collection.catalog.rows import Catalog, read_catalog
from wuti.collection.db import queries
from wuti.collection.db.database import Database
from wuti.collection.db.originals import is_original, missing_pages, original
from wuti.collection.db.schema import characters, failures, pages, works
from wuti.collection.edit import history
from wuti.collection.edit.boxes import Edit
from wuti.collection.edit.labels import label_values
from wuti.collection.ingest import adding, reanalysis
from wuti.collection.ingest.adding import Name
from wuti.collection.ingest.analysis import Analyser, BoxAnalysis, Settled, analyse_boxes
from wuti.collection.ingest.intake import Added, Progress
from wuti.collection.search.text import Found, Query, characters_to_review, to_review
from wuti.document import records
from wuti.document.arrays import Pixels
from wuti.document.direction import Direction
from wuti.document.errors import ImageError
from wuti.document.methods import LOCAL_SERVER, Format
from wuti.document.results import Box
from wuti.document.transforms import turn
from wuti.io.files import absolute
from wuti.io.scaling import cut_out
from wuti.io.sources import Input, PageSource
from wuti.stages.recognize.known_texts import TextPaths, load_texts

if TYPE_CHECKING:
    from wuti.collection.search.composition import Composition
    from wuti.collection.search.similarity import Hands, Neighbours
    from wuti.hands.attribution import Attribution
    from wuti.hands.clusters import Clustering
    from wuti.writers.export import Exported


def _quietly(done: int, total: int) -> None:
    pass


class Collection:
    """A folder with a database of works, pages and characters. It is made if it is not there, unless `create` is off.

    `model` is a folder made by `wuti train`, to analyse with in place of the shipped model.
    `text` names files or folders of known texts. A page that is part of one is read far better.
    Threads may share a collection, and other programs may have it open too.
    """

    def __init__(
        self, folder: Name, *, create: bool = True, model: Name | None = None, text: TextPaths | None = None
    ) -> None:
        self._model, self._texts = None if model is None else absolute(model), load_texts(text)
        self.database = Database(Path(folder), create)
        self._last_picture: tuple[int, Pixels] | None = None

    @property
    def folder(self) -> Path:
        return self.database.folder

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Collection({str(self.folder)!r})"

    def add(
        self,
        paths: Name | Iterable[Name] = (),
        *,
        catalog: Name | Catalog | None = None,
        text: TextPaths | None = None,
        per_folder: bool = False,
        direction: Direction | str = Direction.AUTO,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = _quietly,
    ) -> Added:
        """Analyses, reads and stores the pages that are new. A bad file raises nothing: it is in `failed`.

        Args:
            paths: files, folders and IIIF manifests, the last also by address. By default those that the catalog names.
            catalog: a CSV or xlsx file, or what `wuti.read_catalog` makes of one with unusual headers.
            text: known texts, in place of those that the collection was opened with.
            per_folder: the pictures in a folder are one work, not a work each.
            scheduler: the address of a Dask scheduler, to run there and not on this machine.
            progress: told how many pages are done, and how many there are.
        """
        table = catalog if catalog is None or isinstance(catalog, Catalog) else read_catalog(catalog)
        with Analyser(self._model, load_texts(text) or self._texts, workers, scheduler) as analyser:
            return adding.add(self.database, paths, table, per_folder, Direction(direction), analyser, progress)

    def apply_catalog(self, catalog: Catalog) -> Added:
        """To the pages that are stored. Unlike `add`, it opens no file that the catalog names."""
        return adding.apply(self.database, catalog, None, Added())

    def status(self) -> records.Summary:
        with self.database.reading() as connection:
            return queries.summarise(connection)

    def clear_failures(self) -> None:
        """Forgets which files could not be added."""
        with self.database.writing() as connection:
            connection.execute(delete(failures))

    def missing(self) -> list[records.StoredPage]:
        """Pages whose files have moved or changed. What is stored of them is kept."""
        with self.database.reading() as connection:
            return list(missing_pages(self.database, connection))

    def holds(self, file: Name) -> bool:
        """Whether a file is one of its pages' originals."""
        with self.database.reading() as connection:
            return is_original(self.database, connection, Path(file))

    def search(
        self,
        text: str | None = None,
        *,
        script: str | None = None,
        calligrapher: str | None = None,
        title: str | None = None,
        exact: bool = False,
        suggested: bool = True,
        characters: bool = False,
        across_hands: bool = False,
    ) -> Found:
        """Works, and the characters that say `text`.

        Args:
            exact: only the forms as typed, not their simplified or traditional fellows.
            suggested: where a character has no text, go by the machine's `reading`.
            characters: find characters even without `text`.
            across_hands: give one character from each hand before a second from any.
        """
        query = Query(text, script, calligrapher, title, exact, suggested, characters, across_hands)
        return Found(self.database, query)

    def works(self) -> Sequence[records.Work]:
        return self.search().works

    def to_review(self) -> Sequence[records.Work]:
        """Works not yet accepted: those whose label the model disputes, and then the least certain."""
        return to_review(self.database)

    def characters_to_review(
        self, work: int | None = None, page: int | None = None
    ) -> Sequence[records.StoredCharacter]:
        """Those that have a reading and no text, the least sure first. By default of the whole collection."""
        return characters_to_review(self.database, work, page)

    def work(self, id: int) -> records.Work:
        with self.database.reading() as connection:
            return queries.load_work(connection, id)

    def pages(self, work: int | None = None) -> list[records.StoredPage]:
        """Of one work or of all, in reading order."""
        with self.database.reading() as connection:
            which = [] if work is None else [pages.c.work_id == queries.row_of(connection, works, work).id]
            return list(queries.load_pages(connection, *which))

    def page(self, id: int) -> records.StoredPage:
        with self.database.reading() as connection:
            return queries.load_page(connection, id)

    def layout(self, page: int, only: Iterable[int] | None = None) -> records.Layout:
        """A page with its sections and stamps, and with all its characters or `only` these."""
        with self.database.reading() as connection:
            which = [] if only is None else [characters.c.id.in_(only)]
            return queries.load_layout(connection, queries.load_page(connection, page), *which)

    def outline(self, page: int, with_characters: Iterable[int] = ()) -> tuple[records.Layout, list[tuple[int, int]]]:
        """A layout with only some characters, which is far quicker; and every number and line, in reading order."""
        with self.database.reading() as connection:
            stored, which = queries.load_page(connection, page), characters.c.id.in_(with_characters)
            return queries.load_layout(connection, stored, which), queries.load_order(connection, page)

    def character(self, id: int) -> records.StoredCharacter:
        with self.database.reading() as connection:
            which = characters.c.id == queries.row_of(connection, characters, id).id
            return next(queries.load_characters(connection, which))

    def fingerprint(self, page: int) -> str:
        """The same for the same picture, in any file or collection."""
        with self.database.reading() as connection:
            return str(queries.row_of(connection, pages, page).pixels)

    def original(self, page: int) -> PageSource:
        with self.database.reading() as connection:
            return original(self.database, connection, queries.row_of(connection, pages, page).id)

    def picture(self, page: int) -> Pixels:
        """A page's RGB pixels, from its file."""
        if not (last := self._last_picture) or last[0] != page:
            last = self._last_picture = page, self.original(page).decode()
        return last[1]

    def cut_out(self, page: int, box: Box | None, side: int) -> Pixels:
        """A box or the whole page, upright, with this longer side."""
        stored = self.page(page)
        return turn(cut_out(self.picture(page), box or (0, 0, stored.width, stored.height), side), stored.rotation)

    def contact_sheet(self, characters: Sequence[records.StoredCharacter]) -> Image.Image:
        from wuti.render.contact_sheet import contact_sheet

        return contact_sheet(characters, self.cut_out)

    @contextmanager
    def editing(self, summary: str = "edit") -> Iterator[Edit]:
        """All that is done in the block is stored together when it ends, and is undone together."""
        with history.journalling(self.database, summary) as journal:
            yield Edit(journal, self._analyse_boxes)

    def _analyse_boxes(self, page: int, settled: Settled) -> BoxAnalysis | None:
        try:
            return analyse_boxes(self._model, self._texts, self.picture(page), settled)
        except ImageError:
            return None

    def history(self, limit: int | None = None) -> list[records.PastEdit]:
        """The latest first."""
        with self.database.reading() as connection:
            return history.load_history(connection, limit)

    def characters_changed(self, edit: int) -> list[int]:
        """The numbers of those that an edit made, removed or changed in more than their place in the order."""
        with self.database.reading() as connection:
            return list(connection.scalars(history.characters_changed(edit)))

    def undo(self, edit: int | None = None) -> records.PastEdit:
        """By default the latest edit that stands. Gives the new edit that undoes it; undo that to redo."""
        return history.undo(self.database, edit)

    def reanalyse(
        self,
        works: Iterable[int] = (),
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = _quietly,
    ) -> reanalysis.Run:
        """These works afresh or, by default, every page that another model analysed. People's work is kept."""
        with Analyser(self._model, self._texts, workers, scheduler) as analyser:
            page_ids = self._page_ids(works, pages.c.model != analyser.settings.version)
            return reanalysis.reanalyse(self.database, page_ids, analyser, progress)

    def read(
        self,
        works: Iterable[int] = (),
        *,
        text: TextPaths | None = None,
        workers: int | None = None,
        progress: Progress = _quietly,
    ) -> reanalysis.Run:
        """Reads these works again, and keeps their boxes. By default what is unread or, with known texts, all."""
        texts = load_texts(text) or self._texts
        with Analyser(self._model, texts, workers, None) as analyser:
            page_ids = self._page_ids(works, true() if texts else reanalysis.UNREAD)
            return reanalysis.read(self.database, page_ids, analyser, progress)

    def _page_ids(self, works: Iterable[int], otherwise: queries.Condition) -> list[int]:
        if chosen := [page.id for work in dict.fromkeys(works) for page in self.pages(work)]:
            return chosen
        with self.database.reading() as connection:
            return list(connection.scalars(select(pages.c.id).where(otherwise).order_by(pages.c.id)))

    def hands(self, progress: Progress = _quietly) -> "Hands":
        """Works out the hand of each page that is new or has changed. The four methods below do this too."""
        from wuti.collection.search.similarity import Hands
        from wuti.hands.encoder import HandEncoder

        return Hands(self.database, HandEncoder.from_folder(self._model), progress)

    def similar(
        self, source: Input | Iterable[Input], *, limit: int = 8, characters: bool = False
    ) -> "list[Neighbours]":
        """For each page, the works or the single characters whose hand is nearest to it."""
        return list(self.hands().similar(source, limit, characters))

    def attribute(self, source: Input | Iterable[Input], *, work: bool = False, limit: int = 5) -> "list[Attribution]":
        """Like `wuti.attribute`, among this collection's calligraphers."""
        from wuti.hands.attribution import attribute

        return attribute(source, references=self.hands().references(), work=work, limit=limit, model=self._model)

    def cluster(self, script: str | None = None) -> "list[Clustering]":
        """The works in groups by hand, for each script or for one."""
        from wuti.collection.search.clustering import cluster

        return cluster(self.hands(), label_values(script)["label"])

    def compose(
        self,
        text: str,
        *,
        calligrapher: str | None = None,
        work: int | None = None,
        script: str | None = None,
        rows: int | None = None,
        suggested: bool = True,
    ) -> "Composition":
        """集字: the text set from written characters, in one hand or work as far as that has them.

        With `suggested`, also from those that have no text, where the machine's reading is not doubtful.
        """
        from wuti.collection.search.composition import compose

        return compose(self.database, self.hands, text, calligrapher, work, script, rows, suggested)

    def export(
        self,
        format: Format | str,
        out: Name,
        *,
        base_url: str = LOCAL_SERVER,
        publish: str | Iterable[str] = (),
        progress: Progress = _quietly,
    ) -> "Exported":
        """Writes csv, parquet, page, alto, iiif or corpus into a folder.

        Args:
            base_url: for iiif, the address at which the folder will be served.
            publish: for iiif, further columns of the catalog to show.
        """
        from wuti.collection.db.snapshot import snapshot_of
        from wuti.writers.export import export

        columns = [publish] if isinstance(publish, str) else list(publish)
        with self.database.reading() as connection:
            snapshot = snapshot_of(self.database, connection, progress)
            return export(snapshot, Format(format), Path(out), base_url, columns)
