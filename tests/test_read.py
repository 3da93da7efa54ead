"""`wuti read` and `wuti.read`, on pages rendered from fonts."""

import gzip
import json
import lzma
import pickle
import shutil

import numpy as np
import pytest
from lxml import etree
from PIL import Image

import drawn
import wuti
from drawn import EXAMPLES
from wuti.document.errors import ClusterError, TextError
from wuti.io import texts
from wuti.stages.recognize.candidates import Candidates
from wuti.stages.recognize.known_texts import load_texts
from wuti.stages.recognize.stage import _traditional
from wuti.text.variants import code_points, keeps_form, text_of

SCROLL = EXAMPLES / "scroll.jpg"
POEM = "白日依山尽\n黄河入海流\n欲穷千里目\n更上一层楼"
SHUFFLED = "雨处松落眠声间啼知风照晓"
"""No phrase, so that only the picture and the given text can tell what it says."""


def known(file, *rows):
    file.write_text("\n".join(json.dumps(row, ensure_ascii=False) for row in rows), encoding="utf-8")
    return file


def test_the_example_is_read_and_named():
    (page,) = result = wuti.read(SCROLL)
    assert (result.text, result.match) == (POEM, wuti.Match("登鸛雀樓", "王之渙"))
    assert [(section.role, section.text[:2]) for section in page.sections] == [
        ("main", "白日"),
        ("inscription", "王之"),
    ]
    assert "".join(character.text for character in page.characters[:20]) == POEM.replace("\n", "")
    assert "白日依山尽" in page._repr_html_()


def test_the_example_rubbing_is_read_and_named():
    result = wuti.read(EXAMPLES / "rubbing.jpg", simplified=True)
    assert (result.text, result.match.title) == ("天地玄黄\n宇宙洪荒\n日月盈昃", "千字文")


def test_the_json_is_that_of_identify_and_more(run):
    (read,), (identified,) = (run(command, SCROLL, "--json").results for command in ("read", "identify"))
    assert (read.pop("text"), read.pop("match")) == (POEM, {"title": "登鸛雀樓", "author": "王之渙"})
    for character in read["characters"]:
        text, confidence, others = map(character.pop, ("text", "text_confidence", "alternatives"))
        chances = [confidence, *(other["probability"] for other in others)]
        assert text not in [other["text"] for other in others]
        assert text == "□" or chances == sorted(chances, reverse=True)
        assert 0 <= sum(chances) <= 1.001
    assert all(section.pop("text") for section in read["sections"])
    assert read == identified


def test_the_text_is_printed_line_by_line_with_inscriptions_apart(run, tmp_path):
    (tmp_path / "bad.png").write_text("no picture")
    Image.new("RGB", (200, 200), "white").save(tmp_path / "blank.png")
    done = run("read", SCROLL, tmp_path, "--annotate", tmp_path / "out")
    assert f"王之渙《登鸛雀樓》\n{POEM}\nInscriptions:\n王之" in done.stdout
    assert "blank.png: no calligraphy" in done.stdout
    assert (done.returncode, "bad.png" in done.stderr) == (1, True)
    assert (tmp_path / "out" / "scroll.wuti.jpg").exists()
    results = run("read", tmp_path / "bad.png", tmp_path / "blank.png", "--json").results
    assert [(page["text"], page["match"]) for page in results] == [("", None)] * 2


def test_forms_are_traditional_unless_the_page_is_plainly_simplified():
    cursive = drawn.text("春眠不觉晓处处闻啼鸟", "cursive").image
    assert wuti.read(cursive).text.replace("\n", "") == "春眠不覺曉處處聞啼鳥"
    assert wuti.read(cursive, simplified=True).text.replace("\n", "") == "春眠不觉晓处处闻啼鸟"
    assert wuti.read(drawn.text("春眠不觉晓处处闻啼鸟").image).text.replace("\n", "") == "春眠不觉晓处处闻啼鸟"


@pytest.mark.parametrize(
    "change", [lambda it: it.rotate(90, expand=True), lambda it: it.rotate(9, expand=True, fillcolor=drawn.PAPER)]
)
def test_a_turned_or_tilted_page_reads_the_same(change):
    assert wuti.read(change(drawn.text(SHUFFLED, rows=4).image)).text.replace("\n", "") == SHUFFLED


def test_an_unknown_text_gets_no_title(tmp_path):
    library = known(tmp_path / "a.jsonl", {"title": "春曉", "text": "春眠不覺曉，處處聞啼鳥。夜來風雨聲，花落知多少。"})
    picture = drawn.text(SHUFFLED, rows=4).image
    assert wuti.read(picture).match is wuti.read(picture, text=library).match is None


def smudged(text):
    """Its sixth character cannot be read."""
    sheet = drawn.text(text, rows=4)
    box = sheet.boxes[5]
    sheet.image.paste(sheet.image.crop(box).resize((4, 4)).resize(np.subtract(box[2:], box[:2]).tolist()), box)
    return sheet


def test_a_known_text_reads_a_smudged_character_and_names_the_page(tmp_path):
    sheet = smudged(SHUFFLED)
    rare = SHUFFLED[:5] + "𠮷" + SHUFFLED[6:]
    library = known(
        tmp_path / "a.jsonl", {"text": "別的文字"}, {"title": "無題", "author": "某", "text": f"序，{rare}。"}
    )
    assert wuti.read(sheet.image).pages[0].characters[5].doubtful
    result = wuti.read(sheet.image, text=library)
    assert (result.text.replace("\n", ""), result.match) == (rare, wuti.Match("無題", "某"))


def test_a_rare_character_from_a_known_text_keeps_its_traditional_form(tmp_path):
    picture = smudged("雨春松落眠啼明啼知夜照清").image
    library = known(tmp_path / "a.jsonl", {"text": "雨春松落眠礐明啼知夜照清"})
    assert wuti.read(picture, text=library)[0].characters[5].text == "礐"
    assert wuti.read(picture, text=library, simplified=True)[0].characters[5].text == "𬒈"


@pytest.mark.parametrize(("given", "expected"), ["千千", "秋秋", "欲欲", "后後"])
def test_a_character_that_only_a_known_text_gives_takes_its_usual_form(tmp_path, given, expected):
    picture = smudged("雨春松落眠啼明啼知夜照清").image
    library = known(tmp_path / "a.jsonl", {"text": f"雨春松落眠{given}明啼知夜照清"})
    assert wuti.read(picture, text=library)[0].characters[5].text == expected


def test_a_character_is_simplified_by_the_word_that_it_is_in():
    assert keeps_form(code_points("乾坤乾淨")).tolist() == [True, True, False, False]


def test_selectors_and_radicals_in_a_known_text_count_as_a_reader_counts_them(tmp_path):
    library = load_texts(known(tmp_path / "a.jsonl", {"text": "葛\U000e0100⼭⻄"})).library
    assert library.written.tolist() == code_points("\0葛山西\0").tolist()


@pytest.mark.parametrize(
    "written", ["春眠不觉晓处处闻啼松夜来风雨声", "春眠不觉晓处处闻啼夜来风雨声", "春眠不觉晓处处闻松啼鸟夜来风雨声"]
)
def test_the_picture_wins_where_the_calligrapher_left_the_text(tmp_path, written):
    (file := tmp_path / "春曉.txt").write_text("春眠不覺曉，處處聞啼鳥。\n夜來風雨聲，花落知多少。", encoding="utf-8")
    result = wuti.read(drawn.text(written).image, text=file)
    assert (result.text.replace("\n", ""), result.match) == (written, wuti.Match("春曉", None))


def test_a_large_library_is_indexed_once_and_again_when_it_changes(tmp_path, run, monkeypatch):
    filler = "".join(map(chr, np.random.default_rng(0).integers(0x4E00, 0x9FA5, 50_000)))
    file = known(tmp_path / "a.jsonl", {"text": filler}, {"title": "一", "text": SHUFFLED})
    for number in (1, 2):
        drawn.text(SHUFFLED, rows=4).image.save(tmp_path / f"{number}.png")
    assert [page["match"]["title"] for page in run("read", tmp_path, "--text", file, "--json").results] == ["一"] * 2
    with monkeypatch.context() as patch:
        patch.setattr(texts, "_json_lines", None)
        assert len(pickle.dumps(load_texts(file))) < 1000
    known(file, {"text": filler}, {"title": "第二", "text": SHUFFLED})
    assert wuti.read(tmp_path / "1.png", text=file).match.title == "第二"


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A library that is kept in the cache, which is `tmp_path / "cache"`."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return known(tmp_path / "a.jsonl", {"text": "山川" * 20_000}, {"title": "一", "text": SHUFFLED})


def test_a_library_needs_no_cache(tmp_path, large):
    (tmp_path / "cache").write_text("No folder can be made here.")
    pictures = [drawn.text(SHUFFLED, rows=4).image] * 2
    assert [page.match.title for page in wuti.read(pictures, text=large, workers=2)] == ["一"] * 2


def test_a_damaged_or_removed_index_is_made_again(large):
    folder = load_texts(large).folder
    for damage in ((folder / "codes.npy").unlink, lambda: shutil.rmtree(folder)):
        damage()
        assert load_texts(large).folder == folder
        assert (folder / "codes.npy").exists()


def test_a_worker_that_lacks_the_index_says_so(tmp_path, large):
    with wuti.Collection(tmp_path / "collection", text=large) as collection:
        shutil.rmtree(tmp_path / "cache")
        with pytest.raises(ClusterError, match="cannot read the index"):
            collection.add(SCROLL, workers=1)


def test_two_runs_may_index_one_library_at_once(tmp_path, large, monkeypatch):
    def overtaken(files):
        patch.undo()
        load_texts(files)
        return texts.load_known_texts(files)

    with monkeypatch.context() as patch:
        patch.setattr("wuti.stages.recognize.known_texts.load_known_texts", overtaken)
        assert load_texts(large).titles[1].title == "一"
    assert len([*(tmp_path / "cache" / "texts").iterdir()]) == 1


def test_texts_as_people_save_them(tmp_path):
    row = '\ufeff{"Title": "甲", "TEXT": "山川"}\r\n\r\n'.encode()
    (tmp_path / "2.JSONL.gz").write_bytes(gzip.compress(row))
    (tmp_path / "10.jsonl.xz").write_bytes(lzma.compress(row))
    (tmp_path / "乙.txt").write_text("日月", encoding="utf-16")
    (tmp_path / "cover.jpg").write_bytes(b"\xff\xd8")
    found = texts.load_known_texts(texts.text_files([tmp_path]))
    assert [(text.title, text.text) for text in found] == [("甲", "山川"), ("甲", "山川"), ("乙", "日月")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.txt", None, "No such file"),
        ("天地玄黃", None, "must be in a file"),
        pytest.param("天地玄黃" * 250, None, "must be in a file", id="a long text in place of its file"),
        ("empty.txt", b"", "no Chinese text"),
        ("short.txt", "菜重芥姜海咸河".encode("gbk"), "ambiguous; save it as UTF-8$"),
        ("broken.jsonl", b'{"text": "a"}\n{"text"', "line 2: not JSON"),
        ("list.jsonl", b"[1]", 'line 1: expected an object whose "text"'),
        ("gbk.jsonl", '{"text": "山川"}'.encode("gbk"), "not in UTF-8"),
        ("cut.jsonl.xz", lzma.compress(b'{"text": "a"}' * 99)[:40], "damaged"),
    ],
)
def test_an_unreadable_text_is_refused_by_name_and_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(wuti.WutiError, match=f"{name}.*{cause}"):
        wuti.read(SCROLL, text=tmp_path / name)


def test_texts_over_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MOST_CHARACTERS", 100)
    with pytest.raises(TextError, match="over the limit"):
        load_texts(known(tmp_path / "a.jsonl", *[{"text": "山" * 60}] * 2))


@pytest.mark.parametrize("format", ["page", "alto"])
def test_xml_holds_the_text(run, tmp_path, format):
    assert run("read", SCROLL, "--format", format).returncode == 2
    assert run("read", SCROLL, "--format", format, "--out", tmp_path).returncode == 0
    (file,) = tmp_path.rglob("*.xml")
    assert "白日依山" in etree.tostring(etree.parse(file), encoding="unicode")


def test_xml_of_one_run_costs_no_other_its_files(run, tmp_path):
    out, scans = tmp_path / "xml", drawn.leaves(tmp_path / "scans", "regular", 2)

    def read(path):
        status = run("read", path, "--format", "page", "--out", out, "--workers", 1).returncode
        return status, sorted(file.stem for file in out.glob("*.xml"))

    assert read(scans) == (0, ["000001-1", "000002-2"])
    assert read(SCROLL) == (0, ["000001-1", "000001-scroll", "000002-2"])
    before = (out / "000001-1.png").read_bytes()
    assert read(drawn.leaves(tmp_path / "others", "cursive", 1))[0] == 2
    assert (out / "000001-1.png").read_bytes() == before
    (scans / "2.png").write_text("Damaged for now.")
    assert read(scans) == (1, ["000001-1", "000001-scroll", "000002-2"])


def test_the_pictures_beside_the_xml_are_not_read_as_pages(run, tmp_path):
    scans = drawn.leaves(tmp_path, "regular", 1)
    for _ in range(2):
        assert len(run("read", ".", "--json", "--format", "alto", "--out", "xml", cwd=scans).results) == 1


def test_a_collection_is_not_read_with_an_option_that_would_be_ignored(run, collection):
    done = run("read", "-C", collection.folder, "--direction", "rows-ltr")
    assert (done.returncode, "-C takes" in done.stderr) == (2, True)


def test_a_known_word_decides_between_traditional_forms():
    codes = code_points("少长咸集白云")[:, None]
    found = Candidates(codes, None, code_points("少長鹹集白云")[:, None], None, None, None)
    assert text_of(_traditional(found, codes)[:, 0]) == "少長咸集白云"
