"""Property-based differential fuzzing of PaddlePaddle against PyTorch. See docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opfuzz.campaigns import run
    from opfuzz.properties import assert_agrees, cases
    from opfuzz.querying import findings
    from storage.queries import FindingSummary
    from storage.status import CampaignSummary
    from strategies.case import Case
    from strategies.errors import InputError, OpfuzzError, UnavailableError

__all__ = [
    "CampaignSummary",
    "Case",
    "FindingSummary",
    "InputError",
    "OpfuzzError",
    "UnavailableError",
    "assert_agrees",
    "cases",
    "findings",
    "run",
]

# Loaded on first use: the command line lives in this package too, and `--help` should not wait for SQLAlchemy.
_HOMES = {
    "opfuzz.campaigns": ("run",),
    "opfuzz.properties": ("assert_agrees", "cases"),
    "opfuzz.querying": ("findings",),
    "storage.queries": ("FindingSummary",),
    "storage.status": ("CampaignSummary",),
    "strategies.case": ("Case",),
    "strategies.errors": ("InputError", "OpfuzzError", "UnavailableError"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'opfuzz' has no attribute {name!r}")
