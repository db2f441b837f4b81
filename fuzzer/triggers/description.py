"""The description of a case: its facts, and the further traits of which a need can speak.

A trait carries its own words, and only those are stored.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations
from typing import Any, Literal, NamedTuple

import numpy as np

from fuzzer.targets.outcome import Outcome
from fuzzer.triggers.fact import FORMS, SUBSCRIPT_MEMBERS
from fuzzer.triggers.facts import TINY, facts, subscript_members
from fuzzer.triggers.usage import aspect_of, is_usage, setting, tensor_names
from strategies.model.case import INFINITY, MINUS_INFINITY, Argument, Case, Tensor
from strategies.model.dtypes import FINFO, RANGE, Values
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES
from strategies.model.placeholders import members

# An odd trait must account for more twins than a plain one to be said in its place.
PLAIN, LIKELY, ODD = 1.0, 1.4, 2.2
SHAPE, VALUES = ("rank", "size"), ("values",)
# The facts that are traits as they stand.
OF_THE_CALL = {
    *("subscript", "equation", "mode", "tensor_mode", "past_int32", "empty_shape", "alias", "broadcast", "lower_rank"),
    *("mixed", "mixed_scalar", "reflected", "grad", "second_order", "third_order", "upstream", "upstream_view"),
    "skipped",
}
EXPLICIT = "an explicit "
SPATIAL = 2  # the first spatial axis of a batch of images
Aspects = tuple[str, ...]  # see `differences`


class Trait(NamedTuple):
    scale: Literal["flag", "count", "amount", "choice"]
    aspects: Aspects  # a twin that shows it changes one of these. Empty for any.
    yes: str  # the flag is set, or the number is at least `{}`. For a choice, what is chosen.
    no: str = ""  # the opposite. Empty where that explains nothing.
    oddness: float = PLAIN


Description = dict[Trait, Any]  # a flag that is not set is left out, unless that can be said
Found = Iterator[tuple[Trait, Any]]
DTYPE, FORM = Trait("choice", ("dtype",), "dtype"), Trait("choice", ("call form",), "form")


@np.errstate(all="ignore")
def describe(op: Operator, case: Case) -> Description:
    args, names = vars(op.bind(case)), tensor_names(case)
    tensors = [(names[name], tensor) for name, tensor in case.tensors]
    operands = [(name, tensor) for name, tensor in tensors if tensor.role == "data"]
    found = dict(_of_the_call(op, case))
    for name, value in args.items():
        found.update(_of_an_argument(op, case, name, value))
    for name, tensor in tensors:
        found.update(_of_a_tensor(name, tensor))
    if len(operands) > 1:
        found.update(_of_any([tensor for _, tensor in operands]))
        found.update(_between_operands(operands[:2]))
    found.update(_between_arguments(op, case, args, tensors[:1]))
    if tensors and (axes := _axes(op, case, args)):
        found.update(_along(tensors[0][1], axes))
    return {trait: value for trait, value in found.items() if value is not False or trait.scale == "choice" or trait.no}


def effects_of(name: str, given: Outcome, without: Outcome) -> Description:
    """Of an option, from the reference's outcomes with it and without it."""
    if not (given.status == without.status == "returned" and given.outputs != without.outputs):
        return {}
    words = f"{_with_its_article(name)} that {{}} the result"
    is_shorter = sum(each.size for each in given.outputs) < sum(each.size for each in without.outputs)
    found = (("shortens", 1.2), ("changes", 1.3)) if is_shorter else (("changes", 1.3),)
    return {Trait("flag", (aspect_of(name),), words.format(verb), "", oddness): True for verb, oddness in found}


def _with_its_article(name: str) -> str:
    if len(name) == 1 or name.endswith("s"):
        return f"a tensor as {name}"
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _flag(aspects: Aspects, holds: object, yes: str, no: str = "", oddness: float = PLAIN) -> tuple[Trait, bool]:
    return Trait("flag", aspects, yes, no, oddness), bool(holds)


def _count(aspects: Aspects, count: int, what: str, oddness: float = LIKELY) -> tuple[Trait, int]:
    return Trait("count", aspects, f"{what} {{}} or more", "", oddness), count


def _of_the_call(op: Operator, case: Case) -> Found:
    yield from ((DTYPE, case.dtype), (FORM, FORMS.get(case.form, "the function form")))
    for fact in (each for each in facts(op, case).values() if each.kind in OF_THE_CALL):
        yield _flag((), True, fact.phrase, oddness={"broadcast": 1.1, "lower_rank": 1.05}.get(fact.kind, 0.8))
    if op.arguments.features and case.broken in (None, "window") and not case.modes:
        with contextlib.suppress(ValueError):
            yield from (_flag((), True, each, oddness=LIKELY) for each in op.arguments.features(op.bind(case)))
    if case.grad and len(case.operands) > 1:
        names, wanted = tensor_names(case), op.differentiated(case, integers=True)
        yield from (_flag(("gradient",), True, f"the gradient of {names[name]}") for name in wanted)
        yield from (_flag(("gradient",), True, f"stop_gradient on {names.get(name, name)}") for name in case.frozen)
        yield _flag(("gradient",), case.frozen, "stop_gradient on some input", oddness=0.95)


@lru_cache(maxsize=1024)
def _of_a_tensor(name: str, tensor: Tensor) -> Description:
    found: Description = {}
    found.update([_flag(("layout",), tensor.layout == "scalar", f"a Python number as {name}", f"a tensor as {name}")])
    if tensor.layout != "scalar":
        found.update(_of_a_shape(name, tensor))
    if tensor.role == "mask":
        found.update(_of_a_mask(name, tensor.values))
    elif tensor.size:
        found.update(_of_values(name, tensor.values.ravel(), tensor.dtype))
    if tensor.role != "mask":
        found[Trait("choice", ("dtype",), name, oddness=LIKELY)] = tensor.dtype
    return found


def _of_a_shape(name: str, tensor: Tensor) -> Found:
    shape, is_view = tensor.shape, tensor.layout != "contiguous"
    yield _flag(("layout",), is_view, f"non-contiguous {name}", f"contiguous {name}")
    yield _flag(("layout",), is_view, f"{tensor.layout} {name}", f"{name} not {tensor.layout}", 1.3)
    yield _flag(SHAPE, not shape, f"0-d {name}", f"{name} not 0-d")
    yield _flag(SHAPE, not tensor.size, f"empty {name}", f"non-empty {name}")
    yield _flag(SHAPE, tensor.size > 1, f"several elements in {name}", f"at most one element in {name}")
    yield Trait("count", SHAPE, f"{{}} elements or more in {name}", "", LIKELY), tensor.size
    yield Trait("count", ("rank",), f"{name} of rank {{}} or more", f"{name} of rank {{}} or less", 1.2), tensor.rank
    for place, axis in (("first", 0), ("second", 1), ("last", -1))[: len(shape) + (len(shape) > 1)]:
        yield _count(SHAPE, shape[axis], f"{name} with a {place} axis of length", LIKELY + 0.1)
        if len(shape) > 1 and not tensor.size:
            yield _flag(SHAPE, not shape[axis], f"an empty {place} axis in {name}", oddness=1.05)
            yield _flag(SHAPE, shape[axis], f"a non-empty {place} axis in {name}", oddness=1.25)
    if len(shape) > SPATIAL:
        yield _flag(SHAPE, 1 in shape[SPATIAL:], f"a side of 1 in {name}", oddness=LIKELY + 0.2)


def _of_a_mask(name: str, values: Values) -> Found:
    yield _flag(VALUES, values.any(), f"a True in {name}", f"only False in {name}")
    yield _flag(VALUES, not values.all(), f"a False in {name}", f"only True in {name}")
    if values.ndim > 1 and values.size:
        yield _flag(VALUES, not values.any(-1).all(), f"a row of only False in {name}", oddness=LIKELY)


def _of_values(name: str, values: Values, dtype: str) -> Found:
    parts = (values.view(values.real.dtype) if values.dtype.kind == "c" else values).astype(float)
    finite, (low, high) = parts[np.isfinite(parts)], RANGE[dtype]
    sizes = abs(finite[finite != 0])
    plain = {
        "NaN": np.isnan(parts),
        "an infinity": np.isinf(parts),
        "NaN or an infinity": ~np.isfinite(parts),
        "a 0": values == 0,
        "-0.0": (parts == 0) & np.signbit(parts),
        "a negative value": parts < 0,
        "a fraction": (sizes % 1 != 0) & (sizes >= TINY),
        "an imaginary part": values.imag != 0,
    }
    likely = {
        "NaN beside a number": np.isnan(parts) & (finite.size > 0),
        "NaN or -inf": np.isnan(parts) | (parts == -np.inf),
        "NaN or +inf": np.isnan(parts) | (parts == np.inf),
        "+inf": parts == np.inf,
        "-inf": parts == -np.inf,
        "a positive value": values.real > 0,
        "a value of 0 or less": values.real <= 0,
        "a value that ends in .5": finite % 1 == 0.5,
        "a value other than 1": values != 1,
        "a value of size 1": abs(values) == 1,
        "a value that float32 rounds": finite.astype(np.float32) != finite,
        "a whole number of 0 or less": (values.real <= 0) & (values.real % 1 == 0) & (values.real > -(2**16)),
    }
    if dtype in FINFO:
        likely["a subnormal value"] = sizes < FINFO[dtype].smallest_normal
        likely["a value whose square overflows"] = sizes > high**0.5
        likely["a value whose square underflows"] = sizes < FINFO[dtype].smallest_normal ** 0.5
    elif dtype != "bool":
        plain["the dtype's lowest integer"] = (values == low) & (low < 0)
        likely["a value that float64 rounds"] = np.array([float(each) != each for each in values.tolist()])
    likely["a value near the dtype's limit"] = sizes >= (high / 4 if dtype in FINFO else max(high - 1, 2))
    for holds, oddness in ((plain, PLAIN), (likely, LIKELY)):
        yield from (_flag(VALUES, where.any(), f"{words} in {name}", "", oddness) for words, where in holds.items())
    distinct = len(set(values.tolist()))
    yield _flag(VALUES, values.any(), f"a nonzero value in {name}", f"only zeros in {name}", 1.1)
    yield _flag(VALUES, distinct < len(values), f"equal values in {name}", oddness=LIKELY)
    yield _flag(VALUES, distinct > 1, f"values that differ in {name}", oddness=1.1)
    if sizes.size:
        yield Trait("amount", VALUES, f"|{name}| above {{}}", f"|{name}| below {{}}", LIKELY + 0.1), sizes.max()
        yield Trait("amount", VALUES, "", f"a nonzero |{name}| below {{}}", LIKELY + 0.2), sizes.min()
        yield Trait("amount", VALUES, f"{name} above {{}}", "", LIKELY + 0.3), finite.max()
        yield Trait("amount", VALUES, "", f"{name} below {{}}", LIKELY + 0.3), finite.min()


def _of_any(operands: Sequence[Tensor]) -> Found:
    """Where it does not matter which operand has the trait."""
    found: Description = {}
    for trait, value in (each for tensor in operands for each in _of_a_tensor("an input", tensor).items()):
        if value is True and trait.scale == "flag":
            words = trait.yes.replace(" an input", " input") if trait.yes.count(" ") == 2 else trait.yes
            found[trait._replace(yes=words, no="", oddness=trait.oddness + 0.05)] = True
        elif trait.yes.startswith("|"):
            either = Trait("amount", VALUES, "|an input| above {}", "", trait.oddness + 0.05)
            found[either] = max(value, found.get(either, 0))
    yield from found.items()


def _between_operands(operands: Sequence[tuple[str, Tensor]]) -> Found:
    (name, one), (other, second) = operands
    yield _flag(SHAPE, one.size < second.size, f"fewer elements in {name} than in {other}", oddness=LIKELY)
    yield _flag(SHAPE, one.size > second.size, f"more elements in {name} than in {other}", oddness=LIKELY)
    with contextlib.suppress(ValueError):  # the shapes do not broadcast
        x, y = one.values.real, second.values.real
        yield _flag(VALUES, (one.values == second.values).any(), f"{name} equal to {other}", oddness=LIKELY)
        yield _flag(VALUES, (((x < 0) & (y > 0)) | ((x > 0) & (y < 0))).any(), f"opposite signs in {name} and {other}")


def numbers_in(value: Argument) -> list[float]:
    spelled = (float(each) if each in (INFINITY, MINUS_INFINITY) else each for each in members(value))
    return [each for each in spelled if type(each) in (int, float)]


def _of_an_argument(op: Operator, case: Case, name: str, value: Argument) -> Found:
    type_name, numbers, own = op.parameters.types[name].name, numbers_in(value), (aspect_of(name),)
    if type_name == "subscript" and isinstance(value, tuple):
        words = (SUBSCRIPT_MEMBERS[each].removesuffix(" in the subscript") for each in subscript_members(value))
        yield from (_flag(own, True, f"{a} before {b}", oddness=1.2) for a, b in combinations(words, 2))
    if type_name in ("subscript", "equation") or (type_name in AXIS_TYPES and case.broken == "axis"):
        return
    has_tensors = any(isinstance(each, Tensor) for each in members(value))
    if is_usage(name):
        yield Trait("choice", own, ""), setting(name, value)
        return
    if op.parameters.defaults.get(name, ...) is None:
        given = _with_its_article(name) if has_tensors else EXPLICIT + name
        yield _flag(own, value is None, f"no {name}", oddness=0.9)
        yield _flag(own, value is not None, given, oddness=PLAIN if has_tensors else 1.1)
    if type_name == "data_format":
        yield _flag(own, str(value).endswith("C"), f"channels last in {name}", f"channels first in {name}", 0.95)
    if type_name == "dtype":
        yield _flag((*own, "dtype"), value not in (None, case.dtype), f"{name}= other than the input's", "", 1.2)
    if type_name not in ("tensor", *AXIS_TYPES):
        yield Trait("choice", own, name), "a tensor" if has_tensors else value
    if isinstance(value, tuple) or (numbers and name.endswith("shape")):
        is_whole = len(members(value)) == case.rank
        yield _flag((*own, "rank"), is_whole, f"a member of {name} for every axis", oddness=LIKELY)
    if isinstance(value, tuple):
        yield _flag(own, not has_tensors, f"a list as {name}", oddness=1.2)
        yield _flag(own, len(set(numbers)) > 1, f"members that differ in {name}", oddness=LIKELY)
        if type_name not in AXIS_TYPES:
            yield _flag(own, len(value) == 1, f"a single member in {name}", oddness=1.3)
            yield _count((), len(value), f"{name} of length")
    if type_name in AXIS_TYPES:
        yield from _of_axes(name, numbers, max(case.rank + op.arguments.new_axes, 1))
    elif numbers:
        sign = "negative {}" if min(numbers) < 0 else "positive {}" if min(numbers) else "a 0 in {}"
        yield Trait("choice", own, "", oddness=1.1), sign.format(name) if numbers != [0] else f"{name}=0"
        yield _flag(own, any(each % 1 > 0 for each in numbers), f"a fraction as {name}", oddness=LIKELY)
        yield _flag(own, any(each % 2 == 1 for each in numbers), f"odd {name}", f"even {name}", ODD)
        yield Trait("amount", own, f"{name} above {{}}", "", 1.2), max(numbers)
        yield Trait("amount", own, "", f"{name} below {{}}", 1.2), min(numbers)
        if type(default := op.parameters.defaults.get(name)) is float:
            yield _flag(own, numbers != [default], f"{name} other than {default}", oddness=1.15)
        if type_name == "shape" and name not in op.arguments.positional[:1]:
            yield _flag(own, 1 in numbers[SPATIAL:], f"a side of 1 in {name}", oddness=1.2)


def _of_axes(name: str, axes: Sequence[float], rank: int) -> Found:
    """Without an axis, an operator works on all."""
    places, own = [axis % rank for axis in axes] or list(range(rank)), (aspect_of(name), "rank")
    yield _flag(own, min(axes, default=0) < 0, f"negative {name}", f"non-negative {name}")
    yield _flag(own, len(axes) > 1, f"several axes in {name}", f"a single axis as {name}" * (len(axes) > 1))
    yield _flag(own, rank - 1 in places, "the last axis", "an axis other than the last", 1.2)
    yield _flag(own, 0 in places, "the first axis", "an axis other than the first", LIKELY)
    yield _flag(own, len(places) == rank, "all axes", "not all axes", LIKELY)
    yield _flag(own, places != sorted(places), f"{name} out of order", oddness=ODD)


def _between_arguments(op: Operator, case: Case, args: dict[str, Any], first: Sequence[tuple[str, Tensor]]) -> Found:
    """And between an argument and the first tensor."""
    types = op.parameters.types
    given = {name: numbers for name, value in args.items() if (numbers := numbers_in(value)) and not is_usage(name)}
    given = {name: numbers for name, numbers in given.items() if types[name].name not in AXIS_TYPES}
    for name, other in permutations(given, 2):
        if types[name].name == types[other].name and type(given[name][0]) is type(given[other][0]):
            count = max(len(given[name]), len(given[other]))
            exceeds = (np.resize(given[name], count) > np.resize(given[other], count)).any()
            yield _flag((aspect_of(name), aspect_of(other)), exceeds, f"{name} above {other}", oddness=LIKELY + 0.2)
    for about, tensor in first:
        if op.arguments.rank == 2 and op.family == "linalg":
            yield _flag(SHAPE, math.prod(tensor.shape[:-2]) > 1, "a batch of matrices", "a single matrix")
            yield _flag(SHAPE, len(set(tensor.shape[-2:])) > 1, f"non-square {about}", oddness=1.2)
        length = math.prod(tensor.shape[axis] for axis in _axes(op, case, args) or range(tensor.rank)[-1:])
        values = tensor.values.real.astype(float)
        for name, (number, *others) in given.items():
            if type(number) is int and not others and types[name].name in ("length", "position", "number"):
                own: Aspects = (aspect_of(name), *SHAPE)
                size = f"|{name}|" if number < 0 else name
                yield _flag(own, abs(number) >= length, f"{size} at least the axis length", oddness=ODD)
                yield _flag(own, abs(number) < length, f"{size} below the axis length", oddness=ODD)
                yield _flag(own, abs(number) > length, f"{size} above the axis length", oddness=LIKELY)
            if types[name].name == "number" and not others:
                limit = float(Tensor.of(number, tensor.dtype).values.real) if tensor.dtype in FINFO else number
                own = (aspect_of(name), "values")
                yield _flag(own, (abs(values) == abs(limit)).any(), f"|{about}| equal to {name}", oddness=LIKELY)
                yield _flag(own, (values > limit).any(), f"{about} above {name}", oddness=ODD)
                yield _flag(own, (values < limit).any(), f"{about} below {name}", oddness=ODD)


def _axes(op: Operator, case: Case, args: dict[str, Any]) -> tuple[int, ...]:
    """Those of the first tensor along which the operator works. Without an axis, that is all of them."""
    if not op.parameters.axes or op.arguments.new_axes or case.broken == "axis":
        return ()
    named = [int(axis) for name in op.parameters.axes for axis in numbers_in(args[name])]
    return tuple({axis % case.rank for axis in named or range(case.rank) if -case.rank <= axis < case.rank})


def _along(tensor: Tensor, axes: tuple[int, ...]) -> Found:
    length = math.prod(tensor.shape[axis] for axis in axes)
    lanes = math.prod(size for axis, size in enumerate(tensor.shape) if axis not in axes)
    yield _count((), min(tensor.shape[axis] for axis in axes), "an axis of length", 1.3)
    yield _flag((), length == 1, "an axis of length 1", oddness=1.3)
    yield _flag((), lanes > 1, "another axis longer than 1", "no other axis longer than 1", LIKELY)
    if not tensor.size or tensor.role != "data":
        return
    values = np.moveaxis(tensor.values, axes, range(len(axes))).reshape(length, lanes).real.astype(float)
    finite, nan = np.isfinite(values), np.isnan(values)
    gaps = values.max(0, where=finite, initial=-np.inf) - values.min(0, where=finite, initial=np.inf)
    yield Trait("amount", VALUES, "a gap above {} along the axis", "", LIKELY + 0.2), gaps.max(initial=0)
    holds = {
        "several zeros": (values == 0).sum(0) > 1,
        "equal values": np.diff(np.sort(values, 0), axis=0) == 0,
        "only NaN": nan.all(0),
        "no finite value": (~finite).all(0),
        "NaN or an infinity first": ~finite[0],
        "NaN first": nan[0],
        "NaN before a number": nan.any(0) & ~nan[-1],
        "NaN after a number": nan.any(0) & ~nan[0],
    }
    yield from (_flag(VALUES, where.any(), f"{words} along the axis", "", LIKELY) for words, where in holds.items())
