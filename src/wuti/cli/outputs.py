"""Files that commands draw into."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import wuti
from wuti.cli.console import complain
from wuti.io.files import replacing

if TYPE_CHECKING:
    from PIL import Image

PICTURES = (".png", ".jpg", ".jpeg", ".pdf")


def save_picture(picture: "Image.Image", out: Path) -> None:
    with replacing(out) as file:
        picture.save(file)
    if note := picture.info.get("note"):
        complain(note)


def check_output(
    out: Path | None,
    suffixes: Sequence[str] = PICTURES,
    *,
    inputs: Sequence[str] = (),
    collection: "wuti.Collection | None" = None,
    option: str = "--out",
) -> None:
    """Refuses a name that says no known format, or that would replace a scan."""
    if out and out.suffix.lower() not in suffixes:
        raise typer.BadParameter(f"it must end in {' or '.join(suffixes)}", param_hint=option)
    is_input = out and out.exists() and any(out.resolve().is_relative_to(Path(name).resolve()) for name in inputs)
    if out and (is_input or (collection and collection.holds(out))):
        raise typer.BadParameter("it is one of your scans", param_hint=option)
