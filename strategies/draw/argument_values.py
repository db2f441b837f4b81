"""A kernel compares its operands with its arguments, so the arguments' numbers are values too."""

import numpy as np

from strategies.draw.values import sprinkle
from strategies.model.case import Case, Tensor
from strategies.model.dtypes import INEXACT, RANGE
from strategies.model.operator import Operator
from strategies.model.placeholders import members


def holding_its_arguments(op: Operator, case: Case, rng: np.random.Generator) -> Case:
    """Some elements become a number that the call has, given or by default."""
    args, types = vars(op.bind(case)), op.parameters.types
    given = [(name, each) for name in op.parameters.of_type("number") for each in members(args[name])]
    numbers = [(name, each) for name, each in given if type(each) in (int, float)]
    by_role = {
        "data": [sign * each for name, each in numbers if not types[name].in_indices for sign in (1, 1, -1)],
        "index": [each for name, each in numbers if types[name].in_indices],
    }

    def holding(_: str, tensor: Tensor) -> Tensor:
        low, high = RANGE[tensor.dtype]
        fitting = (each for each in by_role.get(tensor.role, ()) if low <= each <= high)
        if not (wanted := [each for each in fitting if tensor.dtype in INEXACT or each % 1 == 0]):
            return tensor
        values = sprinkle(rng, tensor.values.ravel(), np.array(wanted).astype(tensor.values.dtype))
        return tensor.holding(values.reshape(tensor.shape))

    return case.map_tensors(holding)
