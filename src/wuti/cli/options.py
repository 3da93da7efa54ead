"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from wuti import methods

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH", help="Pictures, PDFs, or folders of them.", show_default=False)
]
Corpus = Annotated[
    Path,
    typer.Argument(
        exists=True, file_okay=False, metavar="CORPUS", help="A folder with pages/pages.csv and characters/."
    ),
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
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]
