"""`wuti add`, and the commands that run a model again over what it stored."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import wuti
from wuti.cli import options
from wuti.cli.console import (
    complain,
    complain_of_page,
    counted,
    finish,
    print_json,
    printable,
    progress,
    report_failures,
)
from wuti.cli.corpora import open_collection
from wuti.document.direction import Direction

if TYPE_CHECKING:
    from wuti.collection.catalog.rows import Catalog

Works = Annotated[list[int] | None, options.argument("WORK", "Numbers of works.", min=1)]


def add(
    folder: options.Collection,
    paths: Annotated[
        list[str] | None,
        options.argument(
            "PATH", "Pictures, PDFs, folders, and IIIF manifests by file or URL. By default what the catalog names."
        ),
    ] = None,
    catalog: Annotated[
        Path | None,
        options.value(
            "FILE",
            "CSV or xlsx with the column file, and any of work, calligrapher, dynasty, script, book, kind, text.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        options.value("FIELD=HEADER", "Which column holds a field, such as file=Shelfmark. Repeatable."),
    ] = None,
    encoding: options.Encoding = None,
    text: options.Texts = None,
    per_folder: Annotated[
        bool, options.flag("--per-folder", "The pictures in a folder are one work, not a work each.")
    ] = False,
    dry_run: Annotated[bool, options.flag("--dry-run", "Show what would match, and store nothing.")] = False,
    direction: options.ReadingOrder = Direction.AUTO,
    model: options.Model = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Analyse and read pages, and store them in a collection, which is made if need be.

    Your files are never changed, and a page that is already there is not added twice. After any interruption,
    the same command finishes the job.

    Example: `wuti add -C my-collection scans/ --catalog catalog.xlsx`
    """
    if not (paths or catalog):
        raise typer.BadParameter("name something to add, or a catalog", param_hint="PATH")
    if any("=" not in pair for pair in column or ()) or ((column or encoding) and not catalog):
        raise typer.BadParameter("it is FIELD=HEADER, and like --encoding goes with --catalog", param_hint="--column")
    if tables := [path for path in paths or () if path.lower().endswith((".csv", ".xlsx"))]:
        raise typer.BadParameter(f"give {printable(tables[0])} with --catalog", param_hint="PATH")
    columns = {name.strip().lower(): header for name, _, header in (pair.partition("=") for pair in column or ())}
    table = wuti.read_catalog(catalog, columns=columns, encoding=encoding) if catalog else None
    if table and table.noted and not as_json:
        print(printable(f"Kept as notes: {', '.join(table.noted)}. --column FIELD=HEADER makes one a field."))
    if dry_run:
        raise typer.Exit(_preview(folder, paths or [], table, per_folder, as_json))
    try:
        with open_collection(folder, model, create=True, text=text) as collection, progress() as report:
            added = collection.add(
                paths or (),
                catalog=table,
                per_folder=per_folder,
                direction=direction,
                workers=workers,
                scheduler=scheduler,
                progress=partial(report, "pages"),
            )
    except KeyboardInterrupt:
        complain("interrupted; what was done is stored, and the same command finishes the job")
        raise typer.Exit(130) from None
    report_failures(added.failed)
    for line in (*added.unmatched, *added.warnings):
        complain(line)
    if as_json:
        print_json(asdict(added))
    else:
        rest = {"already there": added.known, "found in a new place": added.moved}
        rest |= {"left out, since removed earlier": added.removed, "failed": len(added.failed)}
        print(f"Added {counted(added.added, 'page')}" + "".join(f"; {n} {how}" for how, n in rest.items() if n) + ".")
        if added.edit:
            print(printable(added.edit))
    raise typer.Exit(int(bool(added.failed or added.unmatched)))


def _preview(folder: Path, paths: list[str], catalog: "Catalog | None", per_folder: bool, as_json: bool) -> int:
    from wuti.cli.listings import show_matches
    from wuti.collection.db.database import DATABASE_FILE
    from wuti.collection.ingest.adding import preview

    with open_collection(folder) if (folder / DATABASE_FILE).exists() else nullcontext() as collection:
        inputs, matches = preview(paths, catalog, per_folder, collection.database if collection else None)
    for item in (bad := [item for item in inputs if item.source.fault]):
        complain_of_page(item.source.name, item.source.page, str(item.source.fault))
    for line in [match.problem for match in matches] + [match.entry.warning for match in matches]:
        if line:
            complain(line)
    if as_json:
        for entry, origins in ((match.entry, match.origins) for match in matches):
            print_json({"file": entry.file, **entry.values, "notes": entry.notes, "matches": origins})
    else:
        show_matches(matches)
    covered = {origin for match in matches for origin in match.origins}
    good = [item for item in inputs if not item.source.fault]
    rowless = [it.source.name for it in good if not {it.origin, it.manifest and it.manifest.address} & covered]
    ending = f", {len(rowless)} with no row ({printable(rowless[0])} is the first)" if matches and rowless else ""
    print(f"{counted(len(good), 'page')} found{ending}. Nothing was stored.", file=sys.stderr)
    return int(bool(bad or any(match.problem for match in matches)))


def reanalyse(
    folder: options.Collection,
    works: Works = None,
    text: options.Texts = None,
    model: options.Model = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Analyse and read stored pages again, keeping people's labels, text and boxes.

    Without a WORK it does every page that another model analysed, so it can be interrupted and repeated.
    """
    with open_collection(folder, model, text=text) as collection, progress() as report:
        run = collection.reanalyse(works or (), workers=workers, scheduler=scheduler, progress=partial(report, "pages"))
    finish(run.failed, as_json, asdict(run), f"Analysed {counted(run.pages, 'page')}.")
