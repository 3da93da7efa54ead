"""The `characters/` part of a corpus: single characters in Parquet files."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from wuti.corpus.labels import parse_label
from wuti.document.errors import CorpusError
from wuti.document.scripts import Script


@dataclass(frozen=True)
class CorpusCharacter:
    image: bytes
    script: Script | None
    """None for print."""
    kind: str
    work: str
    calligrapher: str
    source: str
    character: str

    @property
    def hand(self) -> str:
        """The same for characters of one work or, where none is named, of one hand or font."""
        return f"{self.script}/{self.source}/{self.calligrapher}/{self.work}"

    def picture(self) -> Image.Image:
        try:
            (picture := Image.open(io.BytesIO(self.image))).load()
        except (OSError, TypeError) as error:
            raise CorpusError(f"an image in characters/ from {self.source!r} cannot be decoded") from error
        return picture


def load_characters(corpus: Path, folder: str = "characters") -> Iterator[CorpusCharacter]:
    files = sorted((corpus / folder).glob("[!.]*.parquet"))
    if not files:
        raise CorpusError(f"{corpus / folder}: no Parquet files of characters")
    for file in files:
        try:
            table = pq.read_table(file)
        except (pa.ArrowException, OSError) as error:
            raise CorpusError(f"{file}: not a readable Parquet file") from error
        if missing := {"image", "script"} - set(table.column_names):
            raise CorpusError(f"{file}: no column named {' or '.join(sorted(missing))}")
        for number, row in enumerate(table.to_pylist(), start=1):
            script = parse_label(str(row["script"]), f"{file}, row {number}")
            notes = (str(row.get(name) or "") for name in ("kind", "work", "calligrapher", "source", "character"))
            yield CorpusCharacter(row["image"], script, *notes)
