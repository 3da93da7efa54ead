"""Which works a model has seen, so that it is never scored on them."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from wuti.corpus.pages import CorpusPage
from wuti.models.arrays import load_arrays, save_arrays


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:7])


def name_digest(work: str) -> int:
    return _digest(work.casefold().encode())


def _marks(page: CorpusPage) -> set[int]:
    """A page is known again by its bytes, or by its work's name. Digests give neither away."""
    return {_digest(page.file.read_bytes()), name_digest(page.work)}


def record_seen(pages: Sequence[CorpusPage], other_works: Iterable[str], folder: Path) -> None:
    marks = {mark for page in pages for mark in _marks(page)} | set(map(name_digest, other_works))
    save_arrays(folder, "seen", {"digests": np.array(sorted(marks), np.int64)})


def seen_works(pages: Sequence[CorpusPage], folder: Path | None, also: Sequence[CorpusPage] = ()) -> set[str]:
    """The works of `pages` that the model has seen, or that share a page with `also`."""
    seen = set(load_arrays(folder, "seen", "digests")[0].tolist()).union(*map(_marks, also))
    return {page.work for page in pages if _marks(page) & seen}
