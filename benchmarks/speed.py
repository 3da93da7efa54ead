"""Times wuti against decoding alone, against a bare start of Python and, if it is installed, against RapidOCR.

    python benchmarks/speed.py FOLDER

The ratios are of times from this one run, so that machines can be compared.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import cv2
from PIL import Image

import wuti
from wuti.descriptors.catalogue import DESCRIPTORS, describe
from wuti.images.folders import files_in
from wuti.images.ink import cut_patches
from wuti.images.pixels import to_grey
from wuti.pipeline.parallel import usable_cores

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
EXAMPLE = Path(__file__).parents[1] / "examples" / "scroll.jpg"
RAPIDOCR = """
import sys
from rapidocr import RapidOCR
engine = RapidOCR()
for file in sys.argv[1:]:
    engine(file, return_word_box=True, return_single_char_box=True)
"""


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True)


def decode(files: list[Path]) -> None:
    for file in files:
        with Image.open(file) as image:
            image.convert("RGB")


def decode_on_all_cores(files: list[Path]) -> None:
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(threads.map(decode, ([file] for file in files)))


def main(folder: Path) -> None:
    cv2.setNumThreads(1)
    compileall.compile_dir(Path(wuti.__file__).parent, quiet=1)  # As pip does.
    files = list(files_in(folder))
    one = seconds(lambda: wuti.identify(files, workers=1))
    command = seconds(python("-m", "wuti", "identify", "--json", folder))
    with tempfile.TemporaryDirectory() as scratch:
        Image.open(EXAMPLE).resize((4000, 3000)).save(photo := Path(scratch) / "photo.jpg", quality=92)
        large = seconds(lambda: wuti.identify(photo)) / seconds(lambda: decode([photo]))
    start = seconds(python("-c", "import numpy, onnxruntime, PIL.Image"), 7)
    ratios = {
        "Python, one worker / decoding alone": one / seconds(lambda: decode(files)),
        "speed of two workers / one": one / seconds(lambda: wuti.identify(files, workers=2)),
        "the same, on six times the pages": seconds(lambda: wuti.identify(files * 6, workers=1), 1)
        / seconds(lambda: wuti.identify(files * 6, workers=2), 1),
        "command line / decoding alone, all cores": command / seconds(lambda: decode_on_all_cores(files)),
        "command line / Python, all cores": command / seconds(lambda: wuti.identify(files)),
        "one page from a cold start / importing the libraries": seconds(python("-m", "wuti", "identify", EXAMPLE), 7)
        / start,
        "a 12-megapixel photo / decoding it": large,
    }
    patches = [
        patch
        for page in wuti.identify(files[::4])
        for patch in cut_patches(to_grey(page.origin.read()), page.characters.boxes)
    ]
    rates = {name: len(patches) / seconds(partial(describe, patches, own)) for name, own in DESCRIPTORS.items()}
    if find_spec("rapidocr"):
        ratios["speed of the command line / RapidOCR's"] = seconds(python("-c", RAPIDOCR, *files), 1) / command
    print(f"{len(files)} pages, {usable_cores()} cores; one worker takes {1000 * one / len(files):.1f} ms a page")
    print(*(f"{name}: {rate:.0f} characters a second on one core" for name, rate in rates.items()), sep="\n")
    for name, ratio in ratios.items():
        print(f"{ratio:6.2f}  {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
