"""A call of an optimizer's kernel, as that optimizer's first step from the same parameter and gradient.

The catalogue's optimizers start without moments, and have one strength of L2 decay.
"""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from strategies.catalogue import OPERATORS
from strategies.traced.call import Traced
from strategies.traced.tensors import TensorSpec

USUAL_RATE = 0.001
FIRST_STEP = "its kernel is checked as the optimizer's first step, without its moments"


def _first_step(name: str, x: TensorSpec, gradient: TensorSpec, rate: TensorSpec, **options: Any) -> Traced:
    if not all(isinstance(each, int | float | None) or each == "L2" for each in options.values()):
        raise TypeError
    args = {
        "x": replace(x, layout="contiguous"),
        "x_gradients": replace(gradient, shape=(1, *gradient.shape), layout="contiguous"),
        "learning_rate": rate.values.flat[0].item() if rate.has_values else USUAL_RATE,
    }
    return Traced(OPERATORS[f"optimizer.{name}"], args | options, "function", "")


def _sgd(x: TensorSpec, rate: TensorSpec, gradient: TensorSpec, _: Any = None, in_float32: bool = False) -> Traced:
    return _first_step("SGD", x, gradient, rate, multi_precision=in_float32)


def _momentum(x: TensorSpec, gradient: TensorSpec, _: Any, rate: TensorSpec, __: Any, *rest: Any) -> Traced:
    names = ("momentum", "use_nesterov", "decay", "strength", "multi_precision", "rescale_grad")
    options = dict(zip(names, rest, strict=False))
    options["decay"] = "L2" if options.pop("strength", 0) and options["decay"] else None
    return _first_step("Momentum", x, gradient, rate, **options)


def _adam(x: TensorSpec, gradient: TensorSpec, rate: TensorSpec, *rest: Any) -> Traced:
    (beta1, beta2, epsilon, *_), more = _after_the_states(rest, 7)
    return _first_step("Adam", x, gradient, rate, beta1=beta1, beta2=beta2, epsilon=epsilon, **more)


def _adamw(x: TensorSpec, gradient: TensorSpec, rate: TensorSpec, *rest: Any) -> Traced:
    (beta1, beta2, epsilon, _, decay, decays, *_), more = _after_the_states(rest, 10)
    more["weight_decay"] = decay if decays else 0.0
    return _first_step("AdamW", x, gradient, rate, beta1=beta1, beta2=beta2, epsilon=epsilon, **more)


def _after_the_states(given: tuple[Any, ...], count: int) -> tuple[list[Any], dict[str, Any]]:
    """So many numbers and flags, and the options among the last. Older releases have no `amsgrad`, nor its state."""
    plain = [each for each in given if not isinstance(each, TensorSpec | None)]
    return plain[:count], {"multi_precision": plain[count - 2], "amsgrad": plain[count:] == [True]}


OPTIMIZER_KERNELS: dict[str, Callable[..., Traced]] = {
    "sgd_": _sgd,
    "momentum_": _momentum,
    "adam_": _adam,
    "adamw_": _adamw,
}
