"""Starts the helper processes before a command has loaded anything else."""

import os
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from wuti.images.folders import files_in
from wuti.pipeline.helpers import LONG_BATCH, Helpers


def helpers_for(paths: Sequence[str], workers: int | None) -> Helpers:
    files = chain.from_iterable(files_in(Path(path)) if os.path.isdir(path) else [Path(path)] for path in paths)  # noqa: PTH112
    (helpers := Helpers(workers)).expect(len([*islice(files, LONG_BATCH)]))
    return helpers
