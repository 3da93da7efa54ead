"""The plain arrays of a model folder, in NumPy's .npz format."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from wuti.document.arrays import Floats
from wuti.document.errors import ModelError
from wuti.models.settings import SHIPPED


def save_arrays(folder: Path, stem: str, arrays: Mapping[str, Floats]) -> None:
    np.savez_compressed(folder / f"{stem}.npz", allow_pickle=False, **arrays)


def load_arrays(folder: Path | None, stem: str, *names: str) -> list[Floats]:
    file = (folder or SHIPPED) / f"{stem}.npz"
    try:
        with np.load(file, allow_pickle=False) as stored:
            return [stored[name] for name in names]
    except OSError as error:
        raise ModelError(f"{file}: {error.strerror}; `wuti train` writes this file") from error
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        raise ModelError(f"{file}: damaged") from error
