"""The commands about calligraphers' hands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import wuti
from wuti.cli import options
from wuti.cli.console import complain, complain_of_page, counted, print_json, printable, progress, report_failures
from wuti.cli.corpora import open_collection
from wuti.cli.outputs import check_output, save_picture
from wuti.document.errors import ImageError
from wuti.io.files import replacing

Limit = Annotated[int, options.number("How many to list for each page.", max=1000)]
Page = Annotated[int, options.number("Which page of a PDF or TIFF.")]
Region = Annotated[str | None, options.value("X0,Y0,X1,Y1", "Only this box of the page, in pixels.")]


@contextmanager
def _with_hands(folder: Path, model: Path | None) -> Iterator["wuti.Collection"]:
    with open_collection(folder, model) as collection:
        with progress() as report:
            report_failures(failed := collection.hands(partial(report, "hands")).failed)
        yield collection
    if failed:
        complain(f"{counted(len(failed), 'page')} of the collection could not be read, and took no part")
        raise typer.Exit(1)


def _report(answers: Sequence[Any], as_json: bool) -> int:
    for answer in answers:
        if answer.error:
            complain_of_page(answer.source, answer.page, answer.error)
        if as_json:
            print_json(asdict(answer))
    return int(any(answer.error for answer in answers))


def _tell_of(picture: Path | None) -> None:
    if picture:
        print(f"The picture is {printable(str(picture))}")


def similar(
    folder: options.Collection,
    paths: options.Paths,
    characters: Annotated[bool, options.flag("--characters", "Find single characters, not works.")] = False,
    limit: Limit = 8,
    out: Annotated[Path | None, options.output("Draw the matches, as PNG, JPEG or PDF.")] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Find the works in a collection whose hand is nearest to a page's.

    The first time, it goes through the collection's pages.

    Example: `wuti similar -C my-collection photo.jpg --out nearest.png`
    """
    from wuti.cli.hand_listings import show_neighbours
    from wuti.render.contact_sheet import grouped_sheet

    with _with_hands(folder, model) as collection:
        check_output(out, inputs=paths, collection=collection)
        answers = collection.similar(paths, limit=limit, characters=characters)
        if out and any(groups := [[match.cell() for match in answer.matches] for answer in answers]):
            save_picture(grouped_sheet(groups, collection.cut_out), out)
        status = _report(answers, as_json)
        if not as_json:
            show_neighbours(answers)
    raise typer.Exit(status)


def attribute(
    paths: options.Paths,
    folder: Annotated[Path | None, options.collection("Its calligraphers, in place of the shipped masters.")] = None,
    work: Annotated[bool, options.flag("--work", "The pages are one work: give one answer for all.")] = False,
    limit: Limit = 5,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Say in whose manner a page is written, if in any that is known.

    This is a similarity, not an attribution. Example: `wuti attribute photo.jpg`
    """
    from wuti.cli.hand_listings import show_attributions

    with _with_hands(folder, model) if folder else nullcontext() as collection:
        ask = collection.attribute if collection else partial(wuti.attribute, model=model)
        status = _report(answers := ask(paths, work=work, limit=limit), as_json)
        if not as_json:
            show_attributions(answers, work)
    raise typer.Exit(status)


def _box(region: str | None) -> list[int] | None:
    if region and not (len(parts := region.split(",")) == 4 and all(part.strip().isdecimal() for part in parts)):
        raise typer.BadParameter(f"a region is X0,Y0,X1,Y1 in whole pixels, not {printable(region)}")
    return [int(part) for part in region.split(",")] if region else None


def compare(
    a: Annotated[str, options.argument("A", "A picture or PDF, such as the model.")],
    b: Annotated[str, options.argument("B", "Another, such as the copy.")],
    page_a: Page = 1,
    page_b: Page = 1,
    region_a: Region = None,
    region_b: Region = None,
    out: Annotated[Path | None, options.output("Draw them side by side, as PNG, JPEG or PDF.")] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Say how likely two pages are by one hand, and where they differ. It cannot authenticate.

    A single character is drawn upon the one most like it on the other side, on a 米字格.

    Example: `wuti compare model.jpg mine.jpg --out overlay.png`
    """
    check_output(out, inputs=(a, b))
    try:
        comparison = wuti.compare(a, b, pages=(page_a, page_b), regions=(_box(region_a), _box(region_b)), model=model)
    except ImageError as error:
        complain(str(error))
        if as_json:
            print_json({"same_hand": None, "verdict": "undecided", "error": str(error)})
        raise typer.Exit(1) from None
    if out:
        save_picture(comparison.draw(), out)
    if as_json:
        print_json(comparison.to_dict())
    else:
        from wuti.cli.hand_listings import show_comparison

        show_comparison(comparison)
        _tell_of(out)


def cluster(
    folder: options.Collection,
    script: options.Script = None,
    out: Annotated[Path | None, options.output("Draw the dendrograms and maps, as SVG.")] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Group a collection's works by hand, within each script, and flag those unlike their calligrapher's others.

    Example: `wuti cluster -C my-collection --out hands.svg`
    """
    check_output(out, (".svg",))
    from wuti.cli.hand_listings import show_clusters
    from wuti.writers.dendrogram import draw_clusters

    with _with_hands(folder, model) as collection:
        clusterings = collection.cluster(script)
        if out:
            with replacing(out) as file:
                file.write_bytes(draw_clusters(clusterings))
        if as_json:
            for member in (member for clustering in clusterings for member in clustering.members):
                print_json(vars(member))
        else:
            show_clusters(clusterings)
            _tell_of(out)
