"""The texts that a user gives, indexed once and shared by all workers."""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

import wuti
from wuti.document.arrays import Integers
from wuti.document.errors import ClusterError, TextError
from wuti.document.results import Match
from wuti.io.texts import KnownText, load_known_texts, text_files
from wuti.text.characters import plain_forms
from wuti.text.fingerprints import AS_GOOD
from wuti.text.library import Library

TextPaths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
log = logging.getLogger(__name__)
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


class Index(NamedTuple):
    library: Library
    titles: Titles


@dataclass(frozen=True)
class KnownTexts:
    index: Index | Path
    folder: Path | None = None
    """Where the index is stored. Only this is then sent to a worker."""

    def __reduce__(self) -> tuple[object, ...]:
        return KnownTexts, (self.folder or self.index, self.folder)

    @property
    def _opened(self) -> Index:
        """At first use, since an error while a task is unpickled would end a worker, or reach a scheduler."""
        return _mapped(self.index) if isinstance(self.index, Path) else self.index

    @property
    def library(self) -> Library:
        return self._opened.library

    @property
    def titles(self) -> Titles:
        return self._opened.titles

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
    except OSError as error:
        raise TextError(f"{error.filename}: {error.strerror}") from error
    if sum(size for _, size, _ in states) <= _MOST_SENT_BYTES:
        return KnownTexts(_indexed(files))
    from platformdirs import user_cache_path

    key = hashlib.sha256(json.dumps([wuti.__version__, states]).encode()).hexdigest()[:24]
    folder = user_cache_path("wuti") / "texts" / key
    with suppress(OSError):
        os.utime(folder)
    if os.path.exists(folder):  # noqa: PTH110  # Path.exists raises where the cache may not be entered.
        with suppress(ClusterError):
            return KnownTexts(_load(folder), folder)
        shutil.rmtree(folder, ignore_errors=True)
    index = _indexed(files)
    try:
        _store(index, folder)
        return KnownTexts(_load(folder), folder)
    except (OSError, ClusterError):
        # The cache is read-only or full. The index then travels with each page, which is only slower.
        log.info("the index of the texts cannot be kept in %s", folder.parent, exc_info=True)
        return KnownTexts(index)


def _indexed(files: Sequence[Path]) -> Index:
    texts = list(load_known_texts(files))
    if not (library := Library.of(plain_forms(text.text) for text in texts)).codes.any():
        raise TextError(f"{files[0]}: holds no Chinese text")
    return Index(library, Titles.of(texts))


def _store(index: Index, folder: Path) -> None:
    """Whole or not at all, and in place of the index that was used longest ago."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # Another run is tidying too.
        for old in sorted(folder.parent.iterdir(), key=lambda it: -it.stat().st_mtime)[_MOST_KEPT - 1 :]:
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as partial:
        for name, array in (vars(index.library) | vars(index.titles)).items():
            np.save(Path(partial, name), array)
        with suppress(OSError):  # Another run was quicker.
            Path(partial).rename(folder)


def _load(folder: Path) -> Index:
    try:
        library, titles = (
            [np.asarray(np.load(folder / f"{field.name}.npy", mmap_mode="r")) for field in fields(kind)]
            for kind in (Library, Titles)
        )
    except (OSError, ValueError, EOFError) as error:
        raise ClusterError(
            f"{folder}: a worker cannot read the index of the texts. Start again; a cluster must share this folder"
        ) from error
    return Index(Library(*library), Titles(*titles))


@lru_cache(maxsize=2)
def _mapped(folder: Path) -> Index:
    """A worker opens an index once, for all its pages."""
    return _load(folder)
