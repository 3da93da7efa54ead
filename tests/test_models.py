"""Model folders: their manifest, and the formats of earlier releases."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import wuti
from drawn import EXAMPLES
from wuti.document.errors import ModelError
from wuti.models.settings import SHIPPED, Settings

FILES = [name for name, _ in Settings.load(SHIPPED).files]
FORMAT_1 = '{"format": 1, "version": "a", "calibration": {"sharpness": 1.0, "correlation": 0.3, "lapse": 0.5}}'


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def test_the_shipped_manifest_is_true(folder):
    shipped = Settings.load(SHIPPED)
    assert Settings.write(folder, shipped.calibration) == shipped
    assert shipped.version in (SHIPPED / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("content", "message"), [("{", "damaged"), ('{"format": 99}', "later release")])
def test_bad_settings_are_refused(folder, content, message):
    (folder / "settings.json").write_text(content)
    with pytest.raises(ModelError, match=message):
        wuti.identify(EXAMPLES / "rubbing.jpg", model=folder)


@pytest.mark.parametrize("name", FILES)
def test_a_changed_or_missing_file_is_refused_by_name(folder, name):
    with (folder / name).open("ab") as file:
        file.write(b"\0")
    with pytest.raises(ModelError, match=f"{name}: damaged"):
        wuti.identify(EXAMPLES / "rubbing.jpg", model=folder)
    assert Settings.write(folder, Settings.load(SHIPPED).calibration).version != Settings.load(SHIPPED).version
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name}: .* missing"):
        wuti.identify(EXAMPLES / "rubbing.jpg", model=folder)


@pytest.mark.parametrize("names", [(), ("compass.onnx", "hands.onnx", "hands.npz")], ids=["first", "last"])
def test_format_1_opens_and_rights_a_turned_page(tmp_path, names):
    for name in ("detector.onnx", "classifier.onnx", *names):
        shutil.copyfile(SHIPPED / name.replace("compass", "orientation"), tmp_path / name)
    (tmp_path / "settings.json").write_text(FORMAT_1)
    (result,) = wuti.identify(np.rot90(np.asarray(Image.open(EXAMPLES / "rubbing.jpg"))), model=tmp_path)
    assert (result.rotation, result.confidence) == (90, pytest.approx(0.6, abs=0.02))
    assert json.loads((tmp_path / "settings.json").read_text())["format"] == 1


def test_a_format_1_folder_that_has_lost_its_orientation_network_is_refused(folder):
    (folder / "settings.json").write_text(FORMAT_1)
    with pytest.raises(ModelError, match=r"compass\.onnx"):
        wuti.identify(EXAMPLES / "rubbing.jpg", model=folder)
