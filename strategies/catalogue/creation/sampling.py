"""Random operators. Their results are held to a shape, a dtype and a range, and never to the reference's values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from strategies.answers.unspecified import ANY_VALUE, is_complex, is_immoderate, is_out_of_scale, operands_of
from strategies.catalogue.creation.filling import PINNED, PLACEMENT, like_x, of_shape
from strategies.catalogue.manipulation.shape import of_rank
from strategies.catalogue.math.sorting import lanes
from strategies.draw.domains import positive, probability
from strategies.draw.shapes import axes, chance, choice, number, shape
from strategies.model.case import Tensor
from strategies.model.dtypes import FLOATS
from strategies.model.operator import Operator, Spelling
from strategies.model.parameter_types import AXIS, DATA_FORMAT, FLAG, INDEX, LENGTH, NUMBER_OR_TENSOR, SHAPE, Args
from strategies.model.parameters import Arguments, Draw, arguments
from strategies.model.placeholders import Drawn, Index, Operand, members
from strategies.model.results import Bounds

TAIL = 40  # standard deviations, or multiples of a mean, that no honest generator will ever reach


@arguments(shape=SHAPE, has_operands=False)
def only_a_shape(draw: Draw) -> Drawn:
    return {"shape": shape(draw)}


@arguments(shape=SHAPE, mean=NUMBER_OR_TENSOR, std=NUMBER_OR_TENSOR, has_operands=False)
def shape_or_moments(draw: Draw) -> Drawn:
    sizes, tensors = shape(draw), choice(draw, ((), (), ("mean",), ("std",), ("mean", "std")))
    return {"shape": None if tensors else sizes} | dict.fromkeys(tensors, Operand(sizes))


@arguments("n", n=LENGTH, has_operands=False)
def a_count(draw: Draw) -> Drawn:
    return {"n": shape(draw, 1, 1)[0]}


@arguments("count", "prob", count=INDEX)
def trials(draw: Draw) -> Drawn:
    full = shape(draw)
    return {"count": Index(full, choice(draw, (3, 50, 1000))), "prob": Operand(full)}


@arguments("x")
def category_weights(draw: Draw) -> Drawn:
    categories, replacement = number(draw, 1, 5), chance(draw, 50)
    x = (*shape(draw, 0, 1), categories)
    return {
        "x": Operand(x),
        "num_samples": number(draw, 1, categories + (2 if replacement else 0)),
        "replacement": replacement,
    }


@arguments("x", axis=AXIS, breaks=("mode",))
def to_drop(draw: Draw) -> Drawn:
    x = shape(draw)
    along = axes(draw, len(x), number(draw, 1, len(x))) if x and chance(draw, 30) else None
    return {"x": Operand(x), "axis": along, "inplace": not along and chance(draw, 20)}


def sampling(
    name: str, strategy: Arguments, torch: Spelling, bounds: Callable[[Args], Bounds | None], **traits: Any
) -> Operator:
    return Operator(name, "random", strategy, torch, random=bounds, **{"method": False, "only_moves": True, **traits})


def from_shape(name: str, torch: str, bounds: Callable[[Args], Bounds], **traits: Any) -> Operator:
    options = {"dtype": (None, *FLOATS), **PLACEMENT} | traits.pop("options", {})
    return sampling(name, of_shape(), torch, bounds, options=options, **traits)


def like(name: str, bounds: Callable[[Args], Bounds]) -> Operator:
    options = {"dtype": (None, None, *FLOATS), **PLACEMENT}
    return sampling(name, like_x(), "{same}({x}, dtype={dtype})", bounds, options=options, **OVERWRITES)


def refilling(
    name: str, given: str, bounds: Callable[[Args], Bounds], floats_only: bool = False, **traits: Any
) -> Operator:
    """Where PyTorch has it for `floats_only`, zeros stand in for other dtypes, so that Paddle's are still judged."""

    def torch(args: Args) -> str:
        return (
            "torch.zeros_like({x})" if floats_only and args.x.dtype not in FLOATS else f"{{x}}.clone().{name}({given})"
        )

    return sampling(f"Tensor.{name}", like_x(), torch, bounds, **traits)


def dropout(name: str, strategy: Arguments, bounds: Callable[[Args], Bounds | None], **traits: Any) -> Operator:
    """What is not random in it is the identity, or a scaling."""

    def torch(args: Args) -> str:
        scales = {"upscale_in_train": False, "downscale_in_infer": not args.training}[
            getattr(args, "mode", "upscale_in_train")
        ]
        if args.training and args.p == 1:
            return "torch.zeros_like({x})"
        return "({x} * (1 - {p})).to(x.dtype)" if scales and args.p else "{x}.clone()"

    def is_open(args: Args) -> bool:
        """Paddle refuses a negative axis on purpose."""
        return any(each < 0 for each in members(getattr(args, "axis", None) or ())) or (is_out_of_scale(args))

    options = {"p": (0.5, 0.0, 0.25, 1.0), "training": (True, False)} | traits.pop("options", {})
    return sampling(
        f"nn.functional.{name}",
        strategy,
        torch,
        bounds,
        options=options,
        unspecified=is_open,
        sharing="either",  # where nothing is dropped
        **traits,
    )


def dropout_on_a_copy(name: str) -> Spelling:
    mode = ", mode={mode}" if name == "dropout" else ""
    call = f"paddle.nn.functional.{name}({{x}}.clone(), p={{p}}, training={{training}}, inplace=True{mode})"
    return lambda args: call if args.inplace else "{call}"


def between(one: Any, other: Any) -> Bounds:
    return np.minimum(one, other), np.maximum(one, other)


def values(args: Args, name: str = "x") -> Any:
    return getattr(args, name).values.real.astype(float)


def unit(_: Args) -> Bounds:
    return 0, 1


def moments(args: Args) -> list[Any]:
    given = getattr(args, "mean", 0), getattr(args, "std", 1)
    return [each.values.real.astype(float) if isinstance(each, Tensor) else each for each in given]


def bell(args: Args) -> Bounds:
    mean, deviation = moments(args)
    return mean - TAIL * deviation, mean + TAIL * deviation


def log_bell(args: Args) -> Bounds:
    mean, deviation = moments(args)
    return np.exp(mean - deviation * TAIL / 4), np.exp(mean + deviation * TAIL / 4)


def normal(name: str, then: str, bounds: Callable[[Args], Bounds], **traits: Any) -> Operator:
    return sampling(
        name,
        shape_or_moments,
        lambda args: f"torch.normal({{mean}}, {{std}}{'' if operands_of(args) else ', {shape}'}){then}",
        bounds,
        options=traits.pop("options") | {"shape": (None,)},
        required=("shape",),
        domains={"std": positive},
        constants=("mean", "std"),
        unspecified=lambda args: is_complex(args) or is_immoderate(args),
        **traits,
    )


def around_x(args: Args) -> Bounds:
    """Of a distribution whose mean and variance are both x."""
    reach = TAIL * (np.sqrt(values(args)) + 1)
    return np.maximum(values(args) - reach, 0), values(args) + reach


def integers(args: Args) -> Bounds:
    return (0, args.low - 1) if args.high is None else (args.low, args.high - 1)


def limits(args: Args) -> str:
    return "{low}" if args.high is None else "{low}, {high}"


def kept_or_zero(args: Args) -> Bounds | None:
    if not (args.training and args.p):
        return None
    scale = 0 if args.p == 1 else 1 if getattr(args, "mode", "") == "downscale_in_infer" else 1 / (1 - args.p)
    return between(0, values(args) * scale)


def any_if_training(args: Args) -> Bounds | None:
    return ANY_VALUE if args.training and args.p else None


def leaks(args: Args) -> Bounds | None:
    slopes = (np.where(values(args) < 0, slope, 1) for slope in (args.lower, args.upper))
    return between(*(values(args) * slope for slope in slopes)) if args.training else None


def chances(args: Args) -> Bounds:
    chance = values(args) if args.p is None else args.p
    return np.floor(chance), np.ceil(chance)


OVERWRITES: dict[str, Any] = {"constants": ("x",), "converts_input": False}
NORMAL = {"mean": (0.0, -300.0), "std": (1.0, 0.25)}
LOG_NORMAL = {"mean": (1.0, -2.0), "std": (2.0, 0.25)}
INTEGERS = {"low": (0, 1, 5), "high": (None, 6, 100)}
SEED = {"seed": (0, 7)}

OPERATORS = [
    from_shape("rand", "{same}({shape}, dtype={dtype})", unit, excused=PINNED, out=True),
    from_shape("randn", "{same}({shape}, dtype={dtype})", bell, excused=PINNED, out=True),
    from_shape("standard_normal", "torch.randn({shape}, dtype={dtype})", bell, out=True),
    from_shape(
        "uniform",
        "torch.empty({shape}, dtype={dtype}).uniform_({min}, {max})",
        lambda args: (args.min, args.max),
        options={"min": (0, -5.0), "max": (1.0, 0.5), **SEED},
        required=("min",),
        out=True,
    ),
    like("rand_like", unit),
    like("randn_like", bell),
    normal("normal", "", bell, options=NORMAL, out=True),
    normal("log_normal", ".exp()", log_bell, options=LOG_NORMAL),
    sampling(
        "randint",
        only_a_shape,
        lambda args: f"torch.randint({limits(args)}, {{shape}}, dtype={{dtype}})",
        integers,
        options={**INTEGERS, "shape": ((1,),), "dtype": (None, "int64", "int32")},
    ),
    sampling(
        "randint_like",
        like_x(),
        lambda args: f"torch.randint_like({{x}}, {limits(args)}, dtype={{dtype}})",
        integers,
        options={**INTEGERS, "dtype": (None, None, "int64", "int32", "float32", "float64", "float16")},
        **OVERWRITES,
    ),
    sampling(
        "randperm",
        a_count,
        "{same}({n}, dtype={dtype})",
        lambda args: (0, args.n - 1),
        options={"dtype": ("int64", "int32", "float32", "float64"), **PLACEMENT},
        excused=PINNED,
        out=True,
    ),
    sampling(
        "bernoulli",
        like_x(),
        lambda args: "{same}({x})" if args.p is None else "{same}(torch.full_like({x}, {p}))",
        chances,
        options={"p": (None, None, 0.5, 1.0, 0.0)},
        domains={"x": probability},
    ),
    sampling(
        "poisson",
        like_x(),
        "{same}({x})",
        around_x,
        domains={"x": positive},
        unspecified=is_out_of_scale,
        only_moves=False,
    ),
    sampling(
        "standard_gamma",
        like_x(),
        "torch._standard_gamma({x})",
        around_x,
        domains={"x": positive},
        unspecified=is_out_of_scale,
        only_moves=False,
    ),
    sampling(
        "binomial",
        trials,
        "{same}({count}.to({prob}), {prob}).long()",
        lambda args: (
            values(args, "count") * np.floor(values(args, "prob")),
            values(args, "count") * np.ceil(values(args, "prob")),
        ),
        domains={"prob": probability},
        constants=("prob",),
    ),
    sampling(
        "multinomial",
        category_weights,
        "{same}({x}, {num_samples}, {replacement})",
        lambda args: (0, args.x.shape[-1] - 1),
        options={"num_samples": (1,), "replacement": FLAG},
        domains={"x": positive},
        method=True,
        unspecified=is_out_of_scale,
        out=True,
    ),
    refilling(
        "uniform_",
        "{min}, {max}",
        lambda args: (args.min, args.max),
        options={"min": (0, -5.0), "max": (1.0, 0.5), **SEED},
        required=("min",),
    ),
    refilling("normal_", "{mean}, {std}", bell, options=NORMAL, aliases=("normal_",)),
    refilling(
        "log_normal_",
        "{mean}, {std}",
        log_bell,
        floats_only=True,
        options=LOG_NORMAL,
        unspecified=is_complex,
        aliases=("log_normal_",),
    ),
    refilling(
        "random_",
        "{from_}, {to}",
        lambda args: (args.from_, args.to - 1),
        options={"from_": (0, 1), "to": (2, 9)},
        required=("to",),
        excused={"generator": "Paddle documents it as not implemented"},
    ),
    refilling("exponential_", "{lam}", lambda args: (0, TAIL / args.lam), options={"lam": (1.0, 0.25, 8.0)}),
    refilling("bernoulli_", "{p}", chances, options={"p": (0.5, 0.0, 1.0)}, aliases=("bernoulli_",)),
    refilling(
        "cauchy_",
        "{loc}, {scale}",
        lambda _: ANY_VALUE,
        floats_only=True,
        options={"loc": (0, 2.5), "scale": (1, 0.5)},
        aliases=("cauchy_",),
    ),
    refilling(
        "geometric_",
        "{probs}",
        lambda args: (1, TAIL / args.probs),
        options={"probs": (0.5, 0.125)},
        required=("probs",),
        aliases=("geometric_",),
    ),
    dropout(
        "dropout",
        to_drop,
        kept_or_zero,
        paddle=dropout_on_a_copy("dropout"),
        options={"axis": (None,), "inplace": FLAG, "mode": ("upscale_in_train", "downscale_in_infer")},
    ),
    dropout("dropout1d", of_rank(2, 3), kept_or_zero, paddle=dropout_on_a_copy("dropout1d"), options={"inplace": FLAG}),
    dropout("dropout2d", of_rank(4, 4), kept_or_zero, options={"data_format": DATA_FORMAT.of("NCHW", "NHWC")}),
    dropout("dropout3d", of_rank(5, 5), kept_or_zero, options={"data_format": DATA_FORMAT.of("NCDHW", "NDHWC")}),
    dropout("alpha_dropout", like_x(), any_if_training),
    dropout("feature_alpha_dropout", of_rank(2), any_if_training),
    sampling(
        "nn.functional.rrelu",
        like_x(),
        "{same}({x}, {lower}, {upper}, {training})",
        leaks,
        options={"lower": (0.125, 0.0), "upper": (0.3333333333333333, 0.75), "training": (True, False)},
        only_moves=False,
    ),
    sampling(
        "nn.functional.gumbel_softmax",
        lanes,
        "{same}({x}, {temperature}, {hard}, dim={axis})",
        unit,
        options={"temperature": (1.0, 0.25), "hard": FLAG, "axis": (-1,)},
        unspecified=is_out_of_scale,
    ),
]
