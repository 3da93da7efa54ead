"""Measures how far a page's result changes with the way that it was saved or laid on the scanner.

    python benchmarks/steadiness.py CORPUS [MODEL]

The pages are those of the training works that were set aside. Each copy is compared with its own original.
"""

import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import wuti
from wuti.corpus.labels import Split
from wuti.corpus.pages import load_split
from wuti.document.boxes import match_boxes
from wuti.document.transforms import turned_boxes
from wuti.training.calibration import set_aside


def saved(kind: str, mode: str, image: Image.Image) -> bytes:
    image.convert(mode).save(stream := io.BytesIO(), kind)
    return stream.getvalue()


def turned(rotation: int, image: Image.Image) -> Image.Image:
    return image.rotate(rotation, expand=True)


COPIES: dict[str, tuple[Callable[[Image.Image], Image.Image | bytes], int]] = {
    "JPEG": (partial(saved, "JPEG", "RGB"), 0),
    "CMYK JPEG": (partial(saved, "JPEG", "CMYK"), 0),
    "GIF": (partial(saved, "GIF", "RGB"), 0),
    "grey": (lambda image: image.convert("L"), 0),
    "inverted": (ImageOps.invert, 0),
    "half size": (lambda image: image.reduce(2), 0),
    "double size": (lambda image: ImageOps.scale(image, 2), 0),
    **{f"turned by {rotation}": (partial(turned, rotation), rotation) for rotation in (90, 180, 270)},
}


def agreement(original: wuti.Page, copy: wuti.Page) -> float:
    """The F1 of the main text's boxes."""
    ours = original.characters.boxes[original.characters.main]
    theirs = turned_boxes(copy.characters.boxes[copy.characters.main], copy.rotation // 90, copy.width, copy.height)
    theirs = theirs * (original.width + original.height) / (copy.width + copy.height)
    return 2 * len(match_boxes(ours, theirs, 0.5)[0]) / max(1, len(ours) + len(theirs))


def main(corpus: Path, model: str | None = None) -> None:
    pages = [page for page in set_aside(load_split(corpus, Split.TRAIN), 0)[1] if page.script]
    images = [Image.fromarray(page.picture()) for page in pages]
    originals = wuti.identify(images, model=model)
    print(f"Of {len(pages)} pages: same script, surely another, refused, right rotation, and the boxes' F1")
    for name, (alter, rotation) in COPIES.items():
        pairs = list(zip(originals, wuti.identify_each(map(alter, images), model=model), strict=True))
        same = sum(copy.script == original.script for original, copy in pairs)
        other = sum(copy.script != original.script and (copy.confidence or 0) >= 0.9 for original, copy in pairs)
        refused, righted = sum(not it.script for _, it in pairs), sum(it.rotation == rotation for _, it in pairs)
        print(f"{same:4}{other:4}{refused:4}{righted:5}{100 * np.mean([agreement(*it) for it in pairs]):6.1f}  {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3])
