"""The commands that read a collection."""

from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from wuti.cli import options
from wuti.cli.console import NEEDS_TEXT, complain, counted, finish, print_json, printable, progress
from wuti.cli.corpora import open_collection
from wuti.cli.outputs import check_output, save_picture
from wuti.document.methods import LOCAL_SERVER, Format

_IN_A_TABLE = 50


def status(
    folder: options.Collection,
    check: Annotated[bool, options.flag("--check", "Also look for files that have moved or changed.")] = False,
    as_json: options.Json = False,
) -> None:
    """Count what a collection holds, and list the files that failed."""
    with open_collection(folder) as collection:
        summary, missing = collection.status(), collection.missing() if check else []
    if as_json:
        print_json(asdict(summary) | ({"missing": [*map(asdict, missing)]} if check else {}))
    else:
        from wuti.cli.listings import show_summary

        show_summary(summary, missing)


def search(
    folder: options.Collection,
    text: Annotated[str | None, options.argument("TEXT", "A character or phrase, or words of a title.")] = None,
    script: Annotated[str | None, options.value("NAME", "Such as running, 隶书 or 章草.")] = None,
    calligrapher: Annotated[str | None, options.value("NAME", "All or part of the name.")] = None,
    title: Annotated[str | None, options.value("WORDS", "Part of a work's or book's title.")] = None,
    exact: Annotated[bool, options.flag("--exact", "Only the forms as typed: 後 does not find 后.")] = False,
    suggested: options.Suggested = True,
    characters: Annotated[bool, options.flag("--characters", "List characters even without TEXT.")] = False,
    sheet: Annotated[Path | None, options.output("Draw the characters side by side, as PNG, JPEG or PDF.")] = None,
    limit: Annotated[
        int | None, options.number(f"Of each kind. By default {_IN_A_TABLE}, or all with --json and on a sheet.", min=0)
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find works and characters. Simplified and traditional forms match each other.

    A character with no text is found by the machine's reading, and marked so.
    With nothing to look for, it lists the works.

    Example: `wuti search -C my-collection 之 --script running --sheet zhi.png`
    """
    with open_collection(folder) as collection:
        check_output(sheet, collection=collection, option="--sheet")
        found = collection.search(
            text,
            script=script,
            calligrapher=calligrapher,
            title=title,
            exact=exact,
            suggested=suggested,
            characters=characters or bool(sheet),
            across_hands=bool(sheet),
        )
        if as_json:
            for kind, matches in (("work", found.works), ("character", found.characters)):
                for record in islice(matches, limit):
                    print_json({"type": kind, **vars(record)})
        else:
            from wuti.cli.listings import show_found

            show_found(found, _IN_A_TABLE if limit is None else limit)
        if sheet and not found.characters:
            complain(f"no character was found, so there is no sheet: {NEEDS_TEXT}")
        elif sheet:
            save_picture(collection.contact_sheet(found.characters[:limit] if limit else found.characters), sheet)
            if not as_json:
                print(f"\nThe sheet is {printable(str(sheet))}")


def review(
    folder: options.Collection,
    work: Annotated[int | None, options.number("Only this work.")] = None,
    page: Annotated[int | None, options.number("Only this page.")] = None,
    sheet: Annotated[Path | None, options.output("Draw the characters side by side, as PNG, JPEG or PDF.")] = None,
    limit: Annotated[int | None, options.number(f"By default {_IN_A_TABLE}, or all with --json.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the characters that only the machine has read, the least sure first.

    Correct one with `wuti label --character N --text 字`, then take the rest with `wuti accept`.

    Example: `wuti review -C my-collection --work 3 --sheet doubts.png`
    """
    with open_collection(folder) as collection:
        check_output(sheet, collection=collection, option="--sheet")
        queue = collection.characters_to_review(work, page)
        if as_json:
            for character in islice(queue, limit):
                print_json(vars(character))
        else:
            from wuti.cli.listings import show_review

            show_review(queue, limit or _IN_A_TABLE)
        if sheet and queue:
            save_picture(collection.contact_sheet(queue[: limit or _IN_A_TABLE]), sheet)


def show(
    folder: options.Collection,
    work: Annotated[int | None, options.argument("WORK", "A work's number.", min=1)] = None,
    page: Annotated[int | None, options.number("Show this page's characters instead.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show a work and its pages, or one page's sections and characters, with their numbers."""
    if (work is None) == (page is None):
        raise typer.BadParameter("name a work or a --page", param_hint="WORK")
    from wuti.cli.listings import show_layout, show_work

    with open_collection(folder) as collection:
        if page:
            layout = collection.layout(page)
            print_json(asdict(layout)) if as_json else show_layout(layout)
        elif work:
            details, pages = collection.work(work), collection.pages(work)
            print_json({"work": vars(details), "pages": [*map(vars, pages)]}) if as_json else show_work(details, pages)


def export(
    folder: options.Collection,
    format: Annotated[Format, options.value("NAME", "csv, parquet, page, alto, iiif or corpus.", case_sensitive=False)],
    out: Annotated[Path, options.value("FOLDER", "Gets the files.", file_okay=False)],
    base_url: Annotated[
        str, options.value("URL", "For iiif: the address at which the folder will be served.")
    ] = LOCAL_SERVER,
    publish: Annotated[
        list[str] | None, options.value("COLUMN", "For iiif: also show this catalog column. Repeat for more.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a collection as tables, PAGE or ALTO XML, IIIF manifests, or a corpus to train on.

    It replaces only the files of an earlier export in the same format.
    """
    with open_collection(folder) as collection, progress() as report:
        exported = collection.export(
            format, out, base_url=base_url, publish=publish or (), progress=partial(report, "pages")
        )
    files, failed = len(exported.files), exported.failed
    answer = {"format": format, "out": str(out), "files": files, "failed": [*map(asdict, failed)]}
    finish(failed, as_json, answer, f"Wrote {counted(files, 'file')} in {out}")
