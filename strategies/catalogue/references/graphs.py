"""Messages along a graph's edges, and its neighbourhoods."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from strategies.model.dtypes import Values

if TYPE_CHECKING:
    from torch import Tensor


def gathered(messages: Tensor, index: Tensor, rows: int, reduction: str) -> Tensor:
    """A row that gets no message is 0."""
    empty = messages.new_zeros(rows, *messages.shape[1:])
    places = index.long().view(-1, *[1] * (messages.ndim - 1)).expand_as(messages)
    return empty.scatter_reduce(0, places, messages, reduction, include_self=False)


def reindexed(x: Values, neighbors: Values, count: Values) -> tuple[Values, ...]:
    order = list(dict.fromkeys([*x.tolist(), *neighbors.tolist()]))
    sources, targets = [order.index(each) for each in neighbors], np.repeat(np.arange(len(x)), count)
    return tuple(np.array(each, x.dtype) for each in (sources, targets, order))


def first_neighbours(
    row: Values, colptr: Values, input_nodes: Values, sample_size: int, eids: Values, return_eids: bool
) -> tuple[Values, ...]:
    of_each = [np.arange(colptr[node], colptr[node + 1])[: sample_size % 2**31] for node in input_nodes]
    counts, edges = np.array([len(each) for each in of_each], "int32"), np.concatenate([np.arange(0), *of_each])
    return (row[edges], counts, eids[edges]) if return_eids else (row[edges], counts)
