"""Times `wuti identify` and `wuti read` against decoding alone, a bare start of Python and, if installed, RapidOCR.

    python benchmarks/speed.py FOLDER

The ratios are of times from this one run, so that machines can be compared.
"""

import compileall
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
from PIL import Image
from timing import command, in_turns, once, python, seconds

import wuti
from wuti.batch import usable_cores
from wuti.io.folders import files_in
from wuti.io.ink import cut_patches
from wuti.papers.descriptors.catalogue import DESCRIPTORS, describe

EXAMPLE = Path(__file__).parents[1] / "examples" / "scroll.jpg"
RAPIDOCR = """
import sys
from rapidocr import RapidOCR
engine = RapidOCR(params={"Global.log_level": "error"})
for file in sys.argv[1:]:
    engine(file, return_word_box=True, return_single_char_box=True)
"""


def decode(file: Path) -> None:
    with Image.open(file) as image:
        image.load()


def decode_on_all_cores(files: list[Path]) -> None:
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(threads.map(decode, files))


def single_pages(photo: Path) -> dict[str, float]:
    with Image.open(EXAMPLE) as image:
        image.resize((3000, 4000)).rotate(8, fillcolor="grey").save(photo, quality=92)
    jobs = {
        "imports": python("-c", "import numpy, onnxruntime, PIL.Image"),
        "page": command("identify", EXAMPLE),
        "read": command("read", EXAMPLE),
        "photo": partial(wuti.identify, photo),
        "decoding": partial(decode, photo),
    }
    time = in_turns(jobs, 15)
    return {
        "one page from a cold start / importing the libraries": time["page"] / time["imports"],
        "the same for read": time["read"] / time["imports"],
        "a 12-megapixel photo / decoding it": time["photo"] / time["decoding"],
    }


def batches(folder: Path, files: list[Path]) -> dict[str, float]:
    jobs = {
        "decoding": partial(decode_on_all_cores, files),
        **{f"command {count}": command("identify", "--json", "--workers", count, folder) for count in (1, 2)},
        **{f"call {count}": partial(wuti.identify, folder, workers=count) for count in (1, 2)},
        "command": command("identify", "--json", folder),
        "read": command("read", "--json", folder),
        "call read": partial(wuti.read, folder),
    }
    time, ratios = in_turns(jobs, 7), {}
    each = 1000 * time["call 1"] / len(files)
    print(f"{len(files)} pages, {usable_cores()} cores; one worker takes {each:.1f} ms a page")
    if find_spec("rapidocr"):
        peer = once(python("-c", RAPIDOCR, *files))
        ratios = {f"speed of {name} / RapidOCR's": peer / time[name] for name in ("command", "read", "call read")}
    return ratios | {
        "time of the command / of only decoding": time["command"] / time["decoding"],
        "speed of two workers / one, whole command": time["command 1"] / time["command 2"],
        "the same, in Python": time["call 1"] / time["call 2"],
    }


def main(folder: Path) -> None:
    cv2.setNumThreads(1)
    compileall.compile_dir(Path(wuti.__file__).parent, quiet=1)  # As pip does.
    files = list(files_in(folder))
    with tempfile.TemporaryDirectory() as scratch:
        ratios = batches(folder, files) | single_pages(Path(scratch) / "photo.jpg")
    for name, ratio in ratios.items():
        print(f"{ratio:6.2f}  {name}")
    patches = [
        it for page in wuti.identify(files[::4]) for it in cut_patches(page.origin.decode(), page.characters.boxes)
    ]
    for name, descriptor in DESCRIPTORS.items():
        rate = len(patches) / seconds(partial(describe, patches, descriptor))
        print(f"{name}: {rate:.0f} characters a second on one core")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
