"""Optimizers, over several steps with drawn gradients. The reference is each one's formula, written out in PyTorch.

`torch.optim` would import the compiler in each child, and several of its rules differ from those that Paddle documents.
"""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from strategies.answers.unspecified import is_out_of_scale
from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.references import optimizers as formulas
from strategies.draw.shapes import chance, choice, number, shape
from strategies.model.dtypes import FLOATS
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG, MODE, NUMBER, TENSOR, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn, Operand
from strategies.model.source import Reference, Source, inlined, source

LIMIT = 1.5  # of a clipped gradient
CLIPS = {"value": "ClipGradByValue", "norm": "ClipGradByNorm", "global norm": "ClipGradByGlobalNorm"}


@arguments("x", "x_gradients", y=TENSOR, y_gradients=TENSOR, y_skips=NUMBER, resumes=NUMBER, rank=2)
def parameters_and_gradients(draw: Draw) -> Drawn:
    """`y` is a second parameter, which gets no gradient in the step `y_skips`."""
    steps, x = choice(draw, (1, 2, 2, 3, 3, 4, 8)), shape(draw, max_rank=2)
    args: Drawn = {"x": Operand(x), "x_gradients": Operand((steps, *x))}
    args |= {"resumes": number(draw, 1, steps - 1) if steps > 1 and chance(draw, 35) else None}
    if not chance(draw, 50):
        return args | {"y": None, "y_gradients": None, "y_skips": None, "y_in_a_group": False}
    y, skips = shape(draw, max_rank=2, wide=False), number(draw, 0, steps - 1) if chance(draw, 35) else None
    return args | {"y": Operand(y), "y_gradients": Operand((steps, *y)), "y_skips": skips}


def trained(args: Args) -> list[str]:
    """The names of the parameters. It refuses arguments that do not fit each other."""
    names, steps = ["x", "y"][: 1 + bool(args.y)], args.x_gradients.shape[0]
    gradients = [getattr(args, f"{name}_gradients") for name in names]
    if [each and each.shape for each in gradients] != [(steps, *getattr(args, name).shape) for name in names]:
        raise ValueError("each parameter has one gradient for each step")
    if args.resumes not in (None, *range(1, steps)) or args.y_skips not in (None, *range(steps)):
        raise ValueError("there is no such step")
    return names


def in_paddle(args: Args, options: dict[str, tuple[Any, ...]]) -> Source:
    names, steps = trained(args), args.x_gradients.shape[0]
    parameters = "[dict(params=ps[:1]), dict(params=ps[1:], learning_rate=0.5)]" if is_grouped(args) else "ps"
    rate = "schedule" if args.scheduled else "{learning_rate}"
    given = [f"learning_rate={rate}", f"parameters={parameters}", *keywords(args, options)]
    if getattr(args, "decay", None):
        given.append(f"weight_decay={DECAYS[args.decay]}")
    if args.clip:
        given.append(f"grad_clip=paddle.nn.{CLIPS[args.clip]}({LIMIT})")
    passes = [f"ps[{place}].clone().backward({name}_gradients[step])" for place, name in enumerate(names)]
    if is_a_table(args):
        passes[0] = (
            "paddle.nn.functional.embedding(paddle.arange(len(x)), ps[0], sparse=True).backward(x_gradients[step])"
        )
    if args.y and args.y_skips is not None:
        passes[1] = f"if step != {{y_skips}}:\n    {passes[1]}"
    one_step = "\n".join([*passes, "optimizer.step()", "optimizer.clear_grad(set_to_zero=False)"])
    made = f"optimizer = {calling('{same}', given)}"
    if args.scheduled:
        made = f"schedule = paddle.optimizer.lr.ExponentialDecay({{learning_rate}}, gamma=0.5)\n{made}"
        one_step += "\nschedule.step()"
    lines = [
        "zeros = paddle.nn.initializer.Constant()",
        f"ps = [paddle.create_parameter(p.shape, p.dtype, default_initializer=zeros) for p in [{', '.join(names)}]]",
        *(f"ps[{place}].set_value({name}.numpy())" for place, name in enumerate(names)),
    ]
    if args.resumes is None:
        return source(*lines, made, f"for step in range({steps}):\n{indent(one_step, ' ' * 4)}", "ps")
    part = f"{made}\nif state:\n    optimizer.set_state_dict(state)\nfor step in steps:\n{indent(one_step, ' ' * 4)}"
    # The state's keys are numbered as they are made, so each part starts from the numbers of a new process.
    loop = (
        f"for steps in range({{resumes}}), range({{resumes}}, {steps}):\n    with paddle.utils.unique_name.guard():\n"
    )
    return source(*lines, "state = None", loop + indent(f"{part}\nstate = optimizer.state_dict()", " " * 8), "ps")


def is_a_table(args: Args) -> bool:
    """The gradient of an embedding's table is a set of rows, here of all. Paddle refuses weight decay on that."""
    return bool(getattr(args, "by_rows", False) and args.x.rank == 2 and not getattr(args, "decay", None))


def is_grouped(args: Args) -> bool:
    """A group's own `learning_rate` is a factor of the optimizer's."""
    return bool(args.y and args.y_in_a_group)


def clipped(args: Args, gradients: str) -> str | Source:
    """Each group is clipped alone."""
    if args.clip in ("norm", "global norm"):
        together = args.clip == "global norm" and not is_grouped(args)
        return inlined(formulas.clipped_by_norm, gradients=gradients, limit=LIMIT, together=together)
    return {None: gradients, "value": f"[g.clamp(-{LIMIT}, {LIMIT}) for g in {gradients}]"}[args.clip]


def in_torch(args: Args, formula: Reference) -> Source:
    names, call = trained(args), inlined(formula, p="p", steps="steps")
    return inlined(
        formulas.trained,
        optimizer=call.giving(f"lambda p, steps: {call.result}"),
        parameters=f"[{', '.join(names)}]",
        gradients=clipped(args, f"[{', '.join(f'{name}_gradients' for name in names)}]"),
        rates="[{learning_rate}, {learning_rate} * 0.5]" if is_grouped(args) else "[{learning_rate}] * 2",
    )


def optimizer(
    name: str,
    formula: Reference,
    *,
    decays: bool = True,
    takes_rows: bool = False,
    excused: Mapping[str, str] = {},
    **options: tuple[Any, ...],
) -> Operator:
    """Without `decays` it has no `weight_decay` that is added to the gradient."""
    shared = SHARED | ({"decay": MODE.of(None, None, *DECAYS)} if decays else {})
    shared |= {"by_rows": FLAG} if takes_rows else {}
    return Operator(
        f"optimizer.{name}",
        "optimizer",
        parameters_and_gradients,
        lambda args: in_torch(args, formula),
        lambda args: in_paddle(args, options),
        builds=True,
        options=shared | options,
        required=("learning_rate",),
        excused=excused,
        uses=tuple(f"nn.{each}" for each in CLIPS.values()) if name == "SGD" else (),
        dtypes=FLOATS,
        differentiable=False,
        accumulates=True,
        unspecified=lambda args: is_out_of_scale(args, power=4),
    )


DECAYS = {"number": "0.25", "L2": "paddle.regularizer.L2Decay(0.25)", "L1": "paddle.regularizer.L1Decay(0.25)"}
SHARED: dict[str, tuple[Any, ...]] = {
    "learning_rate": (0.5, 0.125, 0.001),
    **dict.fromkeys(("y", "y_gradients", "y_skips", "resumes"), (None,)),
    "y_in_a_group": FLAG,
    "scheduled": (*[False] * 5, True),
    "clip": MODE.of(None, None, None, *CLIPS),
}
BETAS: dict[str, Any] = {"beta1": (0.9, 0.5, 0.0), "beta2": (0.999, 0.75, 0.875)}
EPSILON, ROUGH_EPSILON = (1e-8, 0.25), (1e-6, 0.25)
FUNCTION = "it is a Python function, and a case is plain data"
IN_FLOAT32: dict[str, Any] = {"multi_precision": FLAG}

OPERATORS = [
    optimizer("SGD", formulas.sgd, takes_rows=True, **IN_FLOAT32),
    optimizer(
        "Momentum",
        formulas.with_momentum,
        takes_rows=True,
        momentum=(0.9, 0.5, 0.0),
        use_nesterov=FLAG,
        rescale_grad=(1.0, 1.0, 0.5),
        use_multi_tensor=FLAG,
        **IN_FLOAT32,
    ),
    optimizer(
        "Adagrad",
        formulas.adagrad,
        takes_rows=True,
        epsilon=ROUGH_EPSILON,
        initial_accumulator_value=(0.0, 0.5),
    ),
    optimizer("Adadelta", formulas.adadelta, epsilon=ROUGH_EPSILON, rho=(0.95, 0.5)),
    optimizer(
        "RMSProp",
        formulas.rmsprop,
        takes_rows=True,
        rho=(0.95, 0.5),
        epsilon=ROUGH_EPSILON,
        momentum=(0.0, 0.5),
        centered=FLAG,
    ),
    optimizer(
        "Adam",
        formulas.adam,
        takes_rows=True,
        lazy_mode=FLAG,
        **BETAS,
        epsilon=EPSILON,
        amsgrad=FLAG,
        use_multi_tensor=FLAG,
        **IN_FLOAT32,
    ),
    optimizer(
        "AdamW",
        formulas.adamw,
        decays=False,
        excused={"lazy_mode": "it only concerns gradients that are a set of rows"}
        | dict.fromkeys(("lr_ratio", "apply_decay_param_fun"), FUNCTION)
        | {"use_lowprecision_moment": "it rounds the moments, in a way that is not documented"},
        **BETAS,
        epsilon=EPSILON,
        weight_decay=(0.01, 0.0, 0.25),
        amsgrad=FLAG,
        **IN_FLOAT32,
    ),
    optimizer("Adamax", formulas.adamax, **BETAS, epsilon=EPSILON),
    optimizer("RAdam", formulas.radam, **BETAS, epsilon=EPSILON),
    optimizer("NAdam", formulas.nadam, **BETAS, epsilon=EPSILON, momentum_decay=(0.004, 0.5)),
    optimizer(
        "Lamb",
        formulas.lamb,
        takes_rows=True,
        decays=False,
        excused={"exclude_from_weight_decay_fn": FUNCTION},
        **BETAS,
        epsilon=ROUGH_EPSILON,
        lamb_weight_decay=(0.01, 0.0, 0.25),
        always_adapt=FLAG,
        **IN_FLOAT32,
    ),
    optimizer(
        "Rprop",
        formulas.rprop,
        decays=False,
        learning_rate_range=((1e-5, 50), (2**-11, 0.5)),
        etas=((0.5, 1.2), (0.25, 2.0)),
        **IN_FLOAT32,
    ),
    optimizer("ASGD", formulas.asgd, batch_num=(1, 2, 3), **IN_FLOAT32),
]
