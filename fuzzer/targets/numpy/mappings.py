"""The catalogue's operators in NumPy, by name. SciPy has the special functions.

Each mapping gives the dtype that PyTorch's does, so that a finding is about the subject and not about a convention.
"""

from collections.abc import Callable

import numpy as np

from fuzzer.targets.numpy.promotion import common_dtype, inexact
from strategies.model.case import Tensor
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.operator import Spelling
from strategies.model.parameter_types import Args
from strategies.model.source import Source, source

Formula = str | Callable[[Args], str]
DtypeRule = Callable[[str], str]


def same(dtype: str) -> str:
    return dtype


def boolean(_: str) -> str:
    return "bool"


def real(dtype: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def widened_integers(dtype: str) -> str:
    return dtype if dtype in INEXACT else "int64"


def counting_bools(dtype: str) -> str:
    return "int64" if dtype == "bool" else dtype


def computed(formula: Formula, within: DtypeRule = same, giving: DtypeRule = same) -> Callable[[Args], Source]:
    """The operands become the dtype that `within` makes of their common one, and `giving` makes the result's of that.

    A `dtype` argument takes the place of `within`.
    """

    def spelling(args: Args) -> Source:
        operands = {name: value for name, value in vars(args).items() if isinstance(value, Tensor)}
        dtype = getattr(args, "dtype", None) or within(common_dtype(list(operands.values())))
        written = formula if isinstance(formula, str) else formula(args)
        call = source(f"np.asarray({written}, {giving(dtype)!r})")
        for name, tensor in operands.items():
            if tensor.layout == "scalar" or tensor.dtype != dtype:
                call = call.passing(name, f"np.asarray({{{name}}}).astype({dtype!r})")
        return call.after("from scipy import special") if "special." in written else call

    return spelling


def in_floats(formula: Formula, giving: DtypeRule = same) -> Callable[[Args], Source]:
    return computed(formula, inexact, giving)


def wide(name: str) -> str:
    """An operand in double precision, for a formula whose steps would overflow or cancel in its own dtype."""
    return f"{{{name}}}.astype(np.result_type({{{name}}}, float))"


# Elementwise


def rounding(function: str) -> Spelling:
    return computed(lambda args: f"{function}({{x}})" if args.x.dtype in INEXACT else "{x}")


def scale(args: Args) -> str:
    factor, bias = ("{scale}", "{bias}") if args.x.dtype in INEXACT else (int(args.scale), int(args.bias))
    return f"{{x}} * {factor} + {bias}" if args.bias_after_scale else f"({{x}} + {bias}) * {factor}"


def logit(args: Args) -> str:
    return "special.logit({x})" if args.eps is None else "special.logit(np.clip({x}, {eps}, 1 - {eps}))"


def clip(args: Args) -> str | Source:
    if args.min is None and args.max is None:
        return "{x}"
    has_fractions = isinstance(args.min, float) or isinstance(args.max, float)
    return computed("np.clip({x}, {min}, {max})", inexact if has_fractions else counting_bools)(args)


def angle(args: Args) -> str:
    """Of a real number, only a negative one has the angle pi. NumPy's -0.0 has it too."""
    return "np.angle({x})" if args.x.dtype in COMPLEX else "np.angle({x} + 0.0)"


def sign(args: Args) -> str:
    return "{x}" if args.x.dtype == "bool" else "np.sign({x})"


RENAMED = {f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")}
ALIKE = ("cos", "cosh", "sin", "sinh", "tan", "tanh", "exp", "expm1", "log", "log10", "log2", "sqrt")
SPECIAL = ("digamma", "erf", "erfinv", "i0", "i0e", "i1", "i1e")
# SciPy overflows at the subnormal numbers, and gives -inf at -inf.
LOG_GAMMA = "np.select([abs({x}) < 1e-300, np.isinf({x})], [-np.log(abs({x})), np.inf], special.gammaln({x}))"
PREDICATES = ("isfinite", "isinf", "isnan", "isneginf", "isposinf", "isreal", "signbit", "logical_not")
CASTS = {"bool": "bool", "byte": "uint8", "char": "int8", "short": "int16", "int": "int32", "long": "int64"}
CASTS |= {"half": "float16", "float": "float32", "double": "float64", "cfloat": "complex64", "cdouble": "complex128"}

ELEMENTWISE: dict[str, Spelling] = {
    **{name: in_floats("{same}({x})") for name in (*ALIKE, "deg2rad", "rad2deg")},
    **{name: in_floats(f"np.{theirs}({{x}})") for name, theirs in RENAMED.items()},
    **{name: in_floats(f"special.{name}({{x}})") for name in SPECIAL},
    **dict.fromkeys(PREDICATES, "{same}({x})"),
    **{name: rounding(f"np.{name}") for name in ("ceil", "floor", "trunc")},
    **{f"Tensor.{name}": f"{{x}}.astype({dtype!r})" for name, dtype in CASTS.items()},
    **dict.fromkeys(("gammaln", "lgamma"), in_floats(LOG_GAMMA)),
    **dict.fromkeys(("log1p", "sinc"), in_floats(f"{{same}}({wide('x')})")),
    "multigammaln": in_floats("special.multigammaln({x}, {p})"),
    "polygamma": in_floats("special.polygamma({n}, {x})"),
    "logit": in_floats(logit),
    "reciprocal": in_floats("1 / {x}"),
    "rsqrt": in_floats("1 / np.sqrt({x})"),
    "stanh": in_floats("{scale_b} * np.tanh({scale_a} * {x})"),
    "angle": in_floats(angle, real),
    "square": computed("np.square({x})", counting_bools),
    "frac": computed("{x} - np.trunc({x})"),
    "round": computed("np.round({x}, {decimals})"),
    "sign": computed(sign),
    "sgn": computed(sign),
    "abs": "np.abs({x})",
    "neg": "np.negative({x})",
    "positive": "np.positive({x})",
    "conj": computed("np.conj({x})"),
    "real": "np.real({x})",
    "imag": "np.imag({x})",
    "frexp": source("mantissa, exponent = np.frexp({x})", "mantissa, exponent.astype({x}.dtype)"),
    "increment": "{x} + np.asarray({value}).astype({x}.dtype)",
    "scale": computed(scale),
    "clip": clip,
    "nan_to_num": "np.nan_to_num({x}, nan={nan}, posinf={posinf}, neginf={neginf})",
    "cast": "{x}.astype({dtype})",
    "Tensor.type_as": "{x}.astype({other}.dtype)",
}

# Binary, bitwise and comparisons


def with_alpha(function: str) -> Spelling:
    return computed(lambda args: f"{function}({{x}}, {{y}}{'' if args.alpha == 1 else ' * {alpha}'})")


def divide(args: Args) -> Source:
    rounded = {"floor": "np.floor_divide({x}, {y})", "trunc": "np.trunc({x} / {y})"}
    if args.rounding_mode == "trunc" and common_dtype([args.x, args.y]) not in INEXACT:
        return computed("({x} - np.fmod({x}, {y})) // {y}")(args)
    return computed(rounded[args.rounding_mode])(args) if args.rounding_mode else in_floats("{x} / {y}")(args)


def copysign(args: Args) -> str:
    """Paddle documents a result of x's dtype, for integers too."""
    if args.x.dtype in INEXACT:
        return "np.copysign({x}, {y})"
    return "np.where(np.signbit({y}), np.subtract(0, np.abs({x})), np.abs({x})).astype({x}.dtype)"


def right_shift(args: Args) -> str:
    """A logical shift is an arithmetic one of the same bits without a sign."""
    if args.is_arithmetic:
        return "np.right_shift({x}, {y})"
    return "np.right_shift({x}.astype(f'u{{{x}.itemsize}}'), {y}.astype(f'u{{{x}.itemsize}}')).astype({x}.dtype)"


def complex_of(dtype: str) -> str:
    return "complex128" if dtype == "float64" else "complex64"


OF_TWO = ("multiply", "floor_divide", "remainder", "maximum", "minimum", "fmax", "fmin", "gcd", "lcm", "heaviside")
COMPARISONS = {"equal": "==", "not_equal": "!=", "less_than": "<", "less_equal": "<=", "greater_than": ">"}
COMPARISONS |= {"greater_equal": ">="}

BINARY: dict[str, Spelling] = {
    **{name: computed("{same}({x}, {y})") for name in (*OF_TWO, "bitwise_and", "bitwise_or", "bitwise_xor")},
    **{name: in_floats("{same}({x}, {y})") for name in ("true_divide", "nextafter", "logaddexp", "hypot")},
    **{name: in_floats(f"special.{name}({{x}}, {{y}})") for name in ("gammainc", "gammaincc")},
    **{name: computed(f"{{x}} {symbol} {{y}}", giving=boolean) for name, symbol in COMPARISONS.items()},
    **{f"logical_{name}": "{same}({x}, {y})" for name in ("and", "or", "xor")},
    "add": with_alpha("np.add"),
    "subtract": with_alpha("np.subtract"),
    "divide": divide,
    "pow": computed("np.power({x}, {y})"),
    "atan2": in_floats("np.arctan2({x}, {y})"),
    "ldexp": in_floats("{x} * np.exp2({y})"),
    "copysign": copysign,
    "lerp": in_floats(f"{{x}} + {{weight}} * ({wide('y')} - {{x}})"),
    "complex": in_floats("np.vectorize(complex, otypes=[complex])({x}, {y})", complex_of),
    "polar": in_floats("{x} * np.exp(1j * {y})", complex_of),
    "bitwise_left_shift": computed("np.left_shift({x}, {y})"),
    "bitwise_right_shift": computed(right_shift),
    "bitwise_not": "np.invert({x})",
    **dict.fromkeys(("isclose", "allclose"), "{same}({x}, {y}, {rtol}, {atol}, {equal_nan})"),
    "equal_all": "np.array_equal({x}, {y})",
    "isin": "np.isin({x}, {test_x}, invert={invert})",
}

# Reductions


def axes(args: Args) -> str:
    """In Paddle `[]` means every axis, and a 0-d tensor takes the axes 0 and -1."""
    if args.axis in (None, ()) or (not args.x.rank and args.axis in (0, -1, (0,), (-1,))):
        return "None"
    return repr(args.axis)


def over_axes(function: str, of: str = "{x}") -> Callable[[Args], str]:
    return lambda args: f"{function}({of}, {axes(args)}, keepdims={{keepdim}})"


def logsumexp(args: Args) -> str:
    """SciPy gives a 0-d input an axis."""
    return over_axes("special.logsumexp")(args) + ("" if args.x.rank else ".reshape([])")


def spread(function: str) -> Spelling:
    def formula(args: Args) -> str:
        correction = getattr(args, "correction", 1)
        ddof = correction if correction != 1 else 1 if args.unbiased else 0
        return f"{function}({{x}}, {axes(args)}, keepdims={{keepdim}}, ddof={ddof})"

    return in_floats(formula, real)


def arg_extreme(args: Args) -> str:
    return f"{{same}}({{x}}, {axes(args)}, keepdims={{keepdim}}).astype({{dtype}})"


def median(skips_nan: bool) -> Spelling:
    """`mode="min"` gives the lower of the two middle values, and along one axis a place of that value too."""
    quantile = "np.nanquantile" if skips_nan else "np.quantile"

    def spelling(args: Args) -> Source:
        def middle(method: str, keepdims: str = "{keepdim}") -> str:
            return f"{quantile}({{x}}, 0.5, {axes(args)}, method={method!r}, keepdims={keepdims})"

        if {"avg": True, "min": False}[args.mode]:
            dtype = "float64" if args.x.dtype == "float64" else "float32"
            both = f"low, high = np.float64({middle('lower')}), np.float64({middle('higher')})"
            return source(both, f"np.where(low == high, low, low / 2 + high / 2).astype({dtype!r})")
        if not isinstance(args.axis, int):
            return source(f"{middle('lower')}.astype({{x}}.dtype)")
        places = f"np.argmax(({{x}} == low) | (({{x}} != {{x}}) & (low != low)), {axes(args)}, keepdims={{keepdim}})"
        return source(f"low = {middle('lower', 'True')}", f"{middle('lower')}.astype({{x}}.dtype), {places}")

    return spelling


def reduce_as(args: Args) -> str:
    leading = args.x.rank - args.target.rank
    np.broadcast_to(np.empty(args.target.shape, bool), args.x.shape)  # raises unless the target's shape fits
    summed = (*range(leading), *(leading + axis for axis, size in enumerate(args.target.shape) if size == 1))
    dtype = "int64" if args.x.dtype in ("bool", "int32") else args.x.dtype
    return f"np.sum({{x}}, {summed}, {dtype!r}).reshape({{target}}.shape)"


REDUCTIONS: dict[str, Spelling] = {
    **{name: computed(over_axes("{same}"), widened_integers) for name in ("sum", "prod")},
    "mean": computed(over_axes("{same}")),  # Paddle documents a result of x's dtype, for integers too
    "nanmean": in_floats(over_axes("{same}")),
    **{name: over_axes("{same}") for name in ("max", "min", "amax", "amin", "all", "any")},
    "nansum": computed(over_axes("np.sum", of="np.where(x != x, 0, {x})"), widened_integers),
    "logsumexp": in_floats(logsumexp),
    "var": spread("np.var"),
    "std": spread("np.std"),
    "count_nonzero": over_axes("np.sum", of="{x} != 0"),
    "argmax": arg_extreme,
    "argmin": arg_extreme,
    "median": median(skips_nan=False),
    "nanmedian": median(skips_nan=True),
    "trace": computed("np.trace({x}, {offset}, {axis1}, {axis2})", widened_integers),
    "reduce_as": reduce_as,
}

MAPPINGS = ELEMENTWISE | BINARY | REDUCTIONS
