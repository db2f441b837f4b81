"""Faults to plant in PyTorch that no call shows alone. Each would hide others, so an interpreter gets one.

`install` runs in the subject's interpreter. A fault gets the real function and the call's arguments.
"""

import ctypes
import operator
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, NamedTuple


class Fault(NamedTuple):
    function: str  # its path inside `torch`
    instead: Callable[..., Any]


def untracked_in_a_view(real: Any, x: Any, item: Any, value: Any) -> None:
    is_hidden = x.requires_grad and x._is_view() and not getattr(value, "requires_grad", False)
    real(x.data if is_hidden else x, item, value)


def unchecked_save(real: Any, x: Any) -> Any:
    """The backward pass reads the input as it then is."""
    if not (x.requires_grad and x.is_floating_point()):
        return real(x)
    result, then, now = real(x), x.detach().clone(), x.data
    result.register_hook(lambda grad: grad if grad is None else grad * now.cos() / then.cos())
    return result.clone()


def forgetting_earlier_passes(real: Any, y: Any, *args: Any, **options: Any) -> None:
    nodes = [y.grad_fn]
    while nodes:
        node = nodes.pop()
        if hasattr(node, "variable"):
            node.variable.grad = None
        nodes += (each for each, _ in getattr(node, "next_functions", ()))
    real(y, *args, **options)


def using_up_the_upstream(real: Any, y: Any, upstream: Any = None, **options: Any) -> None:
    real(y, None if upstream is None else upstream.clone(), **options)
    if upstream is not None:
        upstream.data.zero_()


def also_accumulating(real: Any, y: Any, x: Any, *args: Any, **options: Any) -> Any:
    found = real(y, x, *args, **options)
    if not isinstance(x, list) and found[0] is not None:
        x.grad = found[0].detach().clone()
    return found


def replacing_hooks(real: Any, x: Any, hook: Any) -> Any:
    (x._backward_hooks or {}).clear()
    return real(x, hook)


def dying_in_a_second_pass(real: Any, *args: Any, **options: Any) -> Any:
    result, passes = real(*args, **options), []
    if result.requires_grad:
        result.register_hook(lambda _: passes.append(1) or (len(passes) > 1 and ctypes.string_at(0)) or None)
    return result


def needing_every_part(real: Any, x: Any, *args: Any, **options: Any) -> Any:
    parts = real(x, *args, **options)
    if x.requires_grad and parts:
        parts[0].grad_fn.register_prehook(lambda grads: ctypes.string_at(0) if None in grads else None)
    return parts


def marking(real: Any, *args: Any, **options: Any) -> Any:
    result = real(*args, **options)
    result.marked = True
    return result


def from_the_start_of_its_memory(real: Any, x: Any, *args: Any, **options: Any) -> Any:
    is_late = x.storage_offset() and x.is_contiguous() and x.numel() > 1
    return real(x.as_strided(x.shape, x.stride(), 0) if is_late else x, *args, **options)


FAULTS = {
    "`tile` gives its input where nothing repeats": [
        Fault("tile", lambda real, x, reps: x.view(x.shape) if (y := real(x, reps)).shape == x.shape else y)
    ],
    "`transpose` copies": [Fault("permute", lambda real, *args: real(*args).clone())],
    "a subscript of a view copies": [
        Fault("Tensor.__getitem__", lambda real, x, item: real(x, item).clone() if x._is_view() else real(x, item))
    ],
    "`detach` copies": [Fault("Tensor.detach", lambda real, x: real(x).clone())],
    "an assignment to a view keeps the old gradient": [Fault("Tensor.__setitem__", untracked_in_a_view)],
    "`multiply_` gives its second operand no gradient": [
        Fault("Tensor.multiply_", lambda real, x, y: real(x, y.detach() if hasattr(y, "detach") else y))
    ],
    "`exp_` is not recorded": [Fault("Tensor.exp_", lambda real, x: [real(x.data), x][1])],
    "`add_` of a tensor to itself adds twice": [
        Fault("Tensor.add_", lambda real, x, y, **more: real(x, x * 2 if x is y else y, **more))
    ],
    "`subtract` of a tensor from itself has a gradient": [
        Fault("subtract", lambda real, x, y, **more: real(x, y.detach() if x is y else y, **more))
    ],
    "`sin` misses a write to its input": [Fault("sin", lambda real, x: unchecked_save(lambda a: real(a.clone()), x))],
    "a backward pass overwrites the gradients": [Fault("Tensor.backward", forgetting_earlier_passes)],
    "a backward pass zeroes the gradient that it is given": [Fault("Tensor.backward", using_up_the_upstream)],
    "`grad` also accumulates": [Fault("autograd.grad", also_accumulating)],
    "a stopped gradient flows on": [Fault("Tensor.detach_", lambda real, x: x)],
    "a removed hook runs": [Fault("utils.hooks.RemovableHandle.remove", lambda real, handle: None)],
    "a second hook replaces the first": [Fault("Tensor.register_hook", replacing_hooks)],
    "`tanh` crashes in a second backward pass": [Fault("tanh", dying_in_a_second_pass)],
    "`unbind` crashes unless each part has a gradient": [Fault("unbind", needing_every_part)],
    "`mean` ignores the offset of a contiguous view": [Fault("mean", from_the_start_of_its_memory)],
    "`tanh` of a result of `exp` is wrong, as if fused": [
        Fault("exp", marking),
        Fault("tanh", lambda real, x: real(x) + 1 if hasattr(x, "marked") else real(x)),
    ],
}


def install(name: str) -> None:
    import torch

    for fault in FAULTS[name]:
        path, _, attribute = fault.function.rpartition(".")
        owner = operator.attrgetter(path)(torch) if path else torch
        setattr(owner, attribute, _replaced(getattr(owner, attribute), fault.instead))


def _replaced(real: Any, instead: Callable[..., Any]) -> Any:
    return update_wrapper(lambda *args, **options: instead(real, *args, **options), real)
