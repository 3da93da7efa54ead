"""Synthesis and training, on a corpus of drawn glyphs. Its script labels are arbitrary."""

import io
import json
import lzma

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import ImageOps

import drawn
import wuti

pytestmark = pytest.mark.usefixtures("train_extra")
STYLES = {"seal": "hei", "clerical": "song", "regular": "regular", "running": "running", "cursive": "cursive"}
QUICK = ("--effort", 0.0003)


@pytest.fixture
def full_corpus(corpus):
    rows = []
    for script, style in STYLES.items():
        for glyph, character in zip(drawn.glyphs(style), drawn.TEXT, strict=True):
            ImageOps.invert(ImageOps.expand(glyph, 12)).save(stream := io.BytesIO(), "PNG")
            row = {"image": stream.getvalue(), "script": script, "character": character}
            rows.append(row | {"kind": "font", "work": style})
    (corpus / "characters").mkdir()
    pq.write_table(pa.Table.from_pylist(rows), corpus / "characters" / "all.parquet")
    return corpus


@pytest.fixture
def synthesiser(full_corpus, tmp_path):
    from wuti.training.glyphs import GlyphBank
    from wuti.training.phases import Phases
    from wuti.training.recipe import Recipe
    from wuti.training.synthesis.pages import Synthesiser
    from wuti.training.workspace import Workspace

    Phases(Recipe(full_corpus), workspace := Workspace(tmp_path)).gather_glyphs()
    return Synthesiser(GlyphBank(workspace.glyphs), [np.asarray(drawn.Sheet.blank(90, 60).image)])


def test_made_up_boxes_lie_on_their_page_and_give_finite_targets(synthesiser):
    from wuti.training.views import close_view, survey_view, target_maps

    for seed in range(120):
        rng = np.random.default_rng(seed)
        page = synthesiser.page(rng, seed % 6)
        assert (page.boxes >= 0).all()
        assert (page.boxes[:, 2:] <= page.picture.shape[1::-1]).all()
        assert all(np.isfinite(target_maps(view(rng, page))).all() for view in (survey_view, close_view))


def test_target_maps_decode_to_the_boxes_that_made_them():
    from wuti.stages.detect.heatmaps import Grid, Heatmaps
    from wuti.stages.detect.maps import STRIDE, TARGET_SIZE, Channel
    from wuti.training.samples import Sample
    from wuti.training.views import target_maps

    boxes = np.array([[20.5, 31, 47, 55], [101, 90.25, 140, 133]])
    maps = target_maps(Sample(None, boxes, np.zeros(2, int), np.array([25.0, 40]), np.zeros(2, int)))
    heat = np.clip(maps[Channel.CHARACTER], 1e-4, 1 - 1e-4)
    maps[Channel.CHARACTER] = np.log(heat / (1 - heat))
    maps[Channel.STAMP] = -9
    assert Heatmaps(maps, Grid(0, 0, STRIDE, STRIDE), np.log(TARGET_SIZE)).peaks(0.5).boxes == pytest.approx(
        boxes, abs=0.1
    )


def test_doubling_by_copying_changes_no_output(tmp_path, monkeypatch):
    import torch

    from wuti.models.runtime import Network
    from wuti.training import export
    from wuti.training.networks import DetectorNetwork

    network, pictures = DetectorNetwork(), np.random.default_rng(0).standard_normal((4, 3, 64, 96), np.float32)
    export.export_network(network, (torch.from_numpy(pictures),), quick := tmp_path / "quick.onnx", any_size=True)
    monkeypatch.setattr(export, "double_by_copying", lambda model: None)
    export.export_network(network, (torch.from_numpy(pictures),), plain := tmp_path / "plain.onnx", any_size=True)
    assert quick.read_bytes() != plain.read_bytes()
    assert np.array_equal(Network(quick, 3)(pictures[:1]), Network(plain, 3)(pictures[:1]))


def test_a_resumed_run_learns_exactly_what_an_unbroken_one_does(synthesiser, tmp_path, monkeypatch):
    import torch

    from wuti.training import loop
    from wuti.training.tasks.classifier import ClassifierTask

    def interrupt(done):
        raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHUNK_STEPS", 2)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    task, steps = ClassifierTask(synthesiser, None), []
    loop.train_network(task, 4, [1], tmp_path / "whole.pt", None, steps.append)
    with pytest.raises(KeyboardInterrupt):
        loop.train_network(task, 4, [1], tmp_path / "broken.pt", None, interrupt)
    loop.train_network(task, 4, [1], tmp_path / "broken.pt", None, steps.append)
    whole, broken = (torch.load(tmp_path / name)["network"] for name in ("whole.pt", "broken.pt"))
    assert steps == [2, 4, 2, 4]
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_real_pages_teach_their_own_label(corpus, synthesiser):
    from wuti.corpus.labels import Split
    from wuti.corpus.pages import load_split
    from wuti.models.folder import load_model
    from wuti.training.labelling import PageBoxes, label_page
    from wuti.training.real_pages import RealPages
    from wuti.training.tasks.classifier import ClassifierTask
    from wuti.training.tasks.detector import DetectorTask

    page = load_split(corpus, Split.TRAIN)[0]
    found = PageBoxes.from_json(label_page(load_model(), page).to_json())
    assert found.exemplary.sum() == 12
    real, rng = RealPages([(page, found)]), np.random.default_rng(0)
    assert real.for_classifier(rng)[2].tolist() == [0, 0, 1, 0, 0, 0]
    assert all(len(task(synthesiser, real).samples(rng, 40)[0][0]) == 40 for task in (DetectorTask, ClassifierTask))


def test_train_makes_a_model_without_opening_the_dev_split(full_corpus, run, tmp_path):
    for file in (full_corpus / "pages").glob("*-2.png"):
        file.unlink()
    out = tmp_path / "model"
    assert run("train", full_corpus, "--out", out, "--rounds", 1, *QUICK).returncode == 0
    with (out / "README.md").open("a", encoding="utf-8") as card:
        card.write("My own credits.")
    done = run("train", full_corpus, "--out", out, "--rounds", 2, *QUICK, "--json")
    assert done.returncode == 0, done.stderr
    assert "round 1: detector" not in done.stderr
    assert done.results[0]["pages"] == 3
    assert all(words in (out / "README.md").read_text(encoding="utf-8") for words in ("--rounds 2", "My own credits."))
    assert run("identify", drawn.EXAMPLES / "scroll.jpg", "--model", out).returncode == 0
    refused = run("train", full_corpus, "--out", out, "--seed", 1, *QUICK)
    assert refused.returncode == 2
    assert "another seed" in refused.stderr


def test_a_recogniser_is_learnt_through_a_teacher_and_then_reads(full_corpus, tmp_path, monkeypatch):
    from wuti.models.settings import SHIPPED, Settings
    from wuti.training import run
    from wuti.training.recipe import Recipe
    from wuti.training.tasks.recognizer import phase
    from wuti.training.tasks.recognizer.network import Size

    recipe, out = Recipe(full_corpus, only_recognizer=True), tmp_path / "model"
    with pytest.raises(wuti.WutiError, match=phase.TEXTS_FILE):
        run.train(recipe, out, lambda *_: None)
    text = json.dumps({"title": "甲", "author": "乙", "text": drawn.TEXT})
    (full_corpus / phase.TEXTS_FILE).write_bytes(lzma.compress(text.encode()))
    teacher, student = (Size((8, 16, 32, width), (0, 0, 0), 64, 32) for width in (40, 32))
    monkeypatch.setitem(phase.SCHEDULES, phase.DEVICE.type, phase.Schedule(64, ((teacher, 150), (student, 150))))
    run.train(recipe, out, lambda *_: None)
    own, shipped = (dict(Settings.load(folder).files) for folder in (out, SHIPPED))
    assert {name for name in own if own[name] != shipped.get(name)} == {
        *("recognizer.onnx", "recognizer.npz", "language.npz", "titles.npz")
    }
    assert "120 labelled glyphs" in (out / "README.md").read_text(encoding="utf-8")
    read = wuti.read(drawn.text(drawn.TEXT).image, model=out, simplified=True).text.replace("\n", "")
    assert sum(found == true for found, true in zip(read, drawn.TEXT, strict=True)) >= 16


def test_a_round_with_no_steps_keeps_the_network(tmp_path):
    from wuti.training.phases import Phases
    from wuti.training.recipe import CLASSIFIER, ROUNDS, Recipe
    from wuti.training.workspace import Workspace

    workspace = Workspace(tmp_path)
    workspace.model(len(ROUNDS) - 1).mkdir()
    (workspace.model(len(ROUNDS) - 1) / "classifier.onnx").write_bytes(b"learnt")
    Phases(Recipe(tmp_path), workspace).train(CLASSIFIER, len(ROUNDS), lambda *_: None)
    assert (workspace.model(len(ROUNDS)) / "classifier.onnx").read_bytes() == b"learnt"


def test_hands_are_parted_whole_and_can_be_learnt(tmp_path):
    from wuti.hands.model import NETWORK_FILE, load_hands
    from wuti.hands.tiles import ink_tiles
    from wuti.models.settings import Calibration, Settings
    from wuti.training.recipe import Recipe
    from wuti.training.tasks.hands import phase
    from wuti.training.tasks.hands.samples import Part, Sample, parts
    from wuti.training.workspace import Workspace

    inks = {style: ink_tiles(np.pad(glyph, 8) for glyph in drawn.glyphs(style)) for style in STYLES.values()}
    samples = [
        Sample(f"{style} {work}", style, "regular", "", "page", tiles[page::2])
        for style, tiles in inks.items()
        for work in range(3)
        for page in range(2)
    ]
    shares = parts(samples, 0)
    assert len({(sample.work, part) for sample, part in zip(samples, shares, strict=True)}) == 15
    assert [shares.count(part) for part in Part] == [14, 6, 10]
    training = [sample for sample, part in zip(samples, shares, strict=True) if part == Part.TRAINING]
    phase.train_embedding(
        Recipe(tmp_path, effort=0.0005), Workspace(tmp_path), training, tmp_path / NETWORK_FILE, lambda *_: None
    )
    assert phase.fit(samples, shares, 0, tmp_path)
    Settings.write(tmp_path, Calibration())
    assert {master.calligrapher for master in load_hands(tmp_path).masters} == set(inks)


def test_train_leaves_a_folder_of_other_things_alone(full_corpus, run):
    done = run("train", full_corpus, "--out", full_corpus / "pages", *QUICK)
    assert done.returncode == 2
    assert "not empty" in done.stderr
