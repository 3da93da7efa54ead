"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from wuti.document import methods
from wuti.document.direction import Direction

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH", help="Pictures, PDFs, or folders of them.", show_default=False)
]
Corpus = Annotated[
    Path | None,
    typer.Argument(
        exists=True, file_okay=False, metavar="CORPUS", help="A folder with pages/pages.csv and characters/."
    ),
]
Collection = Annotated[
    Path, typer.Option("-C", "--collection", metavar="DIR", help="The collection's folder.", show_default=False)
]
Labelled = Annotated[
    Path | None,
    typer.Option("-C", "--collection", metavar="DIR", help="In place of CORPUS: what people labelled in a collection."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster. Needs the `cluster` extra.")
]
ReadingOrder = Annotated[
    Direction,
    typer.Option(metavar="ORDER", help="Reading order: auto, columns-rtl, columns-ltr, rows-rtl or rows-ltr."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else, on standard output.")]
Model = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A model folder made by `wuti train`, in place of the shipped model.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Pages to read at once. By default one a core, up to eight."),
]
Method = Annotated[
    methods.Method,
    typer.Option(
        metavar="NAME", help="How a script is told: neural, or a paper's weaker method, strokes or structure."
    ),
]
Segmenter = Annotated[
    methods.Segmentation,
    typer.Option(metavar="NAME", help="How characters are found: detector, or the stroke paper's weaker projection."),
]
Script = Annotated[str | None, typer.Option(metavar="NAME", help="Only this script.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The text or CSV file's encoding, such as gb18030 or big5.")
]
