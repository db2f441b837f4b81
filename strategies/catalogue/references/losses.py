"""Losses that PyTorch lacks, or defines in another way."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    import torch
    from torch import Tensor


def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None,
    path_table: Tensor | None,
    path_code: Tensor | None,
) -> Tensor:
    """Each inner node on the way to a class is a choice between two children. By default the tree is a heap."""
    scores = input @ weight.T if bias is None else input @ weight.T + bias.flatten()
    if path_table is not None:
        logits = scores.gather(1, path_table)
        return (torch.logaddexp(logits, logits.new_zeros(())) - path_code * logits).sum(1, True)
    children = (label + num_classes) >> torch.arange(int(num_classes).bit_length())
    logits = scores.gather(1, (children // 2 - 1).clamp(min=0))
    return ((torch.logaddexp(logits, logits.new_zeros(())) - children % 2 * logits) * (children > 1)).sum(1, True)


def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float) -> Tensor:
    alike = (labels[:, None] == labels).to(anchor)
    entropy = torch.nn.functional.cross_entropy(anchor @ positive.T, alike / alike.sum(1, True))
    return entropy + (anchor.square() + positive.square()).sum(1).mean() * l2_reg / 4


def rnnt_losses(input: Tensor, label: Tensor, input_lengths: Tensor, label_lengths: Tensor, blank: int) -> Tensor:
    def likelihood(logs: Tensor, labels: list[int], steps: int, length: int) -> Tensor:
        reached = {(0, 0): logs.new_zeros(())}
        for t in range(steps):
            for u in range(length + 1):
                ways = [reached[t - 1, u] + logs[t - 1, u, blank]] if t else []
                ways += [reached[t, u - 1] + logs[t, u - 1, labels[u - 1]]] if u else []
                if ways:
                    reached[t, u] = torch.stack(ways).logsumexp(0)
        return reached[steps - 1, length] + logs[steps - 1, length, blank]

    given = zip(input.log_softmax(-1), label.tolist(), input_lengths.tolist(), label_lengths.tolist(), strict=True)
    return -torch.stack([likelihood(*each) for each in given])


def adaptive_log_softmax(
    x: Tensor, label: Tensor, weights: list[Tensor], ends: list[int], head_bias: bool
) -> tuple[Tensor, Tensor]:
    head = (x @ weights[0] + weights[1] if head_bias else x @ weights[0]).log_softmax(1)
    parts, tails = [head[:, : ends[0]]], weights[1 + head_bias :]
    for n, (narrowing, widening) in enumerate(zip(tails[::2], tails[1::2])):
        parts.append((x @ narrowing @ widening).log_softmax(1) + head[:, ends[0] + n, None])
    logs = torch.cat(parts, 1).gather(1, label[:, None])[:, 0]
    return logs, -logs.mean()


def soft_cross_entropy(
    logs: Tensor,
    label: Tensor,
    weight: Tensor | None,
    soft_label: bool,
    axis: int,
    reduction: str,
    label_smoothing: float,
) -> Tensor:
    """Paddle weighs a soft label's whole loss by its mean weight, where PyTorch weighs each class's term."""
    if soft_label:
        target = label.movedim(axis, -1)
    else:
        target = torch.nn.functional.one_hot(label.long(), logs.size(-1)).to(logs)
    target = target * (1 - label_smoothing) + label_smoothing / logs.size(-1)
    weights = torch.ones_like(target.sum(-1)) if weight is None else target @ weight
    losses = -(target * logs).sum(-1) * weights
    if reduction == "none":
        return losses.unsqueeze(axis) if soft_label else losses
    return losses.sum() if reduction == "sum" else losses.sum() / weights.sum()


def dice_loss(input: Tensor, label: Tensor, epsilon: float) -> Tensor:
    target = torch.nn.functional.one_hot(label.long().squeeze(-1), input.size(-1))
    overlap, total = (input * target).flatten(1).sum(1), (input + target).flatten(1).sum(1)
    return (1 - 2 * overlap / (total + epsilon)).mean()


def focal_losses(input: Tensor, label: Tensor, normalizer: Tensor | None, alpha: float, gamma: float) -> Tensor:
    entropy = torch.nn.functional.binary_cross_entropy_with_logits(input, label, reduction="none")
    miss = torch.sigmoid(input * (1 - 2 * label))
    losses = (alpha * label + (1 - alpha) * (1 - label)) * miss**gamma * entropy
    return losses if normalizer is None else losses / normalizer


def area_under_curve(x: Values, label: Values, num_thresholds: int) -> np.float64:
    buckets, truths = np.floor(x * num_thresholds).ravel(), label.ravel() == 1
    pairs = np.sign(buckets[truths, None] - buckets[~truths])
    return np.float64((pairs.mean() + 1) / 2 if pairs.size else 0)
