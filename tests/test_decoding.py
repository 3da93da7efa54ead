"""Files and pictures to pixels."""

import io
import math
import os
import signal
import struct
import threading
import zlib
from pathlib import Path

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
import pyvips
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import drawn
from wuti.document.errors import ImageError
from wuti.io import formats, huge, rasters
from wuti.io.folders import natural_key
from wuti.io.sources import PageSource, list_pages

PICTURE = drawn.page(columns=2, rows=3, size=60).image
GREY = PICTURE.convert("L")
BILEVEL = GREY.point(lambda level: 255 * (level > 128)).convert("1")
FILES = Path(__file__).parent / "files"


def encoded(image, kind, **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def oriented(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def read(source):
    return [page.decode() for page in list_pages([source])]


def difference(pixels, image):
    return np.abs(pixels.astype(int) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize(
    ("image", "kind", "options"),
    [
        *((PICTURE, kind, {}) for kind in ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000", "AVIF", "PDF")),
        (PICTURE, "JPEG", {"progressive": True}),
        (PICTURE, "JPEG2000", {"no_jp2": True}),
        (PICTURE, "PDF", {"resolution": 300}),
        (PICTURE, "TIFF", {"compression": "tiff_lzw"}),
        (PICTURE, "TIFF", {"big_tiff": True}),
        (PICTURE.convert("CMYK"), "TIFF", {}),
        (PICTURE.convert("CMYK"), "JPEG", {}),
        (BILEVEL, "TIFF", {"compression": "group4"}),
    ],
)
def test_each_format_is_told_by_content_and_keeps_its_pixels(image, kind, options, tmp_path):
    (file := tmp_path / "兰亭 序.txt").write_bytes(encoded(image, kind, **options))
    (pixels,) = read(file)
    assert difference(pixels, image) < 4


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
@pytest.mark.parametrize("image", [PICTURE, GREY])
def test_the_quick_decoder_gives_exactly_pillows_pixels(image, kind):
    """Collections know a picture again by a digest of its pixels."""
    content = encoded(image, kind)
    assert difference(read(content)[0], Image.open(io.BytesIO(content))) == 0


def test_a_page_keeps_its_file_when_the_working_folder_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PICTURE.save("leaf.png")
    pages = list(list_pages(["leaf.png", "."]))
    monkeypatch.chdir(FILES)
    assert [(page.name, difference(page.decode(), PICTURE)) for page in pages] == [("leaf.png", 0)] * 2


def test_heic():
    (pixels,) = read(FILES / "page.heic")
    assert difference(pixels, PICTURE) < 4


@pytest.mark.parametrize(("kind", "full"), [("PNG", 65535), ("TIFF", 65535), ("TIFF", 4095), ("TIFF", 1023)])
def test_deep_grey_does_not_turn_white(kind, full):
    deep = Image.fromarray((np.asarray(GREY) / 255 * full).astype(np.uint16))
    assert difference(read(encoded(deep, kind))[0], GREY) < 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(kind, orientation):
    exif, tagged = oriented(orientation), PICTURE.copy()
    tagged.getexif()[0x0112] = orientation
    assert difference(read(encoded(PICTURE, kind, exif=exif))[0], ImageOps.exif_transpose(tagged)) < 4


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (255, 0)])
def test_ink_on_a_transparent_ground_stays_visible(ink, ground):
    image = Image.new("RGBA", GREY.size, (ink, ink, ink))
    image.putalpha(ImageOps.invert(BILEVEL.convert("L")))
    (pixels,) = read(encoded(image, "PNG"))
    assert np.array_equal(pixels[..., 0], np.where(np.asarray(BILEVEL), ground, ink))


@pytest.mark.parametrize("convert", [np.asarray, lambda i: np.asarray(i) / 255, lambda i: np.asarray(i)[..., None]])
def test_arrays(convert):
    assert difference(read(convert(GREY))[0], GREY) < 1


@pytest.mark.parametrize("array", [np.zeros((3, 40, 40)), np.zeros(5), np.zeros((0, 4)), np.array([["a"]])])
def test_arrays_that_are_no_picture(array):
    with pytest.raises(ImageError):
        read(array)


@pytest.mark.parametrize(("kind", "count"), [("TIFF", 2), ("PDF", 2), ("GIF", 1)])
def test_pages_of_a_file(kind, count):
    pages = read(encoded(PICTURE, kind, save_all=True, append_images=[ImageOps.invert(PICTURE)]))
    expected = [PICTURE, ImageOps.invert(PICTURE)][:count]
    assert all(difference(page, image) < 4 for page, image in zip(pages, expected, strict=True))


def test_a_stored_page_is_found_by_its_number_alone():
    first, thumbnail, second = (Image.new("L", (20, 20), level) for level in (10, 20, 30))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    content = encoded(first, "TIFF", save_all=True, append_images=[thumbnail, second])
    assert [PageSource("v.tif", content, page).decode().max() for page in (1, 2)] == [10, 30]


def test_a_tiff_thumbnail_is_no_page():
    thumbnail = PICTURE.reduce(4)
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    assert len(read(encoded(PICTURE, "TIFF", save_all=True, append_images=[thumbnail]))) == 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000", "AVIF", "PDF"])
@pytest.mark.parametrize("share", [0.02, 0.6])
def test_truncated_files(kind, share):
    data = encoded(PICTURE, kind)
    with pytest.raises(ImageError, match="truncated"):
        read(data[: int(share * len(data))])


def test_a_locked_pdf():
    with pytest.raises(ImageError, match="password"):
        read(FILES / "locked.pdf")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [21_000, 90_000])
def test_a_small_file_that_claims_a_huge_size(side):
    data = encoded(GREY, "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(ImageError, match="limit"):
        read(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "GIF", "WEBP", "PDF"]),
    st.integers(4, 200),
    st.binary(min_size=1, max_size=2),
)
def test_damage_gives_pixels_or_a_named_error(kind, place, noise):
    data = encoded(PICTURE.reduce(4), kind)
    for page in list_pages([data[:place] + noise + data[place + len(noise) :]]):
        try:
            assert page.decode().shape[2] == 3
        except ImageError as error:
            assert "\n" not in str(error)


def test_a_folder_in_natural_order_without_what_is_no_picture(tmp_path):
    pictures = [
        "InputPage 2.png",
        "leaf 10.png",
        "leaf 10-2.png",
        "scan",
        "卷1.2/3.png",
        "卷1.2/20.png",
        "卷1.10/1.png",
    ]
    for name in [*pictures, "._leaf 2.png", ".cache/1.png", "leaf 2.wuti.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PICTURE.save(tmp_path / name, "PNG")
    for name in ("Thumbs.db", "boxes.json", "BMW.txt"):
        (tmp_path / name).write_text("BM is how a bitmap starts, and this text too")
    assert [page.name for page in list_pages([tmp_path])] == [str(tmp_path / name) for name in pictures]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_do_not_hang_a_folder(tmp_path):
    (tmp_path / "back").symlink_to(tmp_path)
    (tmp_path / "gone.png").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.png")
    assert [page.fault for page in list_pages([tmp_path])] == ["no such file or directory", "not a regular file"]


@given(st.lists(st.integers(0, 10**6), unique=True), st.text("aB页_²"))
def test_natural_order_follows_the_numbers(numbers, prefix):
    assert sorted((f"{prefix}{n}" for n in numbers), key=natural_key) == [f"{prefix}{n}" for n in sorted(numbers)]


@pytest.mark.parametrize("as_huge", [False, True])
def test_the_public_png_and_tiff_samples_have_the_pixels_that_other_decoders_give(shared, monkeypatch, as_huge):
    monkeypatch.setattr(rasters, "_HUGE", 0 if as_huge else math.inf)
    files = [*(shared / "formats/pngsuite").glob("[!x]*.png"), *(shared / "formats/libtiff").glob("*.tiff")]
    assert len(files) > 150
    wrong = []
    for file in files:
        reference = pyvips.Image.new_from_file(str(file))
        if file.name == "minisblack-2c-8b-alpha.tiff":  # libvips mixes up its planes. Its grey is already on black.
            reference = pyvips.Image.new_from_array(tifffile.imread(file)[0])
        reference = reference.colourspace("srgb")
        grounds = [reference.flatten(background=level) for level in (0, 255)] if reference.hasalpha() else [reference]
        (pixels,) = read(file)
        if min(np.abs(it.numpy().reshape(pixels.shape) - pixels.astype(int)).max() for it in grounds) > 2:
            wrong.append(file.name)
    assert wrong == []


def test_a_bad_tiff_page_does_not_hide_the_later_ones():
    data = encoded(GREY, "TIFF", save_all=True, append_images=[GREY, GREY])
    first, second, rest = data.split(uncompressed := struct.pack("<HHIH", 259, 3, 1, 1), 2)
    pages = list(list_pages([first + uncompressed + second + struct.pack("<HHIH", 259, 3, 1, 999) + rest]))
    assert [difference(page.decode(), GREY) for page in pages[::2]] == [0, 0]
    with pytest.raises(ImageError, match="unknown variety"):
        pages[1].decode()


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_each_page_of_a_tiff_file_has_its_own_pixels(tmp_path, options):
    pages = [Image.new("L", (20 + level, 20), level) for level in range(4)]
    pages[0].save(file := tmp_path / "leaves.tif", save_all=True, append_images=pages[1:], **options)
    assert [difference(pixels, page) for pixels, page in zip(read(file), pages, strict=True)] == [0] * 4


def test_a_scan_keeps_its_resolution_inside_a_larger_pdf_page():
    scan, sheet = pdfium.PdfDocument(encoded(PICTURE, "PDF", resolution=400)), pdfium.PdfDocument.new()
    width, height = scan[0].get_size()
    form, page = scan.page_as_xobject(0, sheet).as_pageobject(), sheet.new_page(width, height)
    form.transform(pdfium.PdfMatrix().scale(0.5, 0.5))
    page.insert_obj(form)
    page.gen_content()
    sheet.save(stream := io.BytesIO())
    assert read(stream.getvalue())[0].shape[1] == pytest.approx(2 * PICTURE.width, abs=2)


@pytest.mark.parametrize(("mask", "in_form"), [("/SMask", 0), ("/SMask", 1), ("/Mask", 0), ("graphics state", 0)])
def test_writing_in_a_small_pictures_mask_keeps_its_resolution(tmp_path, mask, in_form):
    ink, pdf = np.asarray(PICTURE.convert("L")) < 128, pikepdf.new()
    (height, width), name = ink.shape, pikepdf.Name

    def image(data, width, height, **entries):
        return pdf.make_stream(data, Type=name.XObject, Subtype=name.Image, Width=width, Height=height, **entries)

    def form(picture, **entries):
        resources = {"/XObject": {"/I": picture}}
        return pdf.make_stream(b"/I Do", Subtype=name.Form, BBox=[0, 0, 1, 1], Resources=resources, **entries)

    grey = {"BitsPerComponent": 8, "ColorSpace": name.DeviceGray}
    picture, soft = image(bytes(100), 10, 10, **grey), image((ink * np.uint8(255)).tobytes(), width, height, **grey)
    state = {}
    if mask == "graphics state":
        state = {"/SMask": {"/S": name.Luminosity, "/G": form(soft, Group={"/S": name.Transparency})}}
    else:
        stencil = image(np.packbits(~ink, axis=1).tobytes(), width, height, ImageMask=True)
        picture[mask] = soft if mask == "/SMask" else stencil
    paper = (width * 72 / 200, height * 72 / 200) if state else (width / 8, height / 8)
    page = pdf.add_blank_page(page_size=paper)
    page.Resources = {"/XObject": {"/I": form(picture) if in_form else picture}, "/ExtGState": {"/G": state}}
    page.Contents = pdf.make_stream(b"%f 0 0 %f 0 0 cm /G gs /I Do" % paper)
    pdf.save(file := tmp_path / "masked.pdf")
    for source in (file, file.read_bytes()):
        (pixels,) = read(source)
        assert pixels.shape[:2] == pytest.approx(ink.shape, abs=1)
        assert ((pixels[:height, :width, 0] < 128) == ink).mean() > 0.98


def test_pictures_in_memory_are_taken_as_they_were_when_given():
    def frames():
        reused = np.zeros((8, 8, 3), np.uint8)
        for level in (10, 20):
            reused[:] = level
            yield reused

    assert [page.decode().max() for page in list(list_pages(frames()))] == [10, 20]


DEEP = Image.fromarray(np.asarray(GREY).astype(np.uint16) * 16)
CLEAR = Image.merge("LA", (GREY, ImageOps.invert(GREY)))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize(
    ("image", "kind", "options"),
    [
        *((image, kind, {}) for image in (PICTURE, GREY) for kind in ("JPEG", "PNG", "TIFF")),
        *((PICTURE.convert("CMYK"), kind, {}) for kind in ("JPEG", "TIFF")),
        *((image, kind, {}) for image in (DEEP, CLEAR.convert("RGBA")) for kind in ("PNG", "TIFF")),
        (CLEAR, "PNG", {}),
        *((PICTURE, kind, {"exif": oriented(turn)}) for turn in range(2, 9) for kind in ("JPEG", "PNG", "TIFF")),
        (PICTURE.quantize(16), "PNG", {}),
        (BILEVEL, "TIFF", {"compression": "group4"}),
        (PICTURE, "TIFF", {"save_all": True, "append_images": [GREY], "compression": "tiff_lzw"}),
    ],
)
def test_a_huge_scan_reads_as_a_small_one_does(monkeypatch, image, kind, options):
    expected = read(content := encoded(image, kind, **options))
    monkeypatch.setattr(rasters, "_HUGE", 0)
    monkeypatch.setattr(huge, "_BAND_PIXELS", 5000)
    with monkeypatch.context() as patch:
        patch.delattr(rasters, "from_image")
        for found, small in zip(read(content), expected, strict=True):
            assert difference(found, Image.fromarray(small)) < 0.5
    with pytest.raises(ImageError, match="truncated"):
        read(content[: len(content) // 3])


def test_a_huge_tiff_that_libvips_would_misread_is_left_to_pillow(monkeypatch):
    monkeypatch.setattr(rasters, "_HUGE", 0)
    assert difference(read(encoded(PICTURE.convert("YCbCr"), "TIFF", compression="tiff_lzw"))[0], PICTURE) < 2


@pytest.mark.parametrize("codec", ["zstd", "lzma"])
def test_a_huge_tiff_in_a_codec_that_libvips_lacks(monkeypatch, codec):
    monkeypatch.setattr(rasters, "_HUGE", 0)
    assert difference(read(encoded(PICTURE, "TIFF", compression=codec))[0], PICTURE) == 0


@pytest.mark.parametrize("limit", [0, math.inf])
@pytest.mark.parametrize("flaw", ["no end marker", "stray bytes", "animated", "second picture", "private tag"])
def test_a_harmless_oddity_is_read(monkeypatch, limit, flaw):
    jpeg, two = encoded(PICTURE, "JPEG"), {"save_all": True, "append_images": [ImageOps.invert(PICTURE)]}
    content = {
        "no end marker": jpeg[:-2] + bytes(64),
        "stray bytes": jpeg[:-2] + b"\x01" * 64 + jpeg[-2:],
        "animated": encoded(PICTURE, "WEBP", **two),
        "second picture": encoded(PICTURE, "MPO", **two),
        "private tag": encoded(PICTURE, "TIFF", tiffinfo={65001: "a scanner's note"}),
    }[flaw]
    monkeypatch.setattr(rasters, "_HUGE", limit)
    assert difference(read(content)[0], PICTURE) < 4


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_is_not_lost_inside_libvips():
    class Interrupted(io.BytesIO):
        def read(self, size):
            if not self.tell() and not sent:
                sent.append(signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
            return super().read(size)

    sent, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            huge.decode_huge(Interrupted(encoded(PICTURE, "PNG")), "", 1)
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_file_of_too_many_pages(monkeypatch):
    monkeypatch.setattr(formats, "MAX_PAGES", 2)
    with pytest.raises(ImageError, match="limit of 2 pages"):
        read(encoded(PICTURE, "PDF", save_all=True, append_images=[PICTURE] * 2))


def test_a_long_pdf_is_read_in_runs_and_follows_its_file(tmp_path):
    for levels in (range(0, 240, 4), range(240, 0, -8)):
        first, *rest = (Image.new("L", (20, 20), level) for level in levels)
        first.save(file := tmp_path / "long.pdf", save_all=True, append_images=rest)
        assert [pixels.mean() for pixels in read(file)] == pytest.approx(list(levels), abs=1.5)
