"""The pages of a TIFF, each reached directly.

Pillow's `seek` walks from the first page every time, and gives up at the first page that it cannot decode.
"""

from typing import Any, BinaryIO

from PIL.TiffImagePlugin import ImageFileDirectory_v2

from wuti.io.formats import MAX_PAGES

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101


def _header(stream: BinaryIO) -> bytes:
    """Its second half is the offset of the first page's directory."""
    stream.seek(0)
    head = stream.read(16)
    return head if b"+" in head[2:4] else head[:8]


def page_offsets(stream: BinaryIO) -> list[int]:
    directory = ImageFileDirectory_v2(_header(stream))
    is_page: dict[int, bool] = {}
    while (offset := directory.next) and offset not in is_page and len(is_page) <= 2 * MAX_PAGES:
        stream.seek(offset)
        directory.load(stream)
        is_page[offset] = not directory.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK
    return [offset for offset in is_page if is_page[offset]] or list(is_page)[:1] or [0]


class FromPage:
    """A TIFF's stream, with a header that names another page as the first."""

    def __init__(self, stream: BinaryIO, offset: int) -> None:
        header = _header(stream)
        half = len(header) // 2
        self._header = header[:half] + offset.to_bytes(half, "little" if header.startswith(b"II") else "big")
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        start = self._stream.tell()
        data = self._stream.read(size)
        changed = self._header[start : start + len(data)]
        return changed + data[len(changed) :] if changed else data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
