"""No screen of the web app is a dead end."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import drawn
from browser import PHONE, SCROLL, drag, frame_of, open_page, press, see, settle


def choose(tab, label, name, content):
    tab.get_by_label(label, exact=True).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def click(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def volume(tmp_path):
    first, *rest = [drawn.page(style).image for style in ("song", "regular", "cursive")]
    first.save(tmp_path / "volume.pdf", save_all=True, append_images=rest)
    return tmp_path / "volume.pdf"


def test_a_catalog_is_previewed_applied_and_undone(visit, collection):
    tab = visit("files", tolerated="422")
    choose(tab, "Catalog", "c.csv", b"name,dynasty\nletter,Tang\n")
    click(tab, "Add")
    refusal = tab.get_by_role("alert").inner_text()
    assert (refusal[:5], "--" in refusal) == ("c.csv", False)
    choose(tab, "Catalog", "c.csv", b"file,calligrapher,shelf\nletter,Huaisu,\nalbum/2.png,,B-17\nother,,\n")
    click(tab, "Add")
    see(tab, "2 of its 3 rows match")
    assert (tab.get_by_role("cell", name="Huaisu").count(), collection.history()) == (1, [])
    click(tab, "Apply the catalog")
    see(tab, "The catalog is applied.")
    assert collection.work(2).calligrapher == "Huaisu"
    for words in ("b-17", "2.PNG"):
        other = visit(f"browse?text={words}")
        other.get_by_role("link", name="2.png").click()
        other.locator(".note", has_text="B-17").wait_for()
    assert not collection.search("scans").works
    click(tab, "Undo the catalog")
    settle(tab)
    assert collection.work(2).calligrapher is None


def test_an_upload_is_followed_through_a_blip_and_a_reload_and_its_failures_cleared(visit, collection):
    tab = visit("files", tolerated="ERR_")
    tab.route("**/jobs/*", lambda route: route.abort())
    choose(tab, "Pictures or PDFs", "bad.jpg", b"x")
    click(tab, "Add")
    see(tab, "The server cannot be reached.")
    tab.reload()
    tab.unroute("**/jobs/*")
    see(tab, "bad.jpg: not a JPEG")
    click(tab, "Clear the failures")
    tab.locator("section .note").wait_for(state="detached")
    assert collection.status().failed == []


def test_review_remembers_what_was_skipped(visit, collection):
    tab = visit("review")
    see(tab, "2 to review")
    press(tab, "ArrowRight")
    tab.reload()
    tab.get_by_role("button", name="Accept").dblclick()
    click(tab, "Review them now")
    see(tab, "1 to review")
    settle(tab)
    assert len(collection.to_review()) == 1


def test_a_blip_is_told_from_a_missing_file_which_can_be_added_again(visit, collection, tmp_path):
    scan = (collection.folder / "scans" / "letter" / "1.png").rename(tmp_path / "1.png")
    tab = visit("browse", tolerated="ERR_|410|Tile|Image load")
    see(tab, "The file is missing.")
    tab.route("**/tiles/**", lambda route: route.abort())
    tab.evaluate("location.hash = '#/page/1'")
    see(tab, "The picture did not load.")
    tab.unroute("**/tiles/**")
    with tab.expect_response("**/tiles/**"):
        click(tab, "Try again")
    tab.evaluate("location.hash = '#/page/3'")
    tab.get_by_role("link", name="Add the file again").click()
    click(tab, "Check for missing files")
    see(tab, "Pages whose file is missing: 1.")
    tab.get_by_label("Pictures or PDFs").set_input_files(scan)
    click(tab, "Add")
    see(tab, "Found again: 1.")
    see(tab, "No file is missing.")


def test_an_inherited_script_says_so_and_a_page_finds_its_like(visit, collection):
    with collection.editing() as edit:
        edit.set_work(1, script="魏碑")
    tab = open_page(visit)
    script = tab.get_by_label("Script", exact=True).first
    assert (script.input_value(), script.get_attribute("placeholder")) == ("", "inherited: 魏碑")
    tab.get_by_role("link", name="Find similar").click()
    see(tab, "letter")
    assert tab.locator(".card").count() == 1


def test_leaves_are_put_in_order(visit, collection):
    tab = visit("work/1")
    click(tab, "Change the order")
    tab.get_by_label("Move to").last.select_option("0")
    settle(tab)
    assert ([it.id for it in collection.pages(1)], "2.png" in tab.locator(".card").first.inner_text()) == ([2, 1], True)


def test_empty_screens_say_what_to_do_and_name_no_command(visit, collection):
    with collection.editing() as edit:
        edit.remove_work(1)
        edit.remove_work(2)
    tab = visit("browse")
    for view, words in (("browse", "Add your first"), ("browse?text=天", "No work matches"), ("review", "is empty")):
        tab.evaluate(f"location.hash = '#/{view}'")
        see(tab, words)
    tab.get_by_role("link", name="Files", exact=True).click()
    tab.get_by_label("Format").select_option("corpus")
    click(tab, "Download")
    assert tab.get_by_role("alert").inner_text() == "no page has a script that a person gave"


def test_the_app_starts_after_a_blip(visit):
    tab = visit("browse", tolerated="ERR_")
    see(tab, "album")
    tab.route("**/api/about", lambda route: route.abort())
    tab.reload(wait_until="commit")
    see(tab, "The server cannot be reached.")
    tab.unroute("**/api/about")
    see(tab, "album")


def test_each_screen_fits_a_phone_in_chinese(visit, collection):
    with collection.editing("transcribe work 1") as edit:
        edit.transcribe(1, "天地玄黃" * 6)
    tab = visit("", **PHONE, locale="zh-CN")
    marks = {
        "browse?text=天": ".hands",
        "work/1": ".leaves",
        "page/1?character=1": ".summary-card",
        "review": ".accept",
    }
    for view, mark in (marks | {"files": "main > section", "history": ".edit", "hands": ".tools"}).items():
        tab.evaluate(f"location.hash = '#/{view}'")
        tab.locator(mark).wait_for()
        english = set(re.findall("[A-Z]?[a-z]{3,}", tab.locator("main").inner_text()))
        assert english <= {"album", "letter", "png", "Parquet"}
        assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_a_crowded_page_draws_the_boxes_in_sight(visit, collection, tmp_path):
    drawn.page(columns=18, rows=18, size=40).image.save(tmp_path / "crowded.png")
    collection.add(tmp_path / "crowded.png", workers=1)
    first, *_, last = collection.layout(4).characters
    tab = open_page(visit, f"page/4?character={first.id}", **PHONE)
    assert 9 < tab.locator("rect.box").count() < 300 < last.position
    tab.evaluate(f"location.hash = '#/page/4?character={last.id}'")
    tab.locator(f"rect[data-id='{last.id - 1}']").wait_for()
    tab.locator(f"rect[data-id='{first.id}']").wait_for(state="detached")


def test_a_box_stands_out_on_a_rubbing(visit):
    tab = visit("")
    tab.locator("input[type=file]").last.set_input_files(drawn.EXAMPLES / "rubbing.jpg")
    x0, y0, x1, _ = frame_of(tab, "rect.box")
    edge = tab.screenshot(clip={"x": x0, "y": y0 - 4, "width": x1 - x0, "height": 9})
    rows = np.median(Image.open(io.BytesIO(edge)).convert("L"), axis=1)
    assert rows.max() - rows.min() > 110


def test_a_sideways_photo_is_set_upright_and_takes_one_region_after_another(visit):
    Image.open(SCROLL).rotate(90, expand=True).save(photo := io.BytesIO(), "PNG")
    tab = visit("", **PHONE)
    tab.locator("input[type=file]").last.set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": photo.getvalue()}
    )
    see(tab, "Characters: 20.")
    boxes = [frame_of(tab, "rect.box.main", index) for index in range(10)]
    assert boxes[0][3] <= boxes[1][1] + 8
    for first, last, count in ((0, 4, 5), (5, 7, 3)):
        click(tab, "Mark a region")
        drag(tab, (boxes[first][0] - 6, boxes[first][1] - 4), (boxes[first][2] + 6, boxes[last][3] + 4))
        see(tab, f"Characters: {count}.")
        assert frame_of(tab, "rect.box") == pytest.approx(boxes[first], abs=8)


def test_any_page_of_a_pdf_can_be_asked_about(visit, volume):
    tab = visit("", **PHONE)
    tab.locator("input[type=file]").last.set_input_files(volume)
    tab.get_by_label("Page number").fill("3")
    tab.keyboard.press("Enter")
    see(tab, "cursive script")
    tab.get_by_role("link", name="Hands").click()
    tab.get_by_label("Picture", exact=True).set_input_files(volume)
    tab.locator(".asked :is(.notice, .candidates)").wait_for()
    tab.get_by_label("Page number").fill("3")
    with tab.expect_response("**/attribution") as answer:
        tab.keyboard.press("Enter")
    assert answer.value.json()["page"] == 3
