import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import drawn
import wuti
from wuti.web.serving import Server

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    require((folder / "corpus").is_dir(), "needs the corpus and format samples in ../shared")
    return folder


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("WUTI_ALL_TESTS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def train_extra():
    require(all(map(find_spec, ("torch", "onnx", "filelock"))), "needs PyTorch: the train extra")


@pytest.fixture(scope="session")
def cluster_extra():
    require(find_spec("distributed"), "needs Dask: the cluster extra")


@pytest.fixture(scope="module")
def chromium():
    require(find_spec("playwright") and shutil.which("chromium"), "needs Chromium, and Playwright: the browser extra")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def serve():
    """Starts the real server on a free port of this machine, and gives its address. `serve.stop()` ends all."""
    running = []

    def serve(collection=None, port=0):
        server = Server.open("127.0.0.1", port, collection)
        (thread := threading.Thread(target=server.run)).start()
        running.append((server, thread))
        return server.addresses()[0]

    def stop():
        for server, thread in running:
            server.runner.should_exit = True
            thread.join()

    serve.stop = stop
    yield serve
    stop()


@pytest.fixture
def visit(chromium, serve, collection):
    """Opens a view. Any error in the console, or request to another site, fails the test."""
    url, contexts, faults = serve(collection), [], []

    def visit(view, tolerated=None, **device):
        def hear(message):
            if message.type == "error" and not (tolerated and re.search(tolerated, message.text)):
                faults.append(message.text)

        contexts.append(chromium.new_context(**({"viewport": {"width": 1280, "height": 800}, "locale": "en"} | device)))
        tab = contexts[-1].new_page()
        tab.on("console", hear)
        tab.on("pageerror", faults.append)
        tab.on("request", lambda it: it.url.startswith((url, "data:")) or faults.append(it.url))
        tab.goto(f"{url}#/{view}")
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def _stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stocked")
    drawn.leaves(folder / "scans" / "album", "regular", 2)
    drawn.leaves(folder / "scans" / "letter", "cursive", 1)
    with wuti.Collection(folder) as collection:
        collection.add(folder / "scans", per_folder=True, workers=1)
    return folder


@pytest.fixture
def collection(_stocked, tmp_path):
    """Work 1, "album", has the regular pages 1 and 2. Work 2, "letter", has the cursive page 3."""
    with wuti.Collection(shutil.copytree(_stocked, tmp_path / "collection")) as opened:
        yield opened


@pytest.fixture(scope="session")
def run():
    """Runs the real command, and parses its JSON Lines into `.results`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "wuti", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
        done.results = [json.loads(line) for line in done.stdout.splitlines()] if "--json" in arguments else None
        return done

    return run


@pytest.fixture
def corpus(tmp_path):
    """A tiny corpus of drawn pages, without characters."""
    folder = tmp_path / "corpus" / "pages"
    folder.mkdir(parents=True)
    rows = []
    for style in ("regular", "running", "cursive", "song"):
        for number, split in enumerate(("train", "train", "dev")):
            sheet, name = drawn.page(style, size=50 + 5 * number), f"{style}-{number}"
            sheet.image.save(folder / f"{name}.png")
            (folder / f"{name}.json").write_text(json.dumps({"boxes": sheet.boxes}))
            rows.append([f"{name}.png", split, 1, "none" if style == "song" else style, "", name, 12, f"{name}.json"])
    with (folder / "pages.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["file", "split", "scored", "script", "also", "work", "count", "boxes"], *rows])
    return folder.parent
