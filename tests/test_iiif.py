import json
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import drawn
import wuti
from wuti.images import downloads
from wuti.images.iiif import read_manifests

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
            self.send_response(plan if file.exists() else 404)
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
    (manifest,) = read_manifests(str(tmp_path / "m.json"), None)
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


def test_the_cookbook(shared):
    cookbook = shared / "formats" / "iiif-cookbook"

    def fetch(address):
        return (cookbook / address.partition("/recipe/")[2]).read_bytes()

    def pictures(name):
        return [canvas.picture for it in read_manifests(str(cookbook / name), fetch) for canvas in it.canvases]

    for file in cookbook.glob("*/manifest*.json"):
        assert all(picture.startswith("http") for picture in pictures(file) or [""]), file
    assert len(pictures("0057-publishing-v2-and-v3/manifest-v2.json")) == 1
    assert len(pictures("0036-composition-from-multiple-images/manifest.json")) == 1
    assert len(pictures("0283-missing-image/manifest.json")) == 3
    assert "natural" in pictures("0033-choice/manifest.json")[0]
    assert "/1768,2423,1768,2080/max/" in pictures("0299-region/manifest.json")[0]
    volumes = list(read_manifests(str(cookbook / "0030-multi-volume" / "collection.json"), fetch))
    assert len(volumes) == 2
    assert volumes[0].book == volumes[1].book is not None
