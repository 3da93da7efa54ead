"""Reads the largest pages that archives hold, and gives the time, the peak memory and what was found.

    python benchmarks/size.py

The pages are set from the tests' glyphs. It needs about 3 GB to make them.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyvips
from timing import measured

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import drawn


def handscroll(size: int) -> drawn.Sheet:
    """A title, a text of characters of this size, and a colophon."""
    sheet = drawn.Sheet.blank(60_000, 3000).write("running", 59_800, 500, 3, 2, 700)
    sheet.write("regular", 55_000, 200, int(39_000 / 1.3 / size), int(2600 / 1.25 / size), size)
    return sheet.write("cursive", 14_000, 300, 60, 15, 120)


def pages(folder: Path) -> Iterator[tuple[str, Path, int]]:
    """What each is, its file, and how many characters it has."""

    def saved(image: pyvips.Image, name: str) -> Path:
        image.write_to_file(f"{folder / name}")
        return folder / name.partition("[")[0]

    sheet = handscroll(60)
    scroll, count = pyvips.Image.new_from_array(np.asarray(sheet.image)), len(sheet.boxes)
    yield "handscroll, JPEG", saved(scroll, "a.jpg"), count
    yield "the same, progressive JPEG", saved(scroll, "a.jpg[interlace]"), count
    yield "the same, PNG with alpha", saved(scroll.addalpha(), "a.png[compression=1]"), count
    yield "the same, 16-bit TIFF", saved(scroll.colourspace("rgb16"), "a.tif"), count
    yield "the same, on its side", saved(scroll.rot90(), "a.jpg"), count
    sheet = handscroll(16)
    scroll = pyvips.Image.new_from_array(np.asarray(sheet.image))
    yield "the same, with 16-pixel characters", saved(scroll, "a.jpg"), len(sheet.boxes)
    sheet = drawn.Sheet.blank(3300, 5200, (30, 30, 30)).write("regular", 3230, 100, 40, 50, 60, (220, 220, 210))
    sheet.image.save(file := folder / "stele.jpg")
    yield "stele", file, len(sheet.boxes)
    sheet = drawn.page(columns=6, rows=10)
    sheet.image.save(file := folder / "book.pdf", save_all=True, append_images=[sheet.image] * 999)
    yield "PDF of 1,000 pages", file, 1000 * len(sheet.boxes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, file, count in pages(Path(scratch)):
            seconds, peak = measured("identify", "--json", file, output=(output := Path(scratch, "results")))
            results = [*map(json.loads, output.read_bytes().splitlines())]
            found = sum(len(page["characters"]) for page in results)
            scripts = " ".join(section["script"] for section in results[0]["sections"])
            print(f"{seconds:5.1f} s {peak:5.0f} MB  {name}: {found} of {count} characters; {scripts}")
        for columns in (50, 500):
            sheet = drawn.Sheet.blank(80 * columns, 3200).write("regular", 79 * columns, 100, columns, 40, 60)
            sheet.image.save(file := Path(scratch, "scroll.jpg"))
            seconds, peak = measured("read", "--json", file, output=output)
            print(f"{seconds:5.1f} s {peak:5.0f} MB  wuti read: {len(sheet.boxes)} characters")
