"""Big calls. One is a small call with a recipe: which axes of its tensors repeat, and how often."""

import math
from random import Random

import numpy as np
from msgspec.structs import replace

from strategies.model.case import BigCall, Case, Recipe
from strategies.model.dtypes import CARRIER
from strategies.model.operator import Operator

# Past the first, adding 1 no longer changes a float32. Past the second, a 32-bit index overflows.
SATURATION, INDEX_LIMIT = 1 << 24, 1 << 31
MOST_ELEMENTS = 1 << 34
# The repeated values, the tensor, a result, and its copy for NumPy; and the framework itself.
COPIES_IN_MEMORY, BASE_BYTES = 4, 3 << 28
LEAST_BUDGET, MOST_BUDGET = 2 << 30, 1 << 40
# An index that wraps around at a power of two lands on an equal value if the pattern's length is one too.
PATTERN_LENGTHS = (3, 5, 6, 7)
MOST_LANES = 6  # elements for each one along the long axis, so that that one is long


def can_tile(op: Operator) -> bool:
    """Repeated values are all ties, so an operator with several right answers cannot be judged on them. The source
    of one that fits no graph may hold its tensors' sizes.
    """
    has_one_answer = not (op.results.random or op.results.equivalent or op.results.invariant)
    return op.arguments.has_operands and has_one_answer and op.calls.fits_a_graph


def bytes_needed(case: BigCall) -> int:
    held = sum(math.prod(case.tiled_shape(name, t)) * CARRIER[t.dtype].itemsize for name, t in case.tensors)
    return BASE_BYTES + COPIES_IN_MEMORY * held


def with_recipe(case: Case, budget: int, random: Random) -> BigCall | None:
    """One copy, so far, along axes of one length. None if it has no such axis, or indices that would collide."""
    tensors = [(name, tensor) for name, tensor in case.tensors if tensor.layout != "scalar"]
    if any(tensor.role == "index" or tensor.dtype == "bfloat16" or not tensor.size for _, tensor in tensors):
        return None
    largest = max(tensor.size for _, tensor in tensors)
    lengths = {n for _, t in tensors for n in t.shape if n in PATTERN_LENGTHS and largest <= MOST_LANES * n}
    if not lengths:
        return None
    length = random.choice(sorted(lengths))
    axes = tuple((name, tensor.shape.index(length)) for name, tensor in tensors if length in tensor.shape)
    return BigCall.of(case, Recipe(axes, 1, budget))


def in_copies(case: BigCall, copies: int) -> BigCall:
    return replace(case, recipe=replace(case.recipe, copies=copies))


def copies_within(case: BigCall, elements: int) -> int:
    """The most copies with which no tensor has more than so many elements."""
    return elements // max(dict(case.tensors)[name].size for name, _ in case.recipe.axes)


def written_out(case: BigCall) -> Case:
    """The ordinary call that the recipe stands for. Only for a few copies."""
    return case.small.map_tensors(
        lambda name, tensor: tensor.holding(np.tile(tensor.values, case.repeats(name, tensor)))
    )
