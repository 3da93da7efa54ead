"""The layout that `wuti train` and `wuti study` read, from people's labels only."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack

import cv2
import numpy as np

from wuti.corpus.labels import Split
from wuti.document.arrays import Pixels
from wuti.document.errors import CollectionError
from wuti.document.records import Layout, StoredCharacter, Work
from wuti.document.results import Role
from wuti.document.scripts import NONE
from wuti.io.ink import cut_patches
from wuti.io.scaling import resize
from wuti.stages.deskew import page_with_boxes
from wuti.text.characters import MARKS
from wuti.text.spelling import Label, parse_script, second_script
from wuti.writers.folder import ExportFolder, page_stem
from wuti.writers.snapshot import Snapshot
from wuti.writers.tables import Row, Writer, table_writer

_DEV_SHARE, _LARGEST_CROP = 0.15, 192
_PAGE_COLUMNS = dict.fromkeys(
    ("file", "split", "scored", "script", "also", "work", "calligrapher", "count", "boxes"), str
)
_CHARACTER_COLUMNS = {"image": bytes} | dict.fromkeys(
    ("script", "kind", "work", "calligrapher", "character", "source"), str
)


def write_corpus(snapshot: Snapshot, folder: ExportFolder) -> None:
    scripts = {page.work_id: page.label for page in snapshot.pages() if page.label}
    if not scripts:
        raise CollectionError("no page has a script that a person gave: use `wuti label` or a catalog first")
    splits, scored = _splits([work for work in snapshot.works() if work.id in scripts], scripts), set()
    with ExitStack() as stack:

        def open_table(name: str, columns: Mapping[str, type]) -> Writer:
            return stack.enter_context(table_writer(stack.enter_context(folder.writing(name)), columns))

        write_pages, write_characters = open_table("pages/pages.csv", _PAGE_COLUMNS), dict[str, Writer]()
        for work in snapshot.works():
            split = splits.get(_name(work).casefold(), Split.TRAIN)
            for layout in snapshot.layouts(work):
                page, source = layout.page, snapshot.original(layout.page)
                if page.label:
                    if not (picture := folder.picture(f"pages/{split}/{page_stem(page)}", source)):
                        continue
                    counts = split == Split.DEV and work.id not in scored
                    scored.add(work.id)
                    label = [page.label, _also(work, layout), _name(work), work.calligrapher]
                    write_pages([[picture.removeprefix("pages/"), split, int(counts), *label, *_boxes(layout, folder)]])
                taught = [it for it in layout.characters if it.label not in (None, NONE)]
                if split == Split.TRAIN and taught and not source.fault:
                    for script, row in _character_rows(source.decode(), page.rotation, taught, work):
                        if script not in write_characters:
                            write_characters[script] = open_table(f"characters/{script}.parquet", _CHARACTER_COLUMNS)
                        write_characters[script]([row])


def _name(work: Work) -> str:
    """Works of one title count as one, since copies of a work would flatter a model as the work itself does."""
    return work.title or f"work {work.id}"


def _note(name: str, *notes: dict[str, str]) -> str:
    return next((value for note in notes for key, value in note.items() if key.casefold() == name), "").casefold()


def _splits(works: Sequence[Work], scripts: dict[int, str]) -> dict[str, Split]:
    """By a hash of the title, so that works keep their split as the collection grows. A note `split` overrides it."""
    draws: dict[str, dict[str, float]] = defaultdict(dict)
    for work in works:
        name = _name(work).casefold()
        draws[scripts[work.id]][name] = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) / 2**32
    splits: dict[str, Split] = {}
    for draw in draws.values():
        # Where a script has two works, each split gets one.
        count = min(max(1, sum(it < _DEV_SHARE for it in draw.values())), len(draw) - 1)
        splits |= {
            name: Split.DEV if rank < count else Split.TRAIN
            for rank, name in enumerate(sorted(draw, key=draw.__getitem__))
        }
    chosen = {_name(work).casefold(): _note("split", work.notes) for work in works}
    return splits | {name: Split(split) for name, split in chosen.items() if split in tuple(Split)}


def _also(work: Work, layout: Layout) -> str | None:
    noted = parse_script(_note("also", layout.page.notes, work.notes)) or Label()
    return noted.script or second_script(Label(layout.page.label, layout.page.subscript))


def _boxes(layout: Layout, folder: ExportFolder) -> Row:
    """The count and the file of boxes, where a person placed every one. A model is not measured against itself."""
    main = [character for character in layout.characters if character.role == Role.MAIN]
    if not (main and all(character.placed for character in main)):
        return None, None
    name = f"boxes/{page_stem(layout.page)}.json"
    folder.write(f"pages/{name}", json.dumps({"boxes": [character.box for character in main]}).encode())
    return len(main), name


def _character_rows(
    picture: Pixels, rotation: int, characters: Sequence[StoredCharacter], work: Work
) -> Iterator[tuple[str, Row]]:
    page = page_with_boxes(picture, np.array([character.box for character in characters]), rotation)
    patches = cut_patches(page.deskewed, page.deskewed_boxes)
    for it, patch in zip(characters, patches, strict=True):
        if patch.size and it.label:
            image = cv2.imencode(".png", resize(patch, min(1, _LARGEST_CROP / max(patch.shape))))[1].tobytes()
            text = "" if not it.text or it.text in MARKS else it.text
            yield it.label, [image, it.label, "original", _name(work), it.calligrapher or "", text, "collection"]
