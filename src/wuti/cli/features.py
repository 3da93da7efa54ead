"""`wuti features`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from wuti.cli import options
from wuti.cli.console import complain_of_page, print_json, printable, progress
from wuti.cli.outputs import check_output
from wuti.document.methods import Method, Segmentation
from wuti.io.files import replacing


class DescriptorName(StrEnum):
    STROKES = Method.STROKES
    STRUCTURE = Method.STRUCTURE


def features(
    paths: options.Paths,
    method: Annotated[
        DescriptorName, typer.Option(help="The stroke paper's 24 features, or the structure paper's 18.")
    ] = DescriptorName.STROKES,
    out: Annotated[Path | None, options.output("A .csv or .parquet file. By default, CSV is printed.")] = None,
    crops: Annotated[bool, options.flag("--crops", "Take each whole picture as one character.")] = False,
    as_json: options.Json = False,
    segmenter: options.Segmenter = Segmentation.DETECTOR,
    model: options.Model = None,
    workers: options.Workers = None,
) -> None:
    """Write a paper's features for every character.

    There is one row a character, in reading order.

    Example: `wuti features scans/ --method structure --out features.parquet`
    """
    if out and as_json:
        raise typer.BadParameter("give --out or --json, not both")
    check_output(out, (".csv", ".parquet"))
    from wuti.batch import Failure, run_batch
    from wuti.io.sources import list_pages
    from wuti.papers.descriptors.catalogue import DESCRIPTORS
    from wuti.pipeline import Pipeline
    from wuti.writers.features import feature_columns, feature_rows
    from wuti.writers.tables import Row, csv_writer, table_writer

    descriptor, sources, failures = DESCRIPTORS[Method(method)], list(list_pages(paths)), []
    columns = feature_columns(descriptor)
    job = partial(feature_rows, descriptor, None if crops else Pipeline.from_folder(model, segmenter=segmenter))

    def rows() -> Iterator[Row]:
        batch = run_batch(job, sources, workers, isolate=len(sources) > 1)
        with progress(len(sources) > 1) as report:
            for done, (source, outcome) in enumerate(batch, start=1):
                if isinstance(outcome, Failure):
                    failures.append(source)
                    complain_of_page(source.name, source.page, outcome.cause)
                elif outcome:
                    yield from outcome
                else:
                    complain_of_page(source.name, source.page, "no calligraphy, so no rows")
                report("pages", done, len(sources))

    if out:
        with replacing(out) as file, table_writer(file, columns) as write:
            write(rows())
            if len(failures) == len(sources):  # A mistyped name must not replace an earlier table with an empty one.
                raise typer.Exit(1)
        print(f"Wrote {printable(str(out))}")
    elif as_json:
        for row in rows():
            print_json(dict(zip(columns, row, strict=True)))
    else:
        csv_writer(sys.stdout, columns)(rows())
    raise typer.Exit(int(bool(failures)))
