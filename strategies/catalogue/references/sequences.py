"""Recurrent layers, attention and beams."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import torch
    from torch import Tensor

Affine = tuple["Tensor", "Tensor"]  # a weight and a bias


def step(cell: str, x: Tensor, states: list[Tensor], weights: list[Tensor]) -> list[Tensor]:
    weight_ih, weight_hh, bias_ih, bias_hh, weight_ho = weights
    if cell != "lstm_cell":  # PyTorch's own has no projection
        return [getattr(torch, cell)(x, states[0], weight_ih, weight_hh, bias_ih, bias_hh)]
    gates = x @ weight_ih.T + states[0] @ weight_hh.T
    i, f, g, o = sum((bias for bias in (bias_ih, bias_hh) if bias is not None), gates).chunk(4, -1)
    c = f.sigmoid() * states[1] + i.sigmoid() * g.tanh()
    h = o.sigmoid() * c.tanh()
    return [h if weight_ho is None else h @ weight_ho, c]


def scan(
    cell: str,
    x: Tensor,
    layers: list[list[tuple[list[Tensor], list[Tensor], int]]],
    sequence_length: Tensor | None,
    time_major: bool,
) -> tuple[Tensor, ...]:
    """A layer has first states, weights and an order for each direction. The outputs come before the final states."""
    x, finals = x if time_major else x.transpose(0, 1), []
    lengths = torch.tensor([len(x)]) if sequence_length is None else sequence_length
    for directions in layers:
        parts = []
        for states, weights, order in directions:
            outputs = []
            for t in range(len(x))[::order]:
                alive, after = (t < lengths)[:, None], step(cell, x[t], states, weights)
                states = [torch.where(alive, new, old) for new, old in zip(after, states)]
                outputs.append(after[0] * alive)
            finals.append(states)
            parts.append(torch.stack(outputs[::order]))
        x = torch.cat(parts, -1)
    return x if time_major else x.transpose(0, 1), *map(torch.stack, zip(*finals))


def affines(weights: Iterator[Tensor], count: int, has_bias: bool) -> list[Affine]:
    return [(next(weights), next(weights) if has_bias else 0) for _ in range(count)]


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, heads: int, projections: list[Affine]
) -> tuple[Tensor, Tensor]:
    q, k, v = (
        (x @ weight + bias).unflatten(-1, (heads, weight.size(1) // heads)).transpose(1, 2)
        for x, (weight, bias) in zip((query, key, value), projections)
    )
    scores = q @ k.mT / q.size(-1) ** 0.5
    if mask is not None:
        scores = scores.masked_fill(~mask, -np.inf) if mask.dtype == torch.bool else scores + mask
    shares, (weight, bias) = scores.softmax(-1), projections[3]
    return (shares @ v).transpose(1, 2).flatten(2) @ weight + bias, shares


def transformer_stacks(
    stacks: list[tuple[Tensor, list[Tensor | None]]],
    weights: Iterator[Tensor],
    layers: int,
    nhead: int,
    activation: Callable[[Tensor], Tensor],
    normalize_before: bool,
    has_bias: bool,
    has_last_norm: bool,
    epsilon: float,
    memory: Tensor | None,
) -> Tensor:
    """A stack has an input, and a mask for each attention of a layer: on itself, then on the memory."""

    def normed(x: Tensor, norm: Affine, epsilon: float) -> Tensor:
        return torch.nn.functional.layer_norm(x, x.shape[-1:], *norm, epsilon)

    for y, masks in stacks:
        for _ in range(layers):
            attentions = [affines(weights, 4, has_bias) for _ in masks]
            (first, first_bias), (second, second_bias) = affines(weights, 2, has_bias)
            for block, norm in enumerate(affines(weights, len(masks) + 1, True)):
                z = normed(y, norm, epsilon) if normalize_before else y
                if block < len(masks):
                    keys = memory if block else z
                    y = y + attend(z, keys, keys, masks[block], nhead, attentions[block])[0]
                else:
                    y = y + activation(z @ first + first_bias) @ second + second_bias
                y = y if normalize_before else normed(y, norm, epsilon)
        memory = normed(y, affines(weights, 1, True)[0], 1e-5) if has_last_norm else y
    return memory


def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    beam, steps = torch.arange(ids.size(2)).expand(ids.shape[1:]), []
    for chosen, before in zip(ids.flip(0), parents.flip(0), strict=True):
        steps.append(chosen.gather(1, beam))
        beam = before.gather(1, beam).long()
    return torch.stack(steps[::-1]) if steps else ids


def multihead_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    weights: list[Tensor],
    num_heads: int,
    is_packed: bool,
    bias: bool,
    add_bias_kv: bool,
    add_zero_attn: bool,
    batch_first: bool,
    key_padding_mask: Tensor | None,
    attn_mask: Tensor | None,
    need_weights: bool,
    average_attn_weights: bool,
) -> Any:
    rest, count = iter(weights), 1 if is_packed else 3
    matrices = [next(rest) for _ in range(count)]
    offsets = torch.cat([next(rest) for _ in range(count)]) if bias else None
    more = (next(rest), next(rest)) if add_bias_kv else (None, None)
    inputs = [each.transpose(0, 1) if batch_first else each for each in (query, key, value)]
    separate = {} if is_packed else dict(zip(("q_proj_weight", "k_proj_weight", "v_proj_weight"), matrices))
    output, shares = torch.nn.functional.multi_head_attention_forward(
        *(*inputs, query.size(-1), num_heads, matrices[0] if is_packed else None, offsets, *more, add_zero_attn, 0.0),
        *(next(rest), next(rest, None), False, key_padding_mask, need_weights, attn_mask, not is_packed),
        average_attn_weights=average_attn_weights,
        **separate,
    )
    output = output.transpose(0, 1) if batch_first else output
    return (output, shares) if need_weights else output
