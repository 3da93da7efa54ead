"""The text of pages, for people."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.console import Console
from rich.text import Text

from wuti.cli.console import printable
from wuti.document.results import Character, PageResult, Role, Status, WorkVerdict
from wuti.io.files import page_name
from wuti.render.wording import headline, source_of


def show_texts(pages: Sequence[PageResult], work: WorkVerdict | None) -> None:
    """Pages that failed are left out: each has had its own line on standard error."""
    console = Console(highlight=False, soft_wrap=True)
    for number, page in enumerate(page for page in pages if page.status != Status.ERROR):
        heading = f"{page_name(page.source, page.page)}: {headline(page)}"
        lines = [Text(printable(f"{heading}; {source_of(page.match)}" if page.match else heading), "bold")]
        for role in Role:
            if characters := [character for character in page.characters if character.role == role]:
                lines += [Text("Inscriptions:", "dim")] * (role == Role.INSCRIPTION)
                lines += [Text.assemble(*map(_marked, line)) for _, line in _by_line(characters)]
        if doubts := _doubts(page):
            lines.append(Text(f"Doubtful, by line: {doubts}", "dim"))
        console.print(*[""] * bool(number), *lines, sep="\n")
    if work and work.script:
        console.print(f"\nAs one work: {work.script} script")


def _by_line(characters: Iterable[Character]) -> Iterator[tuple[int, Iterator[Character]]]:
    return groupby(characters, lambda character: character.line)


def _marked(character: Character) -> tuple[str, str]:
    return character.text or "", "underline yellow" if character.doubtful else ""


def _doubts(page: PageResult) -> str:
    """In words too, since a colour is lost in a file. Lines are counted as they are printed."""
    lines = _by_line(sorted(page.characters, key=lambda character: character.role != Role.MAIN))
    doubts = ("".join(it.text or "" for it in line if it.doubtful) for _, line in lines)
    return ", ".join(f"{number} {text}" for number, text in enumerate(doubts, start=1) if text)
