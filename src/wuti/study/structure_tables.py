"""The structure paper's experiments: Tables 1 to 4, and Figures 1 and 2."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from wuti.corpus.characters import CorpusCharacter
from wuti.document.arrays import Floats, Integers
from wuti.document.methods import Method
from wuti.document.scripts import SCRIPTS, Script
from wuti.papers.descriptors.catalogue import DESCRIPTORS, describe
from wuti.papers.descriptors.structure import NAMES, RATIOS
from wuti.papers.svms import SVMs
from wuti.study.exhibits import Claim, Exhibit, Figure, Omission, Plot, Table, above_zero
from wuti.study.material import Material, patch_of

_EACH, _FEWEST, _PLOTTED = 100, 5, 40
_ORDER = (Script.REGULAR, Script.CLERICAL, Script.RUNNING, Script.CURSIVE, Script.SEAL)
"""The paper's order of the scripts, which numbers the classes in this module."""
_PAIRS = [f"{one} and {other}" for one, other in combinations(_ORDER, 2)]
_PUBLISHED_PAIRS = {
    1: (
        (0.9604, 0.97, 0.9697, 0.96),
        (0.9803, 0.99, 0.9899, 0.98),
        (0.9519, 0.99, 0.9896, 0.95),
        (1.0, 0.99, 0.9901, 1.0),
        (0.9515, 0.98, 0.9794, 0.95),
        (0.9252, 0.99, 0.9892, 0.92),
        (1.0, 1.0, 1.0, 1.0),
        (0.847, 0.85, 0.8333, 0.85),
        (0.9794, 0.95, 0.9515, 0.98),
        (0.9785, 0.91, 0.9159, 0.98),
    ),
    3: (
        (0.8966, 0.78, 0.8053, 0.91),
        (0.5474, 0.75, 0.6032, 0.38),
        (0.8816, 0.67, 0.7339, 0.91),
        (0.9688, 0.93, 0.9327, 0.97),
        (0.8349, 0.91, 0.9011, 0.82),
        (0.9327, 0.97, 0.9688, 0.93),
        (0.9901, 1.0, 1.0, 0.99),
        (0.1167, 0.07, 0.3357, 0.47),
        (0.887, 0.55, 0.6739, 0.93),
        (0.8924, 0.83, 0.8411, 0.9),
    ),
}
_PUBLISHED_CLASSES = {
    2: {"precision": (0.923, 0.904, 0.843, 0.822, 0.867), "recall": (0.96, 0.94, 0.75, 0.74, 0.98)},
    4: {"precision": (0.575, 0.716, 0.11, 0.257, 0.765), "recall": (0.42, 0.83, 0.1, 0.27, 0.88)},
}


def structure_tables(material: Material) -> Iterator[Exhibit]:
    rng, dataset, repeats = material.rng(), material.dataset, material.scale.repeats
    fonts = [_fonts_of(script, material.fonts) for script in _ORDER]
    draws = [[own[rng.integers(len(own))] for own in fonts] for _ in range(20 * repeats)] if all(fonts) else []
    options = [(draw, sorted(set.intersection(*map(set, draw)))) for draw in draws]
    each = min(_EACH, max((len(shared) for _, shared in options), default=0) // 2)
    options = [(draw, shared) for draw, shared in options if len(shared) >= 2 * each][:repeats]
    if each < _FEWEST:
        reason = f"characters/ needs fonts of all five scripts that share {2 * _FEWEST} characters or more."
        yield Omission("structure-table-1", "Tables 1 to 4, and Figures 1 and 2", reason)
        return
    real = [dataset.features[Method.STRUCTURE][dataset.scripts == SCRIPTS.index(script)] for script in _ORDER]
    classes = np.repeat(np.arange(len(_ORDER)), each)
    on_fonts, on_real = [], []
    for draw, shared in options:
        chosen = rng.permutation(shared)[: 2 * each]
        drawn = np.array([[font[text] for text in chosen] for font in draw])
        svms = SVMs.fit(np.vstack(list(drawn[:, :each])), classes)
        on_fonts.append(_figures(svms, np.vstack(list(drawn[:, each:])), classes))
        sample = np.vstack([rng.choice(own, each, replace=len(own) < each) for own in real])
        on_real.append(_figures(svms, sample, classes))
    font_pairs, font_classes = (np.mean(part, axis=0) for part in zip(*on_fonts, strict=True))
    real_pairs, real_classes = (np.mean(part, axis=0) for part in zip(*on_real, strict=True))
    training = f"Means of {len(options)} draws of one font a script. Trained on the same {each} characters in each"
    others, cut = f"{each} other characters of those fonts", f"{each} a script from {material.population}"
    yield from _tables(1, "font characters", f"{training}, and tested on {others}", font_pairs, font_classes)
    yield from _tables(3, "real characters", f"{training}, and tested on {cut}", real_pairs, real_classes)
    yield from _claims(
        np.array([pairs[:, 1::2].mean(axis=1) for pairs, _ in on_fonts]),
        *(np.array([100 * five[1] for _, five in own]) for own in (on_fonts, on_real)),
    )
    yield from _curves(rng.permutation([row for font in fonts[0] for row in font.values()]))


def _fonts_of(script: Script, forms: Sequence[CorpusCharacter]) -> list[dict[str, Floats]]:
    """Each of the script's fonts, as the features of each character."""
    own = [form for form in forms if form.script == script]
    fonts: dict[str, dict[str, Floats]] = defaultdict(dict)
    for form, features in zip(own, describe(map(patch_of, own), DESCRIPTORS[Method.STRUCTURE])[0], strict=True):
        fonts[form.hand][form.character] = features
    return list(fonts.values())


def _figures(svms: SVMs, features: Floats, classes: Integers) -> tuple[Floats, Floats]:
    """Precision and recall for each side of each pair, and for the five classes together."""

    def of(truth: Integers, answers: Integers, labels: Integers) -> Floats:
        return np.array(precision_recall_fscore_support(truth, answers, labels=labels, zero_division=0)[:2])

    duels = []
    for pair, margins in zip(svms.pairs, svms.margins(features).T, strict=True):
        involved = np.isin(classes, pair)
        duels.append(of(classes[involved], np.where(margins[involved] > 0, *pair), pair).T.ravel())
    return np.array(duels), of(classes, svms.wins(features).argmax(axis=1), np.arange(len(_ORDER)))


def _tables(number: int, tested: str, population: str, pairs: Floats, classes: Floats) -> Iterator[Table]:
    yield Table(
        f"structure-table-{number}",
        f"Table {number}. The ten two-class SVMs, on {tested}",
        population,
        [f"{side} script: {measure}" for side in ("first", "second") for measure in ("precision", "recall")],
        dict(zip(_PAIRS, pairs.tolist(), strict=True)),
        dict(zip(_PAIRS, _PUBLISHED_PAIRS[number], strict=True)),
        digits=2,
        note="The paper prints 0.700 for running's recall against cursive; its precisions imply 0.070." * (number == 3),
    )
    rows = dict(zip(("precision", "recall"), classes.tolist(), strict=True))
    title = f"Table {number + 1}. Five classes by max-wins voting, on {tested}"
    yield Table(
        f"structure-table-{number + 1}", title, population, _ORDER, rows, _PUBLISHED_CLASSES[number + 1], digits=2
    )


def _claims(font_pairs: Floats, on_fonts: Floats, on_real: Floats) -> Iterator[Claim]:
    """From recalls, with a row for each draw."""
    hardest, weakest = _PAIRS[font_pairs.mean(axis=0).argmin()], [_ORDER[i] for i in on_real.mean(axis=0).argsort()[:2]]
    fonts, real = on_fonts.mean(), on_real.mean()
    pair, flowing = _PAIRS.index("running and cursive"), np.isin(_ORDER, [Script.RUNNING, Script.CURSIVE])
    yield Claim(
        "fonts",
        "Structure alone tells the scripts of fonts apart well, at over 80 %.",
        above_zero(on_fonts.mean(axis=1) - 80),
        f"The mean recall is {fonts:.1f} %; the paper's is 87.4 %.",
    )
    yield Claim(
        "hardest-pair",
        "In fonts, running and cursive are the hardest pair.",
        above_zero(np.delete(font_pairs, pair, axis=1) - font_pairs[:, [pair]]),
        f"The hardest is {hardest}.",
    )
    yield Claim(
        "real-characters",
        "Trained on fonts, the SVMs lose ten points or more on real characters.",
        above_zero((on_fonts - on_real).mean(axis=1) - 10),
        f"The mean recall is {real:.1f} %, against {fonts:.1f} %; the paper's is 50.0 %.",
    )
    yield Claim(
        "weakest-scripts",
        "On real characters, running and cursive are recalled least.",
        above_zero(on_real[:, ~flowing, None] - on_real[:, None, flowing]),
        f"The least recalled are {' and '.join(weakest)}.",
    )


def _curves(features: Floats) -> Iterator[Exhibit]:
    column = dict(zip(NAMES, features.T, strict=True))
    population = f"{min(len(features), _PLOTTED)} characters of regular-script fonts"

    def plot(label: str, names: Sequence[str]) -> Plot:
        return Plot("character", label, {name.replace("_", " "): column[name][:_PLOTTED].tolist() for name in names})

    plots = [plot("ratio of ink", RATIOS[:3]), plot("ratio of ink", RATIOS[3:])]
    yield Figure("structure-figure-1", "Figure 1. Proportion curves", population, plots)
    plots = [plot("share of lines", [f"above_mean_{axis}", f"above_middle_{axis}"]) for axis in "xy"]
    note = "As we read the paper, x has a sum for each row. The claims use all these fonts' characters."
    yield Figure("structure-figure-2", "Figure 2. Projection curves", population, plots, note)
    usual = 100 * np.mean([np.abs(np.log2(column[name])) <= 1 for name in RATIOS], axis=0)
    yield Claim("ratios", "Most ink ratios lie between 0.5 and 2.", above_zero(usual - 50), f"{usual.mean():.0f} % do.")
    x, y = (np.abs(column[f"above_mean_{axis}"] - column[f"above_middle_{axis}"]) for axis in "xy")
    yield Claim(
        "projections",
        "The two projection counts differ less in x than in y.",
        above_zero(y - x),
        f"By {x.mean():.2f} in x, and {y.mean():.2f} in y.",
    )
