from typing import TYPE_CHECKING, Annotated, Any

import typer

from fuzzer.targets.target import DEFAULT_SUBJECT
from opfuzz.cli import options
from opfuzz.cli.commands.life.intended import describe
from opfuzz.cli.ending import end_campaign, has_failed, parse_fail_on, stop_on_signals
from opfuzz.cli.options import TARGET_HELP
from opfuzz.cli.output import print_groups, print_json, say, suggest
from opfuzz.cli.seeds import seeded
from opfuzz.inputs.campaign_options import RUN
from opfuzz.inputs.parsing import database_url
from strategies.text import counted

if TYPE_CHECKING:
    from storage.campaigns.digest import Digest
    from storage.findings.queries import FindingSummary


@options.taking(RUN)
def run(
    *,
    subject: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help=f"What is tested, once or more: {TARGET_HELP} [default: {DEFAULT_SUBJECT}]"),
    ] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help="One for all subjects, or one for each. [default: torch:cpu, for eager Paddle]"),
    ] = None,
    seeds: options.From = None,
    fail_on: options.FailOn = None,
    intended: Annotated[
        str | None, typer.Option(metavar="FILE", help="Load these intended differences into the database first.")
    ] = None,
    db: options.Db = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Fuzz on this machine, and store what is found."""
    from opfuzz.cli.progress import ProgressDisplay
    from opfuzz.inputs.plans import local_plan
    from opfuzz.inputs.rules_file import read_rules
    from storage.campaigns.digest import load_digest
    from storage.campaigns.status import campaign_status
    from storage.database import Database
    from storage.findings.queries import Filters, find
    from storage.findings.rules import replace_rules, rule_uses
    from workers.local.campaign import LocalCampaign

    fail_on = parse_fail_on(fail_on)
    plan = seeded(local_plan(given, subject, reference), seeds)
    rules = None if intended is None else read_rules(intended)
    stop = stop_on_signals()
    with Database(database_url(db)) as database:
        if rules is not None:
            database.write(replace_rules, rules)
        with ProgressDisplay(plan) as display:
            summary = LocalCampaign(plan, database).run(stop.is_set, display.update)
        met = database.read(find, Filters(campaign=summary.campaign))
        new = database.read(find, Filters(first_campaign=summary.campaign))
        failed = has_failed(database, summary.campaign, fail_on)
        for use in database.read(rule_uses):
            if not (
                use.shipped
                or use.findings
                or use.rule.kind == "precision"
                or set(use.rule.ops).isdisjoint(plan.operators)
            ):
                say(f"Your rule for the {describe(use)} matches nothing: {use.rule}", err=True)
        if json:
            print_json(summary)
        else:
            _print_result(database.read(load_digest, summary.campaign), met, new, db)
        end_campaign(database, database.read(campaign_status, summary.campaign), found=failed, is_a_gate=bool(fail_on))


def _print_result(digest: "Digest", met: list["FindingSummary"], new: list["FindingSummary"], db: str | None) -> None:
    from storage.campaigns.silence import not_run_in_words
    from storage.findings.ranking import LISTED_GROUPS, campaign_groups

    summary, ranked = digest.summary, campaign_groups(met, new)
    if ranked:
        print_groups(ranked[:LISTED_GROUPS])
        if len(ranked) > LISTED_GROUPS:
            say(f"{'':7}... and {len(ranked) - LISTED_GROUPS} more")
        say()
    ran = f"{counted(summary.cases, 'case')} in {summary.seconds:.0f} s, {summary.compared:,} compared"
    found = f"{counted(summary.findings, 'finding')}, {summary.new_findings:,} not seen before"
    say(f"Campaign {summary.campaign} {summary.state}: {ran}; {found}.")
    if any(entries for name, entries in digest.lists.items() if name != "new"):
        say(f"{summary.news_in_words}. To list them:  {suggest(f'campaign digest {summary.campaign}', db)}")
    for each in digest.changes:
        say(f"{each} To list them:  {suggest(f'coverage --campaign {summary.campaign}', db)}")
    if waiting := sum(not each.explained for each in met):
        say(f"{counted(waiting, 'finding')} not explained yet. A longer run explains more, and `recheck` any.")
    if summary.not_run:
        say(not_run_in_words(summary.not_run))
    if summary.not_compared:
        say(not_run_in_words(summary.not_compared, "compared"))
    if ranked:
        say(f"Next:  {suggest(f'show {ranked[0].head.id}', db)}")
        say(f"       {suggest(f'export {ranked[0].head.id}', db)}")
        say(f"       {suggest(f'findings --campaign {summary.campaign}', db)}")
    elif not summary.compared:
        say(f"No case was compared. Do both targets have these operators{', with such cases' * bool(summary.only)}?")
