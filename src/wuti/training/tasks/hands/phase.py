"""The phase of a training run that makes `hands.onnx` and `hands.npz`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wuti.corpus.characters import load_characters
from wuti.corpus.labels import Split
from wuti.corpus.pages import load_corpus
from wuti.corpus.provenance import name_digest
from wuti.hands.model import ARRAYS, NETWORK_FILE, raw_vectors
from wuti.io.files import replacing
from wuti.models.arrays import save_arrays
from wuti.models.runtime import Network
from wuti.pipeline import Pipeline
from wuti.training.export import examples_of, export_network
from wuti.training.networks import HAND_WIDTH
from wuti.training.recipe import HAND_STEPS, Recipe
from wuti.training.tasks.hands.fitting import Embedded, fit_calibration, fit_metric, references_of
from wuti.training.tasks.hands.samples import (
    Part,
    Sample,
    character_samples,
    load_samples,
    page_samples,
    parts,
    save_samples,
)
from wuti.training.tasks.hands.task import HandTask
from wuti.training.workspace import Report, Workspace

_FEWEST_CALLIGRAPHERS = 3


def gather_samples(recipe: Recipe, workspace: Workspace, pipeline: Pipeline, report: Report) -> list[Sample]:
    """The training split only. Cut once, so that more rounds do not change what the hand network has learnt from."""
    if not workspace.hand_samples.exists():
        pages = load_corpus(recipe.corpus)
        dev = {page.work for page in pages if page.split == Split.DEV}
        pages = [page for page in pages if page.split == Split.TRAIN and page.script]
        samples = page_samples(pipeline, pages, lambda done: report("hands: cutting", done, len(pages)))
        samples += character_samples(it for it in load_characters(recipe.corpus) if it.work not in dev)
        with replacing(workspace.hand_samples) as file:
            save_samples(samples, file)
    return load_samples(workspace.hand_samples)


def train_embedding(
    recipe: Recipe, workspace: Workspace, training: Sequence[Sample], file: Path, report: Report
) -> None:
    task, steps = HandTask(training), recipe.scaled(HAND_STEPS)
    network = workspace.train(task, "hands", 1, steps, recipe.seed, report)
    (tiles,) = examples_of(task)
    export_network(network.get_submodule("embed"), (tiles.flatten(0, 1)[:, None],), file)


def train_hands(recipe: Recipe, workspace: Workspace, pipeline: Pipeline, out: Path, report: Report) -> None:
    samples = gather_samples(recipe, workspace, pipeline, report)
    shares = parts(samples, recipe.seed)
    training = [sample for sample, part in zip(samples, shares, strict=True) if part == Part.TRAINING]
    if len({sample.calligrapher for sample in training}) > _FEWEST_CALLIGRAPHERS:
        train_embedding(recipe, workspace, training, out / NETWORK_FILE, report)
        if fit(samples, shares, recipe.seed, out):
            return
    (out / NETWORK_FILE).unlink(missing_ok=True)
    report("no hands, for want of calligraphers with several works each", 1, 1)


def fit(samples: Sequence[Sample], shares: Sequence[Part], seed: int, out: Path) -> bool:
    """Works kept for evaluation are references too, but shape nothing else."""
    network = Network(out / NETWORK_FILE, channels=1)
    raw = [Embedded(sample, raw_vectors(network, sample.tiles, HAND_WIDTH)) for sample in samples]

    def of(part: Part, embedded: Sequence[Embedded]) -> list[Embedded]:
        return [it for it, its in zip(embedded, shares, strict=True) if its == part]

    centre, projection = fit_metric(of(Part.TRAINING, raw))
    embedded = [Embedded(it.sample, (it.vectors - centre) @ projection) for it in raw]
    if not (calibration := fit_calibration(of(Part.CALIBRATION, embedded), of(Part.TRAINING, embedded), seed)):
        return False
    masters = references_of(embedded)
    seen = {name_digest(it.piece) for it, part in zip(samples, shares, strict=True) if part != Part.EVALUATION}
    arrays = {"centre": centre, "projection": projection, "weights": calibration.weights, "seen": sorted(seen)} | {
        "limits": [calibration.sure, calibration.sharpness, calibration.stranger],
        "names": [(it.calligrapher, it.work, it.hand.script) for it in masters],
        "totals": [it.hand.total for it in masters],
        "counts": [it.hand.count for it in masters],
    }
    save_arrays(out, ARRAYS, {name: np.array(values) for name, values in arrays.items()})
    return True
