"""The structure paper's 18 features of a character on the tianzi grid, and a plain zoning set."""

from collections.abc import Sequence

import numpy as np

from wuti.document.arrays import Flags, Floats, centred
from wuti.io.ink import MASK_SIDE

RATIOS = (
    *("top_to_bottom", "top_left_to_bottom_left", "top_right_to_bottom_right"),
    *("left_to_right", "top_left_to_top_right", "bottom_left_to_bottom_right"),
)
NAMES = (
    *("barycentre_x", "barycentre_y", "barycentre_distance", "offset_x", "offset_y", "offset_distance"),
    *RATIOS,
    *(f"{name}_{axis}" for axis in "xy" for name in ("above_mean", "above_middle", "middle")),
)
_SPECK = 0.04
"""This share of the ink is added to both sides of a ratio, which keeps it finite for an empty block."""


def _blocks(grids: Flags, across: int) -> Floats:
    side = MASK_SIDE // across
    densities = grids.reshape(len(grids), across, side, across, side).mean(axis=(2, 4))
    return np.asarray(densities.reshape(len(grids), across**2))


def structure_features(masks: Sequence[Flags]) -> Floats:
    """A row of `NAMES` for each mask. Lengths are in sides of the grid."""
    grids = centred(masks, MASK_SIDE, False)
    projections = np.stack([grids.mean(axis=1), grids.mean(axis=2)], axis=1)  # Of each column, then of each row.
    ink = projections[:, :1].sum(axis=2)
    offsets = projections @ ((np.arange(MASK_SIDE) + 0.5) / MASK_SIDE - 0.5) / np.maximum(ink, 1e-9)
    distance = np.hypot(*(offsets + 0.5).T)
    quarters = _blocks(grids, 2)
    top_left, top_right, bottom_left, bottom_right = quarters.T
    speck = _SPECK * quarters.sum(axis=1) + 1e-9
    sides = (
        (top_left + top_right, bottom_left + bottom_right),
        (top_left, bottom_left),
        (top_right, bottom_right),
        (top_left + bottom_left, top_right + bottom_right),
        (top_left, top_right),
        (bottom_left, bottom_right),
    )
    middles = (projections.max(axis=2) + projections.min(axis=2)) / 2
    above = [(projections > level[..., None]).mean(axis=2) for level in (projections.mean(axis=2), middles)]
    return np.column_stack(
        [
            offsets + 0.5,
            distance,
            offsets,
            distance - 0.5**0.5,
            *((one + speck) / (other + speck) for one, other in sides),
            # The paper's x projection is the one along x: a sum for each row.
            np.stack([*above, middles], axis=2)[:, ::-1].reshape(len(grids), 6),
        ]
    )


def zoning_features(masks: Sequence[Flags]) -> Floats:
    """Ink density in a 4 × 4 grid: features made to tell characters apart, not scripts."""
    return _blocks(centred(masks, MASK_SIDE, False), 4)
