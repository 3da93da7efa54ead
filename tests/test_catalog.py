import sys
import zipfile

import openpyxl
import pytest

import drawn
import wuti
from wuti.corpus.pages import load_corpus
from wuti.document.errors import CorpusError, TableError
from wuti.io.tables import load_text

CLEAN = """file,work,calligrapher,dynasty,script,Shelf
scans/album,千字文,智永,隋,小楷,A1
scans/letter/1.png,自敘帖,懷素,唐,草書,B2
"""
EXPECTED = [
    ("千字文", "智永", "regular", "小楷", 2, {"Shelf": "A1"}),
    ("自敘帖", "懷素", "cursive", None, 1, {"Shelf": "B2"}),
]
CHINESE = CLEAN.replace("file,work,calligrapher,dynasty,script", "文件名,作品名稱,書法家,朝代,書體 (script)")


def apply(collection, content, **options):
    file = collection.folder / "catalog.csv"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return collection.add(catalog=wuti.read_catalog(file, **options), workers=1)


def described(collection):
    return [(it.title, it.calligrapher, it.label, it.subscript, it.pages, it.notes) for it in collection.works()]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CHINESE.encode("gbk"),
        CHINESE.encode("cp950"),
        CHINESE.replace(",", "\t").encode("utf-16"),
        (
            "My catalog\r\n\r\n" + CLEAN.replace(",", ";").replace("file", " FILE ").replace("\n", "\r\n") + ";;;;;\r\n"
        ).encode(),
        CLEAN.replace("/", "\\").replace("1.png", "1.PNG").encode(),
    ],
)
def test_a_catalog_as_people_save_it(tmp_path, collection, content):
    assert apply(collection, content).unmatched == []
    assert described(collection) == EXPECTED


def test_a_workbook_with_merged_cells(collection):
    book = openpyxl.Workbook()
    for row in (
        ["目录"],
        ["文件", "作品", "书体", "编号"],
        ["scans/album/1.png", "千字文", "standard", 7],
        ["scans/album/2.png"],
    ):
        book.active.append(row)
    for column in "BCD":
        book.active.merge_cells(f"{column}3:{column}4")
    book.save(file := collection.folder / "catalog.xlsx")
    collection.add(catalog=file)
    assert described(collection)[0] == ("千字文", None, "regular", None, 2, {"编号": "7"})


def test_a_shelfmark_can_find_the_file(collection):
    added = apply(
        collection, "Shelfmark,Hand\nLETTER,懷素\n1,?\nlost,?\n", columns={"file": "shelfmark", "calligrapher": "Hand"}
    )
    assert collection.work(2).calligrapher == "懷素"
    assert ["could be" in added.unmatched[0], "line 4: lost matches no file" in added.unmatched[1]] == [True, True]


@pytest.mark.parametrize("cell", ["0012", "12", "12.tiff", "New/0012.JPG"])
def test_a_file_is_found_whatever_its_suffix_or_leading_zeros(collection, cell):
    leaf = drawn.leaves(collection.folder / "new", "running", 1, first=12) / "12.png"
    collection.add(leaf.rename(leaf.with_name("0012.png")))
    added = apply(collection, f"file,artist,年代\n{cell},米芾,1088\n,合计,\n")
    assert (collection.work(3).calligrapher, added.unmatched[0].endswith("it names no file")) == ("米芾", True)


def test_rows_gather_and_part_works(collection):
    rows = ["album/1.png,甲,智永,楷", "letter/1.png,甲,,草", "album/2.png,乙,,"]
    apply(collection, "file,work,calligrapher,script\n" + "".join(f"scans/{row}\n" for row in rows))
    assert sorted((it.title, it.calligrapher, it.pages) for it in collection.works()) == [
        ("乙", None, 1),
        ("甲", "智永", 2),
    ]
    assert {page.id: page.label for page in collection.pages()} == {1: "regular", 2: None, 3: "cursive"}
    collection.undo()
    assert [(it.title, it.pages) for it in collection.works()] == [("album", 2), ("letter", 1)]


def test_a_leaf_row_refines_its_folder_row(collection):
    apply(collection, "file,work,script\nscans/album/2.png,,隶\nscans/album,千字文,楷\n")
    assert [(page.work, page.label) for page in collection.pages(1)] == [("千字文", "regular"), ("千字文", "clerical")]


def test_a_corrected_catalog_keeps_later_edits_by_hand(collection):
    apply(collection, CLEAN)
    with collection.editing() as edit:
        edit.set_work(1, dynasty="陳", script="行楷")
    apply(collection, CLEAN)
    assert len(collection.history()) == 2
    apply(collection, CLEAN.replace("千字文,智永", "真草千字文,釋智永").replace("草書,B2", ","))
    assert described(collection) == [
        ("真草千字文", "釋智永", "running", "行楷", 2, {"Shelf": "A1"}),
        ("自敘帖", "懷素", None, None, 1, {}),
    ]
    assert collection.work(1).dynasty == "陳"


def texts(collection, page):
    return "".join(character.text or "_" for character in collection.layout(page).characters)


def test_texts_are_laid_and_oddities_are_reported(collection):
    rows = ["1.png,千字文,真草,天地玄黃，宇宙洪荒。日月盈昃", "2.png,千字文,,辰宿列張", "2.png,別本,,"]
    added = apply(collection, "file,work,script,text\n" + "".join(f"scans/album/{row}\n" for row in rows))
    assert ["'真草'" in added.warnings[0], "fits 0 of 12" in added.warnings[1]] == [True, True]
    assert "same picture" in added.unmatched[0]
    with collection.editing() as edit:
        assert [misfit.page_id for misfit in edit.transcribe(1).misfits] == [2]
    assert texts(collection, 1) == "天地玄黃宇宙洪荒日月盈昃"


def test_a_second_catalog_changes_only_its_own_rows_and_columns(collection):
    apply(collection, f"file,work,script,text,Shelf\nscans/album,千字文,楷,{'天地' * 12},A1\n")
    apply(collection, f"file,script,text,Size\nscans/album/2.png,草,{'玄黃' * 6},20\n")
    assert [(page.label, texts(collection, page.id)[:2]) for page in collection.pages(1)] == [
        *(("regular", "天地"), ("cursive", "玄黃"))
    ]
    assert collection.work(1).notes["Shelf"] == "A1"


def test_swapped_titles_leave_edits_by_hand_with_their_scans(collection):
    apply(collection, "file,work\nscans/album,甲\nscans/letter,乙\n")
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="智永")
        colophon = edit.move_page(2)
    apply(collection, "file,work\nscans/album,甲\nscans/letter,乙\n")
    assert [page.work_id for page in collection.pages()] == [1, 2, colophon]
    apply(collection, "file,work\nscans/album/1.png,乙\nscans/letter,丙\n")
    assert described(collection)[:2] == [("乙", "智永", None, None, 1, {}), ("丙", None, None, None, 1, {})]


def test_works_edited_by_hand_and_generic_titles_are_not_merged(collection):
    with collection.editing() as edit:
        for work in (1, 2):
            edit.set_work(work, dynasty=str(work))
    assert "not merged" in apply(collection, "file,work\nscans/album,甲\nscans/letter,甲\n").warnings[0]
    apply(collection, "file,work\nscans/album/1.png,無題\nscans/album/2.png,無題\n")
    assert [(it.title, it.dynasty, it.pages) for it in collection.works()] == [("甲", "2", 1), *[("無題", "1", 1)] * 2]


def test_a_cover_does_not_label_the_leaves(collection):
    apply(collection, "file,work,script\nscans/album/1.png,甲,none\nscans/album/2.png,甲,\n")
    assert [page.label for page in collection.pages(1)] == ["none", None]


def test_a_late_leaf_joins_its_folders_work(collection):
    apply(collection, CLEAN)
    collection.add(drawn.leaves(collection.folder / "scans" / "album", "regular", 1, first=3), per_folder=True)
    assert [(work.title, work.pages) for work in collection.works()] == [("千字文", 3), ("自敘帖", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [("name,script\na,b\n", "no header row"), ("file,work,title\na,b,c\n", "more than one column")],
)
def test_an_unclear_catalog_is_refused(collection, content, message):
    with pytest.raises(TableError, match=f"{message}.*--column"):
        apply(collection, content)


def test_a_dry_run_stores_nothing(run, collection, tmp_path):
    (file := collection.folder / "catalog.csv").write_text(CLEAN + "gone.png,,,,,\n", encoding="utf-8")
    done = run("add", "-C", tmp_path / "new", "--catalog", file, "--dry-run", "--json")
    assert [len(row["matches"]) for row in done.results] == [2, 1, 0]
    assert (done.returncode, "gone.png" in done.stderr, (tmp_path / "new").exists()) == (1, True, False)
    assert "千字文" in run("add", "-C", collection.folder, "--catalog", file, "--dry-run").stdout
    assert collection.history() == []


def entries(tmp_path, text):
    (file := tmp_path / "catalog.csv").write_text(text, encoding="utf-8")
    found = wuti.read_catalog(file).entries
    return [(it.file, it.values, {name: note for name, note in it.notes.items() if note}) for it in found]


@pytest.mark.parametrize("rest", ["", "\n", "\nb.png,乙\n", '\nb.png,"乙"\nc.png,丙\n', '\nb.png,"乙\n'])
def test_an_unclosed_quote_is_refused_at_its_line(tmp_path, rest):
    with pytest.raises(TableError, match="line 2: a quotation mark is not closed"):
        entries(tmp_path, f'file,work\na.png,"甲{rest}')


def test_a_quoted_cell_may_span_lines(tmp_path):
    found = entries(tmp_path, '"file";"text"\n"a.png";"天地\n""玄"""\nb.png;12" 宇')
    assert [values["transcription"] for _, values, _ in found] == ['天地\n"玄"', '12" 宇']


def test_a_librarys_headers_and_unnamed_or_repeated_columns(tmp_path):
    assert entries(tmp_path, "圖像文件,责任者,索书号,年代,备注,备注,,\na.png,智永,A1,隋,甲,乙,丙,\n") == [
        (
            "a.png",
            {"calligrapher": "智永", "object": "A1", "dynasty": "隋"},
            {"索书号": "A1", "备注": "甲", "备注 (2)": "乙", "column 7": "丙"},
        )
    ]
    assert entries(tmp_path, "年代,朝代,文件名,图像文件\n1088,宋,a.png,有\n") == [
        ("a.png", {"dynasty": "宋"}, {"年代": "1088", "图像文件": "有"})
    ]


@pytest.mark.parametrize("text", ["菜重芥姜海咸河", "重芥姜海咸河淡", "趙孟頫懷"])
def test_an_ambiguous_encoding_is_refused_until_it_is_named(tmp_path, text):
    (file := tmp_path / "text.txt").write_bytes(text.encode("gbk"))
    with pytest.raises(TableError, match="--encoding"):
        load_text(file)
    assert load_text(file, "gbk") == text


def test_plain_ascii_is_never_ambiguous(tmp_path):
    (file := tmp_path / "text.txt").write_bytes(b"file,split,scored,script,also,work,calligrapher,count,boxes\n")
    assert load_text(file).startswith("file,split")


def test_a_corpus_may_repeat_other_columns_but_not_hold_an_ambiguous_count(tmp_path):
    (file := tmp_path / "pages" / "pages.csv").parent.mkdir()
    file.write_text("file,split,script,work,note,note,count\na.png,dev,seal,a,,,12.0\n")
    assert [page.count for page in load_corpus(tmp_path)] == [12]
    file.write_text(file.read_text().replace("12.0", "1.000"))
    with pytest.raises(CorpusError, match="line 2: the count"):
        load_corpus(tmp_path)


def test_transcribe_takes_an_encoding(run, collection, tmp_path):
    (file := tmp_path / "text.txt").write_bytes("菜重芥姜海咸河淡鳞潜羽翔".encode("gbk"))
    assert run("transcribe", "-C", collection.folder, 2, "--file", file, "--encoding", "gbk").returncode == 0
    assert texts(collection, 3) == "菜重芥姜海咸河淡鳞潜羽翔"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory that the system enforces")
@pytest.mark.parametrize("case", ["formatted", "merged", "wide", "packed", "long", "commas"])
def test_a_catalogs_size_is_what_it_holds_and_has_a_limit(run, collection, case):
    import resource

    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["file", "work", None, None, None, "Shelf"])
    sheet.append(["scans/album", "千字文"])
    sheet["A1048576"].number_format = sheet["XFD3"].number_format = "0.00"
    if case == "merged":
        sheet.merged_cells.add("B2:B1048576")
    for row in range(4, 400) if case == "wide" else ():
        sheet[f"XFD{row}"] = 1
    book.save(file := collection.folder / "catalog")
    if case == "packed":
        with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/worksheets/sheet2.xml", b" " * 100_000_001)
    if case in ("long", "commas"):
        file.write_text("file\n" + ("a\n" * 200_000 if case == "long" else "," * 6_000_000))
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))}
    done = run("add", "-C", collection.folder, "--catalog", file, "--dry-run", **capped)
    read = case in ("formatted", "merged")
    assert (done.returncode, "千字文" in done.stdout, "over the limit" in done.stderr) == (
        2 * (not read),
        read,
        not read,
    )
