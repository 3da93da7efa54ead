import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wuti.document.errors import WutiError
from wuti.text.alignment import Stretch, align
from wuti.text.characters import split_characters
from wuti.text.forms import forms
from wuti.text.matching import Evidence
from wuti.text.spelling import Label, parse_script, second_script
from wuti.text.variants import code_points, fold

TEXT = "天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收冬藏"


@pytest.mark.parametrize(
    "spelling", ["隶书", "隸書", "隶", "lishu", "Lìshū", "li shu", " Clerical script", "Clerical (隸書)"]
)
def test_a_script_has_many_spellings(spelling):
    assert parse_script(spelling) == Label("clerical")


@pytest.mark.parametrize(
    ("name", "script"),
    [("章草", "cursive"), ("魏碑", "regular"), ("金文", "seal"), ("小楷", "regular"), ("行草", "running")],
)
def test_a_subscript_is_kept_and_maps_to_the_five(name, script):
    assert parse_script(name) == Label(script, name)


def test_unknown_is_allowed_and_nonsense_is_not():
    assert parse_script("不詳") == parse_script("?") == Label()
    assert [parse_script(text) for text in ("runing", "真草", "楷书、行书")] == [None] * 3
    assert second_script(parse_script("行草")) == "cursive"


def test_forms_answer_to_each_other_but_not_through_a_third():
    assert forms("後") == forms("后") == {"後", "后"}
    assert forms("发") == {"发", "發", "髮"}
    assert "髮" not in forms("發")
    assert "爲" in forms("為")


def test_punctuation_has_no_box():
    assert align("天地，玄黃。\n「宇宙」", [None] * 6).characters == list(TEXT[:6])


@pytest.mark.parametrize(
    ("text", "laid"), [("天□玄黃", "天玄黃"), ("天□玄黃", "天□玄黃"), ("天々玄", "天玄"), ("天地(下缺)", "天地")]
)
def test_lost_characters_marks_and_asides_may_have_no_box(text, laid):
    alignment = align(text, [None] * len(laid))
    assert (alignment.characters, alignment.misfits) == (list(laid), [])


def test_a_missed_box_is_shown_and_anchors_narrow_it():
    assert align(TEXT[:8], [None] * 7).misfits == [Stretch(range(7), TEXT[:8])]
    alignment = align(TEXT[:8], [None, "地", None, None, "宙", None, None])
    assert alignment.characters == ["天", "地", None, None, "宙", "洪", "荒"]
    assert alignment.misfits == [Stretch(range(2, 4), "玄黃宇")]


def test_a_mark_may_be_typed_as_what_it_repeats():
    assert align("天地々玄黃①", [None, None, "地", None, None]).characters == list("天地々玄黃")


def test_an_anchor_that_the_text_contradicts_is_shown():
    assert align("天地玄", [None, "人", None]).misfits == [Stretch(range(1, 2), "地")]


@given(st.sets(st.integers(0, len(TEXT) - 1), max_size=4), st.sets(st.integers(0, len(TEXT) - 1)))
def test_missed_boxes_never_give_a_wrong_character(missed, anchored):
    truth = [(place, character) for place, character in enumerate(TEXT) if place not in missed]
    alignment = align(TEXT, [character if place in anchored else None for place, character in truth])
    assert all(laid in (None, character) for laid, (_, character) in zip(alignment.characters, truth, strict=True))
    assert bool(alignment.misfits) == bool(missed)


def laid(text, looks, anchors=None, clarity=1000.0):
    """Over boxes that look like these characters, where ? looks like nothing in particular."""
    codes = fold(code_points(looks))[:, None]
    evidence = Evidence(codes, clarity * (codes > 0), np.where(codes[:, 0] > 0, 1 / clarity, 1))
    return "".join(it or "_" for it in align(text, anchors or [None] * len(looks), evidence).characters)


@pytest.mark.parametrize(
    ("looks", "expected"),
    [
        ("天地黄宇宙洪荒", "天地黃宇宙洪荒"),
        ("天地玄丶黃宇宙洪荒", "天地玄_黃宇宙洪荒"),
        ("天玄黃宇丶宙洪荒", "天玄黃宇_宙洪荒"),
        ("天地元黃?宙洪荒", "天地玄黃宇宙洪荒"),
        ("天地?宇宙洪荒", "天地_宇宙洪荒"),
        ("玄?宇", "玄黃宇"),
        ("天地玄黃宇宙洪荒智永書", "天地玄黃宇宙洪荒___"),
        ("????????", "天地玄黃宇宙洪荒"),
        ("春天不覺曉處聞啼", "天地玄黃宇宙洪荒"),
        ("???????", "_______"),
    ],
)
def test_boxes_are_placed_by_their_looks(looks, expected):
    assert laid(TEXT[:8], looks) == expected


def test_faint_looks_add_up_and_an_anchor_outweighs_them():
    assert laid(TEXT, TEXT[:12] + TEXT[13:], clarity=2.0)[:10] == TEXT[:10]
    assert laid("天地玄黃", "天玄黃", [None, "地", None]) == "天地黃"


def test_a_long_scroll_loses_only_what_has_no_box():
    text = "".join(map(chr, np.random.default_rng(0).integers(0x4E00, 0x4E80, 20_000)))
    looks = "".join(text[start : start + 999] for start in range(0, len(text), 1000))
    assert fold(code_points(laid(text, looks))).tolist() == fold(code_points(looks)).tolist()


def test_a_text_far_too_long_is_refused():
    with pytest.raises(WutiError, match="too far"):
        align("天" * 100_000, [None] * 1000)


@pytest.mark.parametrize("text", ["行、草", "草书？", "running, cursive"])
def test_a_list_or_a_doubt_is_no_label(text):
    assert parse_script(text) is None


RARE = ["\U000f0001", "\U00100001", "葛\U000e0100", "⿰氵每", "⿱艹⿲彳山亍", "⿰木？", "⺮", *"■○〓〃〇"]


@pytest.mark.parametrize("character", RARE)
def test_what_a_reader_counts_as_one_character_takes_one_box(character):
    assert align(f"天{character}，地", [None] * 3).characters == ["天", character, "地"]
    assert align(f"天{character}地", [character, None]).characters == [character, "地"]


def test_a_radical_is_the_character_that_it_looks_like():
    assert list(split_characters("\u2f00\u2ed3")) == ["一", "长"]


def test_an_unfinished_description_ends_at_punctuation():
    assert list(split_characters("⿰氵，天")) == ["⿰氵", "，", "天"]


def test_a_typed_mark_fits_a_text_that_spells_it_out():
    assert align("天地地玄", [None, None, "々", None]).misfits == []
