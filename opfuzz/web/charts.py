"""A line chart as numbers for an SVG. Places are percentages, so it fits any width and its text keeps its size."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Chart(NamedTuple):
    title: str
    lines: dict[str, str]  # by name: the points of a polyline
    marks: list[tuple[float, float, str]]  # of the first line, each with its tooltip
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def line_chart(
    title: str, xs: Sequence[float], series: Mapping[str, Sequence[int]], label: Callable[[float], str]
) -> Chart:
    """`xs` rise from 0."""
    highest, span = max(1, *(y for ys in series.values() for y in ys)), xs[-1] or 1
    unit = 10 ** max(math.floor(math.log10(highest / 4)), 0)
    step = next(unit * n for n in (1, 2, 5, 10) if 4 * unit * n >= highest)
    top = math.ceil(highest / step) * step

    def place(x: float, y: int) -> tuple[float, float]:
        return round(100 * x / span, 2), round(100 - 100 * y / top, 2)

    lines = {n: " ".join("{},{}".format(*place(*p)) for p in zip(xs, ys, strict=True)) for n, ys in series.items()}
    marks = [(*place(x, y), f"{label(x)}: {y:,}") for x, y in zip(xs, next(iter(series.values())), strict=True)]
    middle = min(xs, key=lambda x: abs(x - span / 2))
    ticked = (0, middle, xs[-1]) if 0.3 < middle / span < 0.7 else (0, xs[-1])
    x_ticks = [(place(x, 0)[0], label(x)) for x in ticked]
    return Chart(title, lines, marks, x_ticks, [(place(0, y)[1], _short(y)) for y in range(0, top + 1, step)])


def _short(number: int) -> str:
    size, letter = next(((s, x) for s, x in ((10**9, "G"), (10**6, "M"), (10**3, "k")) if number >= s), (1, ""))
    return f"{number / size:g}{letter}"
