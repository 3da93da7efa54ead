"""The texts that a user gives, indexed once and shared by all workers."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

import wuti
from wuti.document.arrays import Integers
from wuti.document.errors import ClusterError, TextError
from wuti.document.results import Match
from wuti.io.texts import KnownText, load_known_texts, text_files
from wuti.text.fingerprints import AS_GOOD
from wuti.text.library import Library

TextPaths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_MOST_SENT_BYTES = 100_000
"""Texts up to this size are indexed afresh, and travel with each page. Larger ones are kept in the user's cache."""
_MOST_KEPT = 4
_FEWEST_RUNS, _SHARE, _PLENTY = 5, 0.45, 60
"""A text is named if it has so many of a page's runs of three characters, and they are this share, or are plenty."""


@dataclass(frozen=True)
class Titles:
    """Each text's title and author, as one array that needs no parsing until a text is named."""

    lines: Integers
    ends: Integers

    @classmethod
    def of(cls, texts: Iterable[KnownText]) -> Self:
        lines = [json.dumps(text[:2], ensure_ascii=False).encode(errors="replace") for text in texts]
        return cls(np.frombuffer(b"".join(lines), np.uint8), np.cumsum([0, *map(len, lines)]))

    def __getitem__(self, number: int) -> Match | None:
        title, author = json.loads(self.lines[self.ends[number] : self.ends[number + 1]].tobytes())
        return Match(title, author or None) if title else None


@dataclass(frozen=True)
class KnownTexts:
    library: Library
    titles: Titles
    folder: Path | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return (_mapped, (self.folder,)) if self.folder else (KnownTexts, (self.library, self.titles))

    def title(self, codes: Integers) -> Match | None:
        """The text that these folded characters are part of."""
        if len(codes) < 3:
            return None
        votes, lengths = self.library.shared_runs(codes), np.diff(self.library.starts) - 1
        needed = np.maximum(
            np.clip(lengths[: len(votes)] - 2, 1, _FEWEST_RUNS), min(_SHARE * (len(codes) - 2), _PLENTY)
        )
        rivals = np.flatnonzero((votes >= needed) & (votes >= AS_GOOD * votes.max())).tolist()
        named = [(obscurity(match.title, lengths[it]), match) for it in rivals if (match := self.titles[it])]
        return min(named, key=lambda pair: pair[0])[1] if named else None


def obscurity(title: str, length: int) -> int:
    """The lowest is named: 千字文 before 趙佶瘦金書千字文, and a poem before its anthology."""
    return int(length) * len(title) ** 2


def load_texts(paths: TextPaths | None) -> KnownTexts | None:
    given = [paths] if isinstance(paths, str | os.PathLike) else paths or []
    if not (files := list(text_files(map(Path, given)))):
        return None
    try:
        states = [(str(file.resolve()), (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
        if sum(size for _, size, _ in states) <= _MOST_SENT_BYTES:
            return _indexed(files)
        from platformdirs import user_cache_path

        key = hashlib.sha256(json.dumps([wuti.__version__, states]).encode()).hexdigest()[:24]
        if not (folder := user_cache_path("wuti") / "texts" / key).exists():
            _store(_indexed(files), folder)
        with suppress(OSError):
            folder.touch()
    except OSError as error:
        raise TextError(f"{error.filename}: {error.strerror}") from error
    return _mapped(folder)


def _indexed(files: Sequence[Path]) -> KnownTexts:
    texts = list(load_known_texts(files))
    if not (library := Library.of(text.text for text in texts)).codes.any():
        raise TextError(f"{files[0]}: holds no Chinese text")
    return KnownTexts(library, Titles.of(texts))


def _store(texts: KnownTexts, folder: Path) -> None:
    """Whole or not at all, and in place of the index that was used longest ago."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.parent.iterdir(), key=lambda it: -it.stat().st_mtime)[_MOST_KEPT - 1 :]:
        shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as partial:
        for name, array in (vars(texts.library) | vars(texts.titles)).items():
            np.save(Path(partial, name), array)
        with suppress(OSError):  # Another run was quicker.
            Path(partial).rename(folder)


@lru_cache(maxsize=2)
def _mapped(folder: Path) -> KnownTexts:
    try:
        library, titles = (
            [np.asarray(np.load(folder / f"{field.name}.npy", mmap_mode="r")) for field in fields(kind)]
            for kind in (Library, Titles)
        )
    except (OSError, ValueError, EOFError) as error:
        raise ClusterError(
            f"{folder}: the index of the texts cannot be read. Delete it if it is damaged; a cluster must share it"
        ) from error
    return KnownTexts(Library(*library), Titles(*titles), folder)
