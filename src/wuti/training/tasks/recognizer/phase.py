"""The phase of a training run that makes the recogniser, its language model and the fingerprints of titles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from wuti.corpus.characters import CorpusCharacter
from wuti.corpus.pages import CorpusPage
from wuti.document.arrays import Integers, Table
from wuti.io.files import replacing
from wuti.io.texts import KnownText, load_known_texts
from wuti.models.arrays import save_arrays
from wuti.models.runtime import Network
from wuti.pipeline import Pipeline
from wuti.stages.recognize.recognizer import NETWORK_FILE, save_titles, save_weights
from wuti.text.library import Library
from wuti.training.export import examples_of, export_network
from wuti.training.loop import DEVICE
from wuti.training.recipe import Recipe
from wuti.training.tasks.recognizer.charset import choose_forms
from wuti.training.tasks.recognizer.datasets import Glyphs, PageCrops, corpus_glyphs, cut_pages, font_glyphs, gather
from wuti.training.tasks.recognizer.fitting import fit_weights
from wuti.training.tasks.recognizer.network import SMALL, STANDARD, TEACHER, BestClasses, RecognizerNetwork, Size
from wuti.training.tasks.recognizer.self_training import label_page, page_outputs
from wuti.training.tasks.recognizer.task import RecognizerTask
from wuti.training.tasks.recognizer.texts import learn_language, learn_titles, prominence
from wuti.training.workspace import Report, Workspace

TEXTS_FILE = "classics.jsonl.xz"


@dataclass(frozen=True)
class Schedule:
    batch_size: int
    rounds: tuple[tuple[Size, int], ...]
    """Each round's network and steps. One of another size starts afresh, and learns from the one before."""


SCHEDULES = {
    "cpu": Schedule(384, ((SMALL, 1200), (SMALL, 2200), (SMALL, 5600))),
    "cuda": Schedule(2048, ((TEACHER, 4000), (TEACHER, 4000), (TEACHER, 8000), (STANDARD, 20_000))),
}


@dataclass(frozen=True)
class RecognizerPhase:
    recipe: Recipe
    workspace: Workspace
    report: Report

    @cached_property
    def _texts(self) -> list[KnownText]:
        return list(load_known_texts([self.recipe.corpus / TEXTS_FILE]))

    @cached_property
    def _library(self) -> Library:
        return Library.of(text.text for text in self._texts)

    @cached_property
    def _forms(self) -> Integers:
        return choose_forms(self._library.written)

    def run(
        self,
        pipeline: Pipeline,
        characters: Iterable[CorpusCharacter],
        training: Sequence[CorpusPage],
        held: Sequence[CorpusPage],
        out: Path,
    ) -> str:
        """Writes the files into `out`, and returns what the model card says of them."""
        fonts = font_glyphs(self.recipe.brush_fonts, "".join(map(chr, self._forms[1:, 0].tolist())))
        glyphs = self._kept("glyphs", Glyphs, partial(gather, chain(corpus_glyphs(characters), fonts)))
        crops, held_crops = (
            self._kept(name, PageCrops, partial(cut_pages, pipeline, pages))
            for name, pages in (("pages", training), ("held", held))
        )
        language = learn_language(self._library, prominence(self._texts), self._forms)
        label = partial(label_page, self._forms, language, self._library)
        schedule = SCHEDULES[DEVICE.type]
        task = RecognizerTask(self._forms, language, glyphs, crops, schedule.rounds[0][0], schedule.batch_size)
        network: RecognizerNetwork | None = None
        labels, name, first = np.zeros(0, np.uint32), "recognizer", 0
        for number, (size, steps) in enumerate(schedule.rounds):
            if network:
                labels = np.concatenate([*map(label, page_outputs(network, crops))])
                if size != task.size:
                    task.size, task.teacher, name, first = size, network, "student", number
                task.label_pages(labels)
            steps = self.recipe.scaled(steps)
            trained = self.workspace.train(task, name, 1 + number - first, steps, self.recipe.seed, self.report)
            network = cast(RecognizerNetwork, trained)
        assert network
        export_network(BestClasses(network), examples_of(task), out / NETWORK_FILE)
        save_arrays(out, "language", language.to_arrays())
        return (
            f"It learnt from {len(glyphs.codes):,} labelled glyphs, and from {np.count_nonzero(labels):,} characters "
            "of the training pages that it model-labelled itself.\n"
        ) + self.finish(held_crops, out)

    def finish(self, held: PageCrops, out: Path) -> str:
        self.report("recognizer: calibrating", 0, 1)
        network = Network(out / NETWORK_FILE, channels=1)
        weights, count = fit_weights(network, self._forms, self._library, prominence(self._texts), held)
        save_weights(out, self._forms, weights)
        save_titles(out, *learn_titles(self._texts))
        self.report("recognizer: calibrating", 1, 1)
        return (
            f"It knows {len(self._forms) - 1:,} written forms of {len(set(self._forms[1:, 1])):,} characters.\n"
            f"Its confidence was fitted to {count:,} characters of the works set aside, whose text is known.\n"
        )

    def _kept(self, name: str, kind: Callable[..., Table], make: Callable[[], Any]) -> Table:
        if not (file := self.workspace.folder / f"recognizer-{name}.npz").exists():
            self.report(f"recognizer: cutting {name}", 0, 1)
            with replacing(file) as partial_file:
                np.savez(partial_file, **make()._asdict())
            self.report(f"recognizer: cutting {name}", 1, 1)
        with np.load(file) as stored:
            return kind(**stored)
