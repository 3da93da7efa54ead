"""Made-up collections of any size."""

from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image
from sqlalchemy import text

import wuti

ALPHABET = [chr(code) for code in range(0x4E00, 0x4E00 + 6000)]


def make_pages(pictures: list[Path], out: Path, count: int) -> None:
    """Copies, each a little different, in ten folders. Every folder has the same pictures."""
    files = list(islice(cycle(pictures), count // 10))
    for volume in range(10):
        (out / str(volume)).mkdir(parents=True)
        for number, file in enumerate(files):
            with Image.open(file) as image:
                copy = image.convert("RGB").crop((volume, number // len(pictures), *image.size))
                copy.save(out / str(volume) / f"{number}.jpg", quality=90)


def give_text(collection: wuti.Collection, least_characters: int = 0) -> None:
    """With the frequencies of a real language, straight into the tables. Characters repeat to fill the count."""
    columns = "placed, typed, page_id, section_id, line, x0, y0, x1, y1, seal, clerical, regular, running, cursive"
    with collection.database.writing() as connection:
        while (lacking := least_characters - connection.scalar(text("SELECT count(*) FROM characters"))) > 0:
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
