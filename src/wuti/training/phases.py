"""The phases of a training run. Each leaves its work in the workspace, whole or not at all."""

import shutil
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from wuti.batch import usable_cores
from wuti.corpus.characters import CorpusCharacter, load_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import CorpusPage, load_corpus, load_split
from wuti.document.arrays import Pixels
from wuti.document.errors import ImageError, TrainingError
from wuti.io.files import replacing
from wuti.io.scaling import resize
from wuti.io.sources import list_pages
from wuti.models.folder import CLASSIFIER_FILE, DETECTOR_FILE, load_model
from wuti.training.calibration import set_aside
from wuti.training.export import examples_of, export_network
from wuti.training.glyphs import GlyphBank, corpus_glyphs, save_glyphs
from wuti.training.labelling import PageBoxes, label_page
from wuti.training.loop import Task
from wuti.training.real_pages import RealPages
from wuti.training.recipe import CLASSIFIER, DETECTOR, ORIENTATION_STEPS, Recipe
from wuti.training.synthesis.pages import Synthesiser
from wuti.training.tasks.classifier import ClassifierTask
from wuti.training.tasks.detector import DetectorTask
from wuti.training.tasks.orientation import OrientationTask
from wuti.training.tasks.recognizer.datasets import font_glyphs
from wuti.training.typefaces import print_glyphs
from wuti.training.workspace import Report, Workspace

_PHOTO_SIDE = 800


@dataclass(frozen=True)
class Phases:
    recipe: Recipe
    workspace: Workspace

    def pages(self) -> tuple[list[CorpusPage], list[CorpusPage]]:
        """The training split alone, as pages to learn from and pages to calibrate on."""
        return set_aside(load_split(self.recipe.corpus, Split.TRAIN), self.recipe.seed)

    def characters(self, folder: str = "characters") -> Iterator[CorpusCharacter]:
        unseen = {page.work for page in load_corpus(self.recipe.corpus)} - {page.work for page in self.pages()[0]}
        return (character for character in load_characters(self.recipe.corpus, folder) if character.work not in unseen)

    def works_of_characters(self) -> set[str]:
        return {character.work for character in self.characters()}

    def gather_glyphs(self) -> None:
        printed = print_glyphs(self.recipe.fonts, np.random.default_rng(self.recipe.seed))
        with replacing(self.workspace.glyphs) as file:
            save_glyphs(chain(corpus_glyphs(self.characters()), printed), file)

    def check_inputs(self, report: Report) -> None:
        """Reads every picture once, so that a bad one is named now and not an hour into the run."""
        pages = load_split(self.recipe.corpus, Split.TRAIN)
        for done, page in enumerate(pages, start=1):
            page.picture()
            report("checking pages", done, len(pages))
        deque(font_glyphs(self.recipe.brush_fonts, ""), maxlen=0)
        deque(load_photos(self.recipe.photos), maxlen=0)
        deque(print_glyphs(self.recipe.fonts, np.random.default_rng(0)), maxlen=0)

    def train(self, network: str, round_number: int, report: Report) -> None:
        """Trains one network through one round, and writes it into that round's model folder."""
        file = self.workspace.model(round_number) / {DETECTOR: DETECTOR_FILE, CLASSIFIER: CLASSIFIER_FILE}[network]
        if steps := self.recipe.steps(network, round_number):
            task = self._task(network, round_number)
            trained = self.workspace.train(task, network, round_number, steps, self.recipe.seed, report)
            export_network(trained, examples_of(task), file, any_size=network == DETECTOR)
        else:
            with replacing(file) as copy:
                shutil.copyfile(self.workspace.model(round_number - 1) / file.name, copy)

    def train_orientation(self, file: Path, report: Report) -> None:
        task, steps = OrientationTask(self._task(CLASSIFIER, self.recipe.rounds)), self.recipe.scaled(ORIENTATION_STEPS)
        trained = self.workspace.train(task, "orientation", 1, steps, self.recipe.seed, report)
        export_network(trained, examples_of(task), file)

    def label_pages(self, round_number: int, report: Report) -> None:
        pages, label = self.pages()[0], partial(label_page, load_model(self.workspace.model(round_number)))
        with ThreadPoolExecutor(usable_cores()) as executor, replacing(self.workspace.boxes(round_number)) as file:
            lines = []
            for boxes in executor.map(label, pages):
                lines.append(boxes.to_json())
                report(f"round {round_number}: boxes on real pages", len(lines), len(pages))
            file.write_text("\n".join(lines), encoding="utf-8")

    def _task(self, network: str, round_number: int) -> Task:
        synthesiser = Synthesiser(GlyphBank(self.workspace.glyphs), list(load_photos(self.recipe.photos)))
        real = None
        if round_number > 1:
            lines = self.workspace.boxes(round_number - 1).read_text(encoding="utf-8").splitlines()
            real = RealPages(zip(self.pages()[0], map(PageBoxes.from_json, lines), strict=True))
        return (DetectorTask if network == DETECTOR else ClassifierTask)(
            synthesiser, real if real and real.usable else None
        )


def load_photos(folder: Path | None) -> Iterator[Pixels]:
    for source in list_pages([folder] if folder else []):
        try:
            photo = source.decode()
        except ImageError as error:
            raise TrainingError(f"{source.name}: {error}") from error
        yield resize(photo, min(1, _PHOTO_SIDE / max(photo.shape)))
