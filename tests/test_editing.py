"""Labels, boxes, text, search and the history."""

import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import wuti
from wuti.document.errors import CollectionError, ConflictError, NotFoundError
from wuti.models.settings import SHIPPED

TEXT = "天地玄黃，宇宙洪荒。日月盈昃，辰宿列張。寒來暑往，秋收後藏。"


def texts(records):
    return "".join(record.text or "_" for record in records)


def what_people_see(collection, page):
    layout = collection.layout(page)
    return [
        (it.id, it.box, it.position, it.line, it.role, it.text, it.label) for it in layout.characters
    ], layout.stamps


@pytest.fixture
def transcribed(collection):
    with collection.editing() as edit:
        edit.set_work(1, title="千字文", book="墨緣", calligrapher="趙孟頫", script="小楷", kind="墨跡")
        edit.set_character(25, text="后")
        assert edit.transcribe(1, TEXT).laid == 24
    return collection


def test_a_label_stands_beside_the_prediction_and_is_inherited(collection):
    with collection.editing() as edit:
        edit.set_work(1, script="魏碑", calligrapher="智永")
        edit.set_page(2, script="隶")
        edit.set_character(2, script="running")
        edit.set_role([11, 12], "inscription")
    work, characters = collection.work(1), collection.layout(1).characters
    assert (work.label, work.subscript, work.predicted) == ("regular", "魏碑", "regular")
    assert [(it.script, it.predicted) for it in collection.pages(1)] == [
        ("regular", "regular"),
        ("clerical", "regular"),
    ]
    assert [(it.label, it.subscript, it.calligrapher) for it in (characters[0], characters[1], characters[11])] == [
        *(("regular", "魏碑", "智永"), ("running", None, "智永"), (None, None, None))
    ]
    with collection.editing() as edit:
        edit.set_section(characters[11].section_id, calligrapher="董其昌")
    found = collection.search(calligrapher="董其昌", characters=True)
    assert ([it.id for it in found.works], [it.id for it in found.characters]) == ([1], [11, 12])


def test_a_refused_edit_changes_nothing(collection):
    for change, error in (
        (lambda edit: edit.set_page(1, script="runing"), CollectionError),
        (lambda edit: edit.set_character(1, text="兩字"), CollectionError),
        (lambda edit: edit.move(1, (5, 5, 5, 90)), CollectionError),
        (lambda edit: edit.merge([1, 13]), CollectionError),
        (lambda edit: edit.remove_work(99), NotFoundError),
        (lambda edit: edit.expect(page=1, revision=7), ConflictError),
    ):
        with pytest.raises(error), collection.editing() as edit:
            edit.set_work(1, title="changed")
            change(edit)
    assert (collection.work(1).title, collection.history()) == ("album", [])


def test_a_redrawn_box_finds_its_place_in_the_order(collection):
    before = collection.layout(1).characters
    for index in (0, 3, 4, 6, 11):
        with collection.editing() as edit:
            edit.delete([before[index].id])
            edit.draw(1, before[index].box)
    after = collection.layout(1).characters
    assert [(it.box, it.position, it.line) for it in after] == [(it.box, it.position, it.line) for it in before]
    assert after[6].placed
    assert after[6].predicted == before[6].predicted


def test_a_direction_reorders_the_page(collection):
    with collection.editing() as edit:
        edit.set_direction(1, "rows-ltr")
    assert [(it.id, it.line) for it in collection.layout(1).characters[:4]] == [(9, 1), (5, 1), (1, 1), (10, 2)]


CHANGES = {
    "delete": lambda edit, one, other: edit.delete([one]),
    "split": lambda edit, one, other: edit.split(one),
    "merge": lambda edit, one, other: edit.merge([one, other]),
    "draw": lambda edit, one, other: edit.draw(1, (one % 200, other % 200, one % 200 + 40, other % 200 + 40)),
    "reorder": lambda edit, one, other: edit.reorder(one, other % 12),
    "role": lambda edit, one, other: edit.set_role([one, other], "inscription"),
    "text": lambda edit, one, other: edit.set_character(one, text="永"),
    "stamp": lambda edit, one, other: edit.add_stamp(1, (0, 0, 30, 30), "印"),
}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(list(CHANGES)), st.integers(0, 99), st.integers(0, 99)), max_size=4))
def test_any_edits_keep_the_order_whole_and_can_be_undone(collection, steps):
    states = [what_people_see(collection, 1)]
    for name, *picks in steps:
        ids = [it.id for it in collection.layout(1).characters]
        with collection.editing() as edit:
            CHANGES[name](edit, *(ids[pick % len(ids)] for pick in picks))
        states += [what_people_see(collection, 1)] * bool(edit.id)
        layout = collection.layout(1)
        assert [it.position for it in layout.characters] == list(range(1, layout.page.characters + 1))
    for state in reversed(states[:-1]):
        collection.undo()
        assert what_people_see(collection, 1) == state


def test_an_order_set_by_hand_outlasts_the_edits_of_boxes(collection):
    with collection.editing() as edit:
        edit.reorder(7, 2)
    order = [it.id for it in collection.layout(1).characters]
    with collection.editing() as edit:
        edit.move(7, (10, 10, 60, 60))
        edit.merge([3, edit.split(3)])
        edit.set_role([7], "inscription")
        edit.delete([edit.draw(1, (100, 100, 140, 140))])
    assert ([it.id for it in collection.layout(1).characters], collection.page(1).reordered) == (order, True)


def test_a_new_role_or_section_names_no_other_calligrapher(collection):
    with collection.editing() as edit:
        edit.set_section(edit.gather([11, 12]), role="inscription", calligrapher="董其昌", script="running")
        edit.set_role([1], "inscription")
        edit.gather([12])
    assert [(it.calligrapher, it.label) for it in map(collection.character, (1, 12))] == [
        (None, None),
        ("董其昌", "running"),
    ]


def test_a_text_is_laid_again_as_it_was_given(collection):
    with collection.editing() as edit:
        edit.set_role([24], "inscription")
        edit.transcribe(1, TEXT, inscriptions=True)
        assert edit.transcribe(1).laid == 24


def test_removal_can_be_undone_and_redone(transcribed):
    layout, work = transcribed.layout(2), transcribed.work(1)
    with transcribed.editing() as edit:
        edit.remove_work(1)
    assert (transcribed.status().works, transcribed.status().characters) == (1, 12)
    undoing = transcribed.undo()
    assert transcribed.layout(2).characters == layout.characters
    assert replace(transcribed.work(1), revision=work.revision) == work
    transcribed.undo(undoing.id)
    assert transcribed.status().pages == 1


def test_an_edit_that_was_built_upon_is_not_undone(collection):
    for title in ("first", "second"):
        with collection.editing() as edit:
            edit.set_work(1, title=title)
    with pytest.raises(ConflictError):
        collection.undo(1)
    assert collection.work(1).title == "second"


def test_peoples_work_survives_another_model(transcribed, tmp_path):
    with transcribed.editing() as edit:
        edit.merge([1, 2])
    before = [what_people_see(transcribed, page) for page in (1, 2, 3)]
    settings_file = shutil.copytree(SHIPPED, tmp_path / "model") / "settings.json"
    settings_file.write_text(json.dumps(json.loads(settings_file.read_text()) | {"version": "next"}))
    with wuti.Collection(transcribed.folder, model=tmp_path / "model") as upgraded:
        assert [upgraded.reanalyse().pages for _ in range(2)] == [3, 0]
    assert [what_people_see(transcribed, page) for page in (1, 2, 3)] == before
    assert {page.model for page in transcribed.pages()} == {"next"}
    transcribed.undo()
    assert transcribed.layout(1).page.characters == 12


def test_an_untouched_page_is_read_afresh(collection):
    with collection.editing() as edit:
        edit.set_page(3, script="章草")
    collection.reanalyse([2])
    layout = collection.layout(3)
    assert (layout.page.subscript, len(layout.characters), layout.characters[0].id) == ("章草", 12, 37)


def test_a_transcription_runs_across_leaves_and_shows_what_does_not_fit(transcribed):
    assert texts(transcribed.layout(2).characters) == "辰宿列張寒來暑往秋收後藏"
    with transcribed.editing() as edit:
        edit.delete([14])
        edit.set_character(12, text="昃")
        edit.set_character(17, text="寒")
        (misfit,) = edit.transcribe(1).misfits
    assert (misfit.text, misfit.characters, misfit.page_id) == ("辰宿列張", [13, 15, 16], 2)
    assert texts(transcribed.layout(2).characters) == "___寒來暑往秋收後藏"


def test_search_matches_forms_and_keeps_them_as_written(transcribed):
    assert texts(transcribed.search("后").characters) == texts(transcribed.search("後").characters) == "後后"
    assert texts(transcribed.search("後", exact=True).characters) == "後"
    assert texts(transcribed.search("玄黄，宇").characters) == "玄黃宇"
    assert texts(transcribed.search("黃玄").characters) == ""
    for conditions in ({"calligrapher": "赵孟"}, {"title": "墨缘"}, {"script": "standard"}, {"script": "小楷"}):
        assert texts(transcribed.search("后", **conditions).characters) == "後"
        assert [work.id for work in transcribed.search(**conditions).works] == [1]
    assert [work.id for work in transcribed.search("昃辰").works] == [1]
    assert [work.id for work in transcribed.search(script="草").works] == [2]
    for odd in ("%", "_", "'", "[", ".*", "\\"):
        assert not transcribed.search(odd).works
        assert not transcribed.search(title=odd).works


def test_the_commands(run, collection, tmp_path):
    def command(name, *arguments):
        done = run(name, "-C", collection.folder, *arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.results or done.stdout

    assert "Edit 1" in command("label", "--work", 1, "--script", "魏碑", "--title", "[bold]千字文")
    assert "0 of 24" in run("transcribe", "-C", collection.folder, 1, TEXT[1:]).stdout
    (tmp_path / "text.txt").write_text(TEXT, encoding="utf-16")
    assert command("transcribe", 1, "--file", tmp_path / "text.txt", "--json")[0]["laid"] == 24
    assert [it["type"] for it in command("search", "来", "--no-suggested", "--json")] == ["work", "character"]
    assert "[bold]千字文" in command("search", "来", "--sheet", tmp_path / "sheet.png")
    assert Image.open(tmp_path / "sheet.png").width > 160
    assert "魏碑" in command("show", 1)
    assert "1天" in command("show", "--page", 1)
    command("remove", "--page", 3)
    assert "1 work, 2 pages" in command("status", "--check")
    command("undo")
    assert [it["undone"] for it in command("history", "--json")] == [False, False, False, True, False]
    assert run("transcribe", "-C", collection.folder, 1, "text.txt").returncode == 2
    assert (
        run("search", "-C", collection.folder, "天", "--sheet", collection.folder / "scans/album/1.png").returncode == 2
    )
    assert run("label", "-C", collection.folder, "--page", 1, "--dynasty", "唐").returncode == 2


def test_transcribe_keeps_the_text_for_an_empty_file_and_fails_if_it_places_nothing(run, transcribed, tmp_path):
    (file := tmp_path / "text.txt").write_text(" \n", encoding="utf-8-sig")
    done = run("transcribe", "-C", transcribed.folder, 1, "--file", file)
    assert (done.returncode, "text.txt: the file holds no text" in done.stderr) == (2, True)
    assert transcribed.work(1).transcription == TEXT
    assert [run("transcribe", "-C", transcribed.folder, 1, text).returncode for text in ("天地", "")] == [1, 0]


def test_rare_characters_are_stored_found_and_composed(collection):
    written = ["\U000f0001", "葛\U000e0100", "⿰氵每", "〃", "\u2f00", *"天地玄黃宇宙洪"]
    stored = [it.replace("\u2f00", "一") for it in written]
    with collection.editing() as edit:
        edit.transcribe(2, "".join(written))
        edit.type_text(range(1, 13), "".join(written))
    assert [[it.text for it in collection.layout(page).characters] for page in (1, 3)] == [stored] * 2
    for text in ("\U000f0001", "葛", "⿰氵每", "一"):
        found = collection.search(text, script="cursive")
        assert (len(found.characters), len(found.works)) == (1, 1)
    assert [it.character.id for it in collection.compose("葛⿰氵每一", work=2).choices] == [26, 27, 29]


def test_what_may_be_a_repetition_mark_is_not_composed_with(collection):
    with collection.editing() as edit:
        edit.transcribe(2, "天天地々玄黃宇宙洪荒日月")
    assert [it.character.id for it in collection.compose("天天地地", work=2).choices] == [25, 25, 27, 27]
