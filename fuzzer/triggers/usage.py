"""An argument in a maintainer's words. Some of a case's arguments are no parameters, and say how it uses an object."""

from strategies.model.case import Case, Tensor
from strategies.text import counted

# By argument: the words for a value, and for its absence.
USAGE = {
    "as_numbers": ("Python numbers as parameters", "tensors as parameters"),
    "by_epoch": ("step(epoch)", "step() without an epoch"),
    "by_rows": ("a sparse gradient", "a dense gradient"),
    "cached": ("a cache", "no cache"),
    "clip": ("grad_clip by {}", "no grad_clip"),
    "decay": ("weight_decay as {}", "no weight_decay"),
    "given_as": ("{} as the data", ""),
    "next_batch": ("a second batch", "a single batch"),
    "next_training": ("training mode for the second batch", "eval mode for the second batch"),
    "query": ("{}()", ""),
    "resumes": ("set_state_dict() between steps", "no set_state_dict()"),
    "scheduled": ("an LRScheduler", "a fixed learning rate"),
    "torch_style": ("PyTorch's keywords", "Paddle's keywords"),
    "y_in_a_group": ("parameter groups", "no parameter groups"),
    "y_skips": ("a step in which a parameter has no gradient", "a gradient in each step"),
}
VALUES = {
    ("layout", "coo"): "a COO tensor",
    ("layout", "csr"): "a CSR tensor",
    ("layout", "rows"): "COO with a dense axis",
    ("layout", "unsorted"): "COO with unsorted indices",
    ("layout", "duplicates"): "COO with duplicate indices",
    ("query", "support"): "sample()",
    ("query", "fit"): "sample()",
    **{("query", name): f".{name}" for name in ("mean", "variance", "stddev")},
}
TENSORS = {"x_gradients": "the gradient of x", "y_gradients": "the gradient of y", "next_batch": "the second batch"}


def aspect_of(name: str) -> str:
    """An argument may be named as another aspect is, such as `size`."""
    return f"{name}="


def is_usage(name: str) -> bool:
    return name in USAGE or name == "layout"


def setting(name: str, value: object) -> str:
    if words := VALUES.get((name, value)) if isinstance(value, str) else None:
        return words
    if name in USAGE:
        return USAGE[name][value is None or value is False].format(value)
    if isinstance(value, Tensor):
        return f"a tensor as {name}"
    if isinstance(value, tuple) and any(isinstance(each, Tensor) for each in value):
        return f"{counted(len(value), 'member')} in {name}"
    return f"{name}={list(value) if isinstance(value, tuple) else value!r}"


def tensor_names(case: Case) -> dict[str, str]:
    """By variable."""
    names = {}
    for name, value in case.args.items():
        if isinstance(value, Tensor):
            names[name] = TENSORS.get(name, name)
        elif isinstance(value, tuple):
            for place, member in ((place, each) for place, each in enumerate(value) if isinstance(each, Tensor)):
                in_a_subscript = "mask" if member.role == "mask" else "index"
                names[f"{name}{place}"] = in_a_subscript if name == "item" else f"{name}[{place}]"
    return names
