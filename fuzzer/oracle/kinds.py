"""The kinds of finding. Commands that only query need these, so this module imports nothing heavy."""

from typing import Literal, get_args

Kind = Literal[
    "crash", "hang", "unstable", "value", "gradient", "mutation", "shape", "rejects", "dtype", "accepts", "precision",
    "structure",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
# What a verdict says is wrong. One on precision is about either an output or a gradient.
Fault = Kind | Literal["value precision", "gradient precision"]
# The oracle stops at the first kind that is wrong, which hides the later ones. A dtype does not hide values.
HIDDEN_BY: dict[Fault, tuple[Fault, ...]] = {
    "dtype": ("shape",),
    "structure": ("shape",),
    "value": ("shape",),
    "gradient": ("shape", "dtype", "value"),
    "mutation": ("shape", "value", "gradient"),
    "value precision": ("shape", "dtype", "value", "gradient", "mutation"),
    "gradient precision": ("shape", "dtype", "value", "gradient", "mutation", "value precision"),
}

# Why a finding is wrong. With "reference" it only differs from the other side.
Basis = Literal["crash", "self-contradiction", "arithmetic", "reference"]

# What a change from a base build to a head build did to a finding.
Effect = Literal["broke", "fixed", "changed"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
BESIDE_THE_VALUES: frozenset[Fault] = frozenset(("dtype", "structure"))  # with these, values are judged all the same
