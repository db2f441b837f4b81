"""From a traced call to a case: a tensor without values gets some that the operator takes."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from strategies.draw.fanout import index_values
from strategies.draw.values import generate
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Role, Tensor
from strategies.model.dtypes import CATEGORY, INEXACT, INTEGERS, Values, convert
from strategies.model.parameter_types import Args
from strategies.model.placeholders import Drawn, Index, Mask, Operand, Placeholder
from strategies.torch_calls.apis import is_an_api
from strategies.traced.call import Traced, UnknownCallError
from strategies.traced.indices import valid_index, valid_mask, valid_member
from strategies.traced.tensors import TensorSpec
from strategies.traced.torch_lines import placeholder_of, torch_case

POOL = 65521  # a prime, so that the rows of a large tensor differ
UPSTREAMS = 2  # few, so that a sandbox mostly has the upstream gradient at hand
ROLES: dict[type, Role] = {Operand: "data", Index: "index", Mask: "mask"}
NUMBER_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def with_placeholders(traced: Traced) -> Drawn:
    """The arguments as the operator's own strategy would draw them."""
    return _each_tensor(traced, lambda drawn, _: drawn, lambda _: Operand((), scalar=True))


def filled(traced: Traced, seed: int) -> Case:
    """With gradients where it has any. Values that the line gives stay as they are, even outside their domain."""
    op, specs = traced.op, traced.specs

    def tensor(drawn: Placeholder, spec: TensorSpec) -> Tensor:
        nonlocal seed
        seed = seed * 7919 % POOL + 1
        values = spec.values if spec.has_values else _ordinary(drawn, spec, seed)
        plain = Tensor(spec.dtype, spec.shape, values.tobytes(), role=ROLES[type(drawn)])
        laid_out = plain.laid_out(spec.layout)
        return plain if spec.has_values and laid_out.data != plain.data else laid_out

    if is_an_api(op.name) and traced.line:
        tensors = (tensor(placeholder_of(spec, specs), spec) for spec in specs)
        return torch_case(traced, tuple(tensors))
    upstream_seed = seed % UPSTREAMS + 1
    args = _each_tensor(traced, tensor, lambda number: _python_number(number, specs[0].dtype if specs else ""))
    case = Case(
        op.name,
        args,
        traced.form,
        alias=traced.alias,
        modes=traced.modes,
        seed=upstream_seed if op.results.random else 0,
    )
    if (op.arguments.has_operands and not case.operands) or not op.can_spell(case):
        raise UnknownCallError(f"the catalogue has no {case.form} call of {op.name} with such arguments")
    by_name = dict(zip((name for name, _ in case.inputs), specs, strict=True))
    varied = op.differentiated(with_gradients := replace(case, grad=True, seed=upstream_seed))
    if varied and op.gradients.differentiable and case.form not in WRITING_FORMS:
        frozen = tuple(name for name in varied if by_name[name].frozen)
        case = replace(with_gradients, frozen=frozen if len(frozen) < len(varied) else ())
    given = {name: case.args[name] for name, spec in by_name.items() if spec.has_values and name in case.args}
    return op.conform(case).with_args(given) if given else op.conform(case)


def _ordinary(drawn: Placeholder, spec: TensorSpec, seed: int) -> Values:
    count = math.prod(spec.shape)
    if isinstance(drawn, Index):
        return convert(index_values(np.random.default_rng(seed), drawn), spec.dtype)
    if isinstance(drawn, Operand):
        return _window(spec.dtype, seed, count)
    if drawn.true_count is None:
        return convert(_window("bool", seed, count), spec.dtype)
    return convert(np.random.default_rng(seed).permutation(count) < drawn.true_count, spec.dtype)


def _each_tensor(
    traced: Traced, tensor: Callable[[Placeholder, TensorSpec], Any], number: Callable[[Any], Any]
) -> Drawn:
    op, types = traced.op, traced.op.parameters.types

    def placeholder(name: str, spec: TensorSpec, place: int | None = None) -> Placeholder:
        roles = types[name].roles
        if roles == ("data",) or ("data" in roles and spec.dtype in INEXACT):
            return Operand(spec.shape)
        args = Args(**op.parameters.defaults | traced.args)
        if "index" not in roles or (spec.dtype == "bool" and ("mask" in roles or place is not None)):
            return valid_mask(types[name], args, spec)
        if place is None:
            return valid_index(types[name], args, spec)
        return valid_member(traced.args[op.arguments.positional[0]], traced.args[name], place)

    def argument(name: str, value: Any, place: int | None = None) -> Any:
        if isinstance(value, TensorSpec):
            return tensor(placeholder(name, value, place), value)
        if place is None and isinstance(value, tuple) and types[name].listed:
            return tuple(argument(name, member, place) for place, member in enumerate(value))
        return number(value) if value is not None and types[name].name == "tensor" else value

    return {name: argument(name, value) for name, value in traced.args.items()}


def _python_number(number: Any, beside: str) -> Tensor:
    """In the dtype of the tensor beside it, if that holds it exactly, as a campaign would draw it."""
    own = NUMBER_DTYPES[type(number)]
    if own in INTEGERS and not -(2**63) <= number < 2**63:
        raise UnknownCallError("the catalogue has no integers past 64 bits")
    exact = Tensor.of(number, own)
    with np.errstate(all="ignore"):
        alike = exact.holding(exact.values, beside) if CATEGORY.get(beside) == CATEGORY[own] else exact
    return replace(alike if alike.values.item() == number else exact, layout="scalar")


@cache
def _pool(dtype: str) -> Values:
    return np.tile(generate(np.random.default_rng(0), dtype, "ordinary", POOL), 2)


def _window(dtype: str, start: int, count: int) -> Values:
    values = _pool(dtype)[start : start + min(count, POOL)]
    return values if count <= POOL else np.resize(values, count)
