"""Measures `transcribe` on the pages of a corpus whose text is in pages/texts.csv.

    python benchmarks/alignment.py CORPUS

First, how many of each text's characters are placed. The corpus does not say which box is which character, so the
second test takes the pages with as many boxes as characters, pairs them in order, and removes the middle box.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import wuti
from wuti.document.scripts import SCRIPTS
from wuti.text.alignment import tokens

COLUMNS = ("pages", "characters", "placed", "boxes left after one is removed", "right", "wrong")


def measure(collection: wuti.Collection, work: int, text: str) -> list[int]:
    (page,), written = collection.pages(work), [character for character, _ in tokens(text)]
    with collection.editing() as edit:
        placed = edit.transcribe(work, text).laid
    boxes = [it.id for it in collection.layout(page.id).characters if it.role == "main"]
    if len(boxes) != len(written):
        return [1, len(written), placed, 0, 0, 0]
    truth = dict(zip(boxes, written, strict=True))
    with collection.editing() as edit:
        edit.delete([boxes[len(boxes) // 2]])
        edit.transcribe(work)
    hits = Counter(it.text == truth[it.id] for it in collection.layout(page.id).characters if it.text)
    return [1, len(written), placed, len(boxes) - 1, hits[True], hits[False]]


def main(pages: Path) -> None:
    with (pages / "texts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(pages / row["file"]).as_posix(): row for row in csv.DictReader(file)}
    counts = defaultdict(list)
    with TemporaryDirectory() as folder, wuti.Collection(folder) as collection:
        collection.add(rows)
        for page in collection.pages():
            row = rows[page.source]
            counts[row["script"]].append(measure(collection, page.work_id, row["text"]))
    counts["all"] = [page for its in counts.values() for page in its]
    print(f"| script | {' | '.join(COLUMNS)} |\n|{' --- |' * (len(COLUMNS) + 1)}")
    for script in (*SCRIPTS, "all"):
        print(f"| {script} | {' | '.join(str(sum(column)) for column in zip(*counts[script], strict=True))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1], "pages").resolve())
