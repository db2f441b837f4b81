"""What a call of PyTorch's returns, beside its numbers. Exported scripts carry copies of these functions."""

from __future__ import annotations

from typing import Any

import numpy as np


def results_of(out: Any, torch: Any) -> list[Any]:
    """As tensors, whatever holds them."""
    if torch.is_tensor(out):
        return [out]
    if isinstance(out, (tuple, list)) and any(torch.is_tensor(each) or each is None for each in out):
        return [result for each in out if each is not None for result in results_of(each, torch)]
    return [] if isinstance(out, tuple) and not out else [torch.from_numpy(np.array(out))]


def structure_of(out: Any, torch: Any) -> list[str]:
    """What it is, the names of its members, and which of its results require a gradient."""
    kinds = {"a tensor": torch.Tensor, "a tuple": tuple, "a list": list, "a bool": bool}
    kind = next((words for words, each in kinds.items() if isinstance(out, each)), "a number")
    names = getattr(out, "_fields", None) or getattr(out, "__match_args__", ())
    return [kind, ", ".join(names), ", ".join(str(each.requires_grad) for each in results_of(out, torch))]
