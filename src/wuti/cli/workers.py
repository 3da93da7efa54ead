"""Starts the worker processes before a command has loaded anything else."""

import os
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

from wuti.batch.pool import LONG_BATCH, WorkerPool
from wuti.io.folders import files_in


def pool_for(paths: Sequence[str], workers: int | None) -> WorkerPool:
    files = chain.from_iterable(files_in(Path(path)) if os.path.isdir(path) else [Path(path)] for path in paths)  # noqa: PTH112
    (pool := WorkerPool(workers)).expect(len([*islice(files, LONG_BATCH)]))
    return pool
