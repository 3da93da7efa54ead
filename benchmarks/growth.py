"""Times the commands, the Python calls and the HTTP routes on a collection, and on one of ten times the size.

    python benchmarks/growth.py FOLDER [PAGES]

The smaller has PAGES altered copies of some of FOLDER's pictures (100 by default). A tenth of its pages are one work,
on which the edits are made. A ratio well above 10 marks something that grows faster than its job.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import requests
from stock import ALPHABET, give_text, make_pages
from timing import Job, command, once, served

import wuti
from wuti.document.arrays import evenly
from wuti.document.methods import Format

Timed = Iterator[tuple[str, Job]]
TEXT = "".join(ALPHABET[:20])


def write_catalog(file: Path, scans: Path) -> None:
    rows = [f"{scans / '0'},album,hand 0,regular"]
    rows += [f"{it},leaf {n},hand {n % 20},running" for n, it in enumerate(sorted(scans.glob("[1-9]/*")))]
    file.write_text("\n".join(["file,work,calligrapher,script", *rows]), encoding="utf-8")


def on_files(scans: Path, out: Path) -> Timed:
    some = scans / "0"
    yield "identify", command("identify", scans)
    yield "identify --json --work", command("identify", "--json", "--work", scans)
    yield "identify --annotate", command("identify", "--annotate", out / "boxes", some)
    yield "identify --explain", command("identify", "--json", "--explain", "--annotate", out / "boxes", some)
    for method in ("strokes", "structure"):
        yield f"identify --method {method}", command("identify", "--json", "--method", method, some)
        yield f"features --method {method}", command("features", "--method", method, "--out", out / "f.parquet", some)
    yield "attribute", command("attribute", some)
    yield "compare", command("compare", some / "1.jpg", some / "2.jpg", "--out", out / "pair.png")
    yield "wuti.identify", partial(wuti.identify, scans)
    yield "wuti.attribute", partial(wuti.attribute, some)


def commands(folder: Path, scans: Path, out: Path) -> Timed:
    def within(name: str, *arguments: object) -> tuple[str, Job]:
        first, *rest = name.partition(",")[0].split()
        return name, command(first, "-C", folder, *rest, *arguments)

    page = scans / "0" / "1.jpg"
    write_catalog(out / "catalog.csv", scans)
    yield within("add", scans)
    yield within("add, again", scans)
    yield within("add --catalog", out / "catalog.csv")
    with wuti.Collection(folder) as collection:
        give_text(collection)
        album = collection.search(title="album").works[0]
        first_page = collection.pages(album.id)[0].id
    yield within("status --check")
    yield within("search --json", ALPHABET[0])
    yield within("search --sheet", out / "sheet.png", ALPHABET[0])
    yield within("show", album.id)
    yield within("similar, the first time", page)
    yield within("similar", page)
    yield within("similar --characters", page)
    yield within("attribute, in the collection", page)
    yield within("cluster --out", out / "tree.svg")
    yield within("compose --out", out / "text.png", TEXT[:5])
    for format in Format:
        yield within(f"export --format {format}", "--out", out / format)
    yield within("evaluate")
    yield within("read", album.id)
    yield within("transcribe --inscriptions", album.id, album.transcription)
    yield within("label --work", album.id, "--script", "clerical")
    yield within("label --page", first_page, "--script", "seal")
    yield within("reanalyse", album.id)
    yield within("remove --work", album.id)
    yield within("undo")
    yield within("history")


def calls(folder: Path, scans: Path) -> Timed:
    page = scans / "0" / "1.jpg"
    with wuti.Collection(folder) as collection:
        collection.hands()
        yield "Collection.status", collection.status
        yield "Collection.works", lambda: list(collection.works())
        yield "Collection.pages", collection.pages
        yield "Collection.search", lambda: list(collection.search(ALPHABET[0]).characters)
        yield "Collection.to_review", lambda: list(collection.to_review())
        yield "Collection.similar", partial(collection.similar, page)
        yield "Collection.attribute", partial(collection.attribute, page)
        yield "Collection.cluster", collection.cluster
        yield "Collection.compose", partial(collection.compose, TEXT)


def routes(folder: Path, scans: Path) -> Timed:
    content = (scans / "0" / "1.jpg").read_bytes()
    with served(folder) as api, requests.Session() as session:

        def ask(method: str, route: str, **options: object) -> tuple[str, Job]:
            def request() -> None:
                (answer := session.request(method, api + route, **options)).raise_for_status()
                job = answer.status_code == 202 and f"{api}jobs/{answer.json()['id']}"
                while job and not session.get(job).json()["finished"]:
                    time.sleep(0.02)

            return f"{method} /api/{route}", request

        work = session.get(api + "works?title=album").json()["items"][0]
        page = session.get(f"{api}works/{work['id']}").json()["pages"][1]
        for route in ("status", "works", "review", f"characters?text={ALPHABET[0]}", "history", "hands/clusters"):
            yield ask("GET", route)
        for route in (f"works/{work['id']}", *(f"pages/{page['id']}{it}" for it in ("", "/thumbnail", "/tiles/0/0/0"))):
            yield ask("GET", route)
        for route in ("identify", "hands/neighbours", "hands/attribution"):
            yield ask("POST", route, files={"file": content}, data={"in_collection": True})
        yield ask("POST", "hands/comparison", files={"a": content, "b": content})
        yield ask("POST", "hands/composition", json={"text": TEXT})
        yield ask("PATCH", f"works/{work['id']}", json={"revision": work["revision"], "dynasty": "Tang"})
        change = {"action": "draw", "box": [1, 1, 40, 40]}
        yield ask("POST", f"pages/{page['id']}/edits", json={"revision": page["revision"], "change": change})
        yield ask("POST", "exports", json={"format": "csv"})
        yield ask("POST", "uploads", files=[("files", (it.name, it.read_bytes())) for it in (scans / "1").iterdir()])


def times(pictures: list[Path], count: int) -> list[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        out, folder, scans = Path(name), Path(name, "collection"), Path(name, "scans")
        make_pages(pictures, scans, count)
        parts = (on_files(scans, out), commands(folder, scans, out), calls(folder, scans), routes(folder, scans))
        return [(name, once(job)) for part in parts for name, job in part]


if __name__ == "__main__":
    pages = int(sys.argv[2]) if len(sys.argv) > 2 else 100
    written = [Path(page.source) for page in wuti.identify(sys.argv[1]) if len(page.characters) > 5]
    pictures = [written[index] for index in evenly(len(written), pages // 10)]
    small, large = (times(pictures, count) for count in (pages, 10 * pages))
    print(f"seconds on {pages} pages, on {10 * pages}, and their ratio")
    for (name, usual), (_, tenfold) in zip(small, large, strict=True):
        print(f"{usual:7.3f} {tenfold:7.3f} {tenfold / usual:5.1f}  {name}")
