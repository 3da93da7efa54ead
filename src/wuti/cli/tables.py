"""Tables for people."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from wuti.cli.console import counted, printable
from wuti.document.results import PageResult, Role, Status, Verdict, WorkVerdict
from wuti.document.scripts import BLENDS, Script
from wuti.io.files import page_name
from wuti.render.colours import SCRIPT_COLOURS
from wuti.render.wording import EXPLANATION_NOTE, percent

_ROOMY, _FEW = 100, 4


def _console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else 1000)


def _table(*columns: Column | str) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def show_rows(headers: str, rows: Iterable[Sequence[object]]) -> None:
    table = _table(*(Column(header.strip(), overflow="fold") for header in headers.split(",")))
    for row in rows:
        table.add_row(*(it if isinstance(it, Text) else Text(printable("" if it is None else str(it))) for it in row))
    if table.rows:
        _console().print(table)


def _name(script: Script) -> Text:
    return Text.assemble((script.value, f"bold {SCRIPT_COLOURS[script]}"), f" {script.chinese} {script.pinyin}")


def _answer(verdict: Verdict, others: Sequence[str]) -> tuple[Text, str]:
    """The script, with anything that qualifies it on lines beneath, and how sure it is."""
    assert verdict.script and verdict.confidence
    lines = [_name(verdict.script), *map(Text, others)]
    if verdict.also:
        lines.insert(1, Text(f"toward {verdict.also} {BLENDS[frozenset({verdict.script, verdict.also})][0]}"))
    return Text("\n").join(lines), percent(verdict.confidence)


def _besides(result: PageResult) -> str:
    counts = {"inscription character": int((~result.characters.main).sum()), "stamp": len(result.stamps)}
    turned = [f"turn it {result.rotation}° clockwise"] if result.rotation else []
    return ", ".join([counted(count, noun) for noun, count in counts.items() if count] + turned)


def show_pages(results: Sequence[PageResult], work: WorkVerdict | None) -> None:
    """Pages that failed are left out: each has had its own line on standard error."""
    console = _console()
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("sure", "characters"))
    table = _table(Column("page", overflow="fold"), Column("script", no_wrap=True), *numbers)
    if roomy := console.width >= _ROOMY:
        table.add_column("besides")
    several = {result.source for result in results if result.page > 1}
    for result in results:
        label = Text(printable(result.source) + (f", page {result.page}" if result.source in several else ""))
        if result.script:
            others = {section.script for section in result.sections if section.role == Role.MAIN} - {result.script}
            answer = _answer(result.verdict, [f"with {script} {script.chinese}" for script in sorted(others)])
            table.add_row(label, *answer, str(result.characters.main.sum()), *[_besides(result)] * roomy)
        elif result.status == Status.NO_CALLIGRAPHY:
            table.add_row(label, Text("no calligraphy", "dim"))
    if work and work.script:
        table.add_section()
        table.add_row(Text("the whole work", "bold"), *_answer(work, ["with other scripts"] * work.mixed))
    if table.rows:
        console.print(table)


def show_explanations(explained: Sequence[tuple[PageResult, dict[str, Any]]]) -> None:
    console = _console()
    for result, explanation in explained:
        console.print(Text(f"\n{printable(page_name(result.source, result.page))}", "bold"))
        if not any(trait["supports"] for trait in explanation["traits"]):
            console.print(f"  No single measurement marks it as {result.script}.")
        for trait in explanation["traits"]:
            remark = f"typical of {result.script}" if trait["supports"] else f"more like {trait['nearest']}"
            console.print(Text(f"  {'' if trait['supports'] else 'but '}{trait['words']} {trait['chinese']}: {remark}"))
        if (count := result.deciding.sum()) < _FEW:
            console.print(f"  With only {count} measured, this may say more of the characters than of the script.")
        if "picture" in explanation:
            console.print(Text(f"  picture: {printable(explanation['picture'])}", "dim"))
    if explained:
        console.print(f"\n{EXPLANATION_NOTE}")


def show_figures(figures: dict[str, Any], meanings: dict[str, str]) -> None:
    measured = [name for name in meanings if figures[name] is not None]
    show_rows("figure, %, meaning", ((name, figures[name], meanings[name]) for name in measured))
    print()
    columns = ("pages", "page", "seven", "character")
    scripts = ((_name(Script(script)), *map(row.get, columns)) for script, row in figures["by_script"].items())
    show_rows(f"script, {', '.join(columns)}", scripts)
    print()
    wrong = (
        (it["file"], it["label"], it["answer"], it["confidence"] and percent(it["confidence"]))
        for it in figures["wrong"]
    )
    show_rows("wrong page, label, answer, sure", wrong)
