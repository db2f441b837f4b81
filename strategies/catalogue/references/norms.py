"""Normalizations."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def learning_batch_norm(
    normalized: Callable[[], Tensor],
    x: Tensor,
    channel_axis: int,
    running_mean: Tensor,
    running_var: Tensor,
    momentum: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """Paddle's momentum weighs the old statistics, and it keeps the biased variance."""
    variance, mean = torch.var_mean(x.detach().movedim(channel_axis, 0).flatten(1), 1, False)
    old_mean, old_variance = running_mean.view_as(mean), running_var.view_as(variance)  # never broadcast
    return normalized(), mean.lerp(old_mean, momentum), variance.lerp(old_variance, momentum)


def batch_norm_steps(
    batches: list[tuple[Tensor, bool]],
    channels_last: bool,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    momentum: float,
    epsilon: float,
) -> tuple[Tensor, ...]:
    """Each batch comes with whether the layer learns from it."""
    results, mean, variance = [], running_mean, running_var
    for x, learns in batches:
        x = x.movedim(-1, 1).contiguous() if channels_last else x
        running = (None, None) if learns else (mean, variance)
        result = torch.nn.functional.batch_norm(x, *running, weight, bias, learns, eps=epsilon)
        results.append(result.movedim(1, -1) if channels_last else result)
        if learns and x.numel():
            own_variance, own_mean = torch.var_mean(x.detach().movedim(1, 0).flatten(1), 1, False)
            variance, mean = own_variance.lerp(variance, momentum), own_mean.lerp(mean, momentum)
    return *results, mean, variance


def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """PyTorch's own adds 1e-7 to each norm, which shows in float64."""
    others = [each for each in range(x.ndim) if each != range(x.ndim)[axis]]
    norms = torch.linalg.vector_norm(x, p, others, keepdim=True)
    return x * (max_norm / norms.clamp(min=max_norm))


def added_and_normalized(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    bias: Tensor | None,
    residual: Tensor | None,
    centres: bool,
) -> list[Tensor]:
    """With a residual, the sum is a result too."""
    total = sum((each for each in (bias, residual) if each is not None), x)
    if norm_weight is None:
        return [total]
    rows = total - total.mean(-1, True) if centres else total
    result = rows * (rows.square().mean(-1, True) + epsilon).rsqrt() * norm_weight
    result = result if norm_bias is None else result + norm_bias
    return [result] if residual is None else [result, total]
