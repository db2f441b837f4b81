"""Schedules of the learning rate. The reference is each one's formula, as a function of the epochs `t`."""

from collections.abc import Mapping
from typing import Any

from strategies.catalogue.layers.building import calling, keywords
from strategies.catalogue.references.schedules import cyclic, one_cycle, polynomial, reduce_on_plateau, warm_restarts
from strategies.catalogue.training.optimizers import FUNCTION
from strategies.draw.shapes import chance, number
from strategies.model.operator import Operator
from strategies.model.parameter_types import FLAG, NUMBER, Args
from strategies.model.parameters import Draw, arguments
from strategies.model.placeholders import Drawn
from strategies.model.source import Reference, Source, inlined, source

MOST_EPOCHS = 12
VERBOSE = {"verbose": "it only prints each rate"}


@arguments("epochs", epochs=NUMBER, resumes=NUMBER, has_operands=False)
def epochs(draw: Draw) -> Drawn:
    count = number(draw, 1, MOST_EPOCHS)
    return {"epochs": count, "resumes": number(draw, 0, count - 1) if chance(draw, 35) else None}


def in_paddle(args: Args, constructor: str, given_to_a_step: str) -> Source:
    """A run that is resumed goes on in a new schedule, from the old one's `state_dict`."""
    resuming = f"if epoch == {{resumes}}:\n        state, schedule = schedule.state_dict(), {constructor}"
    body = [f"{resuming}\n        schedule.set_state_dict(state)"] if args.resumes is not None else []
    body += ("rates.append(schedule())", f"schedule.step({given_to_a_step})")
    loop = "\n    ".join(["for epoch in range({epochs}):", *body])
    return source(f"rates, schedule = [], {constructor}", loop, "paddle.to_tensor(rates, 'float64')")


def schedule(
    name: str,
    formula: str | Reference,
    required: Mapping[str, tuple[Any, ...]],
    *,
    always: str = "",
    excused: Mapping[str, str] = {},
    **options: tuple[Any, ...],
) -> Operator:
    options |= {"last_epoch": (-1, -1, -1, 0, 2)}

    def paddle(args: Args) -> Source:
        given = [f"{key}={{{key}}}" for key in required] + ([always] if always else [])
        next_epoch = "epoch + {last_epoch} + 2" if args.by_epoch else ""
        return in_paddle(args, calling("{same}", given, keywords(args, options)), next_epoch)

    def numpy(_: Args) -> Source:
        rates = source(formula) if isinstance(formula, str) else inlined(formula, t="t")
        return rates.after("t = np.arange({epochs}) + {last_epoch} + 1.0")

    return Operator(
        f"optimizer.lr.{name}",
        "schedule",
        epochs,
        paddle=paddle,
        numpy=numpy,
        builds=True,
        options={**required, **options, "resumes": (None,), "by_epoch": FLAG},
        required=tuple(required),
        excused={**VERBOSE, **excused},
    )


RATE = {"learning_rate": (0.5, 0.1)}
GAMMAS, PERIODS, LOWEST = (0.1, 0.5, 0.9), (1, 2, 3, 5), (0, 0.0625)
WARMUP = "np.where(t < {warmup_steps}, {start_lr} + ({end_lr} - {start_lr}) * t / {warmup_steps}, {learning_rate})"
COSINE = "{eta_min} + ({learning_rate} - {eta_min}) * (1 + np.cos(np.pi * t / {T_max})) / 2"

LOSSES = (5, 4, 4, 4.5, 3.9, 4, 6, 2, 2, 2, 2, 7)  # one for each epoch: gains, plateaus and losses
ON_A_PLATEAU: dict[str, tuple[Any, ...]] = {
    **{"mode": ("min", "max"), "factor": GAMMAS, "patience": (10, 0, 1, 2), "cooldown": (0, 1, 2)},
    **{"threshold": (1e-4, 0.3), "threshold_mode": ("rel", "abs"), "min_lr": LOWEST, "epsilon": (1e-8, 0.125)},
}


def on_a_plateau(args: Args) -> Source:
    constructor = calling("{same}", ["learning_rate={learning_rate}"], keywords(args, ON_A_PLATEAU))
    return in_paddle(args, constructor, f"{LOSSES}[epoch]")


OPERATORS = [
    Operator(
        "optimizer.lr.ReduceOnPlateau",
        "schedule",
        epochs,
        paddle=on_a_plateau,
        numpy=lambda _: inlined(reduce_on_plateau, losses=f"{list(LOSSES)}[: {{epochs}}]"),
        builds=True,
        options=RATE | ON_A_PLATEAU | {"resumes": (None,)},
        excused=VERBOSE,
    ),
    schedule(
        "NoamDecay",
        "{learning_rate} * {d_model} ** -0.5 * np.minimum(np.maximum(t, 1) ** -0.5, t * {warmup_steps} ** -1.5)",
        {"d_model": (1, 4, 512), "warmup_steps": PERIODS},
        learning_rate=(1.0, 0.5),
    ),
    schedule(
        "PiecewiseDecay",
        "np.select([t < each for each in {boundaries}], {values}[:-1], {values}[-1])",
        {"boundaries": ((1, 2), (0, 2), (2, 5)), "values": ((0.5, 0.25, 0.125), (0.1, 0.3, 0.2))},
    ),
    schedule("NaturalExpDecay", "{learning_rate} * np.exp(-{gamma} * t)", RATE | {"gamma": GAMMAS}),
    schedule("InverseTimeDecay", "{learning_rate} / (1 + {gamma} * t)", RATE | {"gamma": GAMMAS}),
    schedule("ExponentialDecay", "{learning_rate} * {gamma} ** t", RATE | {"gamma": GAMMAS}),
    schedule(
        "StepDecay", "{learning_rate} * {gamma} ** (t // {step_size})", RATE | {"step_size": PERIODS}, gamma=GAMMAS
    ),
    schedule(
        "MultiStepDecay",
        "{learning_rate} * {gamma} ** np.searchsorted({milestones}, t, 'right')",
        RATE | {"milestones": ((1,), (0, 2), (2, 3, 7))},
        gamma=GAMMAS,
    ),
    schedule(
        "PolynomialDecay",
        polynomial,
        RATE | {"decay_steps": PERIODS},
        end_lr=(1e-4, 0.0625),
        power=(1.0, 2.0),
        cycle=FLAG,
    ),
    schedule("LinearWarmup", WARMUP, RATE | {"warmup_steps": PERIODS, "start_lr": (0.0, 0.125), "end_lr": (0.5, 0.25)}),
    schedule("LambdaDecay", "{learning_rate} / (1 + t)", RATE, always="lr_lambda=lambda epoch: 1 / (1 + epoch)"),
    schedule(
        "MultiplicativeDecay", "{learning_rate} / (1 + t)", RATE, always="lr_lambda=lambda epoch: epoch / (1 + epoch)"
    ),
    schedule("CosineAnnealingDecay", COSINE, RATE | {"T_max": PERIODS}, eta_min=LOWEST),
    schedule("CosineAnnealingWarmRestarts", warm_restarts, RATE | {"T_0": PERIODS}, T_mult=(1, 2, 3), eta_min=LOWEST),
    schedule(
        "LinearLR",
        "{learning_rate} * np.interp(t, [0, {total_steps}], [{start_factor}, {end_factor}])",
        RATE | {"total_steps": PERIODS},
        start_factor=(1 / 3, 1.0),
        end_factor=(1.0, 0.25),
    ),
    schedule(
        "OneCycleLR",
        one_cycle,
        {"max_learning_rate": (0.5, 0.1), "total_steps": (16, 20)},
        divide_factor=(25.0, 4.0),
        end_learning_rate=(1e-4, 0.0),
        phase_pct=(0.3, 0.125),
        anneal_strategy=("cos", "linear"),
        three_phase=FLAG,
    ),
    schedule(
        "CyclicLR",
        cyclic,
        {"base_learning_rate": (0.125, 0.1), "max_learning_rate": (0.5, 1.0), "step_size_up": PERIODS},
        excused={"scale_fn": FUNCTION, "scale_mode": "it only says what `scale_fn` is given"},
        step_size_down=(None, 1, 4),
        mode=("triangular", "triangular2", "exp_range"),
        exp_gamma=(1.0, 0.5),
    ),
]
