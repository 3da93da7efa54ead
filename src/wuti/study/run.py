"""`wuti study`: gathers the material, and runs every experiment on it."""

from pathlib import Path

from wuti.study.comparison import compare_methods
from wuti.study.distance_tables import pair_tables, population_figure, style_table
from wuti.study.exhibits import Exhibit
from wuti.study.material import FULL, QUICK, Report, gather
from wuti.study.report import Study
from wuti.study.split_tables import split_tables
from wuti.study.structure_tables import structure_tables
from wuti.study.vote_tables import vote_tables

_PARTS = {
    "The methods compared": [compare_methods],
    "The stroke paper": [pair_tables, style_table, population_figure, split_tables, vote_tables],
    "The structure paper": [structure_tables],
}


def run_study(corpus: Path, model: Path | None, quick: bool, seed: int, report: Report) -> Study:
    material = gather(corpus, model, QUICK if quick else FULL, seed, report)
    experiments = [(part, experiment) for part, own in _PARTS.items() for experiment in own]
    parts: dict[str, list[Exhibit]] = {part: [] for part in _PARTS}
    for done, (part, experiment) in enumerate(experiments, start=1):
        parts[part] += experiment(material)
        report("experiments", done, len(experiments))
    version = material.pipeline.model.settings.version
    return Study({"corpus": corpus.resolve().name, "model": version, "seed": seed, "quick": quick}, parts)
