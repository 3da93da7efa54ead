"""The ways in which a sheet is laid out: scrolls, couplets, plaques, copybooks and printed pages."""

from dataclasses import replace

import numpy as np

from wuti.document.arrays import Boxes
from wuti.document.boxes import hull
from wuti.document.scripts import Script
from wuti.training.glyphs import LATIN, GlyphBank, Hand
from wuti.training.samples import NOT_CALLIGRAPHY, Kind, class_of
from wuti.training.synthesis import blocks
from wuti.training.synthesis.blocks import FLOWING, Block
from wuti.training.synthesis.chance import Rng, chance, log_uniform, one_of
from wuti.training.synthesis.stamps import carve_stamp


def hull_of(plan: list[Block]) -> Boxes:
    return hull(np.vstack([block.boxes for block in plan]))


class Planner:
    """Draws the plan of a sheet: a list of blocks, the main text first."""

    def __init__(self, bank: GlyphBank, rng: Rng) -> None:
        self._bank, self._rng = bank, rng

    def sheet(self, label: int) -> list[Block]:
        rng = self._rng
        hand = self._bank.hand(rng, label)
        if label >= NOT_CALLIGRAPHY:
            return self._printed(hand)
        forms = (self._scroll, self._plaque, self._couplet, self._copybook, self._single, self._titled)
        plan = one_of(rng, forms, (10, 2.5, 2, 3.5, 1.2, 1.6))(hand)
        self._add_collectors_stamps(plan)
        for _ in range(one_of(rng, (0, 1, 2), (7, 2, 1))):
            plan.append(self._caption(hull_of(plan)))
        return plan

    def specimen(self, label: int) -> Block:
        hand = self._bank.hand(self._rng, label)
        if hand.label == LATIN:
            return blocks.rows(self._rng, hand, Kind.PRINT, 3, 4, 1)
        if hand.label == NOT_CALLIGRAPHY and chance(self._rng, 0.06):
            stamps = blocks.grid(self._rng, hand, Kind.STAMP, 3, 4)
            return replace(stamps, masks=[self._stamp(1).masks[0] for _ in stamps.masks])
        return self._text(hand, 3, 4)

    def _text(self, hand: Hand, columns: int, rows: int, size: float = 1, last: float = 1) -> Block:
        if chance(self._rng, 0.85 if hand.label in FLOWING else 0.2):
            return blocks.columns(self._rng, hand, Kind.MAIN, columns, 1.2 * rows * size, size, last)
        return blocks.grid(self._rng, hand, Kind.MAIN, columns, rows, size, int((1 - last) * rows))

    def _scroll(self, hand: Hand) -> list[Block]:
        rng = self._rng
        rows, columns = round(log_uniform(rng, 2, 18)), round(log_uniform(rng, 1.2, 14))
        last = rng.uniform(0.15, 0.8) if columns > 1 and chance(rng, 0.4) else 1
        text = self._text(hand, columns, rows, last=last)
        plan = [text]
        x0, y0, x1, y1 = text.box
        if chance(rng, 0.55):
            end = text.boxes[-1]
            if y1 - end[3] > 1.2 and chance(rng, 0.7):  # The signature fills the last column.
                plan += self._signature(hand, max(end[2], x0 + 0.6), end[3] + rng.uniform(0.15, 0.6), y1, most=2)
            if len(plan) == 1 or chance(rng, 0.3):
                top = y0 + (y1 - y0) * rng.uniform(0, 0.45)
                plan += self._signature(hand, hull_of(plan)[0] - log_uniform(rng, 0.04, 0.6), top, y1)
            if chance(rng, 0.12):
                plan.append(self._inscription(hand, 1, (y1 - y0) * 0.6).place(x1 + rng.uniform(0.1, 0.5), y0))
        elif chance(rng, 0.25):  # A second leaf or register of the same text.
            other, gap = self._text(hand, min(columns, 6), rows), rng.uniform(0.6, 2)
            plan.append(other.place(x0 - gap, y0, (1, 0)) if rows > columns else other.place(x1, y1 + gap, (1, 0)))
        return plan

    def _plaque(self, hand: Hand) -> list[Block]:
        rng = self._rng
        text = blocks.grid(rng, hand, Kind.MAIN, int(rng.integers(2, 8)), 1)
        x0, y0, x1, y1 = text.box
        plan = [text]
        if chance(rng, 0.25):
            size, writer = rng.uniform(0.14, 0.35), self._signer(hand)
            if chance(rng, 0.5):
                below = blocks.rows(rng, writer, Kind.INSCRIPTION, 1, (x1 - x0) * rng.uniform(0.4, 0.9), size)
            else:
                below = blocks.columns(rng, writer, Kind.INSCRIPTION, int((x1 - x0) / size / 2) + 1, 3 * size, size)
            plan.append(below.place((x0 + x1) / 2, y1 + rng.uniform(0.08, 0.4), (0.5, 0)))
        elif chance(rng, 0.85):
            size = log_uniform(rng, 0.12, 0.4)
            plan += self._signature(hand, x0 - log_uniform(rng, 0.03, 0.4), y0 - rng.uniform(-0.2, 0.2), y1 + 0.2, size)
        return plan

    def _couplet(self, hand: Hand) -> list[Block]:
        rng = self._rng
        text = blocks.grid(rng, hand, Kind.MAIN, 2, int(rng.integers(4, 10)))
        apart = np.array([1, 0, 1, 0]) * rng.uniform(0, 1.2)
        text.boxes[: len(text.boxes) // 2] += apart
        text.cells[: len(text.cells) // 2] += apart
        x0, y0, x1, y1 = text.box
        plan, size = [text], log_uniform(rng, 0.18, 0.5)
        if chance(rng, 0.8):
            plan += self._signature(
                hand, x0 - rng.uniform(-0.05, 0.25), y0 + (y1 - y0) * rng.uniform(0.1, 0.6), y1, size, 1
            )
        if chance(rng, 0.5):
            upper = self._inscription(hand, 1, (y1 - y0) * rng.uniform(0.2, 0.7), size)
            plan.append(upper.place(x1 + rng.uniform(-0.05, 0.25), y0 + rng.uniform(0, 1)))
        return plan

    def _copybook(self, hand: Hand) -> list[Block]:
        """Model characters, often each with a small reading beside it."""
        rng = self._rng
        columns, rows = int(rng.integers(2, 6)), int(rng.integers(2, 8))
        text = blocks.grid(rng, hand, Kind.MAIN, columns, rows)
        if chance(rng, 0.45):
            return [text]
        size, printed = rng.uniform(0.16, 0.55), chance(rng, 0.4)
        column, row = np.divmod(np.arange(columns * rows), rows)
        room = size * rng.uniform(0, 1, 2)
        room[rng.integers(2)] = size * rng.uniform(0.7, 1.1)
        spacing = np.tile(np.stack([-column, row], axis=1) * room, 2)
        text.boxes, text.cells = text.boxes + spacing, text.cells + spacing + [0, 0, *room]
        writer = self._bank.hand(rng, NOT_CALLIGRAPHY if printed else class_of(Script.REGULAR))
        corners = text.cells[:, 2:] - size - (room < 0.7 * size) * rng.uniform(0, 0.5)
        masks = [writer.pick(rng) for _ in corners]
        kind = Kind.PRINT if printed else Kind.INSCRIPTION
        return [text, Block(kind, min(writer.label, NOT_CALLIGRAPHY), masks, np.hstack([corners, corners + size]))]

    def _single(self, hand: Hand) -> list[Block]:
        rng = self._rng
        text = blocks.grid(rng, hand, Kind.MAIN, 1, one_of(rng, (1, 2), (4, 1)))
        x0, y0, _, y1 = text.box
        signed = (
            self._signature(hand, x0 - 0.05, y0 + 0.2, y1 + 0.1, rng.uniform(0.08, 0.2)) if chance(rng, 0.3) else []
        )
        return [text, *signed]

    def _titled(self, hand: Hand) -> list[Block]:
        """A long text after a title in larger characters, often of another script."""
        rng = self._rng
        rows, size = int(rng.integers(5, 14)), rng.uniform(1.2, 3) if chance(rng, 0.6) else rng.uniform(3, 10)
        text = self._text(hand, int(rng.integers(3, 13)), rows)
        writer = self._bank.hand(rng, int(rng.integers(NOT_CALLIGRAPHY)))
        _, y0, x1, _ = text.box
        title = self._text(writer, 1, max(2, int(rows / size * rng.uniform(0.5, 1))), size)
        return [text, title.place(x1 + rng.uniform(0.3, 1.5) * size**0.5, y0)]

    def _printed(self, hand: Hand) -> list[Block]:
        rng = self._rng
        lines, length = round(log_uniform(rng, 1, 12)), log_uniform(rng, 3, 18)
        # Plain seal and clerical hands look too much like print for the detector to tell: the classifier does.
        kind = Kind.PRINT if hand.label == LATIN else Kind.MAIN
        if hand.label == LATIN or chance(rng, 0.5):
            plan = [blocks.rows(rng, hand, kind, lines, length, 1)]
        else:
            plan = [blocks.grid(rng, hand, kind, lines, int(length))]
        for _ in range(rng.integers(3)):
            plan.append(self._caption(hull_of(plan), log_uniform(rng, 0.5, 2.5)))
        return plan

    def _signer(self, hand: Hand) -> Hand:
        if chance(self._rng, 0.6 if hand.label in FLOWING else 0.12):
            return hand
        return self._bank.hand(self._rng, class_of(one_of(self._rng, list(Script), (0, 0.3, 1.5, 6, 2))))

    def _inscription(self, hand: Hand, columns: int, height: float, size: float | None = None) -> Block:
        writer = self._signer(hand)
        # Only a change of script can mark a signature that is nearly as large as the text.
        largest = 0.85 if writer.label in FLOWING and hand.label not in FLOWING else 0.65
        size = size or self._rng.uniform(0.22, largest)
        last = self._rng.uniform(0.4, 1)
        return blocks.columns(self._rng, writer, Kind.INSCRIPTION, columns, min(height, 24 * size), size, last)

    def _signature(
        self, hand: Hand, right: float, top: float, bottom: float, size: float | None = None, most: int = 3
    ) -> list[Block]:
        rng = self._rng
        words = self._inscription(hand, min(most, one_of(rng, (1, 2, 3), (6, 3, 1))), bottom - top, size)
        plan = [words.place(right, top, (1, 0))]
        x0, _, x1, y = words.boxes[-1]
        side = float(np.median(words.boxes[:, 2] - words.boxes[:, 0])) * rng.uniform(0.8, 1.6)
        for _ in range(one_of(rng, (0, 1, 2), (1, 2, 2))):
            plan.append(self._stamp(side).place((x0 + x1) / 2, y + side * rng.uniform(0.1, 0.7), (0.5, 0)))
            y = plan[-1].box[3]
        return plan

    def _add_collectors_stamps(self, plan: list[Block]) -> None:
        rng = self._rng
        x0, y0, x1, y1 = plan[0].box
        if chance(rng, 0.25):
            plan.append(self._stamp(rng.uniform(0.15, 0.5)).place(x1 + rng.uniform(-0.1, 0.2), y0 + rng.uniform(0, 1)))
        if len(plan[0].boxes) < 12 or chance(rng, 0.7):
            return
        for _ in range(rng.integers(4)):
            stamp = self._stamp(log_uniform(rng, 0.5, 3))
            plan.append(stamp.place(rng.uniform(x0, x1), rng.uniform(y0, y1), (0.5, 0.5)))
        for _ in range(rng.integers(4)):  # Centuries of owners stack theirs in the margins.
            left, y = chance(rng, 0.5), y0 + rng.uniform(-0.5, 0.6) * (y1 - y0)
            x = hull_of(plan)[0 if left else 2] + rng.normal(0, 0.25)
            while y < y1 and chance(rng, 0.9):
                plan.append(self._stamp(log_uniform(rng, 0.6, 2.8)).place(x + rng.normal(0, 0.15), y, (left, 0)))
                y = plan[-1].box[3] + log_uniform(rng, 0.05, 1.2)

    def _stamp(self, side: float) -> Block:
        mask = carve_stamp(self._rng, self._bank.hand(self._rng, class_of(Script.SEAL)))
        height, width = side * np.array(mask.shape) / np.sqrt(mask.size)
        return Block(Kind.STAMP, NOT_CALLIGRAPHY, [mask], np.array([[0, 0, width, height]]))

    def _caption(self, around: Boxes, size: float | None = None) -> Block:
        """A publisher's heading, side note or page number."""
        rng = self._rng
        x0, y0, x1, y1 = around
        size = size or max(x1 - x0, y1 - y0) * log_uniform(rng, 0.018, 0.07)
        gap = size * rng.uniform(0.4, 2)
        hand = self._bank.hand(rng, one_of(rng, (NOT_CALLIGRAPHY, LATIN), (3, 1)))
        if hand.label == LATIN or chance(rng, 0.6):
            text = blocks.rows(
                rng, hand, Kind.PRINT, one_of(rng, (1, 1, 1, 2, 3, 7)), (x1 - x0) * rng.uniform(0.1, 0.9), size
            )
            across = rng.random()
            x = x0 + across * (x1 - x0)
            return text.place(x, y1 + gap, (across, 0)) if chance(rng, 0.6) else text.place(x, y0 - gap, (across, 1))
        length = max(1, int((y1 - y0) * rng.uniform(0.2, 0.8) / size))
        text = blocks.grid(rng, hand, Kind.PRINT, one_of(rng, (1, 1, 1, 2, 5)), length, size)
        return text.place(x1 + gap, y0) if chance(rng, 0.5) else text.place(x0 - gap, y0, (1, 0))
