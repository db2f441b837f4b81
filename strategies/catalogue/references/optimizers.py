"""Each optimizer's formula. It takes a parameter `p` through its steps: pairs of a learning rate and a gradient."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import torch
    from torch import Tensor

Steps = list[tuple[float, "Tensor"]]


def trained(
    optimizer: Callable[[Tensor, Steps], Tensor],
    parameters: list[Tensor],
    gradients: list[Tensor],
    rates: list[float],
    y_skips: int | None,
    scheduled: bool,
) -> list[Tensor]:
    results = []
    for p, own, rate, skipped in zip(parameters, gradients, rates, (None, y_skips)):
        steps = [(rate * 0.5**step if scheduled else rate, g) for step, g in enumerate(own) if step != skipped]
        results.append(optimizer(p, steps))
    return results


def clipped_by_norm(gradients: list[Tensor], limit: float, together: bool, y_skips: int | None) -> list[Tensor]:
    squares = [g.reshape(len(g), g[0].numel()).square().sum(1) for g in gradients]
    if together:
        if len(squares) > 1 and y_skips is not None:
            squares[1][y_skips] = 0
        squares = [sum(squares)] * len(squares)
    return [(g.movedim(0, -1) * limit / s.sqrt().clamp(min=limit)).movedim(-1, 0) for g, s in zip(gradients, squares)]


def decayed(g: Tensor, p: Tensor, decay: str | None) -> Tensor:
    return g + 0.25 * (p.sign() if decay == "L1" else p) if decay else g


def moments(m: Tensor, v: Tensor, g: Tensor, beta1: float, beta2: float) -> tuple[Tensor, Tensor]:
    return beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g


def sgd(p: Tensor, steps: Steps, decay: str | None) -> Tensor:
    for lr, g in steps:
        p = p - lr * decayed(g, p, decay)
    return p


def with_momentum(
    p: Tensor, steps: Steps, decay: str | None, momentum: float, use_nesterov: bool, rescale_grad: float
) -> Tensor:
    velocity = torch.zeros_like(p)
    for lr, g in steps:
        g = decayed(g * rescale_grad, p, decay)
        velocity = momentum * velocity + g
        p = p - lr * (g + momentum * velocity if use_nesterov else velocity)
    return p


def adagrad(p: Tensor, steps: Steps, decay: str | None, epsilon: float, initial_accumulator_value: float) -> Tensor:
    v = torch.zeros_like(p)
    for lr, g in steps:
        g = decayed(g, p, decay)
        v = v + g * g
        p = p - lr * g / ((v + initial_accumulator_value).sqrt() + epsilon)
    return p


def adadelta(p: Tensor, steps: Steps, decay: str | None, epsilon: float, rho: float) -> Tensor:
    v = changes = torch.zeros_like(p)
    for lr, g in steps:
        g = decayed(g, p, decay)
        v = rho * v + (1 - rho) * g * g
        change = g * ((changes + epsilon) / (v + epsilon)).sqrt()
        p, changes = p - lr * change, rho * changes + (1 - rho) * change * change
    return p


def rmsprop(
    p: Tensor, steps: Steps, decay: str | None, rho: float, epsilon: float, momentum: float, centered: bool
) -> Tensor:
    velocity = v = mean = torch.zeros_like(p)
    for lr, g in steps:
        g = decayed(g, p, decay)
        v, mean = rho * v + (1 - rho) * g * g, rho * mean + (1 - rho) * g * centered
        velocity = momentum * velocity + lr * g / (v - mean * mean + epsilon).sqrt()
        p = p - velocity
    return p


def adam(
    p: Tensor, steps: Steps, decay: str | None, beta1: float, beta2: float, epsilon: float, amsgrad: bool
) -> Tensor:
    m = v = largest = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        m, v = moments(m, v, decayed(g, p, decay), beta1, beta2)
        largest = torch.maximum(largest, v) if amsgrad else v
        p = p - lr * m / (1 - beta1**t) / ((largest / (1 - beta2**t)).sqrt() + epsilon)
    return p


def adamw(
    p: Tensor, steps: Steps, weight_decay: float, beta1: float, beta2: float, epsilon: float, amsgrad: bool
) -> Tensor:
    m = v = largest = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        m, v = moments(m, v, g, beta1, beta2)
        largest = torch.maximum(largest, v) if amsgrad else v
        p = p * (1 - lr * weight_decay) - lr * m / (1 - beta1**t) / ((largest / (1 - beta2**t)).sqrt() + epsilon)
    return p


def adamax(p: Tensor, steps: Steps, decay: str | None, beta1: float, beta2: float, epsilon: float) -> Tensor:
    m = v = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        g = decayed(g, p, decay)
        m, v = beta1 * m + (1 - beta1) * g, torch.maximum(beta2 * v + epsilon, g.abs())
        p = p - lr / (1 - beta1**t) * m / v
    return p


def radam(p: Tensor, steps: Steps, decay: str | None, beta1: float, beta2: float, epsilon: float) -> Tensor:
    m = v = torch.zeros_like(p)
    longest = 2 / (1 - beta2) - 1
    for t, (lr, g) in enumerate(steps, 1):
        m, v = moments(m, v, decayed(g, p, decay), beta1, beta2)
        length = longest - 2 * t * beta2**t / (1 - beta2**t)
        rectifier = (length - 4) * (length - 2) * longest / ((longest - 4) * (longest - 2) * length)
        scale = (rectifier * (1 - beta2**t)) ** 0.5 / (v.sqrt() + epsilon) if length > 5 else 1
        p = p - lr * m / (1 - beta1**t) * scale
    return p


def nadam(
    p: Tensor, steps: Steps, decay: str | None, beta1: float, beta2: float, epsilon: float, momentum_decay: float
) -> Tensor:
    m = v = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        g = decayed(g, p, decay)
        m, v = moments(m, v, g, beta1, beta2)
        mu = beta1 * (1 - 0.96 ** (np.arange(1, t + 2) * momentum_decay) / 2)
        ahead = m * (mu[-1] / (1 - mu.prod())) + g * ((1 - mu[-2]) / (1 - mu[:-1].prod()))
        p = p - lr * ahead / ((v / (1 - beta2**t)).sqrt() + epsilon)
    return p


def lamb(
    p: Tensor, steps: Steps, beta1: float, beta2: float, epsilon: float, lamb_weight_decay: float, always_adapt: bool
) -> Tensor:
    m = v = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        m, v = moments(m, v, g, beta1, beta2)
        r = m / (1 - beta1**t) / ((v / (1 - beta2**t)).sqrt() + epsilon) + lamb_weight_decay * p
        adapts = (lamb_weight_decay or always_adapt) and p.any() and r.any()
        p = p - lr * r * (p.norm() / r.norm() if adapts else 1)
    return p


def rprop(p: Tensor, steps: Steps, learning_rate_range: list[float], etas: list[float]) -> Tensor:
    rates = previous = torch.zeros_like(p)
    for t, (lr, g) in enumerate(steps, 1):
        turn, rates = (g * previous).sign(), rates if t > 1 else rates + lr
        rates = torch.where(turn > 0, rates * etas[1], torch.where(turn < 0, rates * etas[0], rates))
        rates, previous = rates.clamp(*learning_rate_range), g * (turn >= 0)
        p = p - previous.sign() * rates
    return p


def asgd(p: Tensor, steps: Steps, decay: str | None, batch_num: int) -> Tensor:
    seen = []
    for lr, g in steps:
        seen.append(decayed(g, p, decay))
        recent = seen[::-1][:batch_num]
        p = p - lr * sum(recent) / len(recent)
    return p


def look_ahead(x: Tensor, gradients: Tensor, alpha: float, k: int) -> Tensor:
    p = slow = x
    for t, gradient in enumerate(gradients, 1):
        p = p - gradient / 2
        if t % k == 0:
            p = slow = slow.lerp(p, alpha)
    return p


def model_average(x: Tensor, gradients: Tensor) -> tuple[Tensor, Tensor]:
    history = x - gradients.cumsum(0) / 2
    return history.mean(0), history[-1]


def spectrally_normalized(weight: Tensor, u: Tensor, dim: int, rounds: int) -> Tensor:
    matrix, u = weight.movedim(dim, 0).flatten(1), u.detach()
    for _ in range(rounds):
        v = matrix.detach().T @ u
        v = v / v.norm()
        u = matrix.detach() @ v
        u = u / u.norm()
    return weight / (u @ matrix @ v)


def clip_grad_norm(x: Tensor, y: Tensor, max_norm: float, norm_type: float) -> tuple[Tensor, ...]:
    total = torch.linalg.vector_norm(torch.cat([x.flatten(), y.flatten()]), norm_type)
    return total, *(each * (max_norm / (total + 1e-6)).clamp(max=1) for each in (x, y))
