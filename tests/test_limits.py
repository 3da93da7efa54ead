"""Small files that claim a huge size, through the real command and with little memory."""

import io
import re
import struct
import sys
import zlib

import pytest
from PIL import Image

import drawn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that the system enforces")
SMALL = Image.new("RGB", (0x123, 0x45), "white")


def encoded(kind, **options):
    SMALL.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def resized(kind, layout, side, swapped=False, **options):
    """With every mention of its size replaced."""
    size = struct.pack(layout, *SMALL.size[:: -1 if swapped else 1])
    content = encoded(kind, **options)
    assert size in content
    return content.replace(size, struct.pack(layout, side, side))


def png(side):
    content = resized("PNG", ">II", side)
    return content[:29] + struct.pack(">I", zlib.crc32(content[12:29])) + content[33:]


def tiff(side):
    content = encoded("TIFF", compression="tiff_lzw")
    for tag, value in zip((256, 257), SMALL.size, strict=True):
        content = content.replace(struct.pack("<HHII", tag, 3, 1, value), struct.pack("<HHII", tag, 4, 1, side))
    return content


def webp(side):
    old, new = (b"".join((it - 1).to_bytes(3, "little") for it in size) for size in (SMALL.size, (side, side)))
    return encoded("WEBP", save_all=True, append_images=[SMALL.point(lambda _: 0)]).replace(old, new, 1)


def pdf(side, paper=b"291.0 69.0"):
    content = encoded("PDF").replace(b"/Width 291\n/Height 69", b"/Width %d\n/Height %d" % (side, side))
    content = content.replace(struct.pack(">HH", 69, 291), struct.pack(">HH", side, side))
    return content.replace(b"[ 0 0 291.0 69.0 ]", b"[ 0 0 %s ]" % paper)


CLAIMS = {
    "png": png,
    "jpg": lambda side: resized("JPEG", ">HH", side, swapped=True),
    "gif": lambda side: resized("GIF", "<HH", side),
    "bmp": lambda side: resized("BMP", "<II", side),
    "jp2": lambda side: resized("JPEG2000", ">II", side, swapped=True),
    "tif": tiff,
    "webp": webp,
    "pdf": pdf,
    "inset.pdf": lambda side: pdf(side, paper=b"2000 2000"),
}


@pytest.mark.parametrize(
    ("side", "suffixes", "cause"),
    [
        (60_000, CLAIMS, "over the limit"),
        (21_000, [suffix for suffix in CLAIMS if suffix != "webp"], "over the limit"),
        (19_000, ("jpg", "png", "gif", "bmp", "jp2", "webp", "tif"), "truncated|not enough memory"),
    ],
)
def test_a_claim_is_refused_and_stops_nothing(run, tmp_path, side, suffixes, cause):
    import resource

    files = [tmp_path / f"claim.{suffix}" for suffix in suffixes]
    for file in files:
        file.write_bytes(CLAIMS[file.name.partition(".")[2]](side))
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))}
    done = run("identify", "--json", "--workers", "1", *files, drawn.EXAMPLES / "scroll.jpg", **capped)
    *refused, last = done.results
    assert [
        (page["source"], page.get("error")) for page in refused if not re.search(cause, page.get("error", ""))
    ] == []
    assert (done.returncode, len(refused), last["script"]) == (1, len(files), "running")
