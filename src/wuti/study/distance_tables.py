"""The stroke paper's section 3: Tables 1 to 7, and Figure 2."""

from collections.abc import Iterator, Mapping

import numpy as np

from wuti.document.arrays import Integers
from wuti.document.methods import Method
from wuti.document.scripts import SCRIPTS, Script
from wuti.papers.distances import Distances, PairType, pair_distances, pool, style_distances, style_vectors
from wuti.study.exhibits import Cell, Claim, Exhibit, Figure, Omission, Plot, Table, above_zero
from wuti.study.material import LARGEST_WORK, Material

Cells = Mapping[PairType, Distances]
_BATCHES = 5
"""What has no repeats is worked out again on so many parts of its material, to measure its noise."""
_SIDES = {"same": True, "different": False}

PUBLISHED: Cells = {
    PairType(character=True, work=True, script=True): Distances(1_882, 3.89, 3.5),
    PairType(character=False, work=True, script=True): Distances(206_153, 5.79, 3.1),
    PairType(character=True, work=False, script=True): Distances(22_688, 4.42, 3.2),
    PairType(character=False, work=False, script=True): Distances(7_892_606, 5.80, 2.9),
    PairType(character=True, work=False, script=False): Distances(63_144, 6.37, 3.1),
    PairType(character=False, work=False, script=False): Distances(26_129_997, 6.43, 2.9),
}
"""The paper's Table 1."""
_PUBLISHED_POOLED: dict[int, dict[str, tuple[Cell, ...]]] = {
    2: {"same character": (3.89, 1_882, 5.866, 85_832), "different character": (5.79, 206_153, 6.28, 34_022_603)},
    3: {"same work": (5.77, 208_035, None, 0), "different work": (5.80, 7_915_294, 6.42, 26_193_141)},
    4: {"same character": (4.38, 24_570, 6.37, 63_144), "different character": (5.79, 8_098_759, 6.43, 26_129_997)},
    5: {
        "same": (5.816, 87_714, 5.771, 208_035, 5.791, 8_123_329),
        "different": (6.275, 34_228_756, 6.278, 34_108_435, 6.424, 26_193_141),
    },
    6: {"same": (3.826, None, 4.530, None, 4.934, None), "different": (5.369, None, 5.370, None, 5.499, None)},
}
_PUBLISHED_STYLES = (
    (0.0, 6.4039, 5.9483, 5.6301, 8.1491),
    (None, 0.0, 3.8138, 5.0519, 9.4464),
    (None, None, 0.0, 3.5119, 9.0102),
    (None, None, None, 0.0, 9.0931),
    (None, None, None, None, 0.0),
)


def pooled(cells: Cells, **shared: bool) -> Distances:
    """The pairs that are alike, or unlike, in the named ways."""
    return pool(cell for pair_type, cell in cells.items() if shared.items() <= pair_type._asdict().items())


def _row(*groups: Distances, spread: bool = False) -> list[Cell]:
    row: list[Cell] = []
    for group in groups:
        measures = [group.mean, group.spread][: 1 + spread]
        row += [*(value if group.count else None for value in measures), group.count]
    return row


def _gap(cells: Cells, factor: str) -> float:
    """How much further apart pairs lie when they differ in this, in standard deviations of all distances."""
    alike, unlike = (pooled(cells, **{factor: same}) for same in (True, False))
    return (unlike.mean - alike.mean) / max(pooled(cells).spread, 1e-9) if alike.count and unlike.count else np.nan


def _script_gaps(cells: Cells) -> list[float]:
    """In copies of one character, and in different characters."""
    return [_gap({k: cell for k, cell in cells.items() if k.character == same}, "script") for same in (True, False)]


def pair_tables(material: Material) -> Iterator[Exhibit]:
    if not (known := material.labelled):
        reason = "characters/ has no characters of known text and work or hand."
        yield Omission("strokes-table-1", "Tables 1 to 6", reason)
        return

    def distances(rows: Integers | slice) -> list[Cells]:
        labels = known.characters[rows], known.hands[rows], known.scripts[rows]
        return [pair_distances(features[rows], *labels) for features in (known.style, known.zoning)]

    style, zoning = distances(slice(None))
    population = (
        f"All pairs of {len(known.scripts):,} characters with known text from characters/, in "
        f"{len(set(known.hands)):,} groups. Where no work is named, a hand or a font stands in for it"
    )

    def full(cells: Cells) -> dict[str, list[Cell]]:
        return {
            f"{script} script, {work} work": _row(
                *(pooled(cells, script=_SIDES[script], work=_SIDES[work], character=same) for same in (True, False)),
                spread=True,
            )
            for script in _SIDES
            for work in _SIDES
        }

    columns = [f"{side} character: {measure}" for side in _SIDES for measure in ("mean", "spread", "pairs")]
    title = "Table 1. Distances between characters, in the 24 style features"
    yield Table("strokes-table-1", title, population, columns, full(style), full(PUBLISHED), digits=2)
    for number, over, down, across in (
        (2, "script", "character", "work"),
        (3, "character", "work", "script"),
        (4, "work", "character", "script"),
    ):
        yield Table(
            f"strokes-table-{number}",
            f"Table {number}. The same distances, pooled over {over}s",
            population,
            [f"{side} {across}: {measure}" for side in _SIDES for measure in ("mean", "pairs")],
            {
                f"{side} {down}": _row(*(pooled(style, **{down: same, across: other}) for other in (True, False)))
                for side, same in _SIDES.items()
            },
            _PUBLISHED_POOLED[number],
            digits=2,
            note="The paper prints 6.79 for 5.80, which its own Table 1 gives." * (number == 3),
        )
    for number, cells, name in ((5, style, "24 style features"), (6, zoning, "16 character-recognition features")):
        yield Table(
            f"strokes-table-{number}",
            f"Table {number}. Each grouping pooled over the other two, in the {name}",
            population,
            [f"{factor}: {measure}" for factor in PairType._fields for measure in ("mean", "pairs")],
            {
                side: _row(*(pooled(cells, **{factor: same}) for factor in PairType._fields))
                for side, same in _SIDES.items()
            },
            _PUBLISHED_POOLED[number],
            digits=2,
            note=(
                "The paper does not define its 16 features. Ours are ink densities in a 4 × 4 grid. "
                "Its counts, which should be those of Table 5, are misprinted and not shown."
            )
            * (number == 6),
        )
    if not all(pooled(style, character=one, script=other).count for one in (True, False) for other in (True, False)):
        reason = "They need copies of one character both within a script and across scripts."
        yield Omission("distance-claims", "The claims about distances", reason)
        return
    batches = np.array_split(material.rng().permutation(len(known.scripts)), min(_BATCHES, len(known.scripts)))
    style_parts, zoning_parts = zip(*map(distances, batches), strict=True)
    for name, cells, parts, more, less in (
        ("style", style, style_parts, "script", "character"),
        ("recognition", zoning, zoning_parts, "character", "script"),
    ):
        yield Claim(
            f"{name}-features",
            f"The {name} features respond more to the {more} than to the {less}.",
            above_zero([_gap(part, more) - _gap(part, less) for part in parts]),
            f"Another {more} adds {_gap(cells, more):.2f} standard deviations of distance, "
            f"and another {less} {_gap(cells, less):.2f}.",
        )
    alike, unlike = _script_gaps(style)
    yield Claim(
        "same-character",
        "Scripts are easier to tell apart in two copies of one character.",
        above_zero([one - two for one, two in map(_script_gaps, style_parts)]),
        f"Another script adds {alike:.2f} standard deviations for one character, and {unlike:.2f} for two.",
    )


def style_table(material: Material) -> Iterator[Exhibit]:
    dataset = material.dataset
    matrix = style_distances(style_vectors(dataset.features[Method.STROKES], dataset.scripts))
    yield Table(
        "strokes-table-7",
        "Table 7. Distances between the style vectors",
        material.population,
        SCRIPTS,
        {script: [None] * index + matrix[index, index:].tolist() for index, script in enumerate(SCRIPTS)},
        dict(zip(SCRIPTS, _PUBLISHED_STYLES, strict=True)),
        digits=2,
    )
    works = [np.unique(dataset.works[dataset.scripts == script]) for script in range(len(SCRIPTS))]
    count, cursive = min(_BATCHES, *map(len, works)), SCRIPTS.index(Script.CURSIVE)
    parts = (np.isin(dataset.works, np.concatenate([own[start::count] for own in works])) for start in range(count))
    vectors = (style_vectors(dataset.features[Method.STROKES][rows], dataset.scripts[rows]) for rows in parts)
    apart = np.array([style_distances(part).sum(axis=1) for part in vectors])
    furthest = SCRIPTS[int(matrix.sum(axis=1).argmax())]
    yield Claim(
        "cursive-apart",
        "Cursive lies furthest from the other scripts.",
        above_zero(apart[:, [cursive]] - np.delete(apart, cursive, axis=1)),
        f"Here {furthest} does.",
    )


def population_figure(material: Material) -> Iterator[Exhibit]:
    def by_rank(labels: Integers) -> list[float]:
        return sorted(np.unique(labels, return_counts=True)[1].tolist(), reverse=True)

    plots = [Plot("works, largest first", "characters", {"work size": by_rank(material.dataset.works)})]
    if material.labelled:
        frequency = {"frequency": by_rank(material.labelled.characters)}
        plots.insert(0, Plot("characters, commonest first", "copies", frequency))
    yield Figure(
        "strokes-figure-2",
        "Figure 2. How often each character occurs, and how large the works are",
        f"Frequencies from characters/. Work sizes from {material.population}",
        plots,
        f"In the paper the commonest character occurs 176 times, and the largest work has {LARGEST_WORK} characters. "
        "Our works are cut down to that size.",
    )
