"""The HTTP API and its guard, on a real server."""

import io
import json
import socket
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
import uvicorn
from PIL import Image

import drawn
import wuti
from browser import texts
from wuti.web.app import create_app
from wuti.web.guard import Tokens
from wuti.web.identifying import PageAnswer
from wuti.web.serving import Server

SCROLL = (drawn.EXAMPLES / "scroll.jpg").read_bytes()


@pytest.fixture
def api(serve, collection):
    return serve(collection) + "api/"


def finished(api, started):
    job = started.json()
    while not job["finished"]:
        time.sleep(0.05)
        job = requests.get(f"{api}jobs/{job['id']}").json()
    return job


def test_identify_needs_no_collection_and_answers_as_python_does(serve):
    api = serve() + "api/"
    (answer,) = requests.post(api + "identify", files={"file": ("詩.jpg", SCROLL)}).json()
    assert answer == json.loads(json.dumps(wuti.identify(SCROLL)[0].to_dict())) | {"source": "詩.jpg"}
    assert set(answer) <= {field.name for field in fields(PageAnswer)}
    (broken,) = requests.post(api + "identify", files={"file": ("x.jpg", SCROLL[:900])}).json()
    assert (broken["status"], broken["script"]) == ("error", None)
    assert requests.get(api + "works").status_code == 404


def test_a_region_is_answered_in_the_pages_coordinates(serve):
    sheet = drawn.Sheet.blank(900, 450).write("regular", 880, 30, 3, 4, 70).write("cursive", 380, 30, 3, 4, 70)
    sheet.image.save(content := io.BytesIO(), "PNG")
    response = requests.post(serve() + "api/identify", {"region": "560,10,900,450"}, files={"file": content.getvalue()})
    (answer,) = response.json()
    assert (answer["script"], answer["width"]) == ("regular", 900)
    assert drawn.same_boxes([character["box"] for character in answer["characters"]], sheet.boxes[:12])


def test_twenty_clients_at_once(api):
    def identify(_):
        return requests.post(api + "identify", files={"file": SCROLL}).json()[0]["script"]

    with ThreadPoolExecutor(20) as clients:
        assert set(clients.map(identify, range(20))) == {"running"}


def test_foreign_hosts_and_sites_are_refused(api, collection):
    edit = {"url": api + "works/1", "json": {"revision": 0, "title": "changed"}}
    for host in ("other.example", "localhost.other.example", "192.0.2.1", "[", "localhost:x"):
        assert requests.get(api + "works", headers={"Host": host}).status_code == 400
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert requests.patch(**edit, headers=headers).status_code == 403
    assert collection.history() == []
    response = requests.patch(**edit, headers={"Origin": api.removesuffix("/api/")})
    assert (response.status_code, requests.patch(**edit).status_code) == (200, 409)
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_an_oversized_upload_is_refused_before_it_is_sent(api):
    address = urlsplit(api)
    with socket.create_connection((address.hostname, address.port), timeout=10) as connection:
        connection.sendall(b"POST /api/identify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000000\r\n\r\n")
        assert b" 413 " in connection.recv(100)
    assert requests.patch(api + "works/1", data=iter([b" " * 2_100_000] * 2)).status_code == 413


def test_on_a_network_guests_look_and_only_the_editor_writes(collection):
    tokens = Tokens()
    runner = uvicorn.Server(uvicorn.Config(create_app(collection, tokens=tokens), log_level="error", ws="none"))
    server = Server(socket.create_server(("127.0.0.1", 0)), tokens, runner)
    (thread := threading.Thread(target=server.run)).start()
    try:
        url, guest, edit = server.addresses()[0], requests.Session(), {"revision": 0, "title": "changed"}
        assert [requests.get(url + path).status_code for path in ("", "api/works", "?token=錯")] == [401] * 3
        assert guest.get(url, params={"token": tokens.guest}).url == url
        assert "You need a new link" in requests.get(url, params={"token": "expired"}).text
        teacher = requests.Session()
        for token in (tokens.editor, tokens.guest, "expired"):
            teacher.get(url, params={"token": token})
            assert teacher.get(url + "api/about").json()["may_edit"]
        assert guest.post(url + "api/identify", files={"file": SCROLL}).ok
        assert guest.get(url + "api/pages/1").json()["page"]["source"] == "1.png"
        assert guest.patch(url + "api/works/1", json=edit).status_code == 403
        assert requests.patch(url + "api/works/1", json=edit, headers={"Authorization": f"Bearer {tokens.editor}"}).ok
    finally:
        runner.should_exit = True
        thread.join()


def test_tiles_cover_the_page_at_every_level(api, collection):
    page = collection.layout(1).page
    for halvings in (0, 1, 3):
        size = Image.open(io.BytesIO(requests.get(f"{api}pages/1/tiles/{halvings}/0/0").content)).size
        assert size == (-(-page.width // 2**halvings), -(-page.height // 2**halvings))
    (collection.folder / "scans" / "letter" / "1.png").unlink()
    paths = ("pages/1/tiles/0/5/0", "pages/99/thumbnail", "pages/3/thumbnail", f"works/{10**30}", "works?script=x")
    assert [requests.get(api + path).status_code for path in paths] == [404, 404, 410, 404, 422]


def test_uploads_stay_inside_and_a_manifest_is_not_followed(api, collection, tmp_path):
    private = drawn.leaves(tmp_path / "private", "running", 1) / "1.png"
    manifest = {"type": "Manifest", "items": [{"items": [{"items": [{"body": {"id": str(private)}}]}]}]}
    files = [("files", ("../../up.jpg", SCROLL)), ("files", ("m.jpg", json.dumps(manifest))), ("files", ("..", b"x"))]
    files.append(("catalog", ("c.csv", f"file,calligrapher\nup.jpg,王之渙\n{private},x\n")))
    job = finished(api, requests.post(api + "uploads", {"work": "../登樓"}, files=files))
    assert (job["added"], len(job["problems"]), job["error"]) == (1, 3, None)
    (page,) = collection.pages(3)
    assert (page.source.split("/")[0], collection.work(3).calligrapher) == ("uploads", "王之渙")


def test_a_catalog_alone_is_for_the_stored_pages_and_adds_no_file(api, collection, tmp_path):
    private = drawn.leaves(tmp_path / "private", "running", 1) / "1.png"
    catalog = {"catalog": ("c.csv", f"file,calligrapher\nletter,懷素\n{private},x\n")}
    job = finished(api, requests.post(api + "uploads", files=catalog))
    assert (len(job["problems"]), collection.status().pages, collection.work(2).calligrapher) == (1, 3, "懷素")
    assert requests.post(api + "uploads", {"work": "nothing"}).status_code == 422


def send(api, *pictures, catalog=None, **fields):
    files = [("files", (it.name, it.read_bytes())) for it in pictures]
    files += [("catalog", ("c.csv", catalog))] if catalog else []
    job = finished(api, requests.post(api + "uploads", fields, files=files))
    assert (job["error"], [it for it in job["problems"] if "an earlier catalog" not in it]) == (None, [])
    return job


def leaves_of(collection, work):
    return [(Path(it.source).stem, texts(collection, it.id)[0]) for it in collection.pages(work)]


def test_leaves_sent_one_at_a_time_make_one_work_in_natural_order(api, collection, tmp_path):
    folder, title = drawn.leaves(tmp_path / "leaves", "running", 4, first=8), "蘭亭序: 神龍本/卷一?"
    for name in ("10", "8", "9", "8"):
        send(api, folder / f"{name}.png", work=title)
    work = collection.works()[-1]
    assert (len(collection.works()), work.title) == (3, title)
    assert [name for name, _ in leaves_of(collection, work.id)] == ["8", "9", "10"]
    first, _, last = collection.pages(work.id)
    order = {"revision": work.revision, "page": last.id, "place_of": first.id}
    assert requests.post(f"{api}works/{work.id}/order", json=order).ok
    send(api, folder / "11.png")
    send(api, folder / "11.png", work=title)
    (collection.folder / last.source).unlink()
    assert send(api, folder / "10.png")["found"] == 1
    assert [name for name, _ in leaves_of(collection, work.id)] == ["10", "8", "9", "11"]
    assert len(collection.works()) == 3


def test_each_leaf_keeps_its_own_catalog_text(api, collection, tmp_path):
    folder = drawn.leaves(tmp_path / "leaves", "running", 3)
    for name, text in (("3", "丙" * 12), ("1", ""), ("2", "乙" * 12)):
        send(api, folder / f"{name}.png", catalog=f"file,work,text\n{name}.png,冊,{text}\n".encode("utf-8-sig"))
        work = collection.works()[-1]
        assert ("3", "丙") in leaves_of(collection, work.id)
    with collection.editing() as edit:
        edit.reorder_page(collection.pages(work.id)[2].id, 1)
    assert collection.work(work.id).transcription == "丙" * 12 + "\n" + "乙" * 12
    with collection.editing() as edit:
        edit.transcribe(work.id, "丁" + "丙" * 11 + "\n" + "乙" * 12)
    assert leaves_of(collection, work.id) == [("3", "丁"), ("1", "_"), ("2", "乙")]


def test_a_catalog_finds_a_file_that_was_sent_twice(api, collection):
    for _ in range(2):
        send(api, drawn.EXAMPLES / "scroll.jpg")
    send(api, catalog="file,dynasty\nscroll.jpg,Tang\n")
    assert collection.work(3).dynasty == "Tang"
    send(api, drawn.EXAMPLES / "scroll.jpg", catalog="file,dynasty\nscroll.jpg,Song\n")
    assert [it.dynasty for it in collection.works()[2:]] == ["Song"]


def test_an_edit_sent_again_is_made_once(api, collection):
    edit = {"revision": 0, "change": {"action": "split", "characters": [1]}}
    with ThreadPoolExecutor(3) as clients:
        sent = [
            clients.submit(requests.post, api + "pages/1/edits", json=edit, headers={"Idempotency-Key": "k"})
            for _ in range(3)
        ]
    assert [it.result().json()["selected"] for it in sent] == [[1, 37]] * 3
    assert (collection.page(1).characters, len(collection.history())) == (13, 1)


def test_an_export_is_a_zip(api):
    job = finished(api, requests.post(api + "exports", json={"format": "csv"}))
    assert (
        "works.csv" in zipfile.ZipFile(io.BytesIO(requests.get(f"{api}jobs/{job['id']}/download").content)).namelist()
    )
    assert "a person gave" in finished(api, requests.post(api + "exports", json={"format": "corpus"}))["error"]


def test_disputed_works_are_reviewed_first(api, collection):
    surest = max(collection.works(), key=lambda work: work.confidence).id
    assert requests.get(api + "review").json()["items"][-1]["id"] == surest
    with collection.editing() as edit:
        edit.set_work(surest, script="小篆")
    assert requests.get(api + "review").json()["items"][0]["id"] == surest
    assert requests.post(f"{api}works/{surest}/acceptance", json={"revision": 1}).json()["work"]["subscript"] == "小篆"
    assert requests.get(api + "review").json()["total"] == 1


def test_an_undo_can_be_answered_with_only_what_it_changed(api, collection):
    with collection.editing() as edit:
        edit.delete([2])
    page = requests.post(f"{api}history/{edit.id}/undo?page=1").json()["page"]
    assert [it["id"] for it in page["layout"]["characters"]] == [2]
    assert page["order"] == [[it.id, it.line] for it in collection.layout(1).characters]


def test_a_busy_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, "try another --port" in done.stderr) == (2, True)
