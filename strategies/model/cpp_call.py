"""An operator's spelling in the C++ API that libtorch and Paddle's compatibility headers share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from strategies.model.parameter_types import Args
from strategies.model.source import Source, as_source


@dataclass(frozen=True)
class CppCall:
    """It means what the operator means in Python, so it can be compared with either."""

    api: str  # the function or method that it is there to test
    signature: str  # the case's arguments that it takes, as in "tensor x, ints axis". Any other must be at its default.
    written: str | Source  # its result is a tensor
    when: Callable[[Args], bool] = lambda _: True
    variant: str = ""  # in words, where one function is called in several ways on the same arguments

    @property
    def source(self) -> Source:
        return as_source(self.written)

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Each name with its kind."""
        return {name: kind for kind, name in map(str.split, filter(None, self.signature.split(",")))}
