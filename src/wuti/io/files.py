"""Naming and writing files safely."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def absolute(path: str | os.PathLike[str]) -> Path:
    """Without any `..`, but with links as the user named them."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def readable(name: str | os.PathLike[str]) -> str:
    """A file's name as valid text. Archives from old systems hold names that are not."""
    return os.fsencode(name).decode("utf-8", "replace")


def page_name(file: str, page: int) -> str:
    return f"{file}, page {page}" if page > 1 else file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the file's name only once it is whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{os.getpid()}-{threading.get_native_id()}-{file.name}")
    try:
        yield partial
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
