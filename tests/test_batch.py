"""Many pages on threads, worker processes and other executors."""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from itertools import count, islice

import psutil
import pytest

import drawn
import wuti
from wuti.batch import Failure, run_batch
from wuti.batch.cluster import connect
from wuti.batch.runner import WORKER_DIED
from wuti.document.errors import ClusterError, ImageError

EXECUTORS = {
    "own": nullcontext,
    "threads": lambda: ThreadPoolExecutor(2),
    "spawn": lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
}
DEADLY = """
import os, sys
def die(event, arguments):
    if event == "open" and str(arguments[0]).endswith("2.png") and "onnxruntime" in sys.modules:
        if "--process-name" in sys.orig_argv or "--multiprocessing-fork" in sys.orig_argv:
            os._exit(1)
sys.addaudithook(die)
"""
"""As a sitecustomize module, it kills any worker that opens 2.png."""


def where(number):
    logging.getLogger("wuti.test").info("item %d", number)
    if number == 3:
        raise ImageError("unreadable")
    return number, os.getpid()


def die_at(number):
    return os._exit(1) if number in (2, 30) else number


def pids(workers):
    return {outcome[1] for _, outcome in run_batch(where, [1, 2], workers)}


def python(program, folder, **options):
    (folder / "program.py").write_text(program)
    return subprocess.Popen([sys.executable, folder / "program.py"], stdout=-1, stderr=-1, text=True, **options)


@pytest.mark.parametrize("kind", EXECUTORS)
def test_an_endless_batch_comes_in_order_with_its_log(kind, caplog):
    caplog.set_level(logging.INFO, "wuti")
    with EXECUTORS[kind]() as executor:
        batch = run_batch(where, items := count(), 2, executor=executor)
        outcomes = list(islice(batch, 40))
        batch.close()
    assert next(items) <= 40 + 16
    assert outcomes.pop(3) == (3, Failure("unreadable"))
    assert [(item, outcome[0]) for item, outcome in outcomes] == [(it, it) for it in range(40) if it != 3]
    assert all(caplog.messages.count(f"item {number}") == 1 for number in range(40))
    assert {pid for _, (_, pid) in outcomes if psutil.pid_exists(pid)} == (
        {os.getpid()} if kind == "threads" else set()
    )


@pytest.mark.parametrize("kind", ["own", "spawn"])
def test_a_dead_worker_costs_only_the_item_that_kills_it(kind):
    with EXECUTORS[kind]() as executor:
        outcomes = dict(run_batch(die_at, range(32), 2, executor=executor))
    assert outcomes == {it: WORKER_DIED if it in (2, 30) else it for it in range(32)}


@pytest.mark.parametrize("workers", [1, 2])
def test_a_page_that_kills_its_worker_is_one_error(run, tmp_path, workers):
    (tmp_path / "sitecustomize.py").write_text(DEADLY)
    deadly = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    scans = drawn.leaves(tmp_path / "scans", "regular", 3)
    done = run("identify", scans, "--json", "--workers", workers, env=deadly)
    assert [page.get("error") for page in done.results] == [None, WORKER_DIED.cause, None]
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    (added,) = run("add", "-C", tmp_path / "c", scans, "--json", "--workers", workers, env=deadly).results
    assert (added["added"], [it["error"] for it in added["failed"]]) == (2, [WORKER_DIED.cause])


def test_one_worker_or_one_item_starts_no_process():
    assert pids(1) == {os.getpid()}
    assert list(run_batch(where, [1], 2)) == [(1, (1, os.getpid()))]
    with pytest.raises(ValueError, match="at least 1"):
        run_batch(where, [], 0)


def test_in_another_pools_worker_threads_do_it_all():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(pids, [2]) == {pool.apply(os.getpid)}


def test_dasks_own_executor_gives_the_same_pages(cluster_extra, tmp_path):
    from distributed import Client

    scans = drawn.leaves(tmp_path, "regular", 2)
    with Client(n_workers=1, host="127.0.0.1", dashboard_address=None, processes=True) as client:
        there = wuti.identify(scans, executor=client.get_executor())
    assert [page.to_dict() for page in there] == [page.to_dict() for page in wuti.identify(scans, workers=1)]


def test_a_cluster_outlives_a_deadly_item_and_never_leaves_one_waiting(cluster_extra, monkeypatch):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"allowed_failures": 0}}
    with LocalCluster(n_workers=1, **options) as cluster, connect(cluster.scheduler_address) as (executor, _):
        assert list(run_batch(os._exit, [1], executor=executor)) == [(1, WORKER_DIED)]
        assert list(run_batch(abs, [-1], executor=executor)) == [(-1, 1)]

        async def lose_the_scheduler(client, *_, **__):
            await client.close(timeout=5)
            raise OSError

        monkeypatch.setattr(Client, "_gather", lose_the_scheduler)
        with pytest.raises(ClusterError, match="lost"):
            list(run_batch(abs, [-2], executor=executor))


def test_a_script_needs_no_guard_and_may_leave_a_batch_unfinished(tmp_path):
    program = "from wuti.batch import *\nprint('once')\nbatch = run_batch(print, range(999), 2)\nnext(batch)"
    process = python(program, tmp_path)
    assert (*process.communicate(timeout=60), process.returncode) == ("once\n", "", 0)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_busy_workers_end_with_their_parent(tmp_path, how):
    program = """
import signal, time
from wuti.batch import run_batch
signal.signal(signal.SIGINT, signal.default_int_handler)
for _ in run_batch(time.sleep, [0, 999, 999, 999], 2):
    print("started", flush=True)
"""
    process = python(program, tmp_path, start_new_session=True)
    assert process.stdout.readline() == "started\n"
    children = psutil.Process(process.pid).children()
    (os.killpg if how == "SIGINT" else os.kill)(process.pid, getattr(signal, how))
    process.communicate(timeout=60)

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(children) >= 2
    assert not any(map(alive, children))


def test_verbose_shows_what_workers_log(run, tmp_path):
    scans = drawn.leaves(tmp_path, "regular", 2)
    done = run("identify", scans, "--json", "--verbose")
    assert [page["status"] for page in done.results] == ["ok", "ok"]
    assert all(f"{page['source']}: decoded" in done.stderr for page in done.results)
    assert run("--verbose", "identify", scans / "1.png").stderr.count("decoded") == 1
