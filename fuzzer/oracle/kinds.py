"""The kinds of finding. Commands that only query need these, so this module imports nothing heavy."""

from typing import Literal, get_args

Kind = Literal["crash", "hang", "unstable", "value", "gradient", "mutation", "shape", "rejects", "dtype", "accepts"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# The oracle stops at the first kind that is wrong, which hides the later ones. A dtype does not hide values.
HIDDEN_BY: dict[Kind, tuple[Kind, ...]] = {
    "dtype": ("shape",),
    "value": ("shape",),
    "gradient": ("shape", "dtype", "value"),
    "mutation": ("shape", "value", "gradient"),
}

# Why a finding is wrong. With "reference" it only differs from the other side.
Basis = Literal["crash", "self-contradiction", "arithmetic", "reference"]

# What a change from a base build to a head build did to a finding.
Effect = Literal["broke", "fixed", "changed"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
