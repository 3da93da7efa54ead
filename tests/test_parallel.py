"""Many pages on threads and worker processes."""

import os
import subprocess
import sys
import time

import pytest

from wuti.batch import pool
from wuti.batch.parallel import WORKER_DIED, Failure
from wuti.batch.pool import LONG_BATCH, WorkerPool
from wuti.batch.processes import Processes
from wuti.document.errors import ImageError


def where(page):
    time.sleep(0.005)
    if page == 7:
        raise ImageError("unreadable")
    return page, os.getpid()


def die_in_a_worker(page):
    number, parent = page
    time.sleep(0.005)
    return number if os.getpid() == parent else os._exit(1)


def test_workers_join_a_long_batch_in_order_and_end_with_it():
    outcomes = []
    for page, outcome in WorkerPool(2).for_each(where, iter(range(10**5))):
        outcomes.append((page, outcome))
        if page > 7 and outcome[1] != os.getpid():
            break
    assert outcomes.pop(7) == (7, Failure("unreadable"))
    assert all(page == outcome[0] for page, outcome in outcomes)
    assert LONG_BATCH // 2 < len(outcomes) < 10**5 - 1
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(outcomes[-1][1][1], 0)


def test_a_worker_that_dies_loses_no_page(monkeypatch):
    monkeypatch.setattr(pool, "_load_libraries", os.getpid)
    pages = [(number, os.getpid()) for number in range(400)]
    assert [outcome for _, outcome in WorkerPool(2).for_each(die_in_a_worker, pages)] == list(range(400))


def test_without_a_python_to_start_the_threads_do_it_all(monkeypatch):
    monkeypatch.setattr("sys.executable", "/nowhere/python")
    assert [outcome for _, outcome in WorkerPool(2).for_each(abs, range(-LONG_BATCH, 0))] == [*range(LONG_BATCH, 0, -1)]


def test_no_workers_is_wrong():
    with pytest.raises(ValueError, match="at least 1"):
        WorkerPool(0)


@pytest.mark.parametrize(("start", "elsewhere"), [("print('hello', end='')", True), ("import os; os._exit(1)", False)])
def test_what_happens_as_python_starts_costs_no_job(tmp_path, monkeypatch, start, elsewhere):
    (tmp_path / "sitecustomize.py").write_text(start)
    monkeypatch.syspath_prepend(tmp_path)
    with Processes(1) as workers:
        assert (workers.submit(os.getpid).result() != os.getpid()) == elsewhere


def test_a_batch_that_is_left_unfinished_lets_python_end():
    program = "from wuti.batch.pool import *; batch = WorkerPool(2).for_each(abs, range(999)); next(batch)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_dead_worker_costs_only_the_job_that_kills_it(tmp_path):
    mark = str(tmp_path / "mark")
    die_once = f"import os\nif not os.path.exists({mark!r}): os.mkdir({mark!r}); os._exit(1)"
    with Processes(2) as workers:
        futures = [workers.submit(exec, die_once), workers.submit(os._exit, 1), workers.submit(abs, -3)]
        assert [future.result() for future in futures] == [None, WORKER_DIED, 3]


def test_a_worker_may_print_and_raise():
    with Processes(1) as workers:
        assert workers.submit(os.write, 1, b"noise").result() == 5
        with pytest.raises(ValueError, match="literal"):
            workers.submit(int, "x").result()
        assert workers.submit(len, bytes(10**7)).result() == 10**7
