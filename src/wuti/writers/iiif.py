"""IIIF Presentation 3: a manifest a work, with its pictures, and a collection of them all."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

import wuti
from wuti.document.errors import CollectionError
from wuti.document.records import Layout
from wuti.document.results import Box
from wuti.io.iiif import is_address
from wuti.writers.folder import ExportFolder, page_stem
from wuti.writers.snapshot import Snapshot
from wuti.writers.xml import MACHINE_READ, SCRIPT_FACTS, WORK_FACTS, facts, listed, match_facts

_CONTEXT = {"@context": "http://iiif.io/api/presentation/3/context.json"}
_DIRECTIONS = ("right-to-left", "left-to-right", "top-to-bottom", "bottom-to-top")
_LICENCE = re.compile(r"https?://((?:creativecommons\.org/(?:licenses|publicdomain)|rightsstatements\.org/vocab)/\S+)")
_Json = dict[str, Any]


def write_iiif(snapshot: Snapshot, folder: ExportFolder, base_url: str, publish: Sequence[str]) -> None:
    if not is_address(base_url):
        raise CollectionError(f"the base URL must start with http:// or https://, unlike {base_url!r}")
    columns = set[str]().union(*(it.notes for it in snapshot.works()), *(it.notes for it in snapshot.pages()))
    if unknown := [name for name in publish if name not in columns]:
        known = ", ".join(sorted(columns)) or "none"
        raise CollectionError(f"there is no column {unknown[0]!r} to publish; the further columns are: {known}")
    base, members = quote(base_url.rstrip("/"), safe="%/:@[]~"), []
    for work in snapshot.works():
        canvases = []
        for layout in snapshot.layouts(work):
            picture = folder.picture(f"images/{page_stem(layout.page)}", snapshot.original(layout.page))
            canvases.append(_canvas(layout, base, picture, publish))
        name = f"work-{work.id}.json"
        members.append({"id": f"{base}/{name}", "type": "Manifest", "label": _words(work.title or f"Work {work.id}")})
        details = facts(work, f"{WORK_FACTS} {SCRIPT_FACTS} transcription") | {"software": f"wuti {wuti.__version__}"}
        manifest = {
            **_description(details, work.notes, publish),
            "viewingDirection": work.viewing_direction if work.viewing_direction in _DIRECTIONS else _DIRECTIONS[0],
            "items": canvases,
        }
        _write(folder, name, members[-1] | manifest)
    collection = {"id": f"{base}/collection.json", "type": "Collection", "label": _words(snapshot.name)}
    _write(folder, "collection.json", collection | {"items": members})


def _write(folder: ExportFolder, name: str, document: _Json) -> None:
    folder.write(name, json.dumps(_CONTEXT | document, ensure_ascii=False).encode(errors="replace"))


def _words(value: object) -> _Json:
    text = str(value)
    # Viewers take a value that starts so for HTML.
    return {"none": [f"<span>{html.escape(text)}</span>" if text.lstrip().startswith("<") else text]}


def _description(details: _Json, notes: dict[str, str], publish: Sequence[str]) -> _Json:
    """A catalog may hold prices and donors, so only its terms of use and the columns in `publish` are shown."""
    terms: _Json = {}
    shown = {name: note for name, note in notes.items() if name in publish}
    rights = notes.get("rights") or notes.get("license")
    if licence := _LICENCE.fullmatch(rights or ""):  # IIIF allows only these, and only with http.
        terms["rights"] = f"http://{licence[1]}"
    elif rights:
        shown["rights"] = rights
    if attribution := notes.get("attribution"):
        terms["requiredStatement"] = {"label": _words("Attribution"), "value": _words(attribution)}
    pairs = [*details.items(), *shown.items()]
    return terms | {"metadata": [{"label": _words(name), "value": _words(value)} for name, value in pairs]}


def _canvas(layout: Layout, base: str, picture: str | None, publish: Sequence[str]) -> _Json:
    page = layout.page
    id, size = f"{base}/canvas/{page.id}", {"width": page.width, "height": page.height}
    paintings = []
    if picture:
        kind = "image/png" if picture.endswith(".png") else "image/jpeg"
        body = {"id": f"{base}/{quote(picture)}", "type": "Image", "format": kind, **size}
        paintings = [
            {"id": f"{id}/picture", "type": "Annotation", "motivation": "painting", "body": body, "target": id}
        ]
    return {
        "id": id,
        "type": "Canvas",
        "label": _words(page.caption or page_stem(page).partition("-")[2] + f", {page.page}" * (page.page > 1)),
        **size,
        **_description(
            facts(page, f"{SCRIPT_FACTS} confidence model transcription") | match_facts(page), page.notes, publish
        ),
        "items": [{"id": f"{id}/paintings", "type": "AnnotationPage", "items": paintings}],
        "annotations": [{"id": f"{id}/annotations", "type": "AnnotationPage", "items": list(_annotations(layout, id))}],
    }


def _annotations(layout: Layout, canvas: str) -> Iterator[_Json]:
    """The characters in reading order, then the stamps."""

    def annotation(name: str, box: Box, text: str | None, tags: list[str | None], reading: str | None = None) -> _Json:
        x0, y0, x1, y1 = box
        bodies = [(text, "transcribing"), (reading, "describing"), *((tag, "tagging") for tag in tags)]
        return {
            "id": f"{canvas}/{name}",
            "type": "Annotation",
            # By default Mirador hides what is only supplementing.
            "motivation": ["supplementing", "commenting"] if text else "commenting" if reading else "tagging",
            "body": [
                {"type": "TextualBody", "format": "text/plain", "value": value, "purpose": purpose}
                for value, purpose in bodies
                if value
            ],
            "target": f"{canvas}#xywh={x0},{y0},{x1 - x0},{y1 - y0}",
        }

    for it in layout.characters:
        script = it.label or (it.script and f"{it.script} (predicted)")
        reading = it.reading and f"{it.reading} ({MACHINE_READ}, confidence {it.reading_confidence})"
        others = f"alternatives {listed(it.alternatives)}" if it.alternatives else None
        yield annotation(f"character/{it.id}", it.box, it.text, [script, it.subscript, it.role, others], reading)
    for stamp in layout.stamps:
        yield annotation(f"stamp/{stamp.id}", stamp.box, stamp.text, ["stamp"])
