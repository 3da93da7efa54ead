"""What a person does in Chromium is stored as they saw it, or is plainly unsaved, whatever the network does."""

import random
import re
import shutil
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

import wuti
from browser import PHONE, drag, middle_of, open_page, press, see, settle, texts, type_text
from wuti.text.characters import is_chinese, split_characters

FAULTS = "ERR_|50[03]"
SCREEN = """() => [...document.querySelectorAll("rect.box")].map((it) => {
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(it.getAttribute(name)));
    const said = document.querySelector(`text.said[data-id="${it.dataset.id}"]`);
    return [[x, y, x + width, y + height], it.classList[1], said?.textContent ?? null];
})"""
RECORDS = """async () => [
    (await import("./preview.js")).shownLayout(1),
    await (await fetch("api/pages/1")).json(),
]"""
COUNT = """async (text) => {
    const { splitText, isChinese } = await import("./characters.js");
    return splitText(text).map((it) => `${[...it].length}${Number(isChinese(it))}`).join("");
}"""


class Network:
    """Holds the edits back, until they are let through or made to fail."""

    def __init__(self, tab):
        self.tab, self.held, self.holding = tab, [], True
        tab.route(re.compile("/(edits|undo)"), lambda it: self.held.append(it) if self.holding else it.continue_())

    def next(self):
        for _ in range(3000):
            if self.held:
                return self.held.pop(0)
            self.tab.wait_for_timeout(5)
        pytest.fail("no edit was sent")

    def lose_answer(self):
        (route := self.next()).fetch()
        route.abort()

    def release(self):
        self.holding = False
        while self.held:
            with suppress(Exception):  # A reload may have ended it.
                self.held.pop(0).continue_()
        self.tab.evaluate("dispatchEvent(new Event('online'))")
        settle(self.tab)


def status(tab):
    return tab.locator(".saving span").inner_text()


def shown_text(tab):
    return "".join(text or "_" for *_, text in tab.evaluate(SCREEN))


def start_typing(visit, character=1, **options):
    tab = open_page(visit, f"page/1?character={character}", **options)
    tab.keyboard.press("Enter")
    return tab


def test_text_shows_at_once_and_keeps_its_boxes_when_one_is_refused(visit, collection):
    network = Network(tab := start_typing(visit, tolerated=FAULTS))
    type_text(tab, "天", "地玄", "黃")
    assert (shown_text(tab)[:5], status(tab), texts(collection)[0]) == ("天地玄黃_", "Saving…", "_")
    network.next().continue_()
    network.next().fulfill(status=500, body="Internal Server Error")
    network.release()
    see(tab, "地玄 The server failed")
    assert (shown_text(tab)[:5], status(tab), texts(collection)[:5]) == ("天__黃_", "Not saved", "天__黃_")
    tab.get_by_role("button", name="Try again").click()
    tab.get_by_text("Saved", exact=True).wait_for()
    assert shown_text(tab) == texts(collection) == "天地玄黃" + "_" * 8


def test_typing_goes_on_offline_on_a_phone(visit, collection):
    tab = start_typing(visit, tolerated=FAULTS, **PHONE, locale="zh-CN")
    tab.context.set_offline(True)
    type_text(tab, "天", "地", "玄")
    see(tab, "未保存 (3)")
    assert (shown_text(tab)[:4], tab.evaluate("document.documentElement.scrollWidth")) == ("天地玄_", 390)
    tab.context.set_offline(False)
    see(tab, "已保存")
    assert texts(collection)[:4] == "天地玄_"


def test_an_edit_whose_answer_is_lost_is_made_once_even_after_a_reload(visit, collection):
    network = Network(tab := open_page(visit, "page/1?character=1", tolerated=FAULTS))
    for key in ("x", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    type_text(tab, "天地")
    network.lose_answer()
    see(tab, "Not saved (2)")
    tab.on("dialog", lambda it: it.accept())
    tab.reload()
    network.release()
    see(tab, "地")
    assert (texts(collection), status(tab)) == ("_天地" + "_" * 10, "Saved")
    press(tab, "Control+z", "Control+z")
    assert texts(collection) == "_" * 12


def test_edits_outlast_a_restart_and_never_reach_another_collection(visit, serve, collection, tmp_path):
    tab = start_typing(visit, tolerated=f"{FAULTS}|412|Tile|Image load")
    tab.on("dialog", lambda it: it.accept())
    serve.stop()
    type_text(tab, "天地")
    see(tab, "The server cannot be reached.")
    with wuti.Collection(shutil.copytree(collection.folder, tmp_path / "other")) as other:
        serve(other, port := urlsplit(tab.url).port)
        see(tab, "now serves another collection")
        tab.reload()
        tab.locator("rect.box").first.wait_for()
        assert (status(tab), other.history()) == ("", [])
        serve.stop()
    serve(collection, port)
    tab.reload()
    tab.get_by_text("Saved", exact=True).wait_for()
    assert texts(collection)[:3] == "天地_"


def test_typing_past_the_last_box_overwrites_nothing_and_goes_on_overleaf(visit, collection):
    tab = start_typing(visit, 11)
    type_text(tab, "天", "地", "玄黃")
    see(tab, "no box is left")
    tab.mouse.click(*middle_of(tab, "rect.box"))
    press(tab, "PageDown")
    see(tab, "Not saved: “玄黃”")
    assert status(tab) == "Not saved"
    press(tab, "ArrowDown", "Enter", "Enter")
    assert (texts(collection), texts(collection, 2)[:3]) == ("_" * 10 + "天地", "玄黃_")


def test_a_merge_overwrites_nothing(visit, collection):
    with collection.editing() as edit:
        edit.type_text([1, 2], "天地")
    tab = open_page(visit, "page/1?character=1")
    press(tab, "m")
    see(tab, "each has its own text")
    press(tab, *["ArrowDown"] * 3, "m")
    see(tab, "would cover other characters")
    assert len(collection.history()) == 1


def test_an_order_set_by_hand_is_drawn_and_not_dropped_unasked(visit, collection):
    tab = open_page(visit, "page/1?character=2")
    press(tab, "]", "g", "ArrowRight", "Enter", "Escape")
    tab.reload()
    tab.locator("text.place").first.wait_for()
    press(tab, "Escape")
    tab.get_by_label("Order").select_option("rows-ltr")  # Playwright answers the question with no.
    assert tab.get_by_label("Order").input_value() == "hand"
    assert [it.id for it in collection.layout(1).characters[:4]] == [1, 3, 2, 4]


def test_a_pasted_text_is_counted_as_the_server_counts_it(visit, collection):
    tab, written = start_typing(visit), ["■", "○", "〓", "〃", "葛\U000e0100", "漢\ufe00", "⿰氵每", "𠀀", "天"]
    type_text(tab, "，".join(written))
    settle(tab)
    assert [it.text for it in collection.layout(1).characters[:10]] == [*written, None]
    see(tab, "character 10")
    points = [*range(32, 0x3500), *range(0xF8F0, 0x10000), 0x2EBF0, 0xE0100, 0xF0001]
    text = "".join(f"天{chr(it)}地人，" for it in points)
    assert tab.evaluate(COUNT, text) == "".join(f"{len(it)}{is_chinese(it):d}" for it in split_characters(text))


def test_a_refused_detail_stays_beside_its_field(visit, collection):
    tab = visit("work/1", tolerated="422")
    (script := tab.get_by_label("Script", exact=True)).fill("runing")
    tab.get_by_label("Dynasty").fill("唐")
    press(tab, "Enter")
    assert "'runing' is no script" in tab.locator("label:has([aria-invalid=true]) + .refusal").inner_text()
    assert (script.input_value(), status(tab), collection.work(1).dynasty) == ("runing", "Not saved", "唐")
    script.fill("running")
    press(tab, "Enter")
    assert (tab.get_by_role("alert").count(), status(tab), collection.work(1).label) == (0, "Saved", "running")


def test_a_detail_is_saved_when_its_screen_is_left_and_beside_a_pages_edits(visit, collection):
    network = Network(tab := open_page(visit, "page/1?character=1"))
    tab.keyboard.press("Delete")
    tab.get_by_text("Work", exact=True).click()
    tab.get_by_label("Dynasty").fill("唐")
    tab.keyboard.press("Enter")
    tab.keyboard.press("Delete")
    tab.get_by_label("Title").fill("冊")
    tab.evaluate("location.hash = '#/browse'")
    see(tab, "letter")
    network.release()
    work = collection.work(1)
    assert (work.dynasty, work.title, work.characters, status(tab)) == ("唐", "冊", 22, "Saved")


def test_a_transcription_is_laid_only_when_asked_and_as_before(visit, collection):
    with collection.editing() as edit:
        edit.set_role([36], "inscription")
        edit.transcribe(2, text := "天地玄黃宇宙洪荒日月盈昃", inscriptions=True)
    tab = visit("work/2")
    tab.get_by_label("Transcription").fill("乾" + text[1:])
    press(tab, "Tab")
    tab.on("dialog", lambda it: it.accept())
    tab.reload()
    see(tab, "Not saved until")
    assert texts(collection, 3) == text
    tab.get_by_role("button", name="Lay it over").click()
    see(tab, "It fits 12 of 12")
    assert texts(collection, 3) == "乾" + text[1:]


def test_a_stamp_that_is_dragged_keeps_its_text(visit, collection):
    network = Network(tab := open_page(visit))
    for key in ("t", "Enter", "Enter"):
        tab.keyboard.press(key)
    tab.keyboard.insert_text("神品")
    tab.evaluate("scrollTo(0, 0)")
    x, y = middle_of(tab, "rect.stamp")
    drag(tab, (x, y), (x + 60, y))
    network.release()
    (stamp,) = collection.layout(1).stamps
    assert (stamp.text, len(collection.history())) == ("神品", 3)


def test_one_gesture_is_one_step_and_its_effect_is_shown(visit, collection):
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="智永")
    tab = open_page(visit, "page/1?character=1")
    tab.get_by_role("button", name="Delete").dblclick()
    press(tab, "s")
    see(tab, "main text. Calligrapher: 智永.")
    press(tab, "r")
    see(tab, "inscription. Calligrapher: Unnamed.")
    tab.get_by_role("button", name="Undo").click()
    press(tab, "Enter")
    see(tab, "Undone: Changed a label")
    layout = collection.layout(1)
    assert (layout.page.characters, [it.role for it in layout.sections]) == (11, ["main", "main"])


def test_a_removal_is_asked_first_and_restored_after_a_reload(visit, collection):
    tab = visit("work/1")
    (remove := tab.get_by_role("button", name="Remove this work")).click()
    assert status(tab) == ""
    tab.on("dialog", lambda it: it.accept())
    remove.click()
    see(tab, "letter")
    tab = visit("work/1", tolerated="404")
    tab.get_by_role("link", name="Restore it from the history").click()
    see(tab, "Removed “album”")
    tab.get_by_role("button", name="Restore").click()
    see(tab, "Nothing yet")
    assert collection.work(1).characters == 24


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_undos_and_reloads_leave_screen_and_store_alike(visit, collection, seed):
    rng, tab = random.Random(seed), open_page(visit, tolerated=f"{FAULTS}|404")  # The picture of a box just deleted.
    tab.on("dialog", lambda it: it.accept())
    network, words = Network(tab), map(chr, range(0x4E00, 0x5000))
    edits = ["type"] * 4 + ["Delete", "x", "m", "[", "]", "r", "s", "2", "g ArrowDown Enter", "n ArrowLeft Enter"]

    edits += ["t Enter Escape", "Shift+ArrowDown 5", "Escape 1"]

    def stored():
        shown, served = tab.evaluate(RECORDS)
        boxes = [[list(it.box), it.role, it.text] for it in collection.layout(1).characters]
        assert (shown, tab.evaluate(SCREEN), tab.get_by_role("alert").count()) == (served, boxes, 0)
        return boxes

    before = stored()
    for _ in range(5):
        network.holding = True
        for _ in range(rng.randint(1, 5)):
            tab.keyboard.press(rng.choice(["ArrowDown", "ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp"]))
            if (keys := rng.choice(edits)) == "type":
                tab.keyboard.press("Enter")
                type_text(tab, "".join(next(words) for _ in range(rng.randint(1, 3))))
                keys = "Escape"
            for key in keys.split():
                tab.keyboard.press(key)
        intended = tab.evaluate(SCREEN)
        if status(tab) == "Saving…" and (fault := rng.choice([None, "lost", "down"])):
            network.lose_answer() if fault == "lost" else network.next().fulfill(status=503, json={"detail": "busy"})
            see(tab, "Not saved")
        if rng.random() < 0.3:
            tab.reload()
            tab.locator("rect.box").first.wait_for()
        network.release()
        after = stored()
        # Only a new box's place in the order is the server's to choose.
        assert sorted(str(it[::2]) for it in after) == sorted(str(it[::2]) for it in intended)
        steps = rng.randint(0, 2)
        for key in ("Control+z", "Control+Shift+z"):
            network.holding = True
            for _ in range(steps):
                tab.keyboard.press(key)
            if status(tab) == "Saving…" and rng.random() < 0.3:
                network.lose_answer()
                see(tab, "Not saved")
            network.release()
            now = stored()
        assert now == after
    while tab.get_by_role("button", name="Undo").is_enabled():
        tab.keyboard.press("Control+z")
    settle(tab)
    assert stored() == before
