"""Lays a plot out in the coordinates of the report's SVG."""

from dataclasses import dataclass

import numpy as np

from wuti.study.exhibits import Plot

LEFT, RIGHT, TOP, BOTTOM = 52, 448, 12, 222


@dataclass(frozen=True)
class Chart:
    lines: dict[str, str]
    """Each series as the points of a polyline."""
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to just past `most`."""
    most = max(most, 1e-3)
    step = next(step for step in 10.0 ** np.floor(np.log10(most / 5)) * np.array([1, 2, 5, 10]) if most / step <= 5)
    return [float(step * index) for index in range(int(np.ceil(most / step)) + 1)]


def chart(plot: Plot) -> Chart:
    x = plot.x or range(1, max(map(len, plot.series.values())) + 1)
    across, up = _ticks(max(x)), _ticks(max(max(values) for values in plot.series.values()))

    def to_x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / across[-1], 1)

    def to_y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / up[-1], 1)

    return Chart(
        {
            name: " ".join(f"{to_x(a)},{to_y(b)}" for a, b in zip(x, values, strict=True))
            for name, values in plot.series.items()
        },
        {f"{value:g}": to_x(value) for value in across},
        {f"{value:g}": to_y(value) for value in up},
    )
