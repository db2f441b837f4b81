"""The dtype in which tensor libraries compute, so that a mapping can make NumPy compute in the same.

NumPy widens by size: int32 with float32 gives float64. Paddle and PyTorch go by category, and give float32.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from strategies.model.case import Tensor
from strategies.model.dtypes import CATEGORY, INEXACT

ORDER = ("bool", "integer", "float", "complex")
OF_A_PYTHON_NUMBER = {"bool": "bool", "integer": "int64", "float": "float32", "complex": "complex64"}


def common_dtype(operands: Sequence[Tensor]) -> str:
    """A 0-d tensor counts only if it is of a higher category than those with axes, and a Python number after that."""
    tiers = (
        [each.dtype for each in operands if each.rank],
        [each.dtype for each in operands if not each.rank and each.layout != "scalar"],
        [OF_A_PYTHON_NUMBER[CATEGORY[each.dtype]] for each in operands if each.layout == "scalar"],
    )
    return reduce(_outweighed, [reduce(_promoted, tier) for tier in tiers if tier])


def inexact(dtype: str) -> str:
    return dtype if dtype in INEXACT else "float32"


def _level(dtype: str) -> int:
    return ORDER.index(CATEGORY[dtype])


def _promoted(one: str, other: str) -> str:
    lower, higher = sorted((one, other), key=_level)
    keeps_its_digits = CATEGORY[lower] == CATEGORY[higher] or lower in INEXACT
    return np.promote_types(lower, higher).name if keeps_its_digits else higher


def _outweighed(heavier: str, lighter: str) -> str:
    if _level(lighter) <= _level(heavier):
        return heavier
    return np.promote_types(heavier, "complex64").name if heavier in INEXACT else lighter
