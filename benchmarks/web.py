"""Times the HTTP API against the Python call, and under twenty clients.

    python benchmarks/web.py FOLDER

`benchmarks/collection.py` times its lists and searches, on a large collection.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from timing import in_turns, seconds, served

import wuti
from wuti.io.folders import files_in

CLIENTS = 20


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
            jobs = {"call": lambda: [*map(wuti.identify, contents)], "route": lambda: identify_all(api, contents)}
            times = in_turns(jobs, 5)
            print(f"{times['route'] / times['call']:6.2f}  POST /api/identify / the Python call")
            crowd, waits = [clients.submit(identify_all, api, contents[start::5]) for start in range(CLIENTS)], []
            while not all(client.done() for client in crowd):
                waits.append(seconds(lambda: requests.get(api + "works").raise_for_status(), 1))
                time.sleep(0.1)
            errors = sum(client.exception() is not None for client in crowd)
            print(f"{CLIENTS} clients at once: {errors} errors; a list of works in {1000 * max(waits):.0f} ms at worst")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
