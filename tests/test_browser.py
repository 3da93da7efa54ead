"""Each flow of the web app in Chromium. Any error in the console, or request to another site, fails its test."""

import base64
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
import requests

import drawn
from browser import PHONE, SCROLL, drag, frame_of, middle_of, open_page, press, see, settle, texts


def test_identify_a_picture_a_character_and_a_region(visit):
    tab = visit("")
    tab.locator("input[type=file]").last.set_input_files(SCROLL)
    for words in ("running script", "Characters: 20.", "What the writing shows", "Orchid Pavilion"):
        see(tab, words)
    tab.mouse.click(*middle_of(tab, "rect.box"))
    see(tab, "This character alone:")
    (x0, y0, x1, _), (*_, y1) = frame_of(tab, "rect.box.main", 0), frame_of(tab, "rect.box.main", 4)
    drag(tab, (x0 - 14, y0 - 12), (x1 + 14, y1 + 12))
    see(tab, "Characters: 5.")


@pytest.mark.parametrize("gesture", ["paste", "drop"])
def test_identify_on_a_phone_in_chinese(visit, gesture):
    tab = visit("", **PHONE, locale="zh-CN")
    see(tab, "拍照")
    tab.evaluate(
        """([gesture, content]) => {
            const data = new DataTransfer();
            data.items.add(new File([Uint8Array.from(atob(content), (it) => it.charCodeAt(0))], "photo.jpg"));
            const options = { clipboardData: data, dataTransfer: data };
            dispatchEvent(gesture === "paste" ? new ClipboardEvent(gesture, options) : new DragEvent(gesture, options));
        }""",
        [gesture, base64.b64encode(SCROLL.read_bytes()).decode()],
    )
    see(tab, "行书")
    tab.touchscreen.tap(*middle_of(tab, "rect.box"))
    see(tab, "仅就此字而言")
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    tab.get_by_role("button", name="English").click()
    see(tab, "running script")


@pytest.mark.parametrize(
    ("locale", "words"), [("en", "notes.jpg: not a JPEG"), ("zh-CN", "notes.jpg：不是可读取"), ("zh-TW", "檔案已損壞")]
)
def test_a_bad_file_is_named(visit, locale, words):
    tab = visit("", locale=locale)
    tab.locator("input[type=file]").last.set_input_files(
        {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"x"}
    )
    assert words in tab.get_by_role("alert").inner_text()


def upload(tab, sheet):
    sheet.image.save(content := io.BytesIO(), "PNG")
    file = {"name": "poem.png", "mimeType": "image/png", "buffer": content.getvalue()}
    tab.locator("input[type=file]").last.set_input_files(file)


def test_the_text_stands_beside_the_picture_and_a_tap_links_them(visit):
    def with_a_doubt(page):
        page["characters"][2] |= {"reading": "不", "reading_confidence": 0.4}
        page["characters"][2]["suggestions"] = [["不", 0.4], ["木", 0.3], ["下", 0.1]]
        return page | {"match": {"title": "春曉", "author": "孟浩然"}}

    tab = visit("", permissions=["clipboard-read"])
    upload(tab, drawn.text("春眠不知花落多少", rows=4))
    tab.locator(".lines span").nth(5).click()
    assert tab.locator("rect.selected").get_attribute("data-id") == "5"
    tab.mouse.click(*middle_of(tab, "rect.box"))
    see(tab, "chūn")
    assert tab.locator(".lines .selected").inner_text() == "春"
    tab.get_by_role("button", name="Copy").click()
    assert tab.evaluate("navigator.clipboard.readText()") == "春眠不知\n花落多少"
    answer = requests.post(tab.url.split("#")[0] + "api/read", {"details": 1}, files={"file": SCROLL.read_bytes()})
    tab.route("**/read", lambda route: route.fulfill(json=[with_a_doubt(*answer.json())]))
    tab.get_by_role("button", name="Rotate").click()
    see(tab, "《春曉》孟浩然")
    assert tab.locator(".lines .main span").nth(2).get_attribute("data-others") == "木下"
    assert "doubtful" in tab.locator("rect.box").nth(2).get_attribute("class")
    assert tab.locator(".lines .inscription span").count() == 7


def test_a_reading_is_apart_from_a_persons_text_until_it_is_accepted(visit, collection):
    with collection.editing() as edit:
        edit.set_character(1, text="天")
    tab = open_page(visit)
    assert (tab.locator(".lines .said").all_inner_texts(), tab.locator(".lines .read").count()) == (["天"], 11)
    tab.get_by_role("button", name="Accept all").click()
    settle(tab)
    assert (texts(collection)[:3], tab.locator("text.said").count() > 9) == ("天眠不", True)
    press(tab, "Control+z")
    assert (texts(collection), tab.locator("text.said").count()) == ("天" + "_" * 11, 1)


def test_the_least_sure_characters_are_reviewed_first(visit, collection):
    first, second, third, fourth = collection.characters_to_review(page=3)[:4]
    # The recogniser may be too sure of a font to offer an alternative.
    with closing(sqlite3.connect(collection.folder / "wuti.sqlite")) as database, database:
        offered = json.dumps([[second.reading, 0.6], ["龍", 0.3]])
        database.execute("UPDATE characters SET suggestions = ? WHERE id = ?", (offered, second.id))
    tab = visit("review?of=text&page=3")
    for key, left in (("Enter", 12), ("2", 11)):
        see(tab, f"{left} to review")
        tab.keyboard.press(key)
    see(tab, "10 to review")
    press(tab, "ArrowRight")
    tab.locator(f"h1 a[href$='={fourth.id}']").wait_for()
    tab.get_by_label("Another").fill("龘")
    press(tab, "Enter")
    said = [collection.character(it.id).text for it in (first, second, third, fourth)]
    assert said == [first.reading, "龍", None, "龘"]
    press(tab, "Control+z")
    see(tab, "10 to review")


def test_a_review_refuses_a_slip_at_its_field_and_removes_a_stain(visit, collection):
    first, second = collection.characters_to_review(page=3)[:2]
    tab = visit("review?of=text&page=3")
    for slip in ("天地", "tian"):
        tab.get_by_label("Another").fill(slip)
        tab.keyboard.press("Enter")
        see(tab, "Type one Chinese character")
        assert (tab.get_by_label("Another").input_value(), tab.get_by_text("Not saved").count()) == (slip, 0)
    tab.get_by_label("Another").fill("天。")
    press(tab, "Enter")
    see(tab, "11 to review")
    press(tab, "Delete")
    see(tab, "10 to review")
    assert collection.character(first.id).text == "天"
    assert second.id not in [it.id for it in collection.layout(3).characters]
    press(tab, "Control+z")
    tab.locator(f"h1 a[href$='={second.id}']").wait_for()


def test_a_character_leads_across_hands_and_back_to_its_box(visit, collection):
    with collection.editing() as edit:
        edit.set_work(1, title="<img src=x onerror=alert(1)>", calligrapher="智永")
        edit.set_work(2, calligrapher="懷素")
        for character, text in ((2, "後"), (3, "後"), (30, "后")):
            edit.set_character(character, text=text)
    tab = visit("browse")
    see(tab, "<img src=x onerror=alert(1)>")
    tab.get_by_role("searchbox").fill("后")
    press(tab, "Enter")
    tab.locator(".hands .card").first.wait_for()
    assert tab.locator(".hands b").all_inner_texts() == ["懷素", "智永", "智永"]
    tab.locator(".hands .card").first.click()
    frame_of(tab, "rect.selected")
    assert tab.url.endswith("#/page/3?character=30")


def test_text_can_be_undone_from_its_field_and_pinyin_moves_nothing(visit, collection):
    tab = open_page(visit)
    press(tab, "ArrowDown", "Enter")
    tab.keyboard.insert_text("天")
    press(tab, "Enter")
    assert texts(collection).startswith("天_")
    press(tab, "Control+z")
    assert texts(collection) == "_" * 12
    tab.keyboard.insert_text("ta")
    tab.keyboard.press("Enter")
    see(tab, "“t” is not a Chinese character")
    see(tab, "character 1")


def test_correct_by_keyboard_and_undo_it_all(visit, collection):
    before, tab = collection.layout(1), open_page(visit)
    press(tab, "ArrowDown", "Enter")
    ime = tab.context.new_cdp_session(tab)
    ime.send("Input.imeSetComposition", {"text": "tiandi", "selectionStart": 6, "selectionEnd": 6})
    tab.evaluate(
        "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', isComposing: true}))"
    )
    ime.send("Input.insertText", {"text": "天地"})
    press(tab, "Enter", "Escape")
    assert texts(collection) == "天地" + "_" * 10
    press(tab, "x")
    assert collection.layout(1).page.characters == 13
    press(tab, "m", "2", "[", "r", "g", "ArrowRight", "Shift+ArrowDown", "Enter")
    moved = collection.character(3)
    assert (moved.position, moved.label, moved.role, moved.placed) == (2, "clerical", "inscription", True)
    assert moved.box[0] > before.characters[2].box[0]
    press(tab, "n", "Enter", "ArrowLeft", "Delete", "t", "Enter", "Escape", "4")
    layout = collection.layout(1)
    assert (layout.page.characters, len(layout.stamps), layout.page.label) == (12, 1, "running")
    press(tab, *["Control+z"] * len(collection.history()))
    assert [(it.id, it.box, it.text, it.role) for it in collection.layout(1).characters] == [
        (it.id, it.box, it.text, it.role) for it in before.characters
    ]
    press(tab, "Control+Shift+z", "PageDown")
    assert (texts(collection)[:2], tab.url[-6:]) == ("天地", "page/2")


def test_keys_that_outrun_the_saves_act_in_order(visit, collection):
    tab = open_page(visit)
    tab.route("**/edits", lambda route: (tab.wait_for_timeout(60), route.continue_()))
    for key in ("ArrowDown", "g", "ArrowRight", "Enter", "ArrowDown", "Delete", "r", "r", "m", "m", "Control+z", "2"):
        tab.keyboard.press(key)
    settle(tab)
    first, second, third, *_ = collection.layout(1).characters
    assert (first.id, first.placed, second.id, second.role, second.label, third.id) == (
        1,
        True,
        3,
        "main",
        "clerical",
        4,
    )


def test_correct_with_the_mouse(visit, collection):
    box, tab = collection.character(1).box, open_page(visit)
    x0, y0, x1, y1 = frame_of(tab, "rect.box")
    tab.mouse.click(*(middle := middle_of(tab, "rect.box")))
    frame_of(tab, "rect.selected")
    drag(tab, (x0, middle[1]), (x0 - 25, middle[1]))
    settle(tab)
    assert collection.character(1).box[0] < box[0] - 5
    assert collection.character(1).box[1:] == box[1:]
    drag(tab, middle, (middle[0], middle[1] + 25))
    settle(tab)
    assert collection.character(1).box[1] > box[1] + 5
    tab.get_by_role("button", name="Delete").click()
    press(tab, "d")
    drag(tab, (x0, y0), (x1, y1))
    settle(tab)
    assert collection.layout(1).characters[0].box == pytest.approx(box, abs=3)


def test_take_a_suggestion(visit, collection):
    tab = open_page(visit, "page/1?character=1")
    tab.get_by_role("button", name="春").wait_for()
    press(tab, "a")
    assert texts(collection)[:2] == "春_"


def test_details_sections_order_and_transcription(visit, collection):
    tab = visit("work/2")
    tab.get_by_label("Calligrapher").fill("懷素")
    tab.get_by_label("Script", exact=True).fill("狂草")
    tab.get_by_label("Transcription").fill("天地玄黃，宇宙洪荒。日月盈")
    press(tab, "Tab", "Enter")
    see(tab, "12 boxes for 11 characters")
    tab.get_by_label("Transcription").fill("天地玄黃，宇宙洪荒。日月盈昃")
    press(tab, "Tab", "Enter")
    tab.locator(".card").click()
    tab.get_by_label("Order").select_option("columns-ltr")
    tab.get_by_text("Sections").click()
    tab.locator("fieldset").get_by_label("Calligrapher").fill("後人")
    press(tab, "Enter")
    assert (collection.work(2).calligrapher, collection.work(2).subscript) == ("懷素", "狂草")
    assert (texts(collection, 3)[:4], collection.layout(3).sections[0].calligrapher) == ("日月盈昃", "後人")


def test_a_second_tab_cannot_overwrite_the_first(visit, collection):
    first, second = open_page(visit, tolerated="409"), open_page(visit, tolerated="409")
    press(first, "1")
    press(second, "2")
    see(second, "changed elsewhere")
    assert collection.layout(1).page.label == "seal"
    second.get_by_role("button", name="Discard").click()
    second.wait_for_function("() => document.querySelector('input[list=scripts]').value === 'seal'")
    press(second, "2")
    assert collection.layout(1).page.label == "clerical"
    press(first, "3")
    first.get_by_role("button", name="Save mine over it").click()
    first.get_by_text("Saved", exact=True).wait_for()
    assert collection.layout(1).page.label == "regular"


def test_one_key_accepts_a_work(visit, collection):
    with collection.editing() as edit:
        edit.set_work(1, script="隸書")
    tab = visit("browse")
    tab.get_by_role("link", name="Review").click()
    see(tab, "The model disagrees with the label.")
    press(tab, "3", "Enter")
    see(tab, "Every work is reviewed.")
    assert [(work.label, work.reviewed) for work in collection.works()] == [("regular", True), ("cursive", True)]
    press(tab, "Control+z")
    see(tab, "1 to review")


def test_add_files_and_download_an_export(visit, tmp_path):
    tab = visit("files")
    tab.get_by_label("Pictures or PDFs").set_input_files(SCROLL)
    tab.get_by_role("button", name="Add", exact=True).click()
    see(tab, "Pages added: 1.")
    tab.get_by_label("Format").select_option("alto")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "export.zip")
    assert len(zipfile.ZipFile(tmp_path / "export.zip").namelist()) == 4 * 2  # Each page has its picture.


def test_the_tools_for_hands(visit, collection):
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="智永")
        edit.transcribe(1, "天地玄黃宇宙洪荒日月盈昃" * 2)
    tab, leaf = visit("hands"), collection.folder / "scans" / "album" / "1.png"
    tab.get_by_label("Picture").set_input_files(leaf)
    see(tab, "not an attribution")
    assert "/" not in tab.locator(".candidates").inner_text()
    for find, words in (("calligraphers", "Zhì Yǒng"), ("works", "letter")):
        tab.get_by_label("Find").select_option(find)
        see(tab, words)
    tab.get_by_role("link", name="Compare").click()
    for side in "AB":
        tab.get_by_label(side, exact=True).set_input_files(leaf)
    see(tab, "Likely one hand")
    assert (traits := tab.locator(".traits tr > :first-child").all_inner_texts()[1:])
    assert all(traits)
    tab.route("**/comparison", lambda route: None)
    tab.get_by_label("B", exact=True).set_input_files(SCROLL)
    tab.get_by_text("Likely one hand").wait_for(state="detached")
    tab.get_by_role("link", name="Groups").click()
    see(tab, "letter")
    tab.get_by_role("link", name="Compose").click()
    tab.get_by_label("Text", exact=True).fill("天地人")
    tab.get_by_role("radio", name="智永").check()
    tab.get_by_role("button", name="Set the text").click()
    see(tab, "Nowhere in this script: 人")
    tab.get_by_label("Text", exact=True).fill("天地")
    tab.locator(".composed").wait_for(state="detached")


def test_the_api_page_lists_the_routes_and_tries_one(visit):
    tab = visit("identify")
    tab.get_by_role("link", name="API").click()
    tab.get_by_text("/api/about").click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    tab.locator(".live-responses-table").get_by_text('"may_edit"').wait_for()
    see(tab, "PageAnswer")
