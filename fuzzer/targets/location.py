"""Where a call goes in a library's source."""

from typing import Literal

from msgspec import Struct


class Location(Struct, frozen=True):
    # A function in which the bug may lie; the public function; the line of Python that raises; a kernel; the C++ check
    # that fails; the frame that crashes.
    kind: Literal["site", "function", "raise", "kernel", "check", "frame"]
    file: str | None  # as in the library's repository
    line: int | None
    symbol: str  # a kernel's has its back end and dtype, as "relu (CPU, float32)"

    @property
    def name(self) -> str:
        return self.symbol.partition(" ")[0]

    def __str__(self) -> str:
        place = ":".join(str(each) for each in (self.file, self.line) if each)
        return f"{self.kind} {' at '.join(filter(None, (self.symbol, place)))}"


class Watched(Struct, frozen=True):
    """What the log of a watched call tells."""

    locations: tuple[Location, ...] = ()
    documented_dtypes: tuple[str, ...] = ()  # those that the docstring names for the first operand
