"""Simplifies a concrete failing case. It needs no sketch, so it serves a case from anywhere.

Each pass offers simpler cases, the boldest first. The first that still fails is kept, and the passes run until none
helps. No pass undoes another, and a candidate never has a fact that its parent lacks, so the process ends. A pass may
offer an invalid case: that one fails in another way, and is dropped.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import astuple, replace

from fuzzer.findings.facts import facts
from fuzzer.oracle.verdict import Failure
from strategies.model.case import INFINITY, MINUS_INFINITY, Case, Member, Tensor
from strategies.model.dtypes import DTYPES, RANGE, convert
from strategies.model.edits import filled, in_dtype, plain_values, relaid, with_element
from strategies.model.operator import AXIS_NAMES, Operator
from strategies.model.subscripts import SUBSCRIPT, is_slice, parse_slice, slice_text

# Gives the first of the cases that fails as the failure does.
FirstFailing = Callable[[Failure, Iterable[Case]], Failure | None]

# Simplest first. Any other number comes after these, by the length of its digits.
LADDER = (1, 2, 3, 4, 7, 0, -1, -2, 0.5, 1.5, 2.5, -0.5, 0.1, 100, -100, 1000, -1000, 1e4, 1e10, 1e20, 1e-4, 1e-10)
COMPLEX_LADDER = (1j, 1 + 1j, 2j, 3j, 2 + 3j)
SINGLY_UP_TO = 8  # larger tensors have their values simplified in runs
LARGE_CASE = 10_000  # elements
MAX_STEPS = 200  # a safety net: a typical reduction takes 5 to 15


def reduce(op: Operator, failure: Failure, first_failing: FirstFailing) -> Failure:
    tried: set[tuple[Any, ...]] = set()
    passed = {_identity(failure.case)}  # moving a candidate into its domain can lead back to an earlier case

    def worth_trying(case: Case, allowed: set[str]) -> bool:
        key = _identity(case)
        if key in tried or key in passed or not op.can_spell(case):
            return False
        tried.add(key)
        if _highest_rank(case) < min(op.arguments.rank, _highest_rank(failure.case)):
            return False  # the reference may take an image without a batch, say, which the subject never claimed to
        return facts(op, case).keys() <= allowed

    steps, improved = 0, True
    while improved:
        improved = False
        # Each try of a large case takes long, so it is cut before anything else is tried.
        for simplify in (shorter_axes, *PASSES) if failure.case.elements > LARGE_CASE else PASSES:
            while steps < MAX_STEPS:
                allowed = set(facts(op, failure.case))
                candidates = map(op.conform, simplify(op, failure.case))
                with np.errstate(all="ignore"):
                    simpler = first_failing(failure, filter(partial(worth_trying, allowed=allowed), candidates))
                if simpler is None:
                    break
                failure, improved, steps = simpler, True, steps + 1
                passed.add(_identity(failure.case))
                tried.clear()
    return failure


def _highest_rank(case: Case) -> int:
    return max((tensor.rank for _, tensor in case.tensors), default=0)


def _identity(case: Case) -> tuple[Any, ...]:
    return *case.args.items(), *astuple(case)[2:]


def plainer_call(op: Operator, case: Case) -> Iterator[Case]:
    def as_tensor(_: str, tensor: Tensor) -> Tensor:
        return replace(tensor, layout="contiguous", shape=(1,)) if tensor.layout == "scalar" else tensor

    yield replace(case, modes=())
    yield from (replace(case, modes=tuple(m for m in case.modes if m != mode)) for mode in case.modes)
    yield case.map_tensors(as_tensor).in_form(op.forms[0])
    yield case.in_form(op.forms[0])
    yield case.in_form(case.form)
    yield case.map_tensors(as_tensor)
    plain_backward: dict[str, Any] = {"order": 1, "frozen": (), "seed": 0}
    yield replace(case, grad=False, **plain_backward)
    yield replace(case, **plain_backward)
    yield from (replace(case, **{name: value}) for name, value in plain_backward.items())
    yield relaid(case, "contiguous")
    for name, tensor in case.tensors:
        if tensor.layout != "scalar":
            yield case.with_tensor(name, replace(tensor, layout="contiguous"))
        if tensor.role == "index":
            yield case.with_tensor(name, tensor.holding(tensor.values, "int64"))


def plainer_dtype(op: Operator, case: Case) -> Iterator[Case]:
    for dtype in dict.fromkeys(operand.dtype for operand in case.operands):
        yield in_dtype(op, case, dtype, every_operand=True)
    for dtype in DTYPES[: DTYPES.index(case.dtype)]:
        yield in_dtype(op, case, dtype)
    for name, tensor in case.tensors:
        if tensor.role == "data" and tensor.dtype != case.dtype:
            for dtype in DTYPES[: DTYPES.index(tensor.dtype)]:
                yield case.with_tensor(name, tensor.holding(tensor.values, dtype))


def plainer_arguments(op: Operator, case: Case) -> Iterator[Case]:
    rank = max(case.rank + op.arguments.new_axes, 1)
    if not case.broken:  # some are valid only together, such as two axes that must differ
        needed = (*op.arguments.positional, *op.required)
        yield replace(case, args={name: value for name, value in case.args.items() if name in needed})
    for name, value in case.args.items():
        is_axis = name in AXIS_NAMES
        if case.broken == "axis" and is_axis:
            if isinstance(value, int) and abs(value) >= 2**31:
                yield case.with_args({name: rank})
            continue
        if case.broken == "mode" and isinstance(value, str) and name != "dtype":
            continue
        if name in op.options and name not in op.required:
            yield case.without(name)
        if name == SUBSCRIPT and isinstance(value, tuple):
            yield from (case.with_args({name: item}) for item in _plainer_subscripts(value))
        elif value in (choices := op.options.get(name, ())):
            yield from (case.with_args({name: earlier}) for earlier in choices[: choices.index(value)])
        elif isinstance(value, tuple):
            if len(value) == 1 and name == "axis":
                yield case.with_args({name: value[0]})
            if is_axis and all(isinstance(a, int) for a in value):
                yield case.with_args({name: tuple(a % rank for a in value if isinstance(a, int))})
            if len(value) > 1:
                yield from (case.with_args({name: value[:i] + value[i + 1 :]}) for i in range(len(value)))
            if not is_axis:
                yield from (case.with_args({name: smaller}) for smaller in _smaller_members(value))
        elif value in (INFINITY, MINUS_INFINITY):
            yield from (case.with_args({name: finite}) for finite in (1, 7))
        elif value == 0 and not is_axis:
            yield case.with_args({name: 1})
        elif type(value) is int:
            smaller = (value % rank, 0) if is_axis else (1, abs(value), value // 2 or 1)
            yield from (case.with_args({name: n}) for n in smaller if (n < 0, abs(n)) < (value < 0, abs(value)))


def _smaller_members(sizes: tuple[Member, ...]) -> Iterator[tuple[Member, ...]]:
    for place, size in enumerate(sizes):
        if type(size) is int and size > 1:
            yield from ((*sizes[:place], smaller, *sizes[place + 1 :]) for smaller in (1, size - 1))


def _plainer_subscripts(item: tuple[Member, ...]) -> Iterator[tuple[Member, ...]]:
    for place, member in enumerate(item):
        before, after = item[:place], item[place + 1 :]
        plainer: list[Member] = [":"]
        if type(member) is int:
            plainer.append(0)
        elif isinstance(member, tuple):
            plainer += [(0,) * len(member), member[:-1] or member]
        elif isinstance(member, str) and is_slice(member):
            span = parse_slice(member)
            plainer += [slice_text(None, span.stop, span.step), slice_text(span.start, None, span.step)]
            plainer.append(slice_text(span.start, span.stop))
        yield before + after
        yield from ((*before, other, *after) for other in plainer)


def _reshaping(case: Case, change: Callable[[Tensor], Tensor]) -> Case:
    return case.map_tensors(lambda _, tensor: tensor if tensor.layout == "scalar" else change(tensor))


def fewer_oddities(op: Operator, case: Case) -> Iterator[Case]:
    """Does without empty tensors, 0-d tensors and broadcasting, even at the price of more elements."""
    yield filled(case)
    yield filled(case, 2)
    yield _reshaping(case, lambda t: t.holding(np.atleast_1d(t.values)))
    for name, tensor in case.tensors:
        if tensor.rank == 0 and tensor.layout != "scalar":
            yield case.with_tensor(name, tensor.holding(tensor.values[None]))
    try:
        full = np.broadcast_shapes(*(tensor.shape for _, tensor in case.tensors))
    except ValueError:
        return
    if {"broadcast", "lower_rank", "0-d"} & facts(op, case).keys():
        yield _reshaping(case, lambda t: t.holding(np.broadcast_to(t.values, full)))


def fewer_axes(op: Operator, case: Case) -> Iterator[Case]:
    rank = _highest_rank(case)
    if rank < 2:
        return
    flat = _reshaping(case, lambda t: t.holding(t.values.ravel()) if t.rank > 1 else t)
    yield _renumbered(flat, op, lambda _: 0, rank)
    matrix = case  # memory errors can skip the ranks in between
    for axis in range(rank - 1, 1, -1):
        matrix = _without_axis(op, matrix, axis, from_left=True)
    yield matrix
    for axis in range(rank):
        for from_left in (False, True):  # broadcasting aligns axes at the right, and indexing at the left
            yield _without_axis(op, case, axis, from_left)


def _without_axis(op: Operator, case: Case, axis: int, from_left: bool) -> Case:
    rank = _highest_rank(case)

    def drop(tensor: Tensor) -> Tensor:
        own = axis if from_left else axis - rank + tensor.rank
        if tensor.rank < 2 or not 0 <= own < tensor.rank:
            return tensor
        if tensor.shape[own] == 0:
            return plain_values(tensor, tensor.shape[:own] + tensor.shape[own + 1 :])
        return tensor.holding(tensor.values.take(0, own))

    return _renumbered(_reshaping(case, drop), op, lambda a: None if a == axis else a - (a > axis), rank)


def _renumbered(case: Case, op: Operator, move: Callable[[int], int | None], rank: int) -> Case:
    """Keeps each axis argument on its axis, and on the end that it counts from. `move` gives None for one that went."""
    old, new = rank + op.arguments.new_axes, _highest_rank(case) + op.arguments.new_axes

    def moved(axis: Any) -> int | None:
        if not -old <= axis < old:
            return int(axis)
        place = move(axis % old)
        return None if place is None else place - new * (axis < 0)

    changes: dict[str, Any] = {}
    for name in AXIS_NAMES:
        value = case.args.get(name)
        if isinstance(value, tuple) and all(isinstance(axis, int) for axis in value):
            changes[name] = tuple(dict.fromkeys(axis for axis in map(moved, value) if axis is not None))
        elif isinstance(value, int):
            changes[name] = moved(value) or 0
    return case.with_args(changes)


def shorter_axes(op: Operator, case: Case) -> Iterator[Case]:
    """Cuts all axes of one length together, then those in one place, then each alone."""
    axes = [(name, axis, t.rank, size) for name, t in case.tensors for axis, size in enumerate(t.shape) if size > 1]
    groups: dict[tuple[Any, ...], set[tuple[str, int]]] = {}
    for grouping in (lambda a: (), lambda a: (a[1] - a[2],), lambda a: ("left", a[1]), lambda a: a[:2]):
        for entry in sorted(axes, key=lambda entry: -entry[3]):
            groups.setdefault((entry[3], *grouping(entry)), set()).add(entry[:2])
    for (size, *_), members in groups.items():
        half = size // 2
        spans = [(0, 1), (0, half), (half, size), (size - 1, size), (0, 2)]
        # Ever smaller cuts close in on the length at which a failure begins.
        spans += [(0, size - (size >> shift)) for shift in range(2, size.bit_length())] + [(0, size - 1), (1, size)]
        for start, stop in dict.fromkeys(spans):
            if stop - start < size:
                yield _cut(case, members, slice(start, stop))


def _cut(case: Case, members: set[tuple[str, int]], span: slice) -> Case:
    first = case.tensors[0][0]
    shortens_first = any(name == first for name, _ in members)

    def cut(name: str, tensor: Tensor) -> Tensor:
        values = tensor.values[tuple(span if (name, axis) in members else slice(None) for axis in range(tensor.rank))]
        if tensor.role == "index" and shortens_first and case.broken != "index":
            values = np.clip(values - span.start * (values >= 0), span.start - span.stop, span.stop - span.start - 1)
        return tensor.holding(values)

    return case.map_tensors(cut)


def plainer_fills(op: Operator, case: Case) -> Iterator[Case]:
    for name, tensor in case.tensors:
        if tensor.role == "index" and case.broken == "index":
            continue
        plain = plain_values(tensor, tensor.shape)
        if plain.data == tensor.data:
            continue
        yield case.with_tensor(name, plain)
        if tensor.size > SINGLY_UP_TO:
            for run in (*np.array_split(range(tensor.size), 2), *np.array_split(range(tensor.size), 8)):
                yield with_element(case, name, tensor, run, plain.values.ravel()[run])


def plainer_elements(op: Operator, case: Case) -> Iterator[Case]:
    """A number outside its domain is skipped, since moving it inside would give no simpler one."""
    return (candidate for candidate in _with_plainer_elements(case) if op.conform(candidate) == candidate)


def _with_plainer_elements(case: Case) -> Iterator[Case]:
    for name, tensor in case.tensors:
        values, plain = tensor.values.ravel(), plain_values(tensor, tensor.shape).values.ravel()
        places = np.flatnonzero(values != plain)
        if tensor.role != "data" or len(places) > SINGLY_UP_TO:
            continue
        for place in places:
            yield with_element(case, name, tensor, place, plain[place])
            for simpler in _simpler_numbers(values[place], tensor.dtype):
                yield with_element(case, name, tensor, place, simpler)
                # Equal values may be what the failure needs, within a tensor or across two.
                yield case.map_tensors(partial(_substituted, values[place], simpler))


def _substituted(old: Any, new: Any, _: str, tensor: Tensor) -> Tensor:
    return tensor.holding(np.where(tensor.values == old, new, tensor.values)) if tensor.role == "data" else tensor


def _simpler_numbers(value: Any, dtype: str) -> list[Any]:
    low, high = RANGE[dtype]
    ladder = list(convert([step for step in LADDER if low <= step <= high], dtype))
    others = [abs(value), value.real]
    if value.dtype.kind == "c":
        ladder += list(convert(COMPLEX_LADDER, dtype))
        others += [complex(1, value.imag), complex(value.real, 1)]
    if value.dtype.kind in "fc":
        others += [complex(f"{value:.{digits}g}") for digits in (1, 2, 4)]

    def cost(number: Any) -> tuple[int, int, bool]:
        if number in ladder and str(number) != "-0.0":
            return ladder.index(number), 0, False
        return len(ladder), len(f"{complex(number):.7g}".replace("-", "").replace("+", "")), bool(number.real < 0)

    return [number for number in (*ladder, *convert(others, dtype)) if cost(number) < cost(value)]


PASSES = (
    plainer_call,
    plainer_arguments,
    fewer_axes,
    shorter_axes,
    fewer_oddities,
    plainer_fills,
    plainer_dtype,
    plainer_elements,
)
