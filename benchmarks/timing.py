"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from statistics import median

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
Job = Callable[[], object]


def once(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds(job: Job, repeats: int = 3) -> float:
    return min(once(job) for _ in range(repeats))


def in_turns(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """Each job's median time. They take turns, so that a busy moment of the machine slows all alike."""
    times = [[once(job) for job in jobs.values()] for _ in range(rounds)]
    return dict(zip(jobs, map(median, zip(*times, strict=True)), strict=True))


def python(*arguments: object) -> Job:
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def command(*arguments: object) -> Job:
    return python("-m", "wuti", *arguments)


def measured(*arguments: object, output: Path | str = os.devnull) -> tuple[float, float]:
    """The seconds of a wuti command, and the peak megabytes of the largest of its processes."""
    # A child's peak starts from its parent's size, so a small process stands between.
    between = (
        "import resource as r, subprocess as s, sys; s.run(sys.argv[2:], stdout=open(sys.argv[1], 'wb'), check=True);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", between, output, sys.executable, "-m", "wuti", *map(str, arguments)]
    )
    return time.perf_counter() - start, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


@contextmanager
def served(collection: Path) -> Iterator[str]:
    arguments = [sys.executable, "-m", "wuti", "serve", "-C", collection, "--port", "0", "--json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"] + "api/"
        finally:
            process.terminate()
