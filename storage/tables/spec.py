"""What a campaign is to do. Its operators, its pairs and its lines are rows of their own.

A field that is annotated with an `Option` is a flag, a key of the campaigns file and a keyword of `opfuzz.run`. Stored
specs must still decode, so a new field needs a default. `--help` reads this module, which must import nothing slow.
"""

import secrets
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from msgspec import Struct, field

MAX_JOBS, MAX_CASES, MAX_SEED, MAX_ULPS = 256, 10**15, 2**63 - 1, 10**15

Parser = Literal["duration", "budget", "focus", "elements", "name", "webhook"]  # see `opfuzz.inputs.plans.PARSERS`


class Option(NamedTuple):
    """By default a whole number."""

    help: str
    metavar: str = "N"
    written: Any = int  # its type in a file or a call
    wanted: str = "a whole number"  # that type in words
    parser: Parser | None = None  # from what is written to what is stored
    limits: tuple[int, int, str] | None = None  # the least, the most, and what to call it
    aliases: tuple[str, ...] = ()  # more flags


NAMES = str | list[str]
SEEDS = 0, MAX_SEED, "the seed"
JOBS = 1, MAX_JOBS, "the number of jobs"
ULPS = 0, MAX_ULPS, "the number of ulps"

Ulps = Annotated[int | None, Option("Compare bit for bit. A result that is further off is a finding.", limits=ULPS)]


class Campaign(Struct, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    jobs: Annotated[
        int | None, Option("Processes, or slots. [default: one for each core or device, or all slots]", limits=JOBS)
    ] = None
    records: bool = True  # False where it only tries a build, and so moves no status

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Drawing(Campaign, frozen=True, kw_only=True):
    """Gives each operator rounds of new cases, until its time or its cases are used up."""

    time: Annotated[
        float | None,
        Option(
            "Such as 60s or 8h. [default: 60s, without --cases]",
            "T",
            str | int | float,
            'a duration such as "8h"',
            "duration",
        ),
    ] = None
    cases: Annotated[  # for each pair
        int | None, Option("Stop after this many cases of each subject.", limits=(1, MAX_CASES, "the number of cases"))
    ] = None
    seed: Annotated[int, Option("With --cases, fixes the findings. [default: random]", limits=SEEDS)] = field(
        default_factory=lambda: secrets.randbelow(2**31)
    )


class DrawingSmall(Drawing, frozen=True, kw_only=True):
    only: Annotated[
        tuple[str, ...],  # the words of a `strategies.draw.focus.Focus`
        Option(
            "Draw only such cases: dtypes, empty, 0-d, strided, gradient, inplace, invalid, special.",
            "WHAT",
            NAMES,
            'a list such as ["empty", "bfloat16"]',
            "focus",
        ),
    ] = ()
    ulps: Ulps = None

    @property
    def is_narrow(self) -> bool:
        """Whether its cases could not stand for a whole campaign's."""
        return bool(self.only) or self.ulps is not None


class Fuzz(DrawingSmall, frozen=True, kw_only=True):
    recheck: bool = False  # whether it replays the open findings; it always replays the fixed ones


class Diff(DrawingSmall, frozen=True, kw_only=True):
    """Its one pair is the head and the base."""

    reference: str  # the target that says which of them is right


class Big(Drawing, frozen=True, kw_only=True):
    big: Annotated[
        int,  # bytes
        Option(
            "Run big tensors instead, in this much memory a job, such as 8GB.",
            "SIZE",
            str,
            'a size such as "8GB"',
            "budget",
        ),
    ]
    recheck: bool = False
    only: ClassVar[tuple[str, ...]] = ()
    ulps: ClassVar[None] = None


class Check(Campaign, frozen=True, kw_only=True):
    """Runs lines of calls, to the last one."""

    max_elements: Annotated[int, Option("A larger call is not run. [default: 4194304]", parser="elements")] = 1 << 22
    seed: Annotated[int, Option("Of the tensors' values. [default: 0]", limits=SEEDS)] = 0
    ulps: Ulps = None
    only: ClassVar[tuple[str, ...]] = ()
    time: ClassVar[None] = None
    cases: ClassVar[None] = None


class Trace(Check, frozen=True, kw_only=True):
    """Its lines were recorded from a script, each with its values and its origin."""

    max_elements: Annotated[int, Option("A larger call is not run. [default: 16777216]", parser="elements")] = 1 << 24
    seed: int = 0


Spec = Fuzz | Diff | Big | Check | Trace
