"""Times a collection: `add` against `identify`, its memory as it grows, and searches at a million characters.

    python benchmarks/collection.py FOLDER [PAGES]

FOLDER's pictures are copied, each copy a little different, until there are PAGES of them (10,000 by default).
The texts that are searched are made up, with the frequencies of a real language.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import requests
from stock import ALPHABET, give_text, make_pages
from timing import measured, seconds, served

import wuti
from wuti.io.folders import files_in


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
        make_pages(list(files_in(folder)), scans := scratch / "scans", count)
        identify = measured("identify", "--json", scans / "0")[0]
        small, small_peak = measured("add", "-C", scratch / "c", scans / "0")
        shutil.rmtree(scratch / "c")
        large, large_peak = measured("add", "-C", scratch / "c", scans)
        again, _ = measured("add", "-C", scratch / "c", scans)
        print(f"{identify / small:6.2f}  speed of add / identify, on {count // 10} pages")
        print(f"{large / small / 10:6.2f}  time a page of add, on {count} / on {count // 10} pages")
        print(f"{large_peak / small_peak:6.2f}  peak memory, likewise ({large_peak:.0f} MB / {small_peak:.0f} MB)")
        print(f"{again / large:6.2f}  time of adding again / of adding")
        with wuti.Collection(scratch / "c") as collection:
            give_text(collection, 10**6)
            print(f"With {collection.status().works} works and a million characters:")
            time_questions(collection)
        time_routes(scratch / "c")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000)
