"""The assertions of a unit test: on the shape, the dtype and the values of each result."""

from collections.abc import Iterator

import numpy as np

from fuzzer.codegen.literals import array_literal, number
from fuzzer.export.snippet import altered_input
from fuzzer.findings.finding import Finding
from fuzzer.oracle.autocast import TAKEN, precision_of
from fuzzer.oracle.judge import is_specified
from fuzzer.oracle.tolerance import differing, rounding_tolerance
from fuzzer.oracle.verdict import OWN_RESULTS
from fuzzer.targets.library import Library
from strategies.model.case import Array
from strategies.model.dtypes import INEXACT, Values
from strategies.model.operator import Operator

# No arbitration has weighed the other results of a call, so their checks leave room for an honest implementation.
UNARBITRATED_ROOM = 100


class Checks:
    """They pass once this bug is fixed. So they leave out what a second bug of the same case makes wrong."""

    def __init__(self, op: Operator, finding: Finding) -> None:
        self._op, self._finding, self._failure = op, finding, finding.failure
        self._library: Library = finding.target(finding.side).library
        self._autocast = finding.target("subject").autocast or finding.target("reference").autocast
        self._kind, self._position = finding.failure.checked_as, finding.failure.verdict.position

    def of_outputs(self) -> Iterator[str]:
        if self._kind == "structure":
            holder = self._failure.other.structure[self._position]
            yield f"self.assertEqual(structure_of(out, torch)[{self._position}], {holder!r})"
            return
        given = self._failure.at_fault.outputs
        # The reference may have answered in a wider dtype, or have no say.
        wanted = given if self._failure.verdict.basis in OWN_RESULTS else self._failure.other.outputs or given
        if not wanted:
            return
        are_tensors = self._failure.other.structure[:1] not in (("a bool",), ("a number",))
        yield f"outputs = {self._library.as_list('out') if are_tensors else '[torch.from_numpy(np.array(out))]'}"
        yield f"self.assertEqual([list(each.shape) for each in outputs], {[list(array.shape) for array in wanted]})"
        for place, right in enumerate(wanted):
            got, name = given[place] if place < len(given) else None, f"outputs[{place}]"
            is_disputed = place == self._position
            has_its_dtype = got is None or got.dtype == right.dtype or (self._kind == "dtype" and is_disputed)
            if has_its_dtype and not (self._autocast and right.dtype in TAKEN and self._kind != "dtype"):
                yield f"self.assertEqual({name}.dtype, {self._library.name}.{right.dtype})"
            if self._kind == "value" and is_disputed and got:
                yield from self._disputed_values(name, got.dtype)
            elif has_its_dtype:
                yield from self._other_values(name, right, got)
        if self._kind == "mutation":
            yield self._unchanged()

    def of_gradients(self) -> Iterator[str]:
        inputs = self._op.differentiated(self._failure.case, integers=self._library.has_integer_gradients)
        wanted = self._failure.other.gradients or ()
        yield f"self.assertEqual(len(grads), {len(inputs)})"
        for place, (name, tensor) in enumerate(inputs.items()):
            right = wanted[place] if len(wanted) == len(inputs) else None
            is_disputed = self._failure.verdict.expected is not None and place == self._position
            if is_disputed or (right and self._failure.at_fault.gradients is None and self._failure.case.order == 1):
                yield f"{name}_grad = grads[{place}]"
                yield f"self.assertIsNotNone({name}_grad)"
                yield f"self.assertEqual(list({name}_grad.shape), {list(tensor.shape)})"
                yield f"self.assertEqual({name}_grad.dtype, {self._library.name}.{tensor.dtype})"
                if is_disputed:
                    yield from self._disputed_values(f"{name}_grad", tensor.dtype)
                elif right and name not in self._op.gradients.tangents:
                    yield from self._other_values(f"{name}_grad", right, None)

    def _unchanged(self) -> str:
        name, values = altered_input(self._op, self._finding)
        dtype = (values or self._finding.case.receiver[1]).dtype
        expected = array_literal(values) if values else self._library.as_array("outputs[0]", dtype)
        return f"np.testing.assert_array_equal({self._library.as_array(name, dtype)}, {expected})"

    @np.errstate(all="ignore")
    def _other_values(self, name: str, right: Array, got: Array | None) -> Iterator[str]:
        results, case = self._op.results, self._failure.case
        if (
            not right.size
            or case.broken
            or results.random
            or results.invariant
            or results.equivalent
            or not is_specified(self._op, case)
        ):
            return
        precision = precision_of([right.dtype, *(operand.dtype for operand in case.operands)], self._autocast)
        rounds = right.dtype in INEXACT and not results.exact
        room = UNARBITRATED_ROOM * rounding_tolerance(right.values, precision if rounds else None)
        is_comparable = got and (got.shape, got.dtype) == (right.shape, right.dtype)
        if not (got and is_comparable and differing(got.values, right.values, room).any()):
            yield from _values(self._library.as_array(name, right.dtype), right.dtype, right, room, room.max())

    def _disputed_values(self, name: str, dtype: str) -> Iterator[str]:
        """The oracle has a tolerance for each element, and NumPy's assertion one for all. It gets the widest under
        which a wrong element still fails, and the elements that need more are left out.
        """
        failure = self._failure
        expected, tolerance, wrong = failure.verdict.expected, failure.verdict.tolerance, failure.wrong_places
        assert expected
        assert tolerance
        allowed = tolerance.values.real
        if not (finite := allowed[np.isfinite(allowed)]).size:
            return
        widest = finite.max()
        if failure.actual and wrong.size:
            with np.errstate(all="ignore"):
                errors = abs(failure.actual.values.astype(complex) - expected.values).ravel()[wrong]
            if (errors <= widest).all():
                widest = allowed.ravel()[wrong].max()
        yield from _values(self._library.as_array(name, dtype), dtype, expected, allowed, widest)


def _values(actual: str, dtype: str, expected: Array, allowed: Values, widest: float) -> Iterator[str]:
    wanted = "expected"
    yield f"expected = {array_literal(expected)}"
    if not (checked := allowed <= widest).all():
        yield f"checked = {array_literal(Array.of(checked, 'bool'))}"
        actual, wanted = f"{actual}[checked]", "expected[checked]"
    if widest == 0 or (dtype not in INEXACT and expected.dtype not in INEXACT):
        yield f"np.testing.assert_array_equal({actual}, {wanted})"
    else:  # three digits, and never more than the oracle allowed
        yield f"np.testing.assert_allclose({actual}, {wanted}, rtol=0, atol={number(float(f'{widest * 0.995:.3g}'))})"
