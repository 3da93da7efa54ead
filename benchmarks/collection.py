"""Times a collection: `add` against `identify`, its memory as it grows, and searches at a million characters.

    python benchmarks/collection.py FOLDER [PAGES]

FOLDER's pictures are copied, each copy a little different, until there are PAGES of them (10,000 by default).
The texts that are searched are made up, with the frequencies of a real language.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import requests
from PIL import Image
from speed import python, seconds
from sqlalchemy import text
from web import served

import wuti
from wuti.images.folders import files_in

ALPHABET = [chr(code) for code in range(0x4E00, 0x4E00 + 6000)]


def make_pages(folder: Path, out: Path, count: int) -> None:
    """In folders of a hundred. The first tenth is in `small`, and the rest in `large`."""
    for number, file in enumerate(islice(cycle(list(files_in(folder))), count)):
        volume = out / ("small" if number < count // 10 else "large") / str(number // 100)
        volume.mkdir(parents=True, exist_ok=True)
        with Image.open(file) as image:
            trim = number // 97
            image.convert("RGB").crop((trim % 11, trim // 11, *image.size)).save(volume / f"{number}.jpg", quality=90)


def measured(*arguments: object) -> tuple[float, float]:
    """The seconds of a wuti command, and the peak megabytes of the largest of its processes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "wuti", *map(str, arguments)], stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def give_text(collection: wuti.Collection) -> None:
    """Straight into the tables, and with each page's characters repeated until there are a million."""
    columns = "placed, typed, page_id, section_id, line, x0, y0, x1, y1, seal, clerical, regular, running, cursive"
    with collection.database.writing() as connection:
        while (lacking := 10**6 - connection.scalar(text("SELECT count(*) FROM characters"))) > 0:
            shift = connection.scalar(text("SELECT max(position) FROM characters"))
            copies = f"SELECT position + {shift}, {columns} FROM characters LIMIT {lacking}"
            connection.execute(text(f"INSERT INTO characters (position, {columns}) {copies}"))
        ids = connection.scalars(text("SELECT id FROM characters")).all()
        weights = 1 / (np.arange(len(ALPHABET)) + 3)
        texts = np.random.default_rng(0).choice(ALPHABET, len(ids), p=weights / weights.sum()).tolist()
        connection.exec_driver_sql("UPDATE characters SET text = ? WHERE id = ?", list(zip(texts, ids, strict=True)))
        connection.execute(text("UPDATE works SET calligrapher = 'hand ' || (id % 50)"))
        joined = (
            "SELECT group_concat(text, '') FROM characters JOIN pages ON pages.id = page_id WHERE work_id = works.id"
        )
        connection.execute(text(f"UPDATE works SET transcription = ({joined})"))


def time_questions(collection: wuti.Collection) -> None:
    common, rare = ALPHABET[0], ALPHABET[500]

    def search(*words: str, **conditions: str) -> object:
        found = collection.search(*words, **conditions)
        return found.works[:50], found.characters[:50]

    questions = {
        "status": collection.status,
        "a rare character": lambda: search(rare),
        "the commonest character": lambda: search(common),
        "the same, by script and hand": lambda: search(common, script="running", calligrapher="hand 7"),
        "a phrase of the two commonest": lambda: search(common + ALPHABET[1]),
        "works by script": lambda: search(script="cursive"),
    }
    for name, question in questions.items():
        print(f"{1000 * seconds(question):6.1f} ms  {name}")


def time_routes(folder: Path) -> None:
    common = ALPHABET[0]
    routes = (
        "works",
        "works?offset=9000",
        "review",
        f"works?text={common}",
        f"characters?text={common}&across_hands=1",
    )
    with served(folder) as api:
        for route in routes:
            print(f"{1000 * seconds(partial(requests.get, api + route)):6.1f} ms  GET /api/{route}")


def main(folder: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        make_pages(folder, scans := scratch / "scans", count)
        identify = seconds(python("-m", "wuti", "identify", "--json", scans / "small"), 1)
        small, small_peak = measured("add", "-C", scratch / "c", scans / "small")
        shutil.rmtree(scratch / "c")
        large, large_peak = measured("add", "-C", scratch / "c", scans)
        again, _ = measured("add", "-C", scratch / "c", scans)
        print(f"{identify / small:6.2f}  speed of add / identify, on {count // 10} pages")
        print(f"{large / small / 10:6.2f}  time a page of add, on {count} / on {count // 10} pages")
        print(f"{large_peak / small_peak:6.2f}  peak memory, likewise ({large_peak:.0f} MB / {small_peak:.0f} MB)")
        print(f"{again / large:6.2f}  time of adding again / of adding")
        with wuti.Collection(scratch / "c") as collection:
            give_text(collection)
            print(f"With {collection.status().works} works and a million characters:")
            time_questions(collection)
        time_routes(scratch / "c")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000)
