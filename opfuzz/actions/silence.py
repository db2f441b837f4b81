"""What a user hears, at the end of a campaign, of all that it did not test."""

from fuzzer.search.dispositions import untested
from storage.campaigns.silence import left_out, never_compared, not_run_in_words
from storage.campaigns.status import CampaignStatus
from storage.database import Database
from strategies.catalogue import BUILT_IN
from strategies.errors import UnavailableError
from strategies.text import and_more


def refuse_silent_plugins(database: Database, status: CampaignStatus) -> None:
    """A release may lack one of the catalogue's operators. A user's own that cannot run is a mistake in the set-up."""
    for silent in database.read(never_compared, status.campaign):
        if silent.op not in BUILT_IN:
            raise untested(silent.op, silent.reason, silent.example)
    for lost in status.set_aside:
        if lost.op not in BUILT_IN:
            raise untested(lost.op, "it was set aside", lost.cause)


def refuse_lost_work(status: CampaignStatus) -> None:
    incomplete = f"campaign {status.campaign} is incomplete"
    if status.set_aside:
        first, more = status.set_aside[0], and_more(len(status.set_aside), 1)
        raise UnavailableError(f"{incomplete}. It set aside {first.op}{more}: {first.cause}")
    if status.state == "incomplete":
        raise UnavailableError(f"{incomplete}: no worker could start one of its pairs.")


def refuse_an_unproven_gate(database: Database, status: CampaignStatus) -> None:
    """For `--fail-on`, where exit code 0 says that all the selected operators were tried."""
    if not all(pair.compared for pair in status.pairs):
        raise UnavailableError("no case was compared on a pair of targets, so --fail-on proves nothing.")
    if operators := database.read(left_out, status.campaign):
        advice = "Give it more --time or --cases, or fewer --ops."
        raise UnavailableError(f"--fail-on cannot pass, because {not_run_in_words(operators)} {advice}")
