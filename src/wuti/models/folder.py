"""A model folder: ONNX networks, their settings and a model card."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from wuti.models.runtime import Network
from wuti.models.settings import SHIPPED, Settings

DETECTOR_FILE, CLASSIFIER_FILE, CARD_FILE = "detector.onnx", "classifier.onnx", "README.md"
ORIENTATION_FILE = "orientation.onnx"


@dataclass(frozen=True)
class Model:
    detector: Network
    classifier: Network
    orientation_network: Network
    settings: Settings


def load_model(folder: Path | None = None) -> Model:
    """The model in a folder, or the shipped one. Loaded once, until its settings change."""
    folder = folder or SHIPPED
    return _load(folder.absolute(), Settings.load(folder))


@lru_cache(maxsize=4)
def _load(folder: Path, settings: Settings) -> Model:
    detector, classifier = Network(folder / DETECTOR_FILE, channels=3), Network(folder / CLASSIFIER_FILE, channels=1)
    return Model(detector, classifier, Network(_orientation_file(folder, settings), channels=1), settings)


def _orientation_file(folder: Path, settings: Settings) -> Path:
    """Format 1 has another name for it. Folders from before the hands have none, and use the shipped one."""
    if settings.files:
        return (folder if ORIENTATION_FILE in dict(settings.files) else SHIPPED) / ORIENTATION_FILE
    has_own = any((folder / name).exists() for name in ("compass.onnx", "hands.onnx"))
    return folder / "compass.onnx" if has_own else SHIPPED / ORIENTATION_FILE
