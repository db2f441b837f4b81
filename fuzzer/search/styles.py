"""How a search spends its cases. That changes once an operator has had its small and usual ones."""

from typing import NamedTuple

from strategies.draw.shapes import LARGE, RARE

SHALLOW_CASES = 1100  # of an operator in a campaign, which are its first two or three shards
OPENING_CASES = 320  # its first two in a timed campaign


class Style(NamedTuple):
    """Of one batch."""

    scattered: int = 0  # so many cases of each sketch, in place of its whole fan-out
    favoured: tuple[str, ...] = ()  # see `strategies.draw.shapes.Favouring`
    sketches: int = 12  # each turn of a process starts with cold caches; longer turns save a tenth
    near: bool = False  # it draws near the sketches that reached changed code
    at_a_change: bool = False  # it draws the dtypes of changed functions


FANNED_OUT = (Style(),)
# Most bugs need a shape or an argument, so many sketches find them sooner than many cases of one.
SHALLOW = (Style(10),)
# A third more kinds of failure in 64 cases than SHALLOW has, at a fifth more time. A slow operator stops after a batch.
OPENING = (Style(4, (), 6), Style(4, (RARE,), 6))
DEEP = (Style(), Style(10, (RARE,)), Style(10, (LARGE,)), Style(10, (RARE,)))
AT_A_CHANGE = (
    *(Style(5, favoured, at_a_change=True) for favoured in ((), (LARGE,), (RARE,))),
    Style(5, near=True, at_a_change=True),
    Style(5),
)


def styles_for(cases: int, earlier: int = 0) -> tuple[Style, ...]:
    """Those to choose from, for a shard of so many cases, whose operator has had `earlier` ones."""
    return OPENING if earlier + cases <= OPENING_CASES else SHALLOW if earlier < SHALLOW_CASES else DEEP
