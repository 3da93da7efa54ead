"""The Python interface and the shipped model, on drawn pages."""

import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFont, ImageOps

import drawn
import wuti
from drawn import EXAMPLES, Sheet, same_boxes
from wuti.document.transforms import turned_boxes


@pytest.mark.parametrize("style", ["regular", "running", "cursive"])
@pytest.mark.parametrize(
    ("ground", "ink"),
    [
        (drawn.PAPER, drawn.INK),
        ((25, 25, 25), (225, 220, 205)),
        ((200, 45, 35), drawn.INK),
        ((150, 30, 25), (230, 195, 95)),
    ],
    ids=["paper", "rubbing", "red", "gold"],
)
def test_script_boxes_and_order(style, ground, ink):
    sheet = drawn.page(style, ground=ground, ink=ink)
    (page,) = wuti.identify(sheet.image)
    assert (page.status, page.script, page.mixed) == ("ok", style, False)
    assert same_boxes(page.characters.boxes, sheet.boxes)
    assert page.characters.lines.tolist() == [1] * 4 + [2] * 4 + [3] * 4


@pytest.mark.parametrize(
    ("columns", "rows", "size"), [(12, 14, 16), (2, 2, 500), (5, 1, 120), (2, 7, 60), (70, 6, 40), (150, 30, 22)]
)
def test_characters_of_any_size(columns, rows, size):
    sheet = drawn.page(columns=columns, rows=rows, size=size)
    (page,) = wuti.identify(sheet.image)
    assert page.script == "regular"
    assert same_boxes(page.characters.boxes, sheet.boxes)


def test_small_writing_on_a_large_sheet():
    sheet = Sheet.blank(3000, 2400).write("regular", 2000, 900, 5, 8, 18)
    assert same_boxes(wuti.identify(sheet.image)[0].characters.boxes, sheet.boxes)


def test_small_writing_beside_a_huge_title():
    sheet = Sheet.blank(2400, 1700).write("regular", 2300, 100, 3, 4, 280).write("regular", 700, 500, 3, 4, 24)
    assert same_boxes(wuti.identify(sheet.image)[0].characters.boxes, sheet.boxes)


@pytest.mark.parametrize("degrees", [-22, 12, 22])
@pytest.mark.parametrize(("columns", "rows", "size"), [(4, 5, 70), (5, 1, 70), (3, 4, 260)])
def test_tilt_does_not_change_the_script(degrees, columns, rows, size):
    image = drawn.page(columns=columns, rows=rows, size=size).image
    (page,) = wuti.identify(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=drawn.PAPER))
    assert (page.script, len(page.characters)) == ("regular", columns * rows)
    assert page.characters.scores[:, 2].mean() > wuti.identify(image)[0].characters.scores[:, 2].mean() - 0.15


def test_a_work_whose_pages_plainly_differ_is_mixed():
    work = wuti.identify([drawn.page("cursive", 4, 6).image, EXAMPLES / "rubbing.jpg"]).work
    assert (work.script, work.mixed) == ("cursive", True)


def test_crops_of_one_character():
    pages = wuti.identify([255 - np.asarray(glyph) for glyph in drawn.glyphs("regular")])
    assert np.mean([len(page.characters) == 1 and page.script == "regular" for page in pages]) > 0.85


def test_a_signature_and_a_stamp_are_told_from_the_text():
    (page,) = wuti.identify(EXAMPLES / "scroll.jpg")
    assert [character.role for character in page.characters] == ["main"] * 20 + ["inscription"] * 7
    assert [section.role for section in page.sections] == ["main", "inscription"]
    assert same_boxes(page.stamps, [[70, 675, 140, 745]])


def test_only_the_main_text_decides():
    sheet = Sheet.blank(900, 400).write("regular", 880, 100, 4, 1, 130).write("cursive", 170, 40, 3, 8, 32)
    (page,) = wuti.identify(sheet.image)
    assert (page.script, page.mixed, page.characters.main.sum()) == ("regular", False, 4)


def test_alternating_scripts_are_mixed():
    sheet = Sheet.blank(560, 680)
    for column, style in enumerate(["regular", "cursive", "regular", "cursive", "regular"]):
        sheet.write(style, 520 - 95 * column, 30, 1, 8, 60)
    (page,) = wuti.identify(sheet.image)
    assert (page.script, page.mixed) == ("regular", True)
    assert [section.script for section in page.sections] == ["regular", "cursive"]


def latin(size):
    image = Image.new("RGB", (700, 500), "white")
    text = "Pack my box with five dozen liquor jugs.\nSphinx of black quartz, judge my vow!\n" * 6
    ImageDraw.Draw(image).multiline_text((20, 20), text, "black", ImageFont.load_default(size))
    return image


UNWRITTEN = {
    "white": Image.new("L", (600, 800), 255),
    "black": Image.new("L", (600, 800)),
    "one pixel": Image.new("L", (1, 1)),
    "sliver": Image.new("L", (5000, 1)),
    "noise": np.random.default_rng(0).integers(0, 256, (400, 400, 3), np.uint8),
    "specks": drawn.page(columns=20, rows=20, size=20).image.reduce(10),
    "fractal": Image.effect_mandelbrot((600, 500), (-2, -1.2, 0.8, 1.2), 100),
    **{f"latin {size}": latin(size) for size in (16, 36, 110)},
    **{f"{style} {size}": drawn.page(style, 4, 6, size).image for style in ("song", "hei") for size in (20, 70)},
}


@pytest.mark.parametrize("name", UNWRITTEN)
def test_what_is_no_calligraphy(name):
    (page,) = wuti.identify(UNWRITTEN[name])
    assert (page.status, page.script, len(page.characters)) == ("no-calligraphy", None, 0)


def test_every_kind_of_source_gives_the_same_result():
    file = EXAMPLES / "rubbing.jpg"
    pages = wuti.identify(
        [file, io.BytesIO(file.read_bytes()), file.read_bytes(), Image.open(file), np.asarray(Image.open(file))]
    )
    assert len(pages) == 5
    assert len({json.dumps(page.to_dict() | {"source": ""}) for page in pages}) == 1


def test_one_page_is_its_own_work():
    result = wuti.identify(EXAMPLES / "scroll.jpg")
    assert result.work.to_dict() == result[0].verdict.to_dict() | {"mixed": False}
    assert (result.script, result.script.chinese) == ("running", "行書")


def test_bad_input_is_a_status_and_a_wrong_type_is_an_exception():
    result = wuti.identify([b"", EXAMPLES / "rubbing.jpg"])
    assert [(page.status, page.error) for page in result] == [("error", "the file is empty"), ("ok", None)]
    assert result.script == "regular"
    with pytest.raises(TypeError, match="int"):
        wuti.identify(7)


def test_notebooks_get_a_picture_and_names_stay_text(tmp_path):
    shutil.copy(EXAMPLES / "rubbing.jpg", file := tmp_path / "a&b'.jpg")
    html = wuti.identify([file, "<b>.jpg"])._repr_html_()
    assert html.count("data:image/jpeg") == 1
    assert "楷書" in html
    assert "<b>" not in html
    assert "a&amp;b&#x27;" in html


@pytest.mark.parametrize("rotation", [90, 180, 270])
@pytest.mark.parametrize("name", ["scroll.jpg", "rubbing.jpg"])
def test_a_turned_page_gets_its_rotation_and_its_script(name, rotation):
    picture = np.asarray(Image.open(EXAMPLES / name).convert("RGB"))
    upright, turned = wuti.identify([picture, np.rot90(picture, rotation // 90)])
    assert (upright.rotation, turned.rotation, turned.script) == (0, rotation, upright.script)
    righted = turned_boxes(turned.characters.boxes, rotation // 90, turned.width, turned.height)
    assert righted.tolist() == upright.characters.boxes.tolist()


def test_a_scan_too_large_to_copy_is_turned_as_a_view(monkeypatch):
    picture = np.rot90(drawn.page("running", 12, 12).image)
    (copied,) = wuti.identify(picture)
    monkeypatch.setattr("wuti.document.transforms._MOST_COPIED_BYTES", 0)
    assert (copied.rotation, copied.to_dict()) == (90, wuti.identify(picture)[0].to_dict())


def test_a_handscroll_loses_nothing_at_the_seams_and_names_each_section():
    sheet = Sheet.blank(9000, 700).write("cursive", 8900, 40, 3, 2, 240)
    sheet.write("regular", 7700, 40, 90, 10, 48).write("cursive", 1800, 40, 20, 10, 48)
    (page,) = wuti.identify(sheet.image)
    assert same_boxes(page.characters.boxes, sheet.boxes)
    assert ([section.script for section in page.sections], page.mixed) == (["cursive", "regular", "cursive"], True)


def test_a_page_saved_in_any_ordinary_way_gives_the_same_result():
    def saved(image, kind, **options):
        image.save(stream := io.BytesIO(), kind, **options)
        return stream.getvalue()

    sheet, profile = drawn.page("cursive", size=80), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image, deep = sheet.image, Image.fromarray(np.asarray(sheet.image.convert("L")).astype(np.uint16) * 257)
    files = [saved(image, kind) for kind in ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000", "PDF")]
    files += [saved(deep, "TIFF"), saved(image.convert("CMYK"), "JPEG"), saved(image, "JPEG", icc_profile=profile)]
    files += [ImageOps.invert(image), image.reduce(2), image.resize((2 * image.width, 2 * image.height))]
    for page in wuti.identify(files):
        assert page.script == "cursive"
        assert same_boxes(page.characters.boxes * image.width / page.width, sheet.boxes)


def test_worker_processes_give_the_same_results():
    files = [EXAMPLES / "scroll.jpg", EXAMPLES / "rubbing.jpg", EXAMPLES / "README.md"] * 60
    pages = wuti.identify(files, workers=2)
    assert [page.to_dict() for page in pages] == [page.to_dict() for page in wuti.identify(files[:3])] * 60
    assert not any(page.characters.boxes.flags.writeable for page in pages)
