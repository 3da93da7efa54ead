"""The steps that a page goes through. `wuti.pipeline` lists them in order."""

from collections.abc import Callable

from wuti.document.page import PageRecord

Stage = Callable[[PageRecord], PageRecord]
"""It returns a new record, and leaves the one that it was given unchanged."""
