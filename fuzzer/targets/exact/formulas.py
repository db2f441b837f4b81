"""The definition of each function on one real number, or on two. None subtracts terms that are nearly equal."""

from collections.abc import Callable

from strategies.model.parameter_types import Args

ALIKE = "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh exp expm1 log log10 log1p sqrt erf erfinv digamma"
LOG_GAMMA = "mp.re(mp.loggamma(x))"
SIGMOID, SOFTPLUS = "1 / (1 + mp.exp(-x))", "mp.log1p(mp.exp(x))"


def _gelu(args: Args) -> str:
    if args.approximate in (True, "tanh"):
        return "x / (1 + mp.exp(-2 * mp.sqrt(2 / mp.pi) * (x + mp.mpf('0.044715') * x**3)))"
    return "x * mp.ncdf(max(x, -100))"  # below that it is 0 in every dtype


def _logit(args: Args) -> str:
    inside = "x" if args.eps is None else "min(max(x, mp.mpf({eps})), 1 - mp.mpf({eps}))"
    return f"mp.log({inside}) - mp.log1p(-{inside})"


OF_ONE: dict[str, str | Callable[[Args], str]] = {
    **{name: f"mp.{name}(x)" for name in ALIKE.split()},
    **dict.fromkeys(("lgamma", "gammaln"), LOG_GAMMA),
    **{f"i{order}": f"mp.besseli({order}, x)" for order in (0, 1)},
    **{f"i{order}e": f"mp.besseli({order}, x) * mp.exp(-abs(x))" for order in (0, 1)},
    "log2": "mp.log(x, 2)",
    "reciprocal": "1 / x",
    "rsqrt": "1 / mp.sqrt(x)",
    "square": "x * x",
    "sinc": "mp.sincpi(x)",
    "deg2rad": "mp.radians(x)",
    "rad2deg": "mp.degrees(x)",
    "logit": _logit,
    "stanh": "{scale_b} * mp.tanh({scale_a} * x)",
    "nn.functional.sigmoid": SIGMOID,
    "nn.functional.log_sigmoid": "-mp.log1p(mp.exp(-x))",
    **dict.fromkeys(("nn.functional.silu", "nn.functional.swish"), f"x * {SIGMOID}"),
    "nn.functional.mish": f"x * mp.tanh({SOFTPLUS})",
    "nn.functional.softplus": "x if {beta} * x > {threshold} else mp.log1p(mp.exp({beta} * x)) / {beta}",
    "nn.functional.softsign": "x / (1 + abs(x))",
    "nn.functional.tanhshrink": "x**3 / 3 if abs(x) < 1e-15 else x - mp.tanh(x)",
    "nn.functional.gelu": _gelu,
    "nn.functional.elu": "x if x > 0 else {alpha} * mp.expm1(x)",
    "nn.functional.celu": "x if x > 0 else {alpha} * mp.expm1(x / {alpha})",
    "nn.functional.selu": "{scale} * (x if x > 0 else {alpha} * mp.expm1(x))",
}
OF_TWO: dict[str, str | Callable[[Args], str]] = {
    "atan2": "mp.atan2(x, y)",
    "hypot": "mp.hypot(x, y)",
    "pow": "mp.power(x, y)",
    "logaddexp": "max(x, y) + mp.log1p(mp.exp(-abs(x - y)))",
}
