"""`wuti identify`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from wuti.cli.console import JsonOption, ModelOption, WorkersOption, complain, print_json, progress, silence_decoders
from wuti.layout.direction import Direction


class Method(StrEnum):
    NEURAL = "neural"


def identify(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Pictures, PDFs, or folders of them.", show_default=False)
    ],
    work: Annotated[bool, typer.Option("--work", help="The pages are one work: also judge them all together.")] = False,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Save each page here, with boxes coloured by script."),
    ] = None,
    as_json: JsonOption = False,
    direction: Annotated[
        Direction,
        typer.Option(metavar="ORDER", help="Reading order: auto, columns-rtl, columns-ltr, rows-rtl or rows-ltr."),
    ] = Direction.AUTO,
    method: Annotated[Method, typer.Option(help="How each character's script is told.")] = Method.NEURAL,
    model: ModelOption = None,
    workers: WorkersOption = None,
) -> None:
    """Name the script of each page, and find its characters.

    Reads JPEG, PNG, TIFF, WebP, GIF, BMP, JPEG 2000, HEIC, AVIF and PDF. A file that cannot be read
    is reported, the rest are still done, and the exit status is 1.

    Example: `wuti identify photo.jpg scans/ --annotate boxes/`
    """
    from wuti.errors import ImageError
    from wuti.images.sources import list_pages
    from wuti.pipeline.annotated import AnnotatedFolder
    from wuti.pipeline.identification import read_pages, work_verdict
    from wuti.pipeline.page import PageReader

    silence_decoders()
    reader = PageReader.from_folder(model, direction)
    pictures = AnnotatedFolder(annotate) if annotate else None
    sources = list(list_pages(paths))
    streaming, kept, failed = as_json and not work, [], False
    with progress(len(sources) > 1) as report:
        for done, page in enumerate(read_pages(reader, sources, workers), start=1):
            fault, extras = page.error, {}
            if pictures and not fault:
                try:
                    extras["annotated"] = str(pictures.save(page))
                except (OSError, ImageError) as error:
                    fault = f"its picture was not saved: {error}"
            if fault:
                failed = True
                complain(f"{page.source}{f', page {page.page}' * (page.page > 1)}: {fault}")
            if streaming:
                print_json(page.to_dict() | extras)
            else:
                kept.append((page, extras))
            report("pages", done, len(sources))
    pages = [page for page, _ in kept]
    verdict = work_verdict(pages, model) if work else None
    if not as_json:
        from wuti.cli.tables import show_pages

        show_pages(pages, verdict)
    elif verdict:
        for page, extras in kept:
            print_json(page.to_dict() | extras | {"work": verdict.to_dict()})
    raise typer.Exit(int(failed))
