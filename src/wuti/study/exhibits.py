"""What an experiment shows. The report and `results.json` are both made from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from wuti.document.results import Box

Cell: TypeAlias = float | int | None


@dataclass(frozen=True)
class Table:
    id: str
    title: str
    population: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Cell]]
    paper: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    """The paper's own figures, by the same row names."""
    digits: int = 1
    note: str = ""


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    series: Mapping[str, Sequence[float]]
    x: Sequence[float] | None = None
    """By default 1, 2, 3 and so on."""


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    population: str
    plots: Sequence[Plot]
    note: str = ""


@dataclass(frozen=True)
class Voter:
    file: Path
    box: Box
    vote: str


@dataclass(frozen=True)
class Ballot:
    work: str
    label: str
    voters: Sequence[Voter]


@dataclass(frozen=True)
class Gallery:
    id: str
    title: str
    population: str
    ballots: Sequence[Ballot]


@dataclass(frozen=True)
class Claim:
    id: str
    claim: str
    holds: bool | None
    """None where the difference is within its noise."""
    evidence: str

    @property
    def verdict(self) -> str:
        return {True: "holds", False: "does not", None: "undecided"}[self.holds]


def above_zero(margins: ArrayLike) -> bool | None:
    """Whether every margin is, by its 95 % interval. A row for each repeat, and a column for each margin."""
    values = np.asarray(margins, float)
    if len(values) < 2:
        return None
    mean, noise = values.mean(axis=0), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return True if np.all(mean > noise) else False if np.any(mean < -noise) else None


@dataclass(frozen=True)
class Omission:
    """An experiment that this corpus cannot support."""

    id: str
    title: str
    reason: str


Exhibit: TypeAlias = Table | Figure | Gallery | Claim | Omission
