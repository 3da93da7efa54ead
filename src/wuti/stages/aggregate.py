"""From the scores of many characters to the calibrated script of a section, a page and a work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wuti.document.arrays import Floats, Integers, log_softmax
from wuti.document.boxes import areas, hull
from wuti.document.page import PageRecord
from wuti.document.results import Characters, PageResult, Role, Section, Status, Verdict, WorkVerdict
from wuti.document.scripts import BLENDS, SCRIPTS
from wuti.models.settings import Calibration
from wuti.stages.layout.sections import line_groups, section_numbers

_FLOOR = 0.02
"""Added to each score, so that one bad crop cannot veto a script."""
_ALSO_PROBABILITY, _ALSO_SHARE = 0.15, 0.3
_SURE = 0.95


def evidence(scores: Floats) -> Floats:
    """The mean log score of each script."""
    return np.asarray(np.log(scores + _FLOOR).mean(axis=-2))


def probabilities(evidences: Floats, counts: Floats | int, calibration: Calibration) -> Floats:
    # The design effect of a cluster sample: what this many correlated characters are worth.
    independent = counts / (1 + (counts - 1) * calibration.correlation)
    sure = np.exp(log_softmax(calibration.sharpness * independent * evidences))
    return np.asarray((1 - calibration.lapse) * sure + calibration.lapse / len(SCRIPTS))


@dataclass(frozen=True)
class Tally:
    """All that a verdict needs of some characters' scores. Tallies add up, so a work's is the sum of its pages'."""

    count: int = 0
    evidence: Sequence[float] = ()
    shares: Sequence[float] = ()
    """The mean score of each script."""

    @classmethod
    def of(cls, scores: Floats) -> "Tally":
        return cls(len(scores), evidence(scores).tolist(), scores.mean(axis=0).tolist()) if len(scores) else cls()

    @classmethod
    def pooled(cls, tallies: Sequence["Tally"]) -> "Tally":
        if not (tallies := [tally for tally in tallies if tally.count]):
            return cls()
        counts = [tally.count for tally in tallies]
        means = np.average([(tally.evidence, tally.shares) for tally in tallies], axis=0, weights=counts)
        return cls(sum(counts), *means.tolist())

    def verdict(self, calibration: Calibration) -> Verdict:
        if not self.count:
            return Verdict()
        chances = probabilities(np.array(self.evidence), self.count, calibration)
        first, second = np.argsort(-chances, kind="stable")[:2].tolist()
        between = frozenset({SCRIPTS[first], SCRIPTS[second]}) in BLENDS and (
            chances[second] > _ALSO_PROBABILITY or self.shares[second] > _ALSO_SHARE
        )
        by_script = dict(zip(SCRIPTS, chances.tolist(), strict=True))
        return Verdict(SCRIPTS[first], by_script[SCRIPTS[first]], SCRIPTS[second] if between else None, by_script)


def decide(scores: Floats, calibration: Calibration) -> Verdict:
    """The script of the characters with these scores, taken as one piece of writing."""
    return Tally.of(scores).verdict(calibration)


@dataclass(frozen=True)
class Aggregate:
    """Writes the page's result. Its characters are the record's, row for row, and both are in whole pixels."""

    calibration: Calibration

    def __call__(self, page: PageRecord) -> PageRecord:
        if not (lines := page.characters.lines):
            return page
        boxes, stamps = (np.floor(it + 0.5).astype(int) for it in (page.characters.boxes, page.stamps))
        found, groups = replace(page.characters, boxes=boxes), line_groups(lines, page.characters.scores)
        line = np.repeat(np.arange(len(lines)), [len(it.members) for it in lines])
        sections = section_numbers(lines, groups)[line]
        characters = Characters(
            page.on_picture(boxes), sections, line + 1, found.main, found.scores, found.readings, found.probabilities
        )
        blank = replace(page.result, rotation=page.rotation, stamps=tuple(map(tuple, page.on_picture(stamps).tolist())))
        return replace(page, characters=found, result=aggregate_page(blank, characters, groups[line], self.calibration))


def aggregate_page(blank: PageResult, characters: Characters, groups: Integers, calibration: Calibration) -> PageResult:
    """Characters of one group share a verdict, so sections that are not plainly in different scripts agree."""
    verdicts = {group: decide(characters.scores[groups == group], calibration) for group in set(groups.tolist())}
    firsts = np.unique(characters.sections, return_index=True)[1]
    sections = [_section(characters, first, verdicts[groups[first]]) for first in firsts]
    deciding = characters.main if characters.main.any() else ~characters.main
    return replace(
        blank,
        status=Status.OK,
        **vars(verdicts[int(np.bincount(groups, areas(characters.boxes) * deciding).argmax())]),
        mixed=len({section.script for section in sections if section.role == Role.MAIN}) > 1,
        sections=tuple(sections),
        characters=characters,
        text=characters.text(deciding),
    )


def _section(characters: Characters, first: int, verdict: Verdict) -> Section:
    assert verdict.script and verdict.confidence
    box = hull(characters.boxes[rows := characters.sections == characters.sections[first]])
    return Section(
        tuple(box.tolist()), characters[first].role, verdict.script, verdict.confidence, characters.text(rows)
    )


def work_verdict(pages: Sequence[PageResult], calibration: Calibration) -> WorkVerdict:
    return aggregate_work([Tally.of(page.deciding_scores) for page in pages], calibration)


def aggregate_work(pages: Sequence[Tally], calibration: Calibration) -> WorkVerdict:
    """All the pages as one work, from the characters that decided each page."""
    verdicts = [page.verdict(calibration) for page in pages]
    sure: Counter[str | None] = Counter()
    for page, verdict in zip(pages, verdicts, strict=True):
        if (verdict.confidence or 0) >= _SURE and not verdict.also:
            sure[verdict.script] += page.count
    if mixed := len(sure) > 1:  # Pooled, a seal title and a regular text could come out as clerical.
        commonest = sure.most_common(1)[0][0]
        pages = [page for page, verdict in zip(pages, verdicts, strict=True) if verdict.script == commonest]
    return WorkVerdict(**vars(Tally.pooled(pages).verdict(calibration)), mixed=mixed)
