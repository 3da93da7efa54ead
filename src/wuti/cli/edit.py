"""The commands that change what a collection says. Each makes one edit, which `wuti undo` takes back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wuti.cli import options
from wuti.cli.console import counted, print_json, printable
from wuti.cli.corpora import open_collection
from wuti.document.direction import Direction
from wuti.document.errors import WutiError

if TYPE_CHECKING:
    from wuti.collection.edit.boxes import Edit


Works = Annotated[list[int] | None, options.number("A work's number. Repeatable.")]
Pages = Annotated[list[int] | None, options.number("A page's number. Repeatable.")]
Sections = Annotated[list[int] | None, options.number("A section's number. Repeatable.")]
Characters = Annotated[list[int] | None, options.number("A character's number. Repeatable.")]
_detail = partial(options.value, "TEXT")
_DETAILS = {
    "work": {"script", "title", "book", "calligrapher", "dynasty", "kind"},
    "page": {"script", "direction"},
    "section": {"script", "calligrapher", "role"},
    "character": {"script", "text", "role"},
}


@contextmanager
def _editing(folder: Path, summary: str, as_json: bool) -> Iterator["Edit"]:
    with open_collection(folder) as collection, collection.editing(summary) as edit:
        yield edit
    if as_json:
        print_json({"edit": edit.id, "summary": summary})
    else:
        print(f"Edit {edit.id}: {printable(summary)}" if edit.id else "Nothing has changed.")


def _named(targets: dict[str, list[int] | None]) -> str:
    if not any(targets.values()):
        raise typer.BadParameter(f"say what to change, with {' or '.join(f'--{noun} N' for noun in targets)}")
    return ", ".join(f"{noun} {id}" for noun, ids in targets.items() for id in ids or ())


def label(
    folder: options.Collection,
    work: Works = None,
    page: Pages = None,
    section: Sections = None,
    character: Characters = None,
    script: Annotated[str | None, _detail("Such as running, 隶书 or 章草; none for no calligraphy.")] = None,
    title: Annotated[str | None, _detail("Of a work.")] = None,
    book: Annotated[str | None, _detail("Of a work.")] = None,
    calligrapher: Annotated[str | None, _detail("Of a work, or of a section such as a colophon.")] = None,
    dynasty: Annotated[str | None, _detail("Of a work.")] = None,
    kind: Annotated[str | None, _detail("Of a work: autograph, copy, rubbing or pastiche.")] = None,
    role: Annotated[str | None, _detail("Of a section or character: main or inscription.")] = None,
    text: Annotated[str | None, _detail("Of a character, in the form as written.")] = None,
    direction: Annotated[Direction | None, options.value("ORDER", "A page's reading order.")] = None,
    as_json: options.Json = False,
) -> None:
    """Say what a work, page, section or character is. An empty value, "", clears it.

    `wuti search` and `wuti show` give the numbers.

    Example: `wuti label -C my-collection --work 3 --script 章草 --calligrapher 皇象`
    """
    targets = {"work": work, "page": page, "section": section, "character": character}
    offered = {"script": script, "title": title, "book": book, "calligrapher": calligrapher, "dynasty": dynasty}
    offered |= {"kind": kind, "role": role, "text": text, "direction": direction}
    details: dict[str, Any] = {name: value for name, value in offered.items() if value is not None}
    changes = ", ".join(f"{name} {value or 'cleared'}" for name, value in details.items())
    summary = f"label {_named(targets)}: {changes}"
    for noun, allowed in _DETAILS.items():
        if targets[noun] and not (details and set(details) <= allowed):
            raise typer.BadParameter(f"a {noun} takes " + ", ".join(f"--{name}" for name in sorted(allowed)))
    with _editing(folder, summary, as_json) as edit:
        for id in work or ():
            edit.set_work(id, **details)
        for id in section or ():
            edit.set_section(id, **details)
        for id in page or ():
            if script is not None:
                edit.set_page(id, script=script)
            if direction:
                edit.set_direction(id, direction)
        for id in character or ():
            edit.set_character(id, **{name: value for name, value in details.items() if name != "role"})
            if role is not None:
                edit.set_role([id], role)


def remove(
    folder: options.Collection,
    work: Works = None,
    page: Pages = None,
    character: Characters = None,
    as_json: options.Json = False,
) -> None:
    """Take works, pages or wrong boxes out of a collection. Your files stay."""
    with _editing(folder, f"remove {_named({'work': work, 'page': page, 'character': character})}", as_json) as edit:
        for id in set(character or ()):
            edit.delete([id])
        for id in set(page or ()):
            edit.remove_page(id)
        for id in set(work or ()):
            edit.remove_work(id)


def transcribe(
    folder: options.Collection,
    work: Annotated[str | None, options.argument("WORK", "A work's number. With --page it may be left out.")] = None,
    text: Annotated[str | None, options.argument("TEXT", "By default the stored one, laid again.")] = None,
    page: Annotated[int | None, options.number("The text is of this page alone. `wuti show` gives its number.")] = None,
    file: Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Take the text from this file.")] = None,
    encoding: options.Encoding = None,
    inscriptions: Annotated[
        bool, options.flag("--inscriptions", "The text includes the signatures and colophons.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Lay a known text, punctuation and all, over a work's or a page's characters, by what they look like.

    Where text and boxes do not fit, the stretch is shown and left blank. Label a character or two in it, or correct
    the boxes, and run the command again without the text. If no character is placed, the exit status is 1.
    """
    if page and work is not None and text is None and not work.isdecimal():
        work, text = None, work
    if not (page if work is None else work.isdecimal()):
        raise typer.BadParameter("give a work's number, or a --page", param_hint="WORK")
    if text is not None and file:
        raise typer.BadParameter("give TEXT or --file, not both")
    if encoding and not file:
        raise typer.BadParameter("--encoding goes with --file")
    from wuti.cli.listings import show_fit
    from wuti.io.tables import load_text

    text = load_text(file, encoding) if file else text
    if file and not (text and text.strip()):
        raise WutiError(f"{file}: the file holds no text")
    summary = f"transcribe page {page}" if page else f"transcribe work {work}"
    with open_collection(folder) as collection, collection.editing(summary) as edit:
        if page and work and page not in (ids := [it.id for it in collection.pages(int(work))]):
            raise WutiError(f"page {page} is not in work {work}, whose first is page {ids[0]}")
        lay = partial(edit.transcribe_page, page) if page else partial(edit.transcribe, int(work or 0))
        fit = lay(text, inscriptions=inscriptions or None)
    if as_json:
        print_json({"edit": edit.id, **asdict(fit)})
    else:
        print(f"Edit {edit.id}: {summary}" if edit.id else "Nothing has changed.")
        show_fit(fit)
    raise typer.Exit(int(not fit.laid and text != ""))  # An empty TEXT asks to clear.


def accept(folder: options.Collection, work: Works = None, page: Pages = None, as_json: options.Json = False) -> None:
    """Take the machine's reading as the text of works or pages. Text that is there stays, and □ is left blank.

    Example: `wuti accept -C my-collection --page 3`
    """
    summary = f"accept the reading of {_named({'work': work, 'page': page})}"
    with open_collection(folder) as collection, collection.editing(summary) as edit:
        ids = [*(page or ()), *(it.id for id in work or () for it in collection.pages(id))]
        count = sum(len(edit.accept_reading(id)) for id in ids)
    if as_json:
        print_json({"edit": edit.id, "summary": summary, "accepted": count})
    else:
        print(f"Edit {edit.id}: {summary} ({counted(count, 'character')})" if edit.id else "Nothing has changed.")


def history(
    folder: options.Collection,
    limit: Annotated[int, options.number("How many.", max=10**9)] = 30,
    as_json: options.Json = False,
) -> None:
    """List the latest edits."""
    with open_collection(folder) as collection:
        for edit in reversed(collection.history(limit)):
            line = f"{edit.id:>5}  {edit.time[:19].replace('T', ' ')} UTC  {edit.summary}" + " (undone)" * edit.undone
            print_json(vars(edit)) if as_json else print(printable(line))


def undo(
    folder: options.Collection,
    edit: Annotated[int | None, options.argument("EDIT", "By default the latest that stands.", min=1)] = None,
    as_json: options.Json = False,
) -> None:
    """Take back an edit. To redo it, undo the new edit that this makes."""
    with open_collection(folder) as collection:
        undoing = collection.undo(edit)
    print_json(vars(undoing)) if as_json else print(printable(f"Edit {undoing.id}: {undoing.summary}"))
