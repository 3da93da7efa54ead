import csv
import json

import jsonschema
import pyarrow.parquet as pq
import pytest
from lxml import etree
from PIL import Image

import drawn
import wuti
from wuti.corpus.characters import read_characters
from wuti.corpus.pages import read_all
from wuti.errors import CollectionError

TITLE = '=HYPERLINK("x") <b>千字\x0b文'
TEXT = "天地玄黃宇宙洪荒日月盈昃辰宿列張寒來暑往秋收"


@pytest.fixture
def curated(collection):
    """With a PDF of a page and a blank, a stamp, a colophon, and awkward text."""
    blank = Image.new("RGB", (200, 300), "white")
    drawn.page("running").image.save(collection.folder / "v.pdf", save_all=True, append_images=[blank])
    collection.add(collection.folder / "v.pdf", workers=1)
    with collection.editing() as edit:
        edit.set_work(1, title=TITLE, calligrapher="智永", script="小楷", notes={"title": "-1", "+Shelf": "A1"})
        edit.set_role([23, 24], "inscription")
        edit.add_stamp(1, (2, 2, 30, 30), "神品")
        edit.transcribe(1, TEXT)
    return collection


def documents(collection, format, out):
    return [etree.parse(file) for file in sorted(collection.export(format, out).files) if file.suffix == ".xml"]


def test_csv_opens_in_excel_with_no_live_formula(curated, tmp_path):
    for file in curated.export("csv", tmp_path / "out").files:
        assert file.read_bytes().startswith(b"\xef\xbb\xbf")
        with file.open(encoding="utf-8-sig", newline="") as stream:
            assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv.reader(stream) for cell in row)
    with (tmp_path / "out" / "works.csv").open(encoding="utf-8-sig", newline="") as stream:
        work = next(csv.DictReader(stream))
    assert (work["title"], work["subscript"], work["note_title"]) == (f"'{TITLE}", "小楷", "'-1")


def test_parquet_keeps_values_as_they_are(curated, tmp_path):
    curated.export("parquet", tmp_path)
    rows, first = pq.read_table(tmp_path / "characters.parquet").to_pylist(), curated.layout(1).characters[0]
    assert len(rows) == curated.status().characters
    assert (rows[0]["work"], rows[0]["text"], rows[0]["x1"]) == (TITLE, "天", first.box[2])
    assert rows[0]["score_regular"] == first.scores["regular"]


def test_page_and_alto_run_down_from_the_right(curated, tmp_path):
    page, alto = (documents(curated, format, tmp_path / format) for format in ("page", "alto"))
    region = page[0].find(".//{*}TextRegion")
    assert (region.get("readingDirection"), region.get("textLineOrder")) == ("top-to-bottom", "right-to-left")
    assert [line.findtext("{*}TextEquiv/{*}Unicode") for line in region.iter("{*}TextLine")][1] == TEXT[4:8]
    assert "".join(it.get("CONTENT") for it in alto[0].iter("{*}String")) == TEXT[:12]
    assert alto[0].findtext(".//{*}softwareVersion") == wuti.__version__
    assert wuti.__version__ in page[0].findtext(".//{*}Creator")
    for document in page:
        element = document.find("{*}Page")
        assert Image.open(tmp_path / "page" / element.get("imageFilename")).width == int(element.get("imageWidth"))


@pytest.mark.parametrize(
    ("format", "schema"), [("page", "page-xml/pagecontent-2019-07-15.xsd"), ("alto", "alto/alto-4-4.xsd")]
)
def test_xml_is_valid(shared, curated, tmp_path, format, schema):
    definition = etree.parse(shared / "formats" / schema)
    for imported in definition.iter("{*}import"):
        imported.set("schemaLocation", "xlink.xsd")
    written = documents(curated, format, tmp_path / "out")
    assert len(written) == 5
    for document in written:
        etree.XMLSchema(definition).assertValid(document)


def test_iiif_is_valid(shared, curated, tmp_path):
    validator = jsonschema.Draft7Validator(json.loads((shared / "formats/iiif-validator/iiif_3_0.json").read_bytes()))
    (curated.folder / "scans" / "letter" / "1.png").unlink()
    exported = curated.export("iiif", tmp_path / "out", base_url="https://example.org/法帖/")
    manifests = [json.loads(file.read_bytes()) for file in exported.files if file.suffix == ".json"]
    assert (len(manifests), len(exported.failed)) == (4, 1)
    for manifest in manifests:
        validator.validate(manifest)
    assert manifests[0]["viewingDirection"] == "right-to-left"
    annotations = manifests[0]["items"][0]["annotations"][0]["items"]
    assert "".join(annotation["body"][0]["value"] for annotation in annotations) == TEXT[:12] + "神品"


def test_a_corpus_holds_only_peoples_labels(curated, tmp_path):
    curated.export("corpus", tmp_path / "out")
    assert [(page.script, page.split, page.count) for page in read_all(tmp_path / "out")] == [
        ("regular", "train", None)
    ] * 2
    assert "".join(character.character for character in read_characters(tmp_path / "out")) == TEXT
    with curated.editing() as edit:
        edit.set_work(2, script="楷")
    curated.export("corpus", tmp_path / "out")
    pages = read_all(tmp_path / "out")
    assert {page.split for page in pages} == {"train", "dev"}
    trained = {character.work for character in read_characters(tmp_path / "out")}
    assert len(trained) == 1
    assert len(list((tmp_path / "out" / "pages").glob("*/*.png"))) == 3


def test_an_unlabelled_collection_is_no_corpus(run, collection, tmp_path):
    done = run("study", "-C", collection.folder, "--out", tmp_path / "out")
    assert (done.returncode, "a person gave" in done.stderr) == (2, True)


def test_scans_that_are_offline_do_not_empty_an_export(collection, tmp_path):
    files = collection.export("iiif", tmp_path / "out").files
    (collection.folder / "scans").rename(tmp_path / "unplugged")
    again = collection.export("iiif", tmp_path / "out")
    assert (len(again.failed), again.files, all(file.exists() for file in files)) == (3, files, True)


def test_an_export_replaces_only_its_own_files(collection, tmp_path):
    (tmp_path / "works.csv").write_text("mine")
    with pytest.raises(CollectionError, match="there already"):
        collection.export("csv", tmp_path)
    assert (tmp_path / "works.csv").read_text() == "mine"
    collection.export("alto", tmp_path)
    with collection.editing() as edit:
        edit.remove_work(1)
    collection.export("alto", tmp_path)
    assert len(list(tmp_path.glob("*.xml"))) == 1
