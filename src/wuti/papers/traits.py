"""Puts a page's stroke features into a calligrapher's words."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from wuti.document.arrays import Floats, Integers, log_softmax
from wuti.document.scripts import SCRIPTS, Script
from wuti.models.arrays import load_arrays, save_arrays
from wuti.papers.descriptors.strokes import NAMES

WORDS = {
    "aspect": (("tall and narrow", "字形修長"), ("wide and flat", "字形寬扁")),
    "width_variation": (("even stroke width", "線條粗細均勻"), ("strokes that swell and thin", "提按分明")),
    "horizontal_slope_mean": (("level horizontals", "橫畫平正"), ("rising horizontals", "橫畫右上取勢")),
    "horizontal_slope_variance": (("parallel horizontals", "橫畫平行"), ("horizontals at many angles", "橫畫俯仰多變")),
    "vertical_slope_variance": (
        ("upright, parallel verticals", "豎畫端直"),
        ("verticals at many angles", "豎畫欹側多變"),
    ),
    "vertical_curvature": (("straight downstrokes", "縱畫挺直"), ("winding downstrokes", "縱畫盤曲")),
    "vertical_share": (("horizontals lead", "取橫勢"), ("downstrokes lead", "取縱勢")),
    "width_mean": (("fine lines", "筆畫纖細"), ("heavy lines", "筆畫厚重")),
    "density": (("open, with much bare ground", "結體疏朗"), ("densely filled", "結體茂密")),
}
"""For each trait, the English and Chinese for a low value and then for a high one."""
_MIDDLE_WORDS = {
    "aspect": ("square", "字形方正"),
    "width_variation": ("some swelling and thinning", "略有提按"),
    "horizontal_slope_mean": ("gently rising horizontals", "橫畫略斜"),
    "vertical_share": ("horizontals and downstrokes in balance", "橫縱均衡"),
}
"""Regular script is marked by lying between the others."""
_MOST_FOR, _NOTABLE, _BEYOND_MIDDLE = 4, 0.4, 0.85


@dataclass(frozen=True)
class Trait:
    feature: str
    words: str
    chinese: str
    value: float
    typical: Mapping[Script, float]
    """Each script's mean over the training pages."""
    nearest: Script
    supports: bool
    """False for a trait that is unusual in the script that the page was given."""


def page_traits(features: Floats) -> Floats:
    """The values of `WORDS` for a page, from its characters' stroke features."""
    values = dict(zip(NAMES, np.median(features, axis=0), strict=True))
    values["width_variation"] = values["width_spread"] / max(values["width_mean"], 1e-9)
    return np.array([values[name] for name in WORDS])


@dataclass(frozen=True)
class Norms:
    """Where the pages of each script lie: a row for each script, a column for each trait."""

    means: Floats
    spreads: Floats

    @classmethod
    def fit(cls, traits: Floats, scripts: Integers) -> Self:
        own = [traits[scripts == index] for index in range(len(SCRIPTS))]
        spreads = np.array([pages.std(axis=0) for pages in own])
        means = np.array([pages.mean(axis=0) for pages in own])
        return cls(means, np.maximum(spreads, 0.2 * traits.std(axis=0) + 1e-9))

    def save(self, folder: Path) -> None:
        save_arrays(folder, "traits", vars(self))

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        return cls(*load_arrays(folder, "traits", "means", "spreads"))

    def notable(self, values: Floats, script: Script) -> list[Trait]:
        """What most marks the page as this script, and then the one thing, if any, that most speaks against it."""
        middle, spread = self.means.mean(axis=0), self.spreads.mean(axis=0)
        own, has_middle = SCRIPTS.index(script), np.isin(list(WORDS), list(_MIDDLE_WORDS))
        fit = log_softmax(-0.5 * np.square((values - self.means) / spread).T)[:, own] + np.log(len(SCRIPTS))
        standings = (np.array([values, self.means[own]]) - middle) / spread
        side, usual_side = np.sign(standings) * (np.abs(standings) > np.where(has_middle, _BEYOND_MIDDLE, _NOTABLE))
        same_side = side == usual_side
        order = [index for index in np.argsort(-fit).tolist() if side[index] or has_middle[index]]
        in_favour = [index for index in order if fit[index] > 0 and same_side[index]][:_MOST_FOR]
        against = [index for index in order[-1:] if fit[index] < -1 and not same_side[index]]
        traits = []
        for index in in_favour + against:
            name, typical = list(WORDS)[index], self.means[:, index]
            words, chinese = WORDS[name][int(side[index] > 0)] if side[index] else _MIDDLE_WORDS[name]
            nearest = SCRIPTS[int(np.abs(typical - values[index]).argmin())]
            by_script = dict(zip(SCRIPTS, typical.tolist(), strict=True))
            traits.append(Trait(name, words, chinese, float(values[index]), by_script, nearest, index in in_favour))
        return traits
