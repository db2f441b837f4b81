"""The kinds of finding. Commands that only query need these, so this module imports nothing heavy."""

from typing import Literal, get_args

Kind = Literal["crash", "hang", "unstable", "value", "gradient", "mutation", "shape", "rejects", "dtype", "accepts"]
KINDS: tuple[Kind, ...] = get_args(Kind)
