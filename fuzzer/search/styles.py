"""How a search spends its cases. That changes once an operator has had its small and usual ones."""

from typing import NamedTuple

from strategies.draw.shapes import LARGE, RARE

SHALLOW_CASES = 1200  # of an operator in a campaign, which are its first two shards


class Style(NamedTuple):
    """Of one batch."""

    scattered: bool = False  # a few cases of each sketch, in place of its whole fan-out
    favoured: tuple[str, ...] = ()  # see `strategies.draw.shapes.Favouring`


FANNED_OUT = (Style(),)
# Most bugs need a shape or an argument, so many sketches find them sooner than many cases of one.
SHALLOW = (Style(scattered=True),)
DEEP = (Style(), Style(True, (RARE,)), Style(True, (LARGE,)), Style(True, (RARE,)))


def styles_after(cases: int) -> tuple[Style, ...]:
    """Those to choose from, for an operator that has had so many cases."""
    return SHALLOW if cases < SHALLOW_CASES else DEEP
