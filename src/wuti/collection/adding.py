"""All that `add` does: finds the leaves, takes them in, and applies a catalog."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from wuti.collection.analyser import Analyser
from wuti.collection.catalog import Catalog, Match, match_rows
from wuti.collection.catalog_claims import pages_by_origin
from wuti.collection.cataloguing import apply_catalog
from wuti.collection.database import Database
from wuti.collection.history import journalling
from wuti.collection.intake import Added, Intake, Progress
from wuti.collection.leaves import Gatherer, Leaf
from wuti.images.iiif import is_address
from wuti.layout.direction import Direction

Name = str | os.PathLike[str]


def add(
    database: Database,
    paths: Name | Iterable[Name],
    catalog: Catalog | None,
    per_folder: bool,
    direction: Direction,
    analyser: Analyser,
    progress: Progress,
) -> Added:
    with closing(Gatherer()) as gatherer:
        leaves = list(gatherer.leaves(_names(paths, catalog), per_folder))
        leaves = leaves if paths else [replace(leaf, named=False) for leaf in leaves]
        added = Intake(database, gatherer, analyser, direction).run(leaves, progress)
    return apply(database, catalog, _origins(leaves) if paths else None, added) if catalog else added


def apply(database: Database, catalog: Catalog, at_hand: Iterable[str] | None, added: Added) -> Added:
    """Rows that are no exact path find their files among those `at_hand`, by default all that are stored."""
    with journalling(database, f"apply the catalog {catalog.name}") as journal:
        pages_of = pages_by_origin(database, journal.connection)
        applied = apply_catalog(
            journal, match_rows(catalog, pages_of, pages_of if at_hand is None else at_hand), pages_of
        )
        journal.summary += f" (works changed: {applied.works}; pages regrouped: {applied.regrouped})"
    added.unmatched, added.warnings = applied.problems, added.warnings + applied.warnings
    added.edit = f"Edit {journal.id}: {journal.summary}" if journal.id else "The catalog changes nothing."
    return added


def preview(
    paths: Sequence[Name], catalog: Catalog | None, per_folder: bool, database: Database | None
) -> tuple[list[Leaf], list[Match]]:
    """What `add` would take, and what the catalog's rows would match. Only manifests are fetched."""
    with closing(Gatherer()) as gatherer:
        leaves = list(gatherer.leaves(_names(paths, catalog), per_folder))
    stored: Mapping[str, list[int]] = {}
    if database:
        with database.reading() as connection:
            stored = pages_by_origin(database, connection)
    everything = dict.fromkeys([*stored, *_origins(leaves)])
    return leaves, match_rows(catalog, everything, _origins(leaves) if paths else everything) if catalog else []


def _names(paths: Name | Iterable[Name], catalog: Catalog | None) -> list[Name]:
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if names or not catalog:
        return names
    targets = dict.fromkeys(catalog.target(entry) for entry in catalog.entries if entry.file)
    return [target for target in targets if is_address(target) or os.path.exists(target)]  # noqa: PTH110


def _origins(leaves: Sequence[Leaf]) -> list[str]:
    readable = [leaf for leaf in leaves if not leaf.source.fault]
    return [*(leaf.origin for leaf in readable), *(leaf.manifest.address for leaf in readable if leaf.manifest)]
