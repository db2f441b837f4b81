"""Arithmetic and bitwise operators of tensors that broadcast."""

import math
from typing import Any

import numpy as np

from strategies.answers.unspecified import has_unsigned_nan, is_not_finite
from strategies.catalogue import cpp_calls
from strategies.catalogue.math.elementwise import one_tensor
from strategies.draw.domains import non_negative
from strategies.draw.shapes import broadcastable_to, shape
from strategies.model.call_forms import IN_PLACE
from strategies.model.dtypes import INEXACT, INTEGERS, RANGE
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Operand


def broadcast_pair(scalar_x: bool = False, scalar_y: bool = False, mixes: bool = True) -> Arguments:
    @arguments("x", "y", breaks=("mode",), broadcasts=True)
    def pair(draw: Draw) -> Drawn:
        full = shape(draw)
        x, y = broadcastable_to(draw, full), broadcastable_to(draw, full)
        return {"x": Operand(x, scalar=scalar_x), "y": Operand(y, mixes=mixes, scalar=scalar_y)}

    return pair


@arguments("x", "y", "weight", broadcasts=True)
def endpoints_and_weight(draw: Draw) -> Drawn:
    full = shape(draw)
    return {name: Operand(broadcastable_to(draw, full), scalar=name == "weight") for name in ("x", "y", "weight")}


def binary(name: str, torch: Spelling = "", family: str = "binary", **traits: Any) -> Operator:
    return Operator(name, family, broadcast_pair(), torch, **traits)


def infix(name: str, symbol: str, dunder: str, torch: Spelling = "", family: str = "binary", **traits: Any) -> Operator:
    """An operator that Python spells with a symbol, with a number on either side."""
    traits = {"dunders": (dunder, f"r{dunder}"), "scalar_in_calls": False, "inplace": True, **traits}
    return Operator(name, family, broadcast_pair(True, True), torch, symbol=f"{{x}} {symbol} {{y}}", **traits)


def bitwise(name: str, symbol: str, dunder: str, torch: Spelling = "", **traits: Any) -> Operator:
    return infix(name, symbol, dunder, torch, family="bitwise", exact=True, **traits)


def with_alpha(name: str) -> Spelling:
    return lambda args: f"torch.{name}({{x}}, {{y}}{'' if args.alpha == 1 else ', alpha={alpha}'})"


def divide(args: Args) -> str:
    return "torch.divide({x}, {y}, rounding_mode={rounding_mode})" if args.rounding_mode else "torch.divide({x}, {y})"


def copysign(args: Args) -> str:
    # Paddle documents a result of x's dtype, for integers too.
    if args.x.dtype in ("bool", "uint8"):
        return "torch.broadcast_tensors({x}, torch.as_tensor({y}))[0].clone()"
    if args.x.dtype in INTEGERS:
        return "torch.where(torch.signbit(torch.as_tensor({y})), -x.abs(), x.abs())"
    return "torch.copysign({x}, {y})"


def right_shift(args: Args) -> str:
    """A logical shift clears the bits that an arithmetic one fills with the sign."""
    if args.is_arithmetic or args.x.dtype == "uint8":
        return "{same}({x}, {y})"
    return "({x} >> {y}) & ~(torch.full_like({x}, torch.iinfo({x}.dtype).min) >> {y} << 1)"


def shifts_out_of_range(args: Args) -> bool:
    """C leaves a shift by a negative count, or by the width or more, undefined."""
    if args.x.dtype not in INTEGERS:
        return False
    return bool(((args.y.values.real < 0) | (args.y.values.real >= 8 * np.dtype(args.x.dtype).itemsize)).any())


def holds_minimum(args: Args) -> bool:
    """The lowest signed integer has no absolute value in its dtype."""
    return any(
        t.dtype in INTEGERS and (t.values == RANGE[t.dtype][0]).any() and t.dtype != "uint8" for t in (args.x, args.y)
    )


def sign_does_not_fit(args: Args) -> bool:
    unsigned = args.x.dtype in ("bool", "uint8") and bool(np.signbit(args.y.values).any())
    return unsigned or holds_minimum(args) or has_unsigned_nan(args)


def step_depends_on_promotion(args: Args) -> bool:
    """The step is the result dtype's. Where a 0-d operand makes the two sides differ in that, it is a dtype finding."""
    return bool(args.x.dtype != args.y.dtype and (args.x.rank == 0) != (args.y.rank == 0))


def lcm_overflows(args: Args) -> bool:
    if args.x.dtype not in INTEGERS or args.y.dtype not in INTEGERS:
        return False
    pairs = np.broadcast(args.x.values, args.y.values)
    return holds_minimum(args) or any(math.lcm(int(x), int(y)) > RANGE[args.x.dtype][1] for x, y in pairs)


def negative_integer_power(args: Args) -> bool:
    """An integer cannot hold the result, and each library truncates it in its own way."""
    return args.x.dtype in INTEGERS and args.y.dtype in INTEGERS and bool((args.y.values < 0).any())


def divides_by_integer_zero(args: Args) -> bool:
    """A CPU refuses it, and a GPU returns whatever its divider leaves."""
    x, y = args.x, args.y
    if x.dtype in INEXACT or y.dtype in INEXACT or getattr(args, "rounding_mode", "floor") is None:
        return False
    return bool(x.size and (y.values == 0).any())


def outside_gamma_domain(args: Args) -> bool:
    """Paddle documents both arguments as positive."""
    return not ((args.x.values.real > 0).all() and (args.y.values.real > 0).all())


GAMMA: dict[str, Any] = {
    "inplace": True,
    "domains": {"x": non_negative, "y": non_negative},
    "unspecified": outside_gamma_domain,
}


SHIFTS: dict[str, Any] = {"options": {"is_arithmetic": (True, True, False)}, "unspecified": shifts_out_of_range}
ALPHA = {"alpha": (1, 1, 1, 1, 2, 0.5)}

OPERATORS = [
    infix("add", "+", "add", with_alpha("add"), options=ALPHA, integer_gradients=True, out=True),
    infix(
        "subtract",
        "-",
        "sub",
        with_alpha("subtract"),
        integer_gradients=True,
        options=ALPHA,
        inplace_function=True,
        out=True,
        aliases=("sub", "sub_", "Tensor.sub", "Tensor.sub_"),
    ),
    infix(
        "multiply",
        "*",
        "mul",
        integer_gradients=True,
        inplace_function=True,
        out=True,
        aliases=("mul", "Tensor.mul", "Tensor.mul_"),
    ),
    infix(
        "divide",
        "/",
        "truediv",
        divide,
        options={"rounding_mode": (None, None, None, "floor", "trunc")},
        unspecified=divides_by_integer_zero,
        inplace_function=True,
        out=True,
        aliases=("div", "div_", "Tensor.div", "Tensor.div_"),
    ),
    infix(
        "floor_divide",
        "//",
        "floordiv",
        unspecified=divides_by_integer_zero,
        inplace_function=True,
        out=True,
        cpp=cpp_calls.FLOOR_DIVIDE,
    ),
    infix(
        "remainder",
        "%",
        "mod",
        unspecified=divides_by_integer_zero,
        inplace_function=True,
        out=True,
        aliases=(
            "mod",
            "mod_",
            "floor_mod",
            "floor_mod_",
            "Tensor.mod",
            "Tensor.mod_",
            "Tensor.floor_mod",
            "Tensor.floor_mod_",
        ),
    ),
    infix(
        "pow", "**", "pow", scalar_in_calls=True, unspecified=negative_integer_power, inplace_function=True, out=True
    ),
    *(binary(name, exact=True, out=True) for name in ("maximum", "minimum")),
    *(binary(name, exact=True) for name in ("fmax", "fmin", "heaviside")),
    binary("complex", exact=True, method=False, out=True),
    binary("nextafter", exact=True, unspecified=step_depends_on_promotion),
    binary("atan2"),
    binary("true_divide", out=True),
    binary("polar", unspecified=is_not_finite, domains={"x": non_negative}, out=True),
    binary("logaddexp"),
    binary("hypot", **IN_PLACE),
    binary("ldexp", **IN_PLACE),
    binary("gcd", exact=True, **IN_PLACE, unspecified=holds_minimum),
    binary("lcm", exact=True, **IN_PLACE, unspecified=lcm_overflows),
    binary("gammainc", "torch.special.gammainc({x}, {y})", inplace_function=True, **GAMMA),
    binary("gammaincc", "torch.special.gammaincc({x}, {y})", inplace_function=True, **GAMMA),
    Operator(
        "copysign",
        "binary",
        broadcast_pair(scalar_y=True, mixes=False),
        copysign,
        exact=True,
        **IN_PLACE,
        unspecified=sign_does_not_fit,
    ),
    Operator("lerp", "binary", endpoints_and_weight, inplace=True, unspecified=is_not_finite),
    bitwise("bitwise_and", "&", "and", inplace_function=True, out=True),
    bitwise("bitwise_or", "|", "or", inplace_function=True, out=True),
    bitwise("bitwise_xor", "^", "xor", inplace_function=True, out=True),
    bitwise("bitwise_left_shift", "<<", "lshift", "{same}({x}, {y})", inplace_function=True, out=True, **SHIFTS),
    bitwise(
        "bitwise_right_shift",
        ">>",
        "rshift",
        right_shift,
        inplace_function=True,
        out=True,
        cpp=cpp_calls.BITWISE_RIGHT_SHIFT,
        **SHIFTS,
    ),
    Operator(
        "bitwise_not",
        "bitwise",
        one_tensor,
        exact=True,
        **IN_PLACE,
        symbol="~{x}",
        dunders=("invert",),
        out=True,
        aliases=("bitwise_invert", "bitwise_invert_", "Tensor.bitwise_invert", "Tensor.bitwise_invert_"),
    ),
]
