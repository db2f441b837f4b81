"""An operator is one declaration. It says all that opfuzz knows of the operator."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from strategies.model.call_forms import CallForms
from strategies.model.case import Argument, Case, Tensor
from strategies.model.cpp_call import CppCall
from strategies.model.dtypes import DTYPES, INEXACT, INTEGERS
from strategies.model.parameter_types import Args
from strategies.model.parameters import Arguments, Parameters
from strategies.model.results import Gradients, Results
from strategies.model.source import Source

# Source with `{name}` for each argument, or a function of the arguments that picks such source.
# `{same}` is the library's function of the operator's name. In Paddle's spelling, `{call}` is its usual call.
Spelling = str | Source | Callable[[Args], str | Source]

_PARTS = (Parameters, CallForms, Results, Gradients)
_PART_OF = {field.name: part for part in _PARTS for field in fields(part)}


class Inner(NamedTuple):
    """The operator that another one calls, as a layer calls its function. What fails there too is its finding."""

    op: "Operator"
    fixed: Mapping[str, Argument] = {}  # its arguments that the outer one decides. The others have the same names.
    each: tuple[str, ...] = ()  # where it is called on each of these operands in turn


class Operator:
    """A declaration is flat: each of its `traits` is a field of one of the four parts, and is filed there.

    `torch` is the reference, by default PyTorch's function of the same name on the same arguments. `numpy` is a
    reference without gradients, in place of that. `paddle` is needed only where the usual call will not do.
    With `inner`, that one's reference is the default.
    """

    def __init__(
        self,
        name: str,
        family: str,
        arguments: Arguments,
        torch: Spelling = "",
        paddle: Spelling = "",
        *,
        numpy: Spelling = "",
        cpp: Sequence[CppCall] = (),
        inner: Inner | None = None,
        **traits: Any,
    ) -> None:
        if strange := traits.keys() - _PART_OF.keys():
            raise TypeError(f"an operator has no trait {min(strange)!r}")

        def traits_of(part: type) -> dict[str, Any]:
            return {trait: value for trait, value in traits.items() if _PART_OF[trait] is part}

        self.name, self.family, self.arguments, self.cpp = name, family, arguments, tuple(cpp)
        self.inner = inner
        # The traits that it shares with `inner` can read that one's other arguments, though `vars` does not list them.
        inherited = {**inner.op.parameters.defaults, **inner.fixed} if inner else {}
        self._args = [type("Args", (Args,), {**inherited, "is_differentiated": each}) for each in (False, True)]
        self.spellings = {"paddle": paddle, "torch": torch, "numpy": numpy}
        self.parameters: Parameters = Parameters(arguments, **traits_of(Parameters))
        self.calls = CallForms(name, **traits_of(CallForms))
        self.results = Results(**traits_of(Results))
        self.gradients = Gradients(**traits_of(Gradients))
        moves = self.results.exact and self.results.only_moves and self.calls.fits_a_graph
        if self.results.only_moves and not self.results.random:  # its gradient only moves and adds whole numbers
            self.gradients = dataclasses.replace(self.gradients, integer_gradients=True)
        self.takes_float8 = self.parameters.float8 or moves
        self.forms, self.apis = self.calls.forms, self.calls.apis

    def __repr__(self) -> str:
        return f"<Operator {self.name}>"

    def bind(self, case: Case) -> Args:
        bound: Args = self._args[case.grad](**{**self.parameters.defaults, **case.args})
        return bound

    def inner_calls(self, case: Case) -> list[Case]:
        if not self.inner:
            return []
        op, given = self.inner.op, {**self.inner.fixed, **vars(self.bind(case))}
        own = {name: given[name] for name in op.parameters.types if name in given}
        own = {name: value for name, value in own.items() if value != op.parameters.defaults.get(name, ...)}
        firsts = [
            {op.arguments.positional[0]: given[name]} for name in self.inner.each if isinstance(given[name], Tensor)
        ] or [{}]
        frozen = tuple(name for name in case.frozen if name not in self.inner.each)
        plain = replace(case.in_form(op.forms[0]), op=op.name, frozen=frozen)
        return [replace(plain, args=own | first) for first in firsts]

    def conform(self, case: Case) -> Case:
        """The case with each operand inside its domain."""
        for name, domain in self.parameters.domains.items():
            if isinstance(tensor := case.args.get(name), Tensor) and tensor.size and tensor.dtype != "bool":
                with np.errstate(all="ignore"):
                    case = case.with_args({name: tensor.holding(domain(tensor.values, self.bind(case)))})
        return case

    def can_spell(self, case: Case) -> bool:
        return self.calls.can_spell(case, len(self.arguments.positional))

    def takes_dtypes_of(self, case: Case) -> bool:
        allowed = self.parameters.dtypes
        if case.float8:
            return self.takes_float8
        return allowed is DTYPES or all(operand.dtype in allowed for operand in case.operands)

    def has_gradient_in(self, dtype: str) -> bool:
        """One that can be judged. In other dtypes a backward pass only must not crash."""
        on_integers = self.gradients.integer_gradients and dtype in INTEGERS
        return self.gradients.differentiable and (dtype in INEXACT or on_integers)

    def has_integer_gradient(self, case: Case) -> bool:
        """Booleans count too. Beside a float, it would be a fraction that was cut off. Only the first is taken."""
        are_integers = {operand.dtype in INEXACT for operand in case.operands} == {False} and case.order == 1
        return self.gradients.differentiable and are_integers

    def differentiated(self, case: Case, *, integers: bool = False) -> dict[str, Tensor]:
        """The inputs whose gradients a case takes, in order. Only some libraries have gradients of `integers`."""
        if not case.grad:
            return {}
        without, all_of_them = self.gradients.constants + case.frozen, integers and self.has_integer_gradient(case)
        operands = ((name, t) for name, t in case.tensors if t.role == "data" and t.layout != "scalar")
        return {
            name: tensor
            for name, tensor in operands
            if name not in without and (all_of_them or tensor.dtype in INEXACT)
        }
