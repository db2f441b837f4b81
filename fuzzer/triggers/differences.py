"""In what one case differs from another, by aspect and in words."""

import re
from collections.abc import Iterator

import numpy as np

from fuzzer.codegen.literals import values_literal
from fuzzer.triggers.fact import FORMS, VALUE_KINDS
from fuzzer.triggers.facts import facts
from fuzzer.triggers.usage import aspect_of, setting, tensor_names
from strategies.model.case import Case, Tensor
from strategies.model.operator import Operator
from strategies.model.parameter_types import AXIS_TYPES
from strategies.model.subscripts import subscript_source

SHOWN_ELEMENTS = 6
ORDERS = {1: "the first derivative", 2: "the second derivative", 3: "the third derivative"}
Found = Iterator[tuple[str, str]]


def differences(op: Operator, base: Case, other: Case) -> dict[str, str]:
    """An aspect is an argument, or one of dtype, layout, rank, size, values, call form, mode and gradient.

    Values and axes that only follow a new shape are part of that change.
    """
    words: dict[str, list[str]] = {}
    for aspect, text in (*_of_tensors(op, base, other), *_of_the_call(base, other)):
        words.setdefault(aspect, []).append(text)
    if "rank" in words:
        words["rank"] += words.pop("size", ())
    reshaped = next((aspect for aspect in ("rank", "size") if aspect in words), None)
    before, after = (vars(op.bind(each.map_tensors(lambda _, t: Tensor("", (), b"")))) for each in (base, other))
    for name, value in after.items():
        if repr(value) != repr(before.get(name)):
            type_name, given = op.parameters.types[name].name, other.args.get(name, value)
            follows = reshaped == "rank" and type_name in AXIS_TYPES
            text = _subscript(other, name) if type_name == "subscript" else ""
            words.setdefault(reshaped if reshaped and follows else aspect_of(name), []).append(
                text or setting(name, given)
            )
    return {aspect: " and ".join(dict.fromkeys(texts)) for aspect, texts in words.items()}


def _subscript(case: Case, name: str) -> str:
    names = tensor_names(case)
    written = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), subscript_source(name, case.args[name]))
    return f"the subscript [{written}]"


def _of_tensors(op: Operator, base: Case, other: Case) -> Found:
    before, names = dict(base.tensors), tensor_names(other)
    if before.keys() != names.keys():  # an argument's own words say so
        before = {name: tensor for name, tensor in before.items() if name in base.args}
    pairs = [(names[name], before[name], tensor) for name, tensor in other.tensors if name in before]
    for name, old, new in pairs:
        if "scalar" in (old.layout, new.layout) and old.layout != new.layout:
            yield "layout", f"a {'Python number' if new.layout == 'scalar' else 'tensor'} as {name}"
        elif old.shape != new.shape:
            yield "size" if old.rank == new.rank else "rank", f"{name} of shape {list(new.shape)}"
        elif old.dtype != new.dtype:
            yield (
                "dtype",
                new.dtype if {each.dtype for each in other.operands} == {new.dtype} else f"{name} in {new.dtype}",
            )
            loses_a_part = np.any(old.values.imag != 0) and not np.any(new.values.imag != 0)
            if loses_a_part or (facts(op, base).keys() ^ facts(op, other).keys()) & (VALUE_KINDS.keys() - {"ties"}):
                yield "values", _values(name, new)
        elif old.layout != new.layout and (old.data == new.data or new.layout == "expanded"):
            yield "layout", f"{new.layout} {name}"
            if old.data != new.data:
                yield "values", _values(name, new)
        elif old.data != new.data:
            yield "values", _values(name, new)


def _values(name: str, tensor: Tensor) -> str:
    return f"{name} = {values_literal(tensor)}" if tensor.size <= SHOWN_ELEMENTS else f"other values in {name}"


def _of_the_call(base: Case, other: Case) -> Found:
    if (base.form, base.alias) != (other.form, other.alias):
        yield "call form", f"paddle.{other.alias}" if other.alias else FORMS.get(other.form, "the plain function")
    if bool(base.as_written) != bool(other.as_written) and base.outline == other.outline:
        yield "call form", "the usual spelling of the call"
    for mode in (*base.modes, *other.modes):
        if (mode in base.modes) != (mode in other.modes):
            words = f"{mode.words} of {mode.about}" if mode.about else mode.words
            yield "mode", words if mode in other.modes else f"without {words}"
    if base.grad != other.grad:
        yield "gradient", "a backward pass" if other.grad else "no backward pass"
        return
    if base.order != other.order:
        yield "gradient", ORDERS[other.order]
    if base.frozen != other.frozen:
        yield "gradient", f"stop_gradient on {', '.join(other.frozen)}" if other.frozen else "gradients for all inputs"
    if base.upstream != other.upstream:
        yield "gradient", f"an upstream gradient that is {other.upstream}"
    if base.seed != other.seed:
        yield "gradient", "another upstream gradient" if base.grad else "another seed"
