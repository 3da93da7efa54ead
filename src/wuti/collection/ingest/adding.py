"""All that `add` does: finds the input pages, takes them in, and applies a catalog."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from wuti.collection.catalog.apply import Applied, apply_catalog
from wuti.collection.catalog.claims import pages_by_origin
from wuti.collection.catalog.rows import Catalog, Match, match_rows
from wuti.collection.db.database import Database
from wuti.collection.edit.history import Journal, journalling
from wuti.collection.ingest.analysis import Analyser
from wuti.collection.ingest.inputs import InputFinder, InputPage
from wuti.collection.ingest.intake import Added, Intake, Progress
from wuti.document.direction import Direction
from wuti.io.iiif import is_address

Name = str | os.PathLike[str]
Rehearsal = tuple[list[Match], Applied]


def add(
    database: Database,
    paths: Name | Iterable[Name],
    catalog: Catalog | None,
    per_folder: bool,
    direction: Direction,
    analyser: Analyser,
    progress: Progress,
) -> Added:
    with closing(InputFinder()) as finder:
        inputs = list(finder.inputs(_names(paths, catalog), per_folder))
        inputs = inputs if paths else [replace(item, named=False) for item in inputs]
        added = Intake(database, finder, analyser, direction).run(inputs, progress)
    return apply(database, catalog, _origins(inputs) if paths else None, added) if catalog else added


def apply(database: Database, catalog: Catalog, at_hand: Iterable[str] | None, added: Added) -> Added:
    """Rows that are no exact path find their files among those `at_hand`, by default all that are stored."""
    with journalling(database, f"apply the catalog {catalog.name}") as journal:
        _, applied = _apply(database, journal, catalog, at_hand)
        journal.summary += f" (works changed: {applied.works}; pages regrouped: {applied.regrouped})"
    added.unmatched, added.warnings = applied.problems, added.warnings + applied.warnings
    added.edit = f"Edit {journal.id}: {journal.summary}" if journal.id else "The catalog changes nothing."
    added.edit_id = journal.id
    return added


def rehearse(database: Database, catalog: Catalog, at_hand: Iterable[str] | None) -> Rehearsal:
    """What `apply` would do. Nothing is stored."""
    with journalling(database, "", dry_run=True) as journal:
        return _apply(database, journal, catalog, at_hand)


def _apply(database: Database, journal: Journal, catalog: Catalog, at_hand: Iterable[str] | None) -> Rehearsal:
    pages_of = pages_by_origin(database, journal.connection)
    matches = match_rows(catalog, pages_of, pages_of if at_hand is None else at_hand)
    return matches, apply_catalog(journal, matches, pages_of)


def preview(
    paths: Sequence[Name], catalog: Catalog | None, per_folder: bool, database: Database | None
) -> tuple[list[InputPage], list[Match]]:
    """What `add` would take, and what the catalog's rows would match. Only manifests are fetched."""
    with closing(InputFinder()) as finder:
        inputs = list(finder.inputs(_names(paths, catalog), per_folder))
    stored: Mapping[str, list[int]] = {}
    if database:
        with database.reading() as connection:
            stored = pages_by_origin(database, connection)
    everything = {**{origin: list[int]() for origin in _origins(inputs)}, **stored}
    return inputs, match_rows(catalog, everything, _origins(inputs) if paths else everything) if catalog else []


def _names(paths: Name | Iterable[Name], catalog: Catalog | None) -> list[Name]:
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if names or not catalog:
        return names
    targets = dict.fromkeys(catalog.target(entry) for entry in catalog.entries if entry.file)
    return [target for target in targets if is_address(target) or os.path.exists(target)]  # noqa: PTH110


def _origins(inputs: Sequence[InputPage]) -> list[str]:
    readable = [item for item in inputs if not item.source.fault]
    return [*(item.origin for item in readable), *(item.manifest.address for item in readable if item.manifest)]
