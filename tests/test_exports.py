import csv
import io
import json
import re
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import jsonschema
import numpy as np
import pyarrow.parquet as pq
import pytest
import requests
from lxml import etree
from PIL import Image, PngImagePlugin

import drawn
import wuti
from wuti.corpus.characters import load_characters
from wuti.corpus.pages import load_corpus
from wuti.document.direction import Direction
from wuti.document.errors import CollectionError
from wuti.document.methods import Format
from wuti.document.transforms import turned_boxes
from wuti.pipeline import Pipeline
from wuti.writers.export import export
from wuti.writers.snapshot import Snapshot
from wuti.writers.xml import line_shape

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


@pytest.mark.parametrize("format", [Format.PAGE, Format.ALTO, Format.CSV])
def test_page_results_are_written_as_a_new_collection_would_write_them(tmp_path, format):
    scans = drawn.leaves(tmp_path / "scans", "regular", 1)
    blank = Image.new("RGB", (200, 300), "white")
    Image.open(drawn.EXAMPLES / "scroll.jpg").save(scans / "v.tif", save_all=True, append_images=[blank])
    (scans / "bad.png").write_text("no picture")
    with wuti.Collection(tmp_path / "collection") as collection:
        collection.add(scans)
        stored = collection.export(format, tmp_path / "stored").files
    results = [(page.origin, page) for page in wuti.read(scans, workers=1)]
    direct = export(Snapshot.of_results(results, Pipeline.from_folder()), format, tmp_path / "direct").files

    def contents(files):
        return {file.name: re.sub(rb"\d{4}-\d\d-\d\dT[\d:+]+", b"", file.read_bytes()) for file in files}

    assert len(direct) == (5 if format == Format.CSV else 6)
    assert contents(direct) == contents(stored)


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
    assert "".join(it.get("CONTENT") for it in alto[0].iter("{*}Glyph")) == TEXT[:12]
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
    assert [(page.script, page.split, page.count) for page in load_corpus(tmp_path / "out")] == [
        ("regular", "train", None)
    ] * 2
    assert "".join(character.character for character in load_characters(tmp_path / "out")) == TEXT
    with curated.editing() as edit:
        edit.set_work(2, script="楷")
    curated.export("corpus", tmp_path / "out")
    pages = load_corpus(tmp_path / "out")
    assert {page.split for page in pages} == {"train", "dev"}
    trained = {character.work for character in load_characters(tmp_path / "out")}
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


@pytest.fixture
def photographed(tmp_path):
    """Photos that lie outside the collection, and name their owner in every way that they can."""
    (photos := tmp_path / "SECRET-home").mkdir()
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x013B], exif[0x8825] = "SECRET owner", {18: "SECRET place"}
    text.add_text("Author", "SECRET")
    hidden = {"exif": exif, "xmp": b"<x>SECRET</x>", "comment": "SECRET"}
    drawn.page().image.save(photos / "a.jpg", progressive=True, restart_marker_rows=1, **hidden)
    (photos / "a.jpg").write_bytes((photos / "a.jpg").read_bytes() + b"SECRET video")
    drawn.page(size=60).image.save(photos / "b.png", exif=exif, pnginfo=text)
    exif[0x0112] = 6
    drawn.page(size=55).image.rotate(90, expand=True).save(photos / "c.jpg", **hidden)
    with wuti.Collection(tmp_path / "SECRET" / "photos") as collection:
        collection.add(photos, workers=1)
        with collection.editing() as edit:
            for work in (1, 2, 3):
                edit.set_work(work, script="regular")
        yield collection


def test_exports_hold_the_pixels_and_no_owner_or_path(photographed, tmp_path):
    for format in ("csv", "page", "alto", "iiif", "corpus"):
        files = photographed.export(format, tmp_path / format).files
        assert [file.name for file in files if b"SECRET" in file.read_bytes()] == []
        pictures = sorted((file for file in files if file.suffix in (".jpg", ".png")), key=lambda file: file.name)
        assert [file.suffix for file in pictures] == ([] if format == "csv" else [".jpg", ".png", ".png"])
        for page, file in enumerate(pictures, start=1):
            with Image.open(file) as picture:
                assert not picture.getexif()
                assert np.abs(np.asarray(picture, int) - photographed.picture(page)).max() <= 1
    photographed.export("parquet", tmp_path / "parquet")
    assert pq.read_table(tmp_path / "parquet/pages.parquet")["source"].to_pylist() == ["a.jpg", "b.png", "c.jpg"]
    (tmp_path / "SECRET-home" / "a.jpg").unlink()
    assert not any(b"SECRET" in file.read_bytes() for file in photographed.export("page", tmp_path / "lost").files)


def downloaded(url, **request):
    job = requests.post(url + "api/exports", json=request).json()
    while not (job := requests.get(f"{url}api/jobs/{job['id']}").json())["download"]:
        assert not job["error"]
        time.sleep(0.05)
    return ZipFile(io.BytesIO(requests.get(f"{url}api/jobs/{job['id']}/download").content))


def test_a_downloaded_zip_holds_the_pictures_that_it_names(collection, serve):
    archive = downloaded(serve(collection), format="alto")
    named = [etree.parse(archive.open(it)).findtext(".//{*}fileName") for it in archive.namelist() if ".xml" in it]
    assert len(set(named) & set(archive.namelist())) == 3


def test_iiif_shows_a_further_column_only_when_it_is_named(collection, run, serve, tmp_path):
    with collection.editing() as edit:
        edit.set_work(1, calligrapher="智永", notes={"price": "9000 yuan", "尺寸": "30 cm"})

    def shown(manifest):
        return [it for it in ("智永", "30 cm", "9000 yuan") if it.encode() in manifest]

    assert shown(collection.export("iiif", tmp_path / "a").files[2].read_bytes()) == ["智永"]
    run("export", "-C", collection.folder, "--format", "iiif", "--out", tmp_path / "b", "--publish", "尺寸")
    assert shown((tmp_path / "b" / "work-1.json").read_bytes()) == ["智永", "30 cm"]
    assert shown(downloaded(serve(collection), format="iiif", publish=["尺寸"]).read("work-1.json")) == [
        "智永",
        "30 cm",
    ]
    with pytest.raises(CollectionError, match=r"no column 'size'.*price, 尺寸"):
        collection.export("iiif", tmp_path / "a", publish="size")


@pytest.mark.parametrize("rights", ["http://creativecommons.org/licenses/by/4.0/", "Ask the museum"])
def test_rights_and_attribution_survive_a_round_trip(collection, tmp_path, rights):
    terms = {"rights": rights, "attribution": "故宮博物院"}
    with collection.editing() as edit:
        edit.set_work(2, notes=terms)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        collection.export("iiif", tmp_path / "site", base_url=(base := f"http://127.0.0.1:{site.server_port}"))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        with wuti.Collection(tmp_path / "again") as again:
            again.add(f"{base}/work-2.json", workers=1)
            assert terms.items() <= again.work(1).notes.items()
        site.shutdown()
    manifest = json.loads((tmp_path / "site" / "work-2.json").read_bytes())
    assert manifest.get("rights") == (rights if rights.startswith("http") else None)
    assert manifest["requiredStatement"]["value"] == {"none": ["故宮博物院"]}


def test_mirador_shows_transcribed_characters(curated, tmp_path):
    curated.export("iiif", tmp_path / "out")
    canvas = json.loads((tmp_path / "out" / "work-1.json").read_bytes())["items"][0]
    assert canvas["annotations"][0]["items"][0]["motivation"] == ["supplementing", "commenting"]


def test_xml_has_what_escriptorium_and_kraken_read(curated, tmp_path):
    page, alto = (documents(curated, format, tmp_path / format) for format in ("page", "alto"))
    for document in (page[0], alto[0]):
        namespace, schema = document.getroot().xpath("@*[name() = 'xsi:schemaLocation']")[0].split()
        assert (namespace, schema[-4:]) == (document.getroot().nsmap[None], ".xsd")
    page_line, alto_line = page[0].find(".//{*}TextLine"), alto[0].find(".//{*}TextLine")
    assert [it.text for it in page_line.findall("{*}Word/{*}TextEquiv/{*}Unicode")] == [TEXT[:4]]
    assert [it.get("CONTENT") for it in alto_line.findall("{*}String")] == [TEXT[:4]]
    assert all(glyph.find("{*}TextEquiv/{*}Unicode") is not None for it in page for glyph in it.iter("{*}Glyph"))
    assert page_line.find("{*}Baseline").get("points").replace(",", " ") == alto_line.get("BASELINE")
    assert len(alto_line.find("{*}Shape/{*}Polygon").get("POINTS").split()) == 8
    types = {tag.get("ID"): tag.get("LABEL") for tag in alto[1].iter("{*}OtherTag") if tag.get("TYPE") == "type"}
    assert [types[it.get("TAGREFS").split()[0]] for it in alto[1].iter("{*}TextBlock")] == ["main", "inscription"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_baseline_runs_from_a_columns_first_character_to_its_last(collection, rotation):
    layout = collection.layout(1)
    width, height, line = layout.page.width, layout.page.height, layout.characters[:4]
    boxes = turned_boxes(np.array([it.box for it in line]), -rotation // 90, width, height)
    page = replace(layout.page, rotation=rotation, width=max(width, height), height=max(width, height))
    line = [replace(it, box=tuple(box)) for it, box in zip(line, boxes, strict=True)]
    _, baseline = line_shape(page, line, Direction.COLUMNS_FROM_RIGHT)
    for (x, y), (x0, y0, x1, y1) in zip(baseline, boxes[[0, -1]], strict=True):
        assert (x0 <= x <= x1, y0 <= y <= y1) == (True, True)
