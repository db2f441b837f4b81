"""What the source of a case can add to the case itself."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from strategies.model.case import Case


class Origin(NamedTuple):
    # Gives a smaller failure by going back to what the case was made from. It keeps arguments valid that depend on
    # each other, which the reducer cannot.
    shrink: Callable[[Replayer, Failure], Failure] | None = None
    history: Sequence[Case] = ()  # what ran just before it
    asked_for: bool = False  # a user wants to know what this very case does, so no failure is left to another campaign
