"""Works and their pages as five tables."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import fields
from pathlib import PureWindowsPath
from typing import Any, get_args

from wuti.document.records import Stamp, StoredCharacter, StoredPage, StoredSection, Work
from wuti.document.scripts import SCRIPTS
from wuti.io.iiif import is_address
from wuti.writers.folder import ExportFolder
from wuti.writers.snapshot import Snapshot
from wuti.writers.tables import Row, table_writer
from wuti.writers.xml import listed, match_facts

_SCORE_COLUMNS = tuple(f"score_{script}" for script in SCRIPTS)


def write_tables(snapshot: Snapshot, folder: ExportFolder, suffix: str) -> None:
    shapes = {
        "works": _Shape(Work, (work.notes for work in snapshot.works())),
        "pages": _Shape(StoredPage, (page.notes for page in snapshot.pages())),
        "sections": _Shape(StoredSection),
        "characters": _Shape(StoredCharacter),
        "stamps": _Shape(Stamp),
    }
    with ExitStack() as stack:
        write = {
            name: stack.enter_context(table_writer(stack.enter_context(folder.writing(name + suffix)), shape.columns))
            for name, shape in shapes.items()
        }
        for work in snapshot.works():
            write["works"](shapes["works"].rows([work]))
            for layout in snapshot.layouts(work):
                for name, records in (vars(layout) | {"page": [layout.page]}).items():
                    table = "pages" if name == "page" else name
                    write[table](shapes[table].rows(records))


def _portable(source: str) -> str:
    """An address, or a path within the collection. Of a file elsewhere, only the name."""
    path = PureWindowsPath(source)  # It understands the paths of every system.
    return path.name if (path.anchor or ".." in path.parts) and not is_address(source) else source


class _Shape:
    """A record's fields as columns, with boxes, scores and notes spread over several."""

    def __init__(self, record: type, notes: Iterable[Mapping[str, str]] = ()) -> None:
        kinds: dict[str, Any] = {field.name: field.type for field in fields(record)}
        self._spread = [name for name in ("box", "scores", "suggestions", "match") if kinds.pop(name, None)]
        kinds.pop("notes", None)
        self._plain = list(kinds)
        self.columns: dict[str, type] = {name: next(iter(get_args(kind)), kind) for name, kind in kinds.items()}
        spread = {
            "box": (("x0", "y0", "x1", "y1"), int),
            "scores": (_SCORE_COLUMNS, float),
            "suggestions": (("suggestions", "alternatives"), str),
            "match": (("match_title", "match_author"), str),
        }
        for name in self._spread:
            self.columns |= dict.fromkeys(*spread[name])
        self._notes = list(dict.fromkeys(name for note in notes for name in note))
        for name in self._notes:
            while name.casefold() in map(str.casefold, self.columns):
                name = f"note_{name}"
            self.columns[name] = str

    def rows(self, records: Iterable[Any]) -> Iterator[Row]:
        for record in records:
            values = vars(record)
            row = [_portable(values[name]) if name == "source" else values[name] for name in self._plain]
            if "box" in self._spread:
                row += values["box"]
            if "scores" in self._spread:
                row += (values["scores"] or dict.fromkeys(SCRIPTS)).values()
            if "suggestions" in self._spread:
                row.append("".join(text for text, _ in values["suggestions"] or ()) or None)
                row.append(listed(record.alternatives) or None)
            if "match" in self._spread:
                row += map(match_facts(record).get, ("match_title", "match_author"))
            yield row + [values["notes"].get(name) for name in self._notes]
