"""`wuti.attribute` and `wuti.compare`: from pictures to what can be said of their hands."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from wuti.batch.parallel import Failure, attempt
from wuti.batch.pool import WorkerPool
from wuti.document.errors import ImageError
from wuti.hands.attribution import Candidate, Panel
from wuti.hands.model import Hand, HandModel, Reference, load_hands
from wuti.hands.writing import Writing, extract_writing
from wuti.io.sources import Input, PageSource, pages_of
from wuti.pipeline import Pipeline

if TYPE_CHECKING:
    from wuti.hands.comparison import Difference

ModelName = str | os.PathLike[str] | None
_NO_WRITING = "no calligraphy was found"


@dataclass(frozen=True)
class HandEncoder:
    pipeline: Pipeline
    model: HandModel

    @classmethod
    def from_folder(cls, folder: ModelName) -> "HandEncoder":
        return cls(Pipeline.from_folder(folder), load_hands(None if folder is None else Path(folder)))

    def encode(self, source: PageSource, region: Sequence[int] | None = None) -> tuple[Writing, Hand]:
        writing = extract_writing(self.pipeline.run(source, region))
        if not len(writing.tiles):
            raise ImageError(_NO_WRITING)
        return writing, Hand.of(self.model.embed(writing.tiles), writing.result.script)

    def hands(
        self, source: Input | Iterable[Input], workers: int | None
    ) -> Iterator[tuple[PageSource, Hand | Failure]]:
        return WorkerPool(workers).for_each(self._hand, pages_of(source))

    def _hand(self, source: PageSource) -> Hand:
        return self.encode(source)[1]


@dataclass(frozen=True)
class Attribution:
    source: str
    page: int
    script: str | None = None
    characters: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    verdict: str | None = None
    """Whose manner it is in, or None if it is likely none of theirs."""
    error: str | None = None


def attribute(
    source: Input | Iterable[Input],
    *,
    references: Sequence[Reference] | None = None,
    work: bool = False,
    limit: int = 5,
    model: ModelName = None,
    workers: int | None = None,
) -> list[Attribution]:
    """In whose manner each page is written, among the shipped masters. `Collection.attribute` uses a collection's.

    With `work`, the pages that have writing are taken together, and each gets that one answer.
    """
    encoder = HandEncoder.from_folder(model)
    panel = Panel(encoder.model.masters if references is None else references)
    pages = list(encoder.hands(source, workers))
    written, answers = [hand for _, hand in pages if isinstance(hand, Hand)], []
    together = Hand.pooled(written) if work and written else None
    for page, outcome in pages:
        if isinstance(outcome, Failure):
            answers.append(Attribution(page.name, page.page, error=outcome.cause))
        else:
            hand = together or outcome
            ranking = panel.rank(hand, encoder.model.calibration, limit)
            answers.append(Attribution(page.name, page.page, hand.script, hand.count, *ranking))
    return answers


@dataclass(frozen=True)
class Comparison:
    same_hand: float
    verdict: str
    similarity: float
    reason: str | None
    differences: list["Difference"]
    sides: tuple[Writing, Writing] = field(repr=False)

    @property
    def is_of_one_character(self) -> bool:
        """One side is a single character, which is then measured against the one most like it on the other."""
        return min(len(side.tiles) for side in self.sides) == 1

    def to_dict(self) -> dict[str, Any]:
        from wuti.hands.comparison import NOTE

        sides = {
            name: {
                "source": it.result.source,
                "page": it.result.page,
                "script": it.result.script,
                "characters": len(it.tiles),
            }
            for name, it in zip("ab", self.sides, strict=True)
        }
        verdict = {name: getattr(self, name) for name in ("same_hand", "verdict", "similarity", "reason")}
        return verdict | sides | {"differences": [*map(asdict, self.differences)], "note": NOTE}

    def draw(self) -> Image.Image:
        """Like characters side by side or, for a single character, one upon the other."""
        from wuti.hands.comparison import NOTE, like_pairs
        from wuti.render.overlay import draw_comparison
        from wuti.render.wording import percent

        first, second = self.sides
        pairs = [(first.patches[one], second.patches[other]) for one, other in like_pairs(first.tiles, second.tiles)]
        table = [("", "A", "B", "")] + [
            (it.trait + (f", {it.unit}" if it.unit else ""), *it.figures, it.remark) for it in self.differences
        ]
        single = self.is_of_one_character
        title = (
            "How B departs from A"
            if single
            else f"One hand? {self.verdict.capitalize()}: {percent(self.same_hand)} likely"
        )
        return draw_comparison(title, pairs, single, table, NOTE)

    def _repr_png_(self) -> bytes | None:
        return self.draw()._repr_png_()


def compare(
    a: Input,
    b: Input,
    *,
    pages: tuple[int, int] = (1, 1),
    regions: tuple[Sequence[int] | None, Sequence[int] | None] = (None, None),
    model: ModelName = None,
) -> Comparison:
    """How likely two pages, or regions `[x0, y0, x1, y1]` of them, are by one hand. It cannot authenticate."""
    from wuti.hands.comparison import differences, like_pairs, verify

    encoder = HandEncoder.from_folder(model)
    (first, ours), (second, theirs) = (_side(encoder, *side) for side in zip((a, b), pages, regions, strict=True))
    verification, tiles = verify(ours, theirs, encoder.model.calibration), [first.tiles, second.tiles]
    if min(ours.count, theirs.count) == 1:
        tiles = [its[[index]] for its, index in zip(tiles, like_pairs(*tiles)[0], strict=True)]
    return Comparison(**vars(verification), differences=differences(*tiles), sides=(first, second))


def _side(encoder: HandEncoder, given: Input, page: int, region: Sequence[int] | None) -> tuple[Writing, Hand]:
    sources = list(pages_of(given))
    if not 0 < page <= len(sources):
        raise ImageError(f"{sources[0].name if sources else 'an empty list'}: there is no page {page}")
    if isinstance(side := attempt(lambda source: encoder.encode(source, region), sources[page - 1]), Failure):
        raise ImageError(f"{sources[page - 1].name}: {side.cause}")
    return side
