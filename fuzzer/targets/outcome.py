"""What one target did with one case."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from strategies.model.case import Array
from strategies.model.dtypes import ALL_DTYPES

# "unprepared": the inputs could not be built, so the call never ran.
Status = Literal["returned", "raised", "unprepared", "crashed", "hung"]
# The reasons for which an error is no fault. "no call" is a parameter or a Python operator that the build lacks.
# "mixed dtypes" is how some kernels refuse operands that they do not promote, so with one dtype it is a bug.
# "out of range" is a number that the tensor's dtype cannot hold.
Excuse = Literal[
    "no function",
    "no call",
    "no mapping",
    "faulty mapping",
    "no kernel",
    "no derivative",
    "mixed dtypes",
    "out of range",
]

# How a process ended, beside the name of a signal.
CORRUPTION = "memory corruption"  # its allocator found the heap damaged
MEMORY_CAP_PASSED = "passes the memory cap"
EXIT_CODE = "exit code"  # followed by the number


class Reading(Struct, frozen=True, omit_defaults=True):
    """What the target's library makes of an error and a stack. The rest of the engine reads no library's wording."""

    headline: str = ""  # the error on one line, without hints and positions
    cause: str = ""  # the same of the outcome's cause
    code: str = ""  # the library's own class of the error, which the headline has in brackets
    excuse: Excuse | None = None
    out_of_memory: bool = False
    overwritten: bool = False  # a backward pass has noticed a write to a tensor that it needs
    misinferred: Literal["shape", "dtype"] | None = None  # a graph announced this of a result, and returned another
    check: str = ""  # the file and line of the check that failed
    check_is_shared: bool = False  # many kernels pass through it
    frame: str = ""  # the innermost native frame, unless every call passes through it
    frame_is_shared: bool = False  # it lies in code that many kernels use


class Outcome(Struct, frozen=True, omit_defaults=True):
    status: Status
    outputs: tuple[Array, ...] = ()
    changed: tuple[str, ...] = ()  # inputs that the call altered, or an in-place target that differs from the result
    afterwards: tuple[Array, ...] = ()  # what each of those then holds
    structure: tuple[str, ...] = ()  # see `fuzzer.runner.structure`
    gradients: tuple[Array | None, ...] | None = None
    error: str = ""  # the exception, of the backward pass if the call returned; or how the process ended
    cause: str = ""  # the first exception of a chain
    stack: tuple[str, ...] = ()  # native frames, innermost first
    sticky: bool = False  # raised by a kernel's assertion, after which the device needs a new process
    harmless: bool = False  # a fault of the device that leaves it usable, as a launch error does
    reading: Reading = Reading()

    @property
    def died(self) -> bool:
        return self.status in ("crashed", "hung")

    @property
    def ended_its_process(self) -> bool:
        return self.died and not self.harmless

    @property
    def exited(self) -> bool:
        """Whether the library itself ended the process."""
        return self.error.startswith(EXIT_CODE)

    @property
    def damages_the_heap(self) -> bool:
        """Such a bug dies wherever the damage is next touched, and of any signal."""
        return self.error == CORRUPTION

    @property
    def lacks_api(self) -> bool:
        """Whether this build has no such function, method, operator or parameter."""
        return self.reading.excuse in ("no function", "no call")

    @property
    def lacks_mapping(self) -> bool:
        """Whether the error is opfuzz's own, and so says nothing of the library."""
        return self.reading.excuse in ("no mapping", "faulty mapping")

    @property
    def refuses_dtype(self) -> bool:
        return self.reading.excuse == "no kernel"

    @property
    def headline(self) -> str:
        return self.reading.headline

    @property
    def stable_error(self) -> str:
        """The error without the numbers, shapes and dtypes in which one bug's cases differ."""
        return without_particulars(self.headline)


_VARIABLE = re.compile(
    rf"\[[^\]]*\]|\([-\d, ]*\)|\b(?:{'|'.join(ALL_DTYPES)}|int|float|complex)\b"
    r"|-?\b(?:0x[0-9a-f]+|\d[\d.e+-]*|nan|inf)\b|(?<=_)\d+\b"
)


@lru_cache(maxsize=4096)
def without_particulars(headline: str) -> str:
    return _VARIABLE.sub("#", headline)[:200]
