"""What a collection holds, as tables for people."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from rich.text import Text

from wuti.cli.console import counted, printable
from wuti.cli.tables import show_rows
from wuti.collection.catalog.rows import Match
from wuti.collection.edit.transcription import Fit
from wuti.collection.search.text import Found
from wuti.document.records import Layout, StoredCharacter, StoredPage, StoredSection, Summary, Work
from wuti.document.results import Match as KnownText
from wuti.document.scripts import SCRIPTS, Script
from wuti.io.files import page_name
from wuti.render.colours import SCRIPT_COLOURS
from wuti.render.wording import percent, source_of

_EXCERPT = 60


def _script(script: str | None, subscript: str | None = None) -> Text:
    if script not in SCRIPTS:
        return Text(script or "", "dim")
    known = Script(script)
    return Text.assemble((known.value, SCRIPT_COLOURS[known]), " ", printable(subscript or known.chinese))


def _scripts(record: Work | StoredPage | StoredSection) -> tuple[Text, Text]:
    predicted = _script(record.predicted or "none") + (f" {percent(record.confidence)}" if record.confidence else "")
    return _script(record.label, record.subscript), predicted


def _file(record: StoredPage | StoredCharacter) -> str:
    return page_name(PurePath(record.source).name, record.page)


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _EXCERPT else f"{text[: _EXCERPT // 2]}…{text[-_EXCERPT // 2 :]}"


def show_summary(summary: Summary, missing: Sequence[StoredPage]) -> None:
    counts = (counted(getattr(summary, f"{noun}s"), noun) for noun in ("work", "page", "character"))
    print(f"{', '.join(counts)}. People have given the script of {counted(summary.labelled, 'work')}.\n")
    show_rows(
        "script, works", ((_script(it), summary.scripts[it]) for it in (*SCRIPTS, "none") if it in summary.scripts)
    )
    if summary.failed:
        print()
        show_rows("failed, cause", ((page_name(it.source, it.page), it.error) for it in summary.failed))
    if missing:
        print("\nThese pages' files are gone or changed. Add them from their new place, or remove the pages.\n")
        show_rows("page, work, file", ((it.id, it.work, it.source) for it in missing))


def show_found(found: Found, limit: int) -> None:
    works, characters = found.works[:limit], found.characters[:limit]
    show_rows(
        "work, title, calligrapher, label, predicted, pages",
        ((it.id, it.title, it.calligrapher, *_scripts(it), it.pages) for it in works),
    )
    print(end="\n" * bool(works and characters))
    show_rows(
        "character, text, script, calligrapher, work, page, file",
        (
            (it.id, _reading(it), _script(it.script, it.subscript), it.calligrapher, it.work, it.page_id, _file(it))
            for it in characters
        ),
    )
    _explain_readings(characters)
    totals = [counted(len(it), noun) for it, noun in ((found.works, "work"), (found.characters, "character")) if it]
    more = "; --limit shows more" * (max(len(found.works), len(found.characters)) > limit)
    print(f"\nFound {' and '.join(totals)}{more}." if totals else "Nothing was found.")


def _reading(character: StoredCharacter) -> str:
    return character.text or (f"{character.reading}?" if character.reading else "")


def _explain_readings(characters: Sequence[StoredCharacter]) -> None:
    if any(it.reading and not it.text for it in characters):
        print("\nA ? marks what is machine-read, and has no text from a person.")


def show_review(queue: Sequence[StoredCharacter], limit: int) -> None:
    def row(it: StoredCharacter) -> Sequence[object]:
        others = " ".join(text for text, _ in it.alternatives)
        return it.id, it.reading, percent(it.reading_confidence or 0), others, it.work, it.page_id, it.line

    show_rows("character, reading, confidence, alternatives, work, page, line", map(row, queue[:limit]))
    more = "; --limit shows more" * (len(queue) > limit)
    print(f"\n{counted(len(queue), 'character')} to review{more}." if queue else "There is nothing to review.")


def _match(page: StoredPage) -> str | None:
    return source_of(KnownText(page.match["title"] or "", page.match["author"])) if page.match else None


def show_work(work: Work, pages: Sequence[StoredPage]) -> None:
    details = {name: getattr(work, name) for name in ("title", "book", "calligrapher", "dynasty", "kind")}
    details |= dict(zip(("label", "predicted"), _scripts(work), strict=True))
    details["text"] = _excerpt(work.transcription or "")
    show_rows(f"work, {work.id}", ((name, value) for name, value in [*details.items(), *work.notes.items()] if value))
    print()
    show_rows(
        "page, file, label, predicted, characters, machine-read as",
        ((it.id, _file(it), *_scripts(it), it.characters, _match(it)) for it in pages),
    )


def show_layout(layout: Layout) -> None:
    page, stamps = layout.page, counted(len(layout.stamps), "stamp")
    print(printable(f"Page {page.id} of work {page.work_id}: {page.source}, {stamps}"), "\n")
    show_rows(
        "section, role, calligrapher, label, predicted",
        ((it.id, it.role, it.calligrapher, *_scripts(it)) for it in layout.sections),
    )
    print()
    lines = groupby(layout.characters, key=lambda it: (it.line, it.section_id))
    show_rows(
        "line, section, characters by number",
        ((*place, "  ".join(f"{it.id}{_reading(it)}" for it in line)) for place, line in lines),
    )
    _explain_readings(layout.characters)


def show_matches(matches: Sequence[Match]) -> None:
    def row(match: Match) -> Sequence[object]:
        values = match.entry.values
        label = _script(values.get("label"), values.get("subscript"))
        return match.entry.file, len(match.origins), values.get("title"), values.get("calligrapher"), label

    show_rows("row, files, work, calligrapher, script", map(row, matches))


def show_fit(fit: Fit) -> None:
    boxes = counted(fit.boxes, "box", "boxes")
    print(f"The text was laid over {fit.laid} of {boxes}." + " These do not fit:\n" * bool(fit.misfits))
    show_rows(
        "page, boxes, from character, characters, text",
        (
            (it.page_id, len(it.characters), next(iter(it.characters), None), len(it.text), _excerpt(it.text))
            for it in fit.misfits
        ),
    )
    if fit.misfits:
        print(
            "\nLabel a character or two there (`wuti label --character N --text 字`), and run this again without text."
        )
    if fit.misfits and fit.unread:
        print(f"{counted(fit.unread, 'box', 'boxes')} had no reading to go by: `wuti read -C DIR` would place more.")
    if fit.unboxed:
        print(printable(f"Taken to have no box: {_excerpt(fit.unboxed)}"))
    if fit.doubted:
        print(f"Check the order: the reading disagrees with the text on page {', '.join(map(str, fit.doubted))}.")
