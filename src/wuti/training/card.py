"""The model card that a training run writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import wuti
from wuti.corpus.pages import CorpusPage
from wuti.models.settings import Settings
from wuti.training.recipe import NETWORKS, Recipe

_RECOGNIZER, _NOTES = "## The recogniser\n", "## Data and weaknesses\n"
_PROMPT = "\nBefore you share this model, credit the corpus's sources here, with their terms, and say where it fails.\n"


def write_card(
    file: Path,
    recipe: Recipe,
    settings: Settings,
    training: Sequence[CorpusPage],
    held: Sequence[CorpusPage],
    figures: dict[str, Any],
) -> None:
    """Rewrites the measured part. Whatever stands from the notes' heading on is the user's, and is kept."""

    def amount(pages: Sequence[CorpusPage]) -> str:
        return f"{len(pages)} pages of {len({page.work for page in pages})} works"

    extras = "".join(f" --{name} {name.upper()}" for name in ("fonts", "photos") if getattr(recipe, name))
    rounds = "\n".join(
        f"| {number} | " + " | ".join(str(recipe.steps(network, number)) for network in NETWORKS) + " |"
        for number in range(1, recipe.rounds + 1)
    )
    scripts = "\n".join(
        f"| {name} | {row['pages']} | {row['page']} | {row['character']} |"
        for name, row in figures["by_script"].items()
    )
    old = file.read_text(encoding="utf-8") if file.exists() else _NOTES + _PROMPT
    measured = f"""# Model {settings.version}

A character detector and a script classifier for wuti {wuti.__version__}.

## Recipe

    wuti train CORPUS --out DIR --seed {recipe.seed} --rounds {recipe.rounds} --effort {recipe.effort:g}{extras}

| round | detector steps | classifier steps |
| --- | --- | --- |
{rounds}

The networks learnt from the corpus's characters, set on made-up pages, and after the first round from
{amount(training)} with model-labelled boxes. The dev split was not used.

## Figures on the works set aside

{amount(held)} were kept from the networks, and the confidence was fitted to them.

| script | pages | pages right, % | characters right, % |
| --- | --- | --- | --- |
{scripts}

`wuti evaluate CORPUS --model DIR` measures the model on the dev split.

"""
    file.write_text(measured + _NOTES + old.split(_NOTES, 1)[-1], encoding="utf-8")


def add_recognizer_to_card(file: Path, recipe: Recipe, settings: Settings, facts: str) -> None:
    options = f"--seed {recipe.seed} --effort {recipe.effort:g}" + " --brush-fonts BRUSH_FONTS" * bool(
        recipe.brush_fonts
    )
    measured, _, notes = file.read_text(encoding="utf-8").partition(_NOTES)
    others = measured.partition("\n")[2].partition(_RECOGNIZER)[0]
    section = f"{_RECOGNIZER}\n    wuti train CORPUS --out DIR --only-recognizer {options}\n\n{facts}\n"
    file.write_text(f"# Model {settings.version}\n{others}{section}{_NOTES}{notes}", encoding="utf-8")
