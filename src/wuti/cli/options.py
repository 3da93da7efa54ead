"""The arguments and options that several commands take."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from wuti.document import methods
from wuti.document.direction import Direction


def flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


def value(metavar: str, help: str, **limits: Any) -> Any:
    return typer.Option(metavar=metavar, help=help, **limits)


def argument(metavar: str, help: str, **limits: Any) -> Any:
    return typer.Argument(metavar=metavar, help=help, **limits)


def collection(help: str) -> Any:
    return typer.Option("-C", "--collection", metavar="DIR", help=help)


number = partial(value, "N", min=1)
folder = partial(value, "DIR", file_okay=False)
output = partial(value, "FILE", dir_okay=False)

Paths = Annotated[list[str], argument("PATH", "Pictures, PDFs, or folders of them.")]
Corpus = Annotated[
    Path | None, argument("CORPUS", "A folder with pages/pages.csv and characters/.", exists=True, file_okay=False)
]
Collection = Annotated[Path, collection("The collection's folder.")]
Labelled = Annotated[Path | None, collection("In place of CORPUS: what people labelled in a collection.")]
Scheduler = Annotated[str | None, value("ADDRESS", "Run on this Dask cluster. Needs the `cluster` extra.")]
ReadingOrder = Annotated[
    Direction, value("ORDER", "Reading order: auto, columns-rtl, columns-ltr, rows-rtl or rows-ltr.")
]
Json = Annotated[bool, flag("--json", "Print JSON Lines, and nothing else, on standard output.")]
Model = Annotated[Path | None, value("DIR", "A model folder made by `wuti train`, in place of the shipped model.")]
Workers = Annotated[int | None, number("Pages to analyse at once. By default one a core, up to eight.", max=256)]
Method = Annotated[
    methods.Method, value("NAME", "How a script is told: neural, or a paper's weaker method, strokes or structure.")
]
Segmenter = Annotated[
    methods.Segmentation, value("NAME", "How characters are found: detector, or the stroke paper's weaker projection.")
]
Script = Annotated[str | None, value("NAME", "Only this script.")]
Seed = Annotated[int, number("The same seed gives the same result.", min=0, max=2**32 - 1)]
Encoding = Annotated[str | None, value("NAME", "The text or CSV file's encoding, such as gb18030 or big5.")]
OneWork = Annotated[bool, flag("--work", "The pages are one work: also name their script together.")]
Suggested = Annotated[
    bool, flag("--suggested/--no-suggested", "Where a character has no text, go by the machine's reading.")
]
EXPLAINED = Path("wuti-explained")
Explain = Annotated[
    bool,
    flag(
        "--explain",
        f"Describe the writing, and draw its strokes in the --annotate folder or {EXPLAINED}/.",
    ),
]
Texts = Annotated[
    list[Path] | None,
    value("FILE", "Known texts: plain text, JSON Lines with title, author and text, or a folder. Repeat for more."),
]
