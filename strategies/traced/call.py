"""A traced call in the catalogue's terms."""

from typing import Any, NamedTuple

from strategies.errors import InputError
from strategies.model.case import Form
from strategies.model.modes import Mode
from strategies.model.operator import Operator
from strategies.model.placeholders import members
from strategies.traced.syntax import Call
from strategies.traced.tensors import TensorSpec


class UnknownCallError(InputError):
    """The catalogue has no such operator, or no such call of it."""


class Traced(NamedTuple):
    """Like a case, with a `TensorSpec` for each tensor, and a bare number for a Python number in a tensor's place."""

    op: Operator
    args: dict[str, Any]
    form: Form
    alias: str
    modes: tuple[Mode, ...] = ()
    line: Call | None = None  # as it was written, with these very specs
    is_certain: bool = False  # see `Written`
    chose_integers: bool = False  # for a tensor that stands for some, and has no values in the line
    unlike: str = ""  # why only something like the line can run

    @property
    def specs(self) -> list[TensorSpec]:
        return [each for value in self.args.values() for each in members(value) if isinstance(each, TensorSpec)]
