"""Reads known texts: plain text, JSON Lines with `title`, `author` and `text`, or a folder of such files."""

import gzip
import json
import lzma
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from wuti.document.errors import TextError
from wuti.io.files import readable
from wuti.io.folders import natural_key
from wuti.io.tables import load_text

MOST_CHARACTERS = 50_000_000
_PLAIN, _JSON_LINES = (".txt", ".md", ".text"), (".jsonl", ".ndjson", ".jsonl.xz", ".jsonl.gz")


class KnownText(NamedTuple):
    title: str
    author: str
    text: str
    collection: str = ""


def text_files(paths: Iterable[Path]) -> Iterator[Path]:
    """The files themselves, and those in folders that are named as texts are."""
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises where the name is too long.
            raise TextError(f"{path}: No such file or folder; a known text must be in a file, such as poem.txt")
        if not path.is_dir():
            yield path
            continue
        inside = (file for file in path.rglob("[!.]*") if file.name.lower().endswith(_PLAIN + _JSON_LINES))
        if not (files := sorted(filter(Path.is_file, inside), key=lambda file: natural_key(str(file)))):
            raise TextError(f"{path}: holds no .txt or .jsonl file")
        yield from files


def load_known_texts(files: Iterable[Path]) -> Iterator[KnownText]:
    count = 0
    for file in files:
        is_json = file.name.lower().endswith((*_JSON_LINES, ".json", ".xz", ".gz"))
        for text in _json_lines(file) if is_json else [_plain(file)]:
            if (count := count + 1 + sum(map(len, text))) > MOST_CHARACTERS:
                raise TextError(f"{file}: the texts are over the limit of {MOST_CHARACTERS:,} characters")
            yield text


def _plain(file: Path) -> KnownText:
    return KnownText(readable(file.stem), "", load_text(file, advice="save it as UTF-8"))


def _json_lines(file: Path) -> Iterator[KnownText]:
    opener, number = {".xz": lzma.open, ".gz": gzip.open}.get(file.suffix.lower(), open), 0
    try:
        with opener(file, "rt", encoding="utf-8-sig") as lines:  # type: ignore[operator]
            for number, line in enumerate(iter(lambda: lines.readline(MOST_CHARACTERS), ""), start=1):
                if line.strip():
                    yield _known_text(json.loads(line), f"{file}, line {number}")
    except UnicodeError as error:
        raise TextError(f"{file}: not in UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise TextError(f"{file}, line {number}: not JSON; each line must be one whole object") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise TextError(f"{file}: {getattr(error, 'strerror', None) or f'damaged ({error})'}") from error


def _known_text(row: object, place: str) -> KnownText:
    fields = {name.lower(): value for name, value in row.items()} if isinstance(row, dict) else {}
    if not isinstance(fields.get("text"), str):
        raise TextError(f'{place}: expected an object whose "text" is a string')
    return KnownText(*(str(fields.get(name) or "").strip() for name in KnownText._fields))
