"""`wuti train`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from wuti.cli import options
from wuti.cli.console import printable, progress
from wuti.cli.corpora import corpus_folder
from wuti.cli.evaluate import print_figures
from wuti.document.errors import TrainingError
from wuti.training.recipe import ROUNDS, Recipe


def train(
    out: Annotated[Path, options.folder("The model folder to make.")],
    corpus: options.Corpus = None,
    collection: options.Labelled = None,
    fonts: Annotated[
        Path | None, options.folder("Fonts of ordinary print, to learn to pass over.", exists=True)
    ] = None,
    photos: Annotated[
        Path | None, options.folder("Pictures with no calligraphy, to learn to refuse.", exists=True)
    ] = None,
    brush_fonts: Annotated[
        Path | None, options.folder("Brush fonts for the recogniser, in a subfolder for each script.", exists=True)
    ] = None,
    only_recognizer: Annotated[
        bool, options.flag("--only-recognizer", "Take all the other parts from the shipped model.")
    ] = False,
    seed: options.Seed = 0,
    rounds: Annotated[int, options.number("Each round after the first also learns from the real pages.")] = len(ROUNDS),
    effort: Annotated[float, options.value("X", "Multiplies the steps: 0.02 is a trial run.", min=0, max=1000)] = 1.0,
    as_json: options.Json = False,
) -> None:
    """Train all the networks on a corpus's training split.

    Takes several hours on two cores, and uses a CUDA GPU where there is one. After an interruption,
    the same command goes on from where it stopped. Needs the `train` extra.
    """
    if missing := [name for name in ("torch", "onnx", "filelock") if not find_spec(name)]:
        raise TrainingError(f'training needs {", ".join(missing)}: in the wuti folder, run pip install ".[train]"')
    from wuti.training import run

    with corpus_folder(corpus, collection) as folder, progress(logged=True) as report:
        figures = run.train(
            Recipe(folder, fonts, photos, seed, rounds, effort, brush_fonts, only_recognizer), out, report
        )
    print(f"The model is in {printable(str(out))}.", file=sys.stderr)
    if figures:
        print("On the training works that were set aside:", file=sys.stderr)
        print_figures(figures, as_json)
