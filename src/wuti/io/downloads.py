"""Fetches what a user's address, or a manifest at it, names."""

import time
from collections import Counter
from collections.abc import Iterator
from http import HTTPStatus
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

import wuti
from wuti.document.errors import ImageError, RefusedError

_TIMEOUTS = (10, 60)
"""Seconds to connect, and to wait for each piece."""
_LONGEST_SECONDS = 1800
_PASSING = (408, 429, 500, 502, 503, 504)
_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=_PASSING, raise_on_status=False, retry_after_max=120)
_MOST_SILENCES = 3
"""After so many addresses in a row go unanswered, a host's others fail at once, not each after its retries."""


class Downloader:
    def __init__(self) -> None:
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"wuti/{wuti.__version__}"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        self._silences: Counter[str] = Counter()

    def close(self) -> None:
        self._session.close()

    def pieces(self, address: str, most_bytes: int) -> Iterator[bytes]:
        try:
            host = urlsplit(address).netloc
            if self._silences[host] >= _MOST_SILENCES:
                raise ImageError("not tried, since its server has stopped answering")
            self._silences[host] += 1
            with self._session.get(address, stream=True, timeout=_TIMEOUTS) as response:
                if response.status_code not in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
                    self._silences[host] = 0
                if not response.ok:
                    kind = ImageError if response.status_code in _PASSING else RefusedError
                    raise kind(f"the server answered {response.status_code} {response.reason}")
                yield from _within_limits(response, most_bytes)
        except ValueError as error:
            raise ImageError("not a usable web address") from error
        except requests.exceptions.SSLError as error:
            raise ImageError("the server's certificate was not accepted") from error
        except requests.RequestException as error:
            raise ImageError("the server did not answer, or broke off") from error


def _within_limits(response: requests.Response, most_bytes: int) -> Iterator[bytes]:
    claimed, size, deadline = int(response.headers.get("Content-Length", 0)), 0, time.monotonic() + _LONGEST_SECONDS
    for piece in response.iter_content(2**16):
        size += len(piece)
        if max(size, claimed) > most_bytes:
            raise ImageError(f"the download is over the limit of {most_bytes // 10**6} MB")
        if time.monotonic() > deadline:
            raise ImageError(f"the download took over {_LONGEST_SECONDS // 60} minutes")
        yield piece
