"""The learning rate at each of the epochs `t`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    pass


def polynomial(t: Values, learning_rate: float, decay_steps: int, end_lr: float, power: float, cycle: bool) -> Values:
    period = decay_steps * (np.maximum(np.ceil(t / decay_steps), 1) if cycle else 1)
    return (learning_rate - end_lr) * (1 - np.minimum(t / period, 1)) ** power + end_lr


def warm_restarts(t: Values, learning_rate: float, T_0: int, T_mult: int, eta_min: float) -> Values:
    starts = np.cumsum([0, *(T_0 * T_mult ** np.arange(20))])
    cycle = np.searchsorted(starts, t, "right") - 1
    return eta_min + (learning_rate - eta_min) * (1 + np.cos(np.pi * (t - starts[cycle]) / np.diff(starts)[cycle])) / 2


def one_cycle(
    t: Values,
    max_learning_rate: float,
    total_steps: int,
    divide_factor: float,
    end_learning_rate: float,
    phase_pct: float,
    anneal_strategy: str,
    three_phase: bool,
) -> Values:
    first, top = max_learning_rate / divide_factor, phase_pct * total_steps - 1
    knots = [(0, first), (top, max_learning_rate), *[(2 * top, first)][:three_phase]]
    ends, rates = np.array([*knots, (total_steps - 1, end_learning_rate)]).T
    phase = np.searchsorted(ends[1:], t)
    done = (t - ends[phase]) / np.diff(ends)[phase]
    if anneal_strategy != "linear":
        done = (1 - np.cos(np.pi * done)) / 2
    return rates[phase] + np.diff(rates)[phase] * done


def cyclic(
    t: Values,
    base_learning_rate: float,
    max_learning_rate: float,
    step_size_up: int,
    step_size_down: int | None,
    mode: str,
    exp_gamma: float,
) -> Values:
    up, down = step_size_up, step_size_down or step_size_up
    cycle, place = np.divmod(t, up + down)
    scale = {"triangular": np.ones_like(t), "triangular2": 0.5**cycle, "exp_range": exp_gamma**t}[mode]
    height = np.interp(place, [0, up, up + down], [0, 1, 0]) * scale
    return base_learning_rate + (max_learning_rate - base_learning_rate) * height


def reduce_on_plateau(
    losses: list[float],
    learning_rate: float,
    mode: str,
    factor: float,
    patience: int,
    cooldown: int,
    threshold: float,
    threshold_mode: str,
    min_lr: float,
    epsilon: float,
) -> Values:
    rates, rate, best, waited, cooling = [], learning_rate, None, 0, 0
    for loss in np.array(losses) * {"min": 1, "max": -1}[mode]:
        rates.append(rate)
        if cooling:
            cooling -= 1
        elif best is None or loss < best - threshold * {"rel": abs(best), "abs": 1}[threshold_mode]:
            best, waited = loss, 0
        elif (waited := waited + 1) > patience:
            lower, waited, cooling = max(rate * factor, min_lr), 0, cooldown
            rate = lower if rate - lower > epsilon else rate
    return np.array(rates)
