"""A model folder: ONNX networks, their settings and a model card."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from wuti.models.runtime import Network
from wuti.models.settings import SHIPPED, Settings

DETECTOR_FILE, CLASSIFIER_FILE, CARD_FILE = "detector.onnx", "classifier.onnx", "README.md"
ORIENTATION_FILE = "compass.onnx"


@dataclass(frozen=True)
class Model:
    detector: Network
    classifier: Network
    orientation_network: Network | None
    settings: Settings


def load_model(folder: Path | None = None) -> Model:
    """The model in a folder, or the shipped one. Loaded once, until its settings change."""
    folder = folder or SHIPPED
    return _load(folder.absolute(), Settings.load(folder))


@lru_cache(maxsize=4)
def _load(folder: Path, settings: Settings) -> Model:
    detector, classifier = Network(folder / DETECTOR_FILE, channels=3), Network(folder / CLASSIFIER_FILE, channels=1)
    orientation_network = (
        Network(folder / ORIENTATION_FILE, channels=1) if (folder / ORIENTATION_FILE).exists() else None
    )
    return Model(detector, classifier, orientation_network, settings)
