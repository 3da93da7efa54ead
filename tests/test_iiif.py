import io
import json
import os
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import drawn
import wuti
from wuti.collection.ingest import inputs
from wuti.io import downloads
from wuti.io.iiif import load_manifests

CC_BY = "http://creativecommons.org/licenses/by/4.0/"


def version_3(pictures, **more):
    canvases = [{"items": [{"items": [{"body": {"id": str(it), "type": "Image"}}]}]} for it in pictures]
    return {"type": "Manifest", "label": {"zh": ["千字文"]}, "items": canvases, **more}


def version_2(pictures):
    canvases = [{"label": f"leaf {it}", "images": [{"resource": {"@id": it}}]} for it in pictures]
    return {"@type": "sc:Manifest", "label": "Letter", "sequences": [{"canvases": canvases}]}


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path/site. `plans` holds what a path answers first: a status, or seconds to stall."""
    site = drawn.leaves(tmp_path / "site", "regular", 3)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append((self.path, time.monotonic()))
            plan, file = next(served.plans.get(self.path, iter(())), 200), site / self.path[1:]
            if isinstance(plan, float):
                time.sleep(plan)
                return
            if plan == 200 and self.path.startswith("/iiif/"):
                content = served.images(self.path.removeprefix("/iiif/"))
                self.send_response(200 if content else 403)
                self.end_headers()
                self.wfile.write(content or b"")
                return
            self.send_response(plan if file.exists() or plan != 200 else 404)
            self.send_header("Retry-After", "1" if plan == 429 else "0")
            self.end_headers()
            self.wfile.write(file.read_bytes() if plan == 200 and file.exists() else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.plans, served.site = [], {}, site
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        yield served
        served.shutdown()


def test_a_remote_manifest_is_one_work_in_its_own_order(server, tmp_path):
    manifest = version_3([f"{server.url}/3.png", "1.png", "2.png"], viewingDirection="right-to-left")
    (server.site / "m.json").write_text(json.dumps(manifest))
    server.plans = {"/1.png": iter([429])}
    with wuti.Collection(tmp_path / "c") as collection:
        assert collection.add(f"{server.url}/m.json").added == 3
        first, second = (moment for path, moment in server.asked if path == "/1.png")
        assert second - first >= 1
        (work,) = collection.works()
        assert (work.title, work.viewing_direction) == ("千字文", "right-to-left")
        assert [page.source[-5:] for page in collection.pages()] == ["3.png", "1.png", "2.png"]
        server.asked.clear()
        assert collection.add(f"{server.url}/m.json").known == 3
        assert [path for path, _ in server.asked] == ["/m.json"]


def test_a_failing_picture_is_retried_a_few_times_and_stops_nothing(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "_TIMEOUTS", (1, 0.2))
    monkeypatch.setattr(downloads, "_RETRY", downloads._RETRY.new(backoff_factor=0))
    (server.site / "m.json").write_text(json.dumps(version_2(["1.png", "2.png", "3.png", "lost.png"])))
    server.plans = {"/1.png": iter([500] * 4), "/2.png": iter([0.4] * 4)}
    with wuti.Collection(tmp_path / "c") as collection:
        assert [failure.error[-13:] for failure in collection.add(f"{server.url}/m.json").failed] == [
            *(" Server Error", " or broke off", "404 Not Found")
        ]
        assert len(server.asked) == 1 + 4 + 4 + 1 + 1
        assert collection.add(f"{server.url}/m.json").added == 2
        assert [page.caption for page in collection.pages()] == ["leaf 1.png", "leaf 2.png", "leaf 3.png"]
        assert len(collection.status().failed) == 1


@pytest.mark.parametrize("remote", [True, False])
def test_identical_canvases_are_a_page_each(server, tmp_path, remote):
    shutil.copy(server.site / "1.png", server.site / "same.png")
    names = {"a": ["1.png", "2.png", "same.png", "1.png"], "b": ["1.png", "3.png"]}
    for name, pictures in (names | {"copy": names["a"]}).items():
        (server.site / f"{name}.json").write_text(json.dumps(version_2(pictures)))
    a, b, copy = (f"{server.url if remote else server.site}/{name}.json" for name in ("a", "b", "copy"))

    def order():
        return [[page.caption[5:] for page in collection.pages(work.id)] for work in collection.works()]

    with wuti.Collection(tmp_path / "c") as collection:
        assert (collection.add(a).added, collection.add(b).added) == (4, 2)
        assert collection.add([a, b, copy]).known == 10
        assert (order(), collection.missing()) == ([*names.values()], [])
        with collection.editing() as edit:
            edit.remove_page(1)
        assert collection.add(a).removed == 1
        assert order()[0] == names["a"][1:]
        collection.undo()
        assert order() == [*names.values()]


def test_only_a_local_manifest_may_name_local_files(server, tmp_path):
    private = drawn.leaves(tmp_path / "private", "cursive", 2)
    (local := server.site / "m.json").write_text(
        json.dumps(version_3([(private / "1.png").as_uri(), private / "2.png"]))
    )
    (server.site / "c.json").write_text(json.dumps({"type": "Collection", "items": [{"id": local.as_uri()}]}))
    with wuti.Collection(tmp_path / "c") as collection:
        added = collection.add([f"{server.url}/m.json", f"{server.url}/c.json"])
        assert (added.added, len(added.failed)) == (0, 3)
        assert collection.add(local).added == 2


@pytest.mark.parametrize("content", ["{", "{}", '{"type": "Manifest", "items": [3]}', '{"type": "Manifest"}'])
def test_a_broken_manifest_has_a_fault(tmp_path, content):
    (tmp_path / "m.json").write_text(content)
    (manifest,) = load_manifests(str(tmp_path / "m.json"), None)
    assert "manifest" in manifest.fault


@pytest.mark.parametrize(
    "terms",
    [
        {"rights": CC_BY, "requiredStatement": {"label": {"en": ["Credit"]}, "value": {"none": ["故宮"]}}},
        {"license": CC_BY, "attribution": "故宮"},
    ],
)
def test_rights_attribution_and_repeated_labels_are_kept(tmp_path, terms):
    drawn.leaves(tmp_path, "regular", 1)
    seals = [{"label": "Seal", "value": name} for name in ("乾隆", "嘉慶")]
    (tmp_path / "m.json").write_text(json.dumps(version_3(["1.png"], metadata=seals, **terms)))
    with wuti.Collection(tmp_path / "c") as collection:
        collection.add(tmp_path / "m.json")
        assert collection.work(1).notes == {"rights": CC_BY, "attribution": "故宮", "Seal": "乾隆 / 嘉慶"}


FULL = Image.fromarray(np.dstack([*np.indices((500, 700)) // 3, np.full((500, 700), 40)]).astype(np.uint8))
LEVEL = "http://iiif.io/api/image/2/level{}.json".format
TILES = [{"width": 256, "scaleFactors": [1, 2]}]
SIZES = [{"width": 175, "height": 125}, {"width": 350, "height": 250}]


def image_service(version, info, allows, shrinks_to=None):
    """Serves FULL. `allows` is asked of each request's region, and the width and height of its answer."""

    def answer(path):
        if path == "info.json":
            context = {"@context": f"http://iiif.io/api/image/{version}/context.json", "width": 700, "height": 500}
            return None if info is None else json.dumps(context | info).encode()
        region, size, _, _ = path.split("/")
        x, y, width, height = (0, 0, *FULL.size) if region == "full" else map(int, region.split(","))
        picture = FULL.crop((x, y, x + width, y + height))
        if "," in size:
            across, down = size.split(",")
            picture = picture.resize((int(across), int(down or round(height * int(across) / width))))
        elif size != {2: "full", 3: "max"}[version]:
            return None
        picture.thumbnail((shrinks_to or 700,) * 2)
        picture.save(stream := io.BytesIO(), "JPEG", quality=95)
        return stream.getvalue() if allows(region, *picture.size) else None

    return answer


def with_service(server, version=2, region="full"):
    """A manifest whose picture is a thumbnail that claims the canvas's size."""
    size, base = {"width": 700, "height": 500}, f"{server.url}/iiif"
    body = {"id": f"{base}/{region}/200,/0/default.jpg", **size}
    body |= {"service": {"id": base, "type": f"ImageService{version}"}} if version else {}
    canvas = {"items": [{"items": [{"body": body}]}], **(size if region == "full" else {})}
    (server.site / "m.json").write_text(json.dumps({"type": "Manifest", "items": [canvas]}))
    return f"{server.url}/m.json"


def anything(*_):
    return True


def within_300(region, width, height):
    return max(width, height) <= 300


def on_the_grid(region, width, height):
    return within_300(region, width, height) and (region == "full" or int(region.split(",")[0]) % 256 == 0)


SERVICES = {
    "no limit": (2, image_service(2, {"profile": [LEVEL(1)]}, anything), 700),
    "known by the address alone": (None, image_service(3, {"profile": "level1"}, anything), 700),
    "no info": (3, image_service(3, None, anything), 700),
    "maxWidth": (2, image_service(2, {"profile": [LEVEL(1), {"maxWidth": 300}]}, within_300), 700),
    "maxHeight": (3, image_service(3, {"maxWidth": 900, "maxHeight": 200}, lambda _, w, h: h <= 200), 700),
    "maxArea": (3, image_service(3, {"maxArea": 50_000}, lambda _, w, h: w * h <= 50_000), 700),
    "unstated limit": (2, image_service(2, {"tiles": TILES}, anything, shrinks_to=300), 700),
    "tiles only, 2": (2, image_service(2, {"profile": [LEVEL(0)], "tiles": TILES}, on_the_grid), 700),
    "tiles only, 3": (3, image_service(3, {"profile": "level0", "tiles": TILES}, on_the_grid), 700),
    "coarse tiles": (
        3,
        image_service(3, {"profile": "level0", "tiles": [{"width": 256, "scaleFactors": [2]}]}, on_the_grid),
        350,
    ),
    "sizes only": (3, image_service(3, {"profile": "level0", "sizes": SIZES}, lambda _, w, h: w in (175, 350)), 350),
    "no regions": (3, image_service(3, {"maxWidth": 420}, lambda region, w, h: region == "full" and w <= 420), 420),
    "thumbnail only": (2, image_service(2, None, lambda _, w, h: w == 200), 200),
}


def difference(picture, expected):
    return np.abs(picture - np.asarray(expected.resize(picture.shape[1::-1]), int)).max()


@pytest.mark.parametrize("name", SERVICES)
def test_the_largest_picture_that_a_service_allows(server, tmp_path, name):
    version, server.images, width = SERVICES[name]
    with wuti.Collection(tmp_path / "c") as collection:
        added = collection.add(address := with_service(server, version), workers=1)
        assert (added.failed, collection.page(1).width) == ([], width)
        assert difference(collection.picture(1), FULL) < 10
        assert ["on a canvas of 700 × 500" in line for line in added.warnings] == [True] * (width < 700)
        server.asked.clear()
        assert (collection.add(address).known, len(server.asked)) == (1, 1)


def test_a_region_is_cut_from_tiles(server, tmp_path):
    server.images = SERVICES["tiles only, 3"][1]
    with wuti.Collection(tmp_path / "c") as collection:
        collection.add(with_service(server, 3, "100,270,500,200"))
        assert collection.picture(1).shape == (200, 500, 3)
        assert difference(collection.picture(1), FULL.crop((100, 270, 600, 470))) < 10


def test_a_passing_failure_stores_no_preview(server, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "_RETRY", downloads._RETRY.new(total=0))
    server.images = SERVICES["tiles only, 2"][1]
    server.plans = {"/iiif/256,0,256,256/256,/0/default.jpg": iter([500])}
    with wuti.Collection(tmp_path / "c") as collection:
        assert "500" in collection.add(with_service(server)).failed[0].error
        assert (collection.add(with_service(server)).added, collection.page(1).width) == (1, 700)


def test_a_stored_preview_stays_its_page_until_it_is_removed(server, tmp_path, monkeypatch):
    server.images = SERVICES["no limit"][1]
    with wuti.Collection(tmp_path / "c") as collection:
        with monkeypatch.context() as earlier_release:
            earlier_release.setattr("wuti.io.iiif._service", lambda *_: None)
            collection.add(address := with_service(server))
        added = collection.add(address)
        assert (added.known, len(added.warnings)) == (1, 1)
        with collection.editing() as edit:
            edit.remove_work(1)
        collection.add(address)
        assert [page.width for page in collection.pages()] == [700]


def test_paged_and_embedded_collections(server, tmp_path):
    def listing(*names, **more):
        return {"@type": "sc:Collection", "manifests": [{"@id": f"m{name}.json"} for name in names], **more}

    documents = {f"m{number}": version_2([f"{number}.png"]) for number in (1, 2, 3)} | {
        "top": listing(label="Top", first="p1.json"),
        "p1": listing(1, next={"@id": "p2.json"}),
        "p2": listing(3, collections=[listing(2, label="Inner")], next="p1.json"),
        "empty": listing(),
        "broken": listing(1, next="lost.json"),
    }
    for name, document in documents.items():
        (server.site / f"{name}.json").write_text(json.dumps(document))
    with wuti.Collection(tmp_path / "c") as collection:
        added = collection.add(f"{server.url}/top.json")
        assert (added.added, added.failed) == (3, [])
        assert [collection.work(id).book for id in (1, 2, 3)] == ["Top", "Inner", "Top"]
        empty, broken = collection.add([f"{server.url}/empty.json", f"{server.url}/broken.json"]).failed
        assert ("no manifests" in empty.error, "lost.json" in broken.error) == (True, True)


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs the list of open files")
def test_a_failed_download_is_closed_before_it_is_deleted(tmp_path, monkeypatch):
    def as_on_windows(name, unlink=os.unlink, **options):
        assert Path(name).name not in [link.resolve().name for link in Path("/proc/self/fd").iterdir()]
        unlink(name, **options)

    with monkeypatch.context() as patch, pytest.raises(wuti.WutiError, match="not a JPEG"):
        patch.setattr(os, "unlink", as_on_windows)
        inputs._keep_picture([b"<html>"], tmp_path)
    assert not any(tmp_path.iterdir())


def test_the_cookbook(shared):
    cookbook = shared / "formats" / "iiif-cookbook"

    def fetch(address):
        return (cookbook / address.partition("/recipe/")[2]).read_bytes()

    def pictures(name):
        return [canvas.picture for it in load_manifests(str(cookbook / name), fetch) for canvas in it.canvases]

    for file in cookbook.glob("*/manifest*.json"):
        assert all(picture.startswith("http") for picture in pictures(file) or [""]), file
    assert len(pictures("0057-publishing-v2-and-v3/manifest-v2.json")) == 1
    assert len(pictures("0036-composition-from-multiple-images/manifest.json")) == 1
    assert len(pictures("0283-missing-image/manifest.json")) == 3
    assert "natural" in pictures("0033-choice/manifest.json")[0]
    assert "/1768,2423,1768,2080/max/" in pictures("0299-region/manifest.json")[0]
    volumes = list(load_manifests(str(cookbook / "0030-multi-volume" / "collection.json"), fetch))
    assert len(volumes) == 2
    assert volumes[0].book == volumes[1].book is not None
