"""The stages of a training run. Each leaves its work in the workspace, whole or not at all."""

import hashlib
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import torch

from wuti.arrays import Pixels
from wuti.corpus.characters import CorpusCharacter, read_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import CorpusPage, read_all, read_split
from wuti.errors import ImageError, TrainingError
from wuti.files import replacing
from wuti.images.scaling import resize
from wuti.images.sources import list_pages
from wuti.models.folder import CLASSIFIER_FILE, DETECTOR_FILE, load_model
from wuti.models.settings import Settings
from wuti.pipeline.parallel import map_in_order, usable_cores
from wuti.training.calibration import set_aside
from wuti.training.classifier_course import ClassifierCourse
from wuti.training.compass_course import CompassCourse
from wuti.training.detector_course import DetectorCourse
from wuti.training.export import export_network
from wuti.training.glyphs import GlyphBank, corpus_glyphs, save_glyphs
from wuti.training.labelling import PageBoxes, label_page
from wuti.training.loop import Course, load_weights, train_network
from wuti.training.real_pages import RealPages
from wuti.training.recipe import CLASSIFIER, COMPASS_STEPS, DETECTOR, NETWORKS, Recipe
from wuti.training.synthesis.pages import Synthesiser
from wuti.training.typefaces import print_glyphs
from wuti.training.workspace import Workspace

Report = Callable[[str, int, int], None]
"""Told a stage's name, how much of it is done, and how much there is."""

_PHOTO_SIDE = 800


@dataclass(frozen=True)
class Stages:
    recipe: Recipe
    workspace: Workspace

    def pages(self) -> tuple[list[CorpusPage], list[CorpusPage]]:
        """The training split alone, as pages to learn from and pages to calibrate on."""
        return set_aside(read_split(self.recipe.corpus, Split.TRAIN), self.recipe.seed)

    def _characters(self) -> Iterator[CorpusCharacter]:
        unseen = {page.work for page in read_all(self.recipe.corpus)} - {page.work for page in self.pages()[0]}
        return (character for character in read_characters(self.recipe.corpus) if character.work not in unseen)

    def works_of_characters(self) -> set[str]:
        return {character.work for character in self._characters()}

    def gather_glyphs(self) -> None:
        printed = print_glyphs(self.recipe.fonts, np.random.default_rng(self.recipe.seed))
        with replacing(self.workspace.glyphs) as file:
            save_glyphs(chain(corpus_glyphs(self._characters()), printed), file)

    def check_inputs(self, report: Report) -> None:
        """Reads every picture once, so that a bad one is named now and not an hour into the run."""
        pages = read_split(self.recipe.corpus, Split.TRAIN)
        for done, page in enumerate(pages, start=1):
            page.picture()
            report("checking pages", done, len(pages))
        deque(read_photos(self.recipe.photos), maxlen=0)
        deque(print_glyphs(self.recipe.fonts, np.random.default_rng(0)), maxlen=0)

    def teach(self, network: str, round_number: int, threads: int, report: Report) -> None:
        """Trains one network through one round, and writes it into that round's model folder."""
        file = self.workspace.model(round_number) / {DETECTOR: DETECTOR_FILE, CLASSIFIER: CLASSIFIER_FILE}[network]
        if not (steps := self.recipe.steps(network, round_number)):
            with replacing(file) as copy:
                shutil.copyfile(self.workspace.model(round_number - 1) / file.name, copy)
            return
        torch.set_num_threads(threads)
        cv2.setNumThreads(1)
        course, seed = self._course(network, round_number), [self.recipe.seed, round_number, NETWORKS.index(network)]
        checkpoint = self.workspace.checkpoint(network, round_number)
        before = self.workspace.checkpoint(network, round_number - 1) if round_number > 1 else None
        train_network(
            course,
            steps,
            seed,
            checkpoint,
            before,
            lambda done: report(f"round {round_number}: {network}", done, steps),
        )
        rng = np.random.default_rng(seed)
        examples = rng.permutation(course.lessons(rng, 8 * course.batch_size)[0])
        export_network(load_weights(course.network(), checkpoint), examples, file, any_size=network == DETECTOR)

    def teach_compass(self, file: Path, report: Report) -> None:
        course, seed = CompassCourse(self._course(CLASSIFIER, self.recipe.rounds)), [self.recipe.seed, 0, 1]
        steps, checkpoint = self.recipe.scaled(COMPASS_STEPS), self.workspace.checkpoint("compass", 1)
        train_network(course, steps, seed, checkpoint, None, lambda done: report("compass", done, steps))
        examples = course.lessons(np.random.default_rng(seed), 8 * course.batch_size)[0]
        export_network(load_weights(course.network(), checkpoint), examples, file, any_size=False)

    def close_round(self, round_number: int) -> None:
        """Makes the round's folder a model, whose version is a digest of its networks."""
        folder = self.workspace.model(round_number)
        digest = hashlib.sha256(b"".join((folder / name).read_bytes() for name in (DETECTOR_FILE, CLASSIFIER_FILE)))
        Settings(digest.hexdigest()[:12]).save(folder)

    def label_pages(self, round_number: int, report: Report) -> None:
        pages, label = self.pages()[0], partial(label_page, load_model(self.workspace.model(round_number)))
        with ThreadPoolExecutor(usable_cores()) as executor, replacing(self.workspace.boxes(round_number)) as file:
            lines = []
            for boxes in map_in_order(label, pages, executor, ahead=4 * usable_cores()):
                lines.append(boxes.to_json())
                report(f"round {round_number}: boxes on real pages", len(lines), len(pages))
            file.write_text("\n".join(lines), encoding="utf-8")

    def _course(self, network: str, round_number: int) -> Course:
        synthesiser = Synthesiser(GlyphBank(self.workspace.glyphs), list(read_photos(self.recipe.photos)))
        real = None
        if round_number > 1:
            lines = self.workspace.boxes(round_number - 1).read_text(encoding="utf-8").splitlines()
            real = RealPages(zip(self.pages()[0], map(PageBoxes.from_json, lines), strict=True))
        return (DetectorCourse if network == DETECTOR else ClassifierCourse)(
            synthesiser, real if real and real.usable else None
        )


def read_photos(folder: Path | None) -> Iterator[Pixels]:
    for source in list_pages([folder] if folder else []):
        try:
            photo = source.read()
        except ImageError as error:
            raise TrainingError(f"{source.name}: {error}") from error
        yield resize(photo, min(1, _PHOTO_SIDE / max(photo.shape)))
