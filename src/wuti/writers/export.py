"""Chooses the writer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wuti.document.errors import CollectionError
from wuti.document.methods import LOCAL_SERVER, Format
from wuti.document.records import Failed
from wuti.writers.alto import alto_document
from wuti.writers.corpus import write_corpus
from wuti.writers.flat import write_tables
from wuti.writers.folder import ExportFolder
from wuti.writers.iiif import write_iiif
from wuti.writers.page_xml import page_document
from wuti.writers.snapshot import Snapshot
from wuti.writers.xml import write_documents


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    failed: list[Failed]
    """Pages whose pictures were needed, and could not be read."""


def export(
    snapshot: Snapshot,
    format: Format,
    out: Path,
    base_url: str = LOCAL_SERVER,
    publish: Sequence[str] = (),
    *,
    inputs: Sequence[str] = (),
    whole: bool = True,
) -> Exported:
    """It takes the place of an earlier export of the same `inputs`. Unless it is `whole`, it removes none of that."""
    if publish and format != Format.IIIF:
        raise CollectionError(f"columns to publish can be named only for iiif, not for {format}")
    folder = ExportFolder(out, format, inputs)
    match format:
        case Format.CSV | Format.PARQUET:
            write_tables(snapshot, folder, f".{format}")
        case Format.PAGE | Format.ALTO:
            write_documents(snapshot, folder, page_document if format == Format.PAGE else alto_document)
        case Format.IIIF:
            write_iiif(snapshot, folder, base_url, publish)
        case Format.CORPUS:
            write_corpus(snapshot, folder)
    if whole:
        folder.finish()
    return Exported([out / name for name in folder.written], folder.failed)
