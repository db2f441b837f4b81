"""The figures of the alignment table, as the command line and the page both write them."""

import math


def share(fraction: float | None) -> str:
    """Rounded down, so that only a perfect one reads 100%."""
    return "" if fraction is None else f"{math.floor(round(1000 * fraction, 6)) / 10:g}%"


def in_ulps(distance: float) -> str:
    return f"{distance:,.0f}" if distance < 1e6 else f"{distance:.1e}"
