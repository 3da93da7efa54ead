"""Hands, with fonts standing in for calligraphers."""

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image, ImageOps

import drawn
import wuti
from wuti.document.errors import CollectionError, ImageError
from wuti.hands.clusters import grow_tree, strays
from wuti.hands.model import Hand, load_hands
from wuti.text.names import people

TEXT = "春眠不觉晓处闻啼鸟夜来风"


def other_characters(style):
    """The second dozen of the font's characters, which no stored page has."""
    sheet = drawn.Sheet.blank(350, 430)
    sheet.boxes = [None] * 12
    return sheet.write(style, 315, 35, 3, 4, 70).image


@pytest.fixture
def labelled(collection):
    collection.add(drawn.leaves(collection.folder / "scans" / "poem", "running", 1), workers=1)
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="趙孟頫")
        edit.set_work(2, calligrapher="懷素")
        edit.set_work(3, calligrapher="米芾", script="regular")
        edit.type_text([1, 2, 3], TEXT[:3])
        edit.type_text([13], TEXT[0])
        edit.transcribe(2, TEXT)
        edit.type_text([40], TEXT[3])
    return collection


def test_names_match_across_spellings_but_not_by_sound_alone():
    person = people(
        [
            "Zhao Mengfu",
            "趙孟頫",
            "赵孟頫",
            "Mengfu Zhao",
            "文徵明",
            "文征明 (Wen Zhengming)",
            "王鐸",
            "王奪",
            "佚名",
            None,
        ]
    )
    assert sorted(set(person.values())) == sorted(["趙孟頫", "文徵明", "王鐸", "王奪"])


def test_a_dynasty_or_dates_are_no_part_of_a_name():
    names = [
        "顏真卿",
        "（唐）颜真卿",
        "歐陽詢",
        "唐·欧阳询",
        "Ouyang Xun (557-641)",
        "传：王羲之",
        "唐寅",
        "唐 寅",
        "唐 佚名",
    ]
    assert list(people(names).values()) == ["顏真卿"] * 2 + ["歐陽詢"] * 3 + ["传：王羲之"] + ["唐寅"] * 2


def test_compose_passes_over_a_lost_scan_and_names_it(labelled):
    (labelled.folder / "scans" / "album" / "1.png").unlink()
    composition = labelled.compose("春", work=1)
    assert (composition.choices[0].character.id, len(composition.unreadable)) == (13, 1)


def test_the_nearest_work_is_found_whatever_the_ground(labelled):
    queries = [other_characters(style) for style in ("regular", "cursive", "running")]
    rubbings = [ImageOps.invert(query).resize((250, 307)) for query in queries]
    assert [it.matches[0].work_id for it in labelled.similar(queries + rubbings)] == [1, 2, 3] * 2
    (found,) = labelled.similar(queries[1], characters=True, limit=3)
    assert [match.character.work_id for match in found.matches] == [2] * 3


def test_hands_are_worked_out_once_and_follow_edits(labelled):
    done = []
    for _ in range(2):
        labelled.hands(lambda count, total: done.append(total))
    with labelled.editing() as edit:
        edit.delete([25])
        edit.remove_work(3)
    hands = labelled.hands(lambda count, total: done.append(total))
    assert (done, [(it.work_id, hand.count) for it, hand in hands.works()]) == ([4] * 4 + [1], [(1, 24), (2, 11)])


def test_a_colophon_is_never_the_works_hand(labelled):
    assert labelled.attribute(other_characters("cursive"))[0].verdict == "懷素"
    with labelled.editing() as edit:
        edit.set_section(3, role="inscription")
    (answer,) = labelled.attribute(other_characters("cursive"))
    assert (answer.verdict, {it.calligrapher for it in answer.candidates}) == (None, {"趙孟頫", "米芾"})
    with labelled.editing() as edit:
        edit.set_section(3, calligrapher="Zhao Mengfu")
    first = labelled.attribute(other_characters("cursive"))[0].candidates[0]
    assert (first.calligrapher, first.works) == ("趙孟頫", ["letter (inscription)", "album"])


def test_the_shipped_masters_answer_modestly():
    assert len({master.calligrapher for master in load_hands().masters}) >= 30
    page, blank = wuti.attribute([drawn.EXAMPLES / "scroll.jpg", np.full((99, 99), 255, np.uint8)])
    chances = [candidate.probability for candidate in page.candidates]
    assert (chances == sorted(chances, reverse=True), sum(chances) < 1, page.verdict) == (True, True, None)
    assert (blank.candidates, blank.error) == ([], "no calligraphy was found")


def test_compare_is_symmetric_and_undecided_on_thin_evidence():
    regular, running = drawn.page("regular"), drawn.page("running").image
    assert wuti.compare(regular.image, other_characters("regular")).verdict == "same"
    one_way, other_way = wuti.compare(regular.image, running), wuti.compare(running, regular.image)
    assert (one_way.same_hand, one_way.verdict != "same") == (other_way.same_hand, True)
    x0, y0, x1, y1 = regular.boxes[0]
    single = wuti.compare(regular.image, regular.image, regions=[(x0 - 6, y0 - 6, x1 + 6, y1 + 6)] * 2)
    assert (single.verdict, single.to_dict()["a"]["characters"], single.draw().width) == ("undecided", 1, 1080)
    with pytest.raises(ImageError, match="no page 2"):
        wuti.compare(running, running, pages=(1, 2))


def test_a_copy_of_one_character_is_measured_against_its_model_on_a_page():
    sheet = drawn.page()
    copy = sheet.image.crop(np.add(sheet.boxes[5], (-6, -6, 6, 6)).tolist())
    faithful, wide = (wuti.compare(sheet.image, it) for it in (copy, copy.resize((copy.width * 5 // 4, copy.height))))
    assert faithful.is_of_one_character
    assert ["width to height" in [it.trait for it in side.differences if it.notable] for side in (faithful, wide)] == [
        False,
        True,
    ]


@given(st.floats(-0.5, 0.95), st.integers(4, 300), st.integers(4, 300))
def test_more_alike_is_never_less_likely(similarity, first, second):
    less, more = load_hands().calibration.same_hand(
        np.array([similarity, similarity + 0.05]), np.array(first), np.array(second)
    )
    assert 0.01 < less <= more < 0.99


def test_clusters_part_hands_and_flag_a_stray():
    rng, calibration = np.random.default_rng(0), load_hands().calibration
    first, second = rng.normal(size=(2, 128))
    hands = [Hand(10 * centre + 2 * rng.normal(size=128), 40) for centre in (first, second, first, second, first)]
    groups = grow_tree(hands, calibration).groups
    assert (groups[0] == groups[2] == groups[4], groups[1] == groups[3], groups[0] == groups[1]) == (True, True, False)
    assert strays(hands, ["甲", "甲", "甲", "乙", None], calibration) == {1}


def test_compose_borrows_within_the_script_and_names_what_is_nowhere(labelled):
    composition = labelled.compose("春眠，覺曉\n春", calligrapher="Zhao Mengfu", suggested=False)
    assert [(it.character and it.character.id, it.borrowed) for it in composition.choices] == [
        *((1, False), (2, False), (40, True), (None, False), (13, False))
    ]
    assert (composition.script, composition.missing) == ("regular", ["曉"])
    dark = np.asarray(composition.picture.convert("L")) < 80
    left, right = np.hsplit(dark[:, : dark.shape[1] // 2 * 2], 2)
    assert right.sum() > 2 * left.sum() > 0
    assert labelled.compose(TEXT, suggested=False).script == "cursive"
    with pytest.raises(CollectionError, match="no calligrapher"):
        labelled.compose(TEXT, calligrapher="Wang Xizhi")


def test_the_commands(run, labelled, tmp_path):
    leaf, where = labelled.folder / "scans" / "letter" / "1.png", ("-C", labelled.folder)
    (found,) = run("similar", *where, leaf, "--out", tmp_path / "near.png", "--json").results
    assert (found["matches"][0]["work"], Image.open(tmp_path / "near.png").width > 500) == ("letter", True)
    done = run("attribute", *where, leaf, tmp_path / "lost.png")
    assert (done.returncode, "in the manner of 懷素" in done.stdout, "lost.png" in done.stderr) == (1, True, True)
    assert "cannot authenticate" in run("compare", leaf, leaf, "--out", tmp_path / "both.png").stdout
    other = drawn.leaves(tmp_path / "queries", "regular", 1)
    assert run("similar", *where, other, "--out", other / "1.png").returncode == 2
    assert len(run("cluster", *where, "--out", tmp_path / "tree.svg", "--json").results) == 3
    assert "懷素" in "".join(etree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert [run("compose", *where, text, cwd=tmp_path).returncode for text in ("春眠", "春龍")] == [0, 1]
    assert len(pypdfium2.PdfDocument(tmp_path / "composed-2.pdf")) == 1


def test_the_shipped_hands_on_unseen_works(shared, run):
    (figures,) = run("evaluate", shared / "corpus", "--hands", "--json").results
    assert figures["false_same"]["value"] <= 2
    assert figures["same_in_work"]["value"] >= 50
    assert figures["same_work_first"]["value"] - figures["same_work_first_recoloured"]["value"] <= 5
