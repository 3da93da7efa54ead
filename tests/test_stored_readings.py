"""A machine's readings in a collection: stored, found, accepted, aligned by and exported, apart from people's text."""

import csv
import json
from dataclasses import replace

import pytest
import requests
from lxml import etree

import drawn
import wuti
from wuti.corpus.characters import load_characters

SAID = "春眠不觉晓处闻啼鸟夜来风"
"""What each page of the `collection` fixture says."""


def texts(collection, page=1):
    return "".join(it.text or "_" for it in collection.layout(page).characters)


def set_reading(collection, id, reading, confidence):
    with collection.database.writing() as connection:
        statement = "UPDATE characters SET suggested = ?, reading_confidence = ? WHERE id = ?"
        connection.exec_driver_sql(statement, (reading, confidence, id))


def test_a_page_is_stored_as_it_is_read(collection):
    (page,) = wuti.read(collection.folder / "scans" / "album" / "1.png")
    stored = collection.layout(1).characters
    assert [(it.text, it.reading, it.reading_confidence, it.alternatives) for it in stored] == [
        (None, it.text, it.text_confidence, [(other.text, other.probability) for other in it.alternatives])
        for it in page.characters
    ]
    assert collection.read().pages == 0


def test_search_and_compose_need_nothing_typed_and_prefer_a_persons_text(collection):
    assert [it.id for it in collection.search("春眠", script="regular").characters] == [1, 2, 13, 14]
    assert not collection.search("春", suggested=False).characters
    assert collection.compose("春", work=1, suggested=False).missing == ["春"]
    with collection.editing() as edit:
        edit.set_character(3, text="明")
        edit.set_character(13, text="春")
    assert [it.id for it in collection.search("不", script="regular").characters] == [15]
    choices = collection.compose("春不", work=1).choices
    assert [(it.character.id, it.machine_read) for it in choices] == [(13, False), (15, True)]
    set_reading(collection, 15, "不", 0.3)
    assert collection.compose("不", work=1).missing == ["不"]


def test_reading_again_changes_no_text_and_no_box(collection):
    with collection.editing() as edit:
        edit.set_character(1, text="永")
    before = [(it.id, it.box, it.text) for page in (1, 2) for it in collection.layout(page).characters]
    assert collection.read([1], workers=1).pages == 2
    assert [(it.id, it.box, it.text) for page in (1, 2) for it in collection.layout(page).characters] == before
    set_reading(collection, 1, "水", 0.5)
    collection.reanalyse([1], workers=1)
    assert [(it.text, it.reading) for it in (collection.layout(page).characters[0] for page in (1, 2))] == [
        ("永", "春"),
        (None, "春"),
    ]


def test_a_changed_box_is_read_afresh_and_an_undo_brings_back_its_reading(collection):
    first, _, third = collection.layout(1).characters[:3]
    with collection.editing() as edit:
        edit.move(first.id, third.box)
    assert collection.character(first.id).reading == "不"
    undoing = collection.undo()
    assert collection.character(first.id) == first
    collection.undo(undoing.id)
    assert collection.character(first.id).reading == "不"
    with collection.editing() as edit:
        half = edit.split(third.id)
    assert collection.character(half).reading
    with collection.editing() as edit:
        edit.merge([third.id, half])
        edit.delete([first.id])
        new = edit.draw(1, first.box)
    assert [collection.character(id).reading for id in (new, third.id)] == ["春", "不"]


def test_accepting_is_one_edit_that_spares_text_and_unread_boxes(collection):
    set_reading(collection, 3, "□", 0)
    with collection.editing() as edit:
        edit.set_character(1, text="永")
    with collection.editing() as edit:
        assert edit.accept_reading(1) == [2, *range(4, 13)]
    assert texts(collection)[:3] == "永眠_"
    assert [it.id for it in collection.characters_to_review(page=1)] == [3]
    collection.undo()
    assert texts(collection) == "永" + "_" * 11


def test_the_least_sure_are_reviewed_first(collection):
    queue = list(collection.characters_to_review())
    assert (len(queue), queue) == (36, sorted(queue, key=lambda it: it.reading_confidence))
    assert list(collection.characters_to_review(work=2)) == [it for it in queue if it.work_id == 2]


def test_a_missed_and_a_spare_box_cost_no_other_character(collection):
    with collection.editing() as edit:
        edit.delete([2])
        fit = edit.transcribe(1, SAID + SAID[:8] + SAID[9:])
    assert (texts(collection), texts(collection, 2)) == (SAID.replace("眠", ""), SAID.replace("鸟", "_"))
    assert [(it.text, it.characters) for it in fit.misfits] == [("眠", []), ("", [21])]


def test_a_pages_own_transcription_stays_until_its_work_gets_a_new_one(collection):
    own = SAID.replace("夜", "昨")
    with collection.editing() as edit:
        edit.transcribe(1, SAID * 2)
        assert edit.transcribe_page(2, own).boxes == 12
        edit.transcribe(1)
    assert (texts(collection), texts(collection, 2), collection.page(2).transcription) == (SAID, own, own)
    assert [work.id for work in collection.search("昨来").works] == [1]
    with collection.editing() as edit:
        edit.transcribe(1, SAID * 2)
    assert (texts(collection, 2), collection.page(2).transcription) == (SAID, None)


def test_the_commands(run, tmp_path):
    def command(name, *arguments):
        done = run(name, "-C", tmp_path / "c", *arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.results or done.stdout

    scans = drawn.leaves(tmp_path / "scans", "regular", 1)
    assert run("add", "-C", tmp_path / "c", scans, "--text", tmp_path / "gone.txt").returncode == 2
    assert not (tmp_path / "c").exists()
    for title in "甲乙":
        (tmp_path / f"{title}.txt").write_text(SAID, encoding="utf-8")
    command("add", scans, "--text", tmp_path / "甲.txt")
    assert "《甲》" in command("show", 1)
    command("read", "--text", tmp_path / "乙.txt")
    assert command("show", "--page", 1, "--json")[0]["page"]["match"] == {"title": "乙", "author": None}
    assert "春?" in (found := command("search", "春", "--suggested")) and "machine-read" in found
    assert "Machine-read" in command("compose", "春不", "--out", tmp_path / "a.png")
    assert "12 characters to review" in command("review", "--sheet", tmp_path / "b.png")
    assert command("transcribe", "--page", 1, SAID[:6], "--json")[0]["laid"] == 6
    assert command("transcribe", 1, "--page", 1, "--json")[0]["edit"] is None
    assert command("accept", "--work", 1, "--json")[0]["accepted"] == 6
    assert "nothing to review" in command("review")


def test_the_app_marks_what_is_machine_read(visit):
    assert visit("browse?text=春").locator(".hands i").first.inner_text() == "春?"
    tab = visit("hands?tool=compose")
    tab.locator("textarea").fill("春")
    tab.get_by_role("button", name="Set the text").click()
    assert tab.get_by_text("Machine-read").inner_text().endswith("春")


def test_the_routes(serve, collection):
    api, file = serve(collection) + "api", collection.folder / "scans" / "album" / "1.png"
    (page,) = requests.post(f"{api}/read", files={"file": ("1.png", file.read_bytes())}).json()
    assert page == json.loads(json.dumps(replace(wuti.read(file)[0], source="1.png").to_dict()))
    (bad,) = requests.post(f"{api}/read", files={"file": ("a.png", b"no picture")}).json()
    assert (bad["status"], bad["text"]) == ("error", "")
    crop = requests.get(f"{api}/characters/1/picture").content
    assert requests.post(f"{api}/read", files={"file": crop}).json()[0]["characters"][0]["text"] == "春"
    assert requests.get(f"{api}/characters/1/suggestions").json()[0][0] == "春"
    assert requests.get(f"{api}/characters", {"text": "春", "script": "regular"}).json()["total"] == 2
    assert requests.put(f"{api}/pages/2/transcription", json={"revision": 0, "text": SAID}).json()["fit"]["laid"] == 12
    accepted = requests.post(f"{api}/pages/1/edits", json={"revision": 0, "change": {"action": "accept"}}).json()
    assert accepted["layout"]["characters"][0]["text"] == "春"
    assert {it["page_id"] for it in requests.get(f"{api}/review/characters").json()["items"]} == {3}


@pytest.fixture
def corrected(collection, tmp_path):
    """Its first character, read as 春, is given as 永. The second line has only its reading."""
    (tmp_path / "甲.txt").write_text(SAID, encoding="utf-8")
    collection.read([1], text=tmp_path / "甲.txt", workers=1)
    with collection.database.writing() as connection:
        suggestions = json.dumps([["春", 0.75], ["奉", 0.25]])
        statement = (
            "UPDATE characters SET suggested = '春', reading_confidence = 0.75, suggestions = ? WHERE id IN (1, 5)"
        )
        connection.exec_driver_sql(statement, (suggestions,))
    with collection.editing() as edit:
        edit.set_character(1, text="永")
        edit.set_work(1, script="regular")
    return collection


def exported(collection, format, out, ending):
    return next(file for file in collection.export(format, out / format).files if file.name.endswith(ending))


def test_tables_iiif_and_the_corpus_keep_them_apart(corrected, tmp_path):
    def first_row(name):
        with exported(corrected, "csv", tmp_path, name).open(encoding="utf-8-sig", newline="") as stream:
            return next(csv.DictReader(stream))

    row = first_row("characters.csv")
    assert [row[it] for it in ("text", "reading", "reading_confidence", "alternatives")] == [
        *("永", "春", "0.75", "奉:0.25")
    ]
    assert first_row("pages.csv")["match_title"] == "甲"
    canvas = json.loads(exported(corrected, "iiif", tmp_path, "work-1.json").read_bytes())["items"][0]
    bodies = [(body["purpose"], body["value"]) for it in canvas["annotations"][0]["items"] for body in it["body"]]
    assert bodies[:2] == [("transcribing", "永"), ("describing", "春 (machine-read, confidence 0.75)")]
    assert [purpose for purpose, _ in bodies].count("transcribing") == 1
    corrected.export("corpus", tmp_path / "corpus")
    assert {it.character for it in load_characters(tmp_path / "corpus")} == {"永", ""}


def test_page_and_alto_keep_them_apart(corrected, tmp_path):
    page, alto = (etree.parse(exported(corrected, format, tmp_path, ".xml")) for format in ("page", "alto"))

    def said(element):
        return [(it[0].text, it.get("conf"), it.get("comments")) for it in element.findall("{*}TextEquiv")]

    read = [("春", "0.75", "machine-read"), ("奉", "0.25", "machine-read")]
    assert [said(page.find(f".//*[@id='c{id}']")) for id in (1, 5)] == [[("永", None, None), *read], read]
    own, machines = said(page.find(".//{*}TextLine"))
    assert (own[0], machines[0][:3], machines[2]) == ("永□□□", "春眠不", "machine-read")

    glyphs = [alto.find(f".//*[@ID='c{id}']") for id in (1, 5)]
    assert [(it.get("CONTENT"), it.get("GC"), [one.get("CONTENT") for one in it]) for it in glyphs] == [
        ("永", None, ["春", "奉"]),
        ("春", "0.75", ["奉"]),
    ]
    first, second = (it.getparent() for it in glyphs)
    assert (first.get("CONTENT"), first.findtext("{*}ALTERNATIVE")[:3], first.get("TAGREFS")) == (
        "永□□□",
        "春眠不",
        None,
    )
    assert alto.find(f".//*[@ID='{second.get('TAGREFS')}']").get("LABEL") == "machine-read"
