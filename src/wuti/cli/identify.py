"""`wuti identify`."""

from pathlib import Path
from typing import Annotated

import typer

from wuti.cli import options
from wuti.document.direction import Direction
from wuti.document.methods import Method, Segmentation


def identify(
    paths: options.Paths,
    work: options.OneWork = False,
    annotate: Annotated[Path | None, options.folder("Save each page here, with boxes coloured by script.")] = None,
    as_json: options.Json = False,
    direction: options.ReadingOrder = Direction.AUTO,
    explain: options.Explain = False,
    method: options.Method = Method.NEURAL,
    segmenter: options.Segmenter = Segmentation.DETECTOR,
    model: options.Model = None,
    workers: options.Workers = None,
) -> None:
    """Name the script of each page, and find its characters.

    Reads JPEG, PNG, TIFF, WebP, GIF, BMP, JPEG 2000, HEIC, AVIF and PDF. A file that cannot be read
    is reported, the rest are still done, and the exit status is 1.

    Example: `wuti identify photo.jpg scans/ --annotate boxes/`
    """
    from wuti.cli.analysis import analyse
    from wuti.pipeline import Pipeline

    pipeline = Pipeline.from_folder(model, direction, method, segmenter)
    raise typer.Exit(analyse(pipeline, paths, as_json, work, annotate, explain, workers).status)
