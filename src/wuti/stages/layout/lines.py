"""Joins characters into lines, tells inscriptions from main text, and puts the lines in reading order.

Everything here works in one frame, in which lines run down and follow one another to the right.
Other directions, and the tilt of a photo, are mapped into that frame first.
"""

from bisect import bisect
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from math import log
from statistics import median, median_low

import numpy as np

from wuti.document.arrays import Flags, Floats, Integers, densest
from wuti.document.boxes import centres, extents
from wuti.document.detections import Detections, Line
from wuti.document.direction import Direction
from wuti.document.page import PageRecord
from wuti.stages.layout.neighbours import SAME_SIZE, neighbours, slopes, usual_slope

_FRAMES = {
    Direction.AUTO: ((-1, 0), (0, 1)),
    Direction.COLUMNS_FROM_RIGHT: ((-1, 0), (0, 1)),
    Direction.COLUMNS_FROM_LEFT: ((1, 0), (0, 1)),
    Direction.ROWS_FROM_RIGHT: ((0, 1), (-1, 0)),
    Direction.ROWS_FROM_LEFT: ((0, 1), (1, 0)),
}


def lay_out(page: PageRecord) -> PageRecord:
    """Puts the characters in reading order, each with the facts of its line."""
    if not (lines := find_lines(page.characters, page.direction)):
        return page
    number = np.repeat(np.arange(len(lines)), [len(line.members) for line in lines])
    facts = zip(*((line.size, line.main, line.panel, line.passage) for line in lines), strict=True)
    size, main, panel, passage = (np.array(fact)[number] for fact in facts)
    ordered = page.characters[np.concatenate([line.members for line in lines])]
    return replace(
        page, characters=replace(ordered, line=number, line_size=size, main=main, panel=panel, passage=passage)
    )


def find_lines(characters: Detections, direction: Direction = Direction.AUTO) -> list[Line]:
    """Every character is in exactly one line."""
    if not len(characters.boxes):
        return []
    frame = np.array(_FRAMES[direction])
    points, shapes = _sheared(characters) @ frame.T, extents(characters.boxes) @ np.abs(frame.T)
    main, sizes = np.ones(len(points), bool), characters.sizes.copy()
    chains = _chains(points, characters)
    main_size = np.exp(densest(np.log(sizes), sizes**2 * characters.certainty * (1.1 - characters.inscription), 0.2))
    for chain in chains:
        sizes[chain] = size = median(sizes[chain].tolist())
        main[chain] = not _is_inscription(size / main_size, characters.inscription[chain].sum() / len(chain))
    if not main.any():
        main[:] = True
    panels = _panels(points, shapes, main, main_size)
    pieces = [
        Line(chain[panels[chain] == panel], float(sizes[chain[0]]), bool(main[chain[0]]), panel)
        for chain in chains
        for panel in set(panels[chain].tolist())
    ]
    lines = [line for role in (True, False) for line in _mended([p for p in pieces if p.main == role], points)]
    lines = _ordered(lines, points)
    return _in_passages(_with_rows_joined(lines, points) if direction == Direction.AUTO else lines, points)


def _is_inscription(relative_size: float, inscription: float) -> bool:
    """Small writing always is, large writing never is, and between them the surroundings decide."""
    return bool(inscription > np.interp(relative_size, (0.45, 0.6, 0.75, 1.0, 1.2), (-0.01, 0.15, 0.4, 0.7, 1.01)))


def _sheared(characters: Detections) -> Floats:
    """The centres, with the slopes of columns and rows taken out."""
    points = centres(characters.boxes)
    return np.asarray(points - points[:, ::-1] * [usual_slope(it, 2) for it in slopes(points, characters.sizes)])


def _chains(points: Floats, characters: Detections) -> list[Integers]:
    """Links each character to one below it, the likeliest links first."""
    upper, lower, steps = neighbours(points, characters.sizes, 0.65, 3.5)
    agree = np.abs(characters.inscription[upper] - characters.inscription[lower]) < 0.55
    order = np.argsort(steps[:, 1] + 1.5 * np.abs(steps[:, 0]), kind="stable")
    below: dict[int, int] = {}
    followers = set()
    for above, under in np.stack([upper, lower], axis=1)[order[agree[order] & (steps[order, 1] > 0)]].tolist():
        if above not in below and under not in followers:
            below[above] = under
            followers.add(under)
    chains = [[start] for start in range(len(points)) if start not in followers]
    for chain in chains:
        while chain[-1] in below:
            chain.append(below[chain[-1]])
    return [np.array(chain) for chain in chains]


def _panels(points: Floats, shapes: Floats, main: Flags, size: float) -> Integers:
    """Numbers the registers of a page: bands parted by a gap across all lines, far wider than those within."""
    tops, bottoms = (points[main, 1] + side * shapes[main, 1] / 2 for side in (-1, 1))
    order = np.argsort(tops)
    reached = np.maximum.accumulate(bottoms[order])[:-1]
    gaps = tops[order][1:] - reached
    clear = gaps[gaps > 0]
    # In a grid every row is followed by a clear gap; in free columns, hardly any is.
    usual = median(clear.tolist()) if len(clear) else 0
    in_grid = len(clear) * (size + usual) >= 0.4 * (bottoms.max() - tops.min())
    wide = np.flatnonzero(gaps > 0.6 * size + 1.6 * usual * in_grid)
    cuts: list[float] = []
    for place in wide.tolist():
        cut = reached[place] + gaps[place] / 2
        above = main & (points[:, 1] < cut) & (points[:, 1] > (cuts[-1] if cuts else -np.inf))
        if all((np.ptp(points[side], axis=0) > 0.8 * size).all() for side in (above, main & (points[:, 1] > cut))):
            cuts.append(cut)
    return np.searchsorted(cuts, points[:, 1])


def _place(line: Line, points: Floats) -> float:
    return float(points[line.members, 0].sum() / len(line.members))


def _mended(pieces: list[Line], points: Floats) -> list[Line]:
    """Joins the pieces of a line that a gap or a stray character has broken."""
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: (piece.panel, _place(piece, points))):
        last = lines[-1] if lines else None
        if (
            last
            and last.panel == piece.panel
            and abs(log(last.size / piece.size)) < SAME_SIZE
            and _place(piece, points) - _place(last, points) < 0.55 * piece.size
        ):
            members = np.concatenate([last.members, piece.members])
            size = max(last, piece, key=lambda line: len(line.members)).size
            lines[-1] = Line(members[np.argsort(points[members, 1], kind="stable")], size, last.main, last.panel)
        else:
            lines.append(piece)
    return lines


def _ordered(lines: list[Line], points: Floats) -> list[Line]:
    """Panel by panel and line by line. What is written below a main text, not beside it, comes after it."""
    ordered: list[Line] = []
    for _, group in groupby(sorted(lines, key=lambda line: line.panel), key=lambda line: line.panel):
        panel = list(group)
        texts = [line for line in panel if line.main] or panel
        places, ends = np.array([(_place(line, points), points[line.members[-1], 1]) for line in texts]).T
        keys = []
        for line in panel:
            place, top = _place(line, points), points[line.members[0], 1]
            nearest = int(np.abs(places - place).argmin())
            follows = not line.main and top > ends[nearest] and abs(places[nearest] - place) < 0.7 * texts[nearest].size
            beneath = not line.main and top > ends.max() + 0.4 * texts[nearest].size
            keys.append((beneath, places[nearest] if follows and not beneath else place, follows, place))
        ordered += [panel[index] for index in sorted(range(len(panel)), key=keys.__getitem__)]
    return ordered


def _with_rows_joined(lines: list[Line], points: Floats) -> list[Line]:
    """A plaque's columns of one character each are really one row."""
    joined: list[Line] = []
    for (panel, main), group in groupby(lines, key=lambda line: (line.panel, line.main)):
        run = list(group)
        members = np.concatenate([line.members for line in run])
        size = median(line.size for line in run)
        if len(members) == len(run) and np.abs(np.diff(points[members, 1])).max(initial=0) < 0.7 * size:
            run = [Line(members, size, main, panel)]
        joined += run
    return joined


def _in_passages(lines: list[Line], points: Floats) -> list[Line]:
    """A gap parts two passages if it is far wider than is usual between the panel's lines."""
    numbered = []
    for _, group in groupby(lines, key=lambda line: line.panel):
        panel = list(group)
        spans = sorted((*_span(line, points), line.size) for line in panel)
        reached = accumulate((end for _, end, _ in spans), max)
        gaps = [
            ((start - end) / min(before[2], size), start)
            for (before, (start, _, size)), end in zip(pairwise(spans), reached, strict=False)
        ]
        usual = median_low([gap for gap, _ in gaps if gap > 0] or [0])
        cuts = [start for gap, start in gaps if gap > 1 + 2 * usual]
        numbered += [replace(line, passage=bisect(cuts, _span(line, points)[0])) for line in panel] if cuts else panel
    return numbered


def _span(line: Line, points: Floats) -> tuple[float, float]:
    across = points[line.members, 0].tolist()
    return min(across) - line.size / 2, max(across) + line.size / 2
