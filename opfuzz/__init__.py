"""Property-based differential fuzzing of PaddlePaddle against PyTorch. See docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opfuzz.api.properties import assert_agrees, cases
    from opfuzz.api.querying import findings
    from opfuzz.api.running import run
    from storage.campaigns.status import CampaignSummary
    from storage.findings.queries import FindingSummary
    from strategies.errors import InputError, OpfuzzError, UnavailableError
    from strategies.model.case import Case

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
    "opfuzz.api.running": ("run",),
    "opfuzz.api.properties": ("assert_agrees", "cases"),
    "opfuzz.api.querying": ("findings",),
    "storage.findings.queries": ("FindingSummary",),
    "storage.campaigns.status": ("CampaignSummary",),
    "strategies.model.case": ("Case",),
    "strategies.errors": ("InputError", "OpfuzzError", "UnavailableError"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'opfuzz' has no attribute {name!r}")
