"""`wuti compose`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from wuti.cli import options
from wuti.cli.console import NEEDS_TEXT, complain, print_json, printable, report_failures
from wuti.cli.corpora import open_collection
from wuti.cli.outputs import check_output


def compose(
    folder: options.Collection,
    text: Annotated[str, options.argument("TEXT", "A line break starts a column.")],
    calligrapher: Annotated[str | None, options.value("NAME", "In this hand.")] = None,
    work: Annotated[int | None, options.number("From this work.")] = None,
    script: options.Script = None,
    rows: Annotated[int | None, options.number("Characters in a column.")] = None,
    out: Annotated[
        Path | None, options.output("A PNG or PDF. By default both, as composed.png and composed.pdf.")
    ] = None,
    suggested: options.Suggested = True,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """集字: set a text from a collection's characters, in a chosen hand.

    What that hand lacks is borrowed from the nearest of the same script. What no one has is left as an empty frame,
    and the exit status is 1.

    Example: `wuti compose -C my-collection 天道酬勤 --calligrapher "Yan Zhenqing"`
    """
    from wuti.cli.hand_listings import show_composition
    from wuti.text.alignment import tokens

    with open_collection(folder, model) as collection:
        check_output(out, (".png", ".pdf"), collection=collection)
        composition = collection.compose(
            text, calligrapher=calligrapher, work=work, script=script, rows=rows, suggested=suggested
        )
    for file in (files := [out] if out else _unused_names()):
        composition.save(file)
    report_failures(composition.unreadable)
    if passed := [it for it in text if it.isalnum() and not tokens(it)]:
        complain(f"only Chinese characters are set, not: {''.join(passed)}")
    if composition.missing:
        complain(f"nowhere in the collection in {composition.script or 'any'} script: {' '.join(composition.missing)}")
    if not any(choice.character for choice in composition.choices):
        complain(NEEDS_TEXT)
    if as_json:
        print_json(composition.to_dict() | {"files": [*map(str, files)]})
    else:
        show_composition(composition)
        print(f"Wrote {printable(' and '.join(map(str, files)))}")
    raise typer.Exit(int(bool(composition.missing or passed or composition.unreadable)))


def _unused_names() -> list[Path]:
    stems = ("composed" + f"-{number}" * (number > 1) for number in count(1))
    pairs = ([Path(f"{stem}.png"), Path(f"{stem}.pdf")] for stem in stems)
    return next(pair for pair in pairs if not any(map(Path.exists, pair)))
