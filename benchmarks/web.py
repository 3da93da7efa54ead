"""Times the HTTP API against the Python call, and under twenty clients.

    python benchmarks/web.py FOLDER

`benchmarks/collection.py` times its lists and searches, on a large collection.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import requests
from speed import seconds

import wuti
from wuti.images.folders import files_in

CLIENTS = 20


@contextmanager
def served(collection: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "wuti", "serve", "-C", collection, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"] + "api/"
        finally:
            process.terminate()


def identify_all(api: str, contents: list[bytes]) -> None:
    with requests.Session() as session:
        for content in contents:
            session.post(api + "identify", files={"file": content}).raise_for_status()


def main(folder: Path) -> None:
    contents = [file.read_bytes() for file in files_in(folder)]
    with tempfile.TemporaryDirectory() as scratch:
        with wuti.Collection(scratch) as collection:
            collection.add(folder)
        with served(Path(scratch)) as api, ThreadPoolExecutor(CLIENTS) as clients:
            call = seconds(lambda: [wuti.identify(content, workers=1) for content in contents])
            print(f"{seconds(lambda: identify_all(api, contents)) / call:6.2f}  POST /api/identify / the Python call")
            crowd, waits = [clients.submit(identify_all, api, contents[start::5]) for start in range(CLIENTS)], []
            while not all(client.done() for client in crowd):
                waits.append(seconds(lambda: requests.get(api + "works").raise_for_status(), 1))
                time.sleep(0.1)
            errors = sum(client.exception() is not None for client in crowd)
            print(f"{CLIENTS} clients at once: {errors} errors; a list of works in {1000 * max(waits):.0f} ms at worst")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
