"""The part of a model folder that reads: the network, the language model, and the fingerprints of titles."""

from dataclasses import astuple, dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from wuti.document.arrays import Boxes, Floats, Integers, Pixels, joined
from wuti.document.results import Match
from wuti.models.arrays import load_arrays, save_arrays
from wuti.models.runtime import Network
from wuti.models.settings import SHIPPED, Settings
from wuti.stages.recognize.candidates import Candidates, candidates
from wuti.stages.recognize.crops import cut_crops
from wuti.stages.recognize.decoding import Weights
from wuti.stages.recognize.known_texts import Titles
from wuti.text.fingerprints import Fingerprints
from wuti.text.language_model import LanguageModel

NETWORK_FILE = "recognizer.onnx"
_BATCH = 48


@dataclass(frozen=True)
class Recognizer:
    """Its files are loaded at first use, so a process that only hands pages to workers loads none."""

    folder: Path
    version: str

    def __reduce__(self) -> tuple[object, ...]:
        return _shared, (self.folder, self.version)

    @cached_property
    def _network(self) -> Network:
        return Network(self.folder / NETWORK_FILE, channels=1)

    @cached_property
    def forms(self) -> Integers:
        """A row for each class of the network: its code point, that of its folded form, and 1 if it is traditional."""
        return load_arrays(self.folder, "recognizer", "forms")[0]

    @cached_property
    def weights(self) -> Weights:
        return Weights(*load_arrays(self.folder, "recognizer", "weights")[0].tolist())

    @cached_property
    def language(self) -> LanguageModel:
        return LanguageModel.from_arrays(*load_arrays(self.folder, "language", *LanguageModel.ARRAYS))

    @cached_property
    def _titles(self) -> tuple[Fingerprints, Titles]:
        steps, owners, *titles = load_arrays(
            self.folder, "titles", "steps", "owners", *(it.name for it in fields(Titles))
        )
        return Fingerprints(np.cumsum(steps, dtype=np.uint32), owners), Titles(*titles)

    def title(self, codes: Integers) -> Match | None:
        fingerprints, titles = self._titles
        return None if (number := fingerprints.find(codes)) is None else titles[number]

    def candidates(self, picture: Pixels, boxes: Boxes, scripts: Floats) -> Candidates:
        """`scripts` has a row of scores for each box. There must be at least one."""
        parts = []
        for start in range(0, len(boxes), _BATCH):
            batch = slice(start, start + _BATCH)
            crops = cut_crops(picture, boxes[batch])[:, None].astype(np.float32)
            parts.append(candidates(self.forms, self._network(crops, scripts[batch].astype(np.float32))))
        return joined(parts)


def save_weights(folder: Path, forms: Integers, weights: Weights) -> None:
    save_arrays(folder, "recognizer", {"forms": forms, "weights": np.array(astuple(weights))})


def save_titles(folder: Path, fingerprints: Fingerprints, titles: Titles) -> None:
    steps = np.diff(fingerprints.hashes, prepend=np.uint32(0))  # Small numbers compress.
    owners = fingerprints.owners.astype(np.min_scalar_type(len(titles.ends)))
    save_arrays(folder, "titles", {"steps": steps, "owners": owners, **vars(titles)})


def load_recognizer(folder: Path | None = None) -> Recognizer:
    """A model that was trained without one reads with the shipped one."""
    if not (folder and NETWORK_FILE in dict(Settings.load(folder).files)):
        folder = SHIPPED
    return _shared(folder.absolute(), Settings.load(folder).version)


@lru_cache(maxsize=2)
def _shared(folder: Path, version: str) -> Recognizer:
    return Recognizer(folder, version)
