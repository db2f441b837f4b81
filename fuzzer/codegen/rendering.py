"""A case as source for one target, which is what a sandbox runs."""

from msgspec import Struct

from strategies.model.case import Layout, Shape


class Rendering(Struct, frozen=True, array_like=True):
    data: dict[str, tuple[str, Shape, bytes]]  # `setup` finds each as a NumPy array called `<name>_data`
    setup: list[str]
    call: str  # leaves the result in `out`
    differentiate: list[str]
    backward: tuple[int, int, Layout]  # the seed of the upstream gradient, the order, and the upstream's layout
    inplace: str | None  # the input that must equal the result afterwards. So must its part of `<name>_base`, if set.
    may_move: bool  # it gets another shape or dtype, so its base may also stay as it was
    watch: bool  # whether to look at the inputs afterwards
    structured: bool  # whether to tell what holds the results. They may then be Python's own values.
    repeat: int
