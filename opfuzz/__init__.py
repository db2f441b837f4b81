"""Property-based differential fuzzing of PaddlePaddle against PyTorch. See docs/calls.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from opfuzz.shadowing import refuse_if_hidden

if TYPE_CHECKING:
    from opfuzz.api.properties import assert_agrees, cases, programs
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
    "programs",
    "run",
]

# Loaded on first use: the command line lives in this package too, and `--help` should not wait for SQLAlchemy.
# Each module comes with the highest of opfuzz's other packages that it needs.
_HOMES = {
    ("opfuzz.api.running", "workers"): ("run",),
    ("opfuzz.api.properties", "fuzzer"): ("assert_agrees", "cases", "programs"),
    ("opfuzz.api.querying", "storage"): ("findings",),
    ("storage.findings.queries", "storage"): ("FindingSummary",),
    ("storage.campaigns.status", "storage"): ("CampaignSummary",),
    ("strategies.model.case", "strategies"): ("Case",),
    ("strategies.errors", "strategies"): ("InputError", "OpfuzzError", "UnavailableError"),
}


def __getattr__(name: str) -> Any:
    for (home, needed), names in _HOMES.items():
        if name in names:
            refuse_if_hidden(needed)
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'opfuzz' has no attribute {name!r}")
