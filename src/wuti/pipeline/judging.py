"""From characters in sections to the scripts of the sections, of the page, and of many pages as one work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wuti.arrays import Integers
from wuti.boxes import areas, hull
from wuti.classify.verdicts import Tally, decide
from wuti.models.settings import Calibration
from wuti.results import Characters, PageResult, Role, Section, Status, Verdict, WorkVerdict

_SURE = 0.95


def judge_page(blank: PageResult, characters: Characters, groups: Integers, calibration: Calibration) -> PageResult:
    """Characters of one group are judged together, so sections that are not plainly in different scripts agree."""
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
    )


def _section(characters: Characters, first: int, verdict: Verdict) -> Section:
    assert verdict.script and verdict.confidence
    box = hull(characters.boxes[characters.sections == characters.sections[first]])
    return Section(tuple(box.tolist()), characters[first].role, verdict.script, verdict.confidence)


def work_verdict(pages: Sequence[PageResult], calibration: Calibration) -> WorkVerdict:
    return judge_work([Tally.of(page.deciding_scores) for page in pages], calibration)


def judge_work(pages: Sequence[Tally], calibration: Calibration) -> WorkVerdict:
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
