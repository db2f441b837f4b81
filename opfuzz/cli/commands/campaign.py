"""Campaigns on the workers."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from opfuzz.cli import options
from opfuzz.cli.ending import end_campaign, has_failed, parse_fail_on
from opfuzz.cli.output import print_json, say, suggest
from opfuzz.cli.seeds import seeded
from opfuzz.cli.watching import (
    POLL_SECONDS,
    current_status,
    current_statuses,
    duration,
    follow,
    hand_over,
    print_status,
)
from opfuzz.inputs.campaign_options import ON_WORKERS, overridden
from opfuzz.inputs.parsing import database_url, parse_id, within
from strategies.errors import InputError
from strategies.text import counted

if TYPE_CHECKING:
    from storage.database import Database

STOP_SECONDS = 10
MAX_LISTED = 10_000
TARGET_HELP = "FRAMEWORK:DEVICE[+SETTING]...[@LABEL], where LABEL names an interpreter that workers have."

Which = Annotated[str | None, typer.Argument(metavar="[ID]", help="An id or a name. [default: the latest campaign]")]
# These read the database alone. They take the option, so that a script can give each command the same ones.
UnusedBroker = Annotated[str | None, typer.Option("--broker", hidden=True)]

app = typer.Typer(rich_markup_mode=None, help="Start, watch and stop campaigns on the workers.")


@app.command()
@options.taking(ON_WORKERS)
def start(
    config: Annotated[str | None, typer.Option(metavar="FILE", help="A TOML file. Options override it.")] = None,
    *,
    subject: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help=f"{TARGET_HELP} Repeat it for more pairs. [default: paddle:cpu]"),
    ] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help="One for all, or one for each. [default: their own]"),
    ] = None,
    seeds: options.From = None,
    wait: Annotated[bool, typer.Option("--wait", help="Follow it until it ends. --fail-on does too.")] = False,
    fail_on: options.FailOn = None,
    db: options.Db = None,
    broker: options.Broker = None,
    json: options.Json = False,
    **given: Any,
) -> None:
    """Start a campaign. It runs on whichever workers are there, or come."""
    from opfuzz.inputs.campaigns_file import Entry, pick_campaign
    from opfuzz.inputs.plans import service_plan, with_sides
    from opfuzz.inputs.settings import broker_url
    from storage.campaigns.status import campaign_status
    from storage.database import Database
    from workers.service.broker import Broker

    fail_on = parse_fail_on(fail_on)
    stored = pick_campaign(config, given["name"]) if config else Entry({})
    plan = service_plan(overridden(stored.options, given), with_sides(stored.pairs, subject, reference))
    plan = seeded(plan, seeds)
    with Broker(broker_url(broker)) as sender:
        sender.check()
        with Database(database_url(db)) as database:
            campaign = hand_over(plan, database, sender)
            status = follow(database, campaign) if wait or fail_on else database.read(campaign_status, campaign)
            print_status(status, db, json)
            if status.ended:
                end_campaign(database, status, found=has_failed(database, campaign, fail_on), is_a_gate=bool(fail_on))


@app.command()
def status(
    campaign: Which = None,
    watch: Annotated[bool, typer.Option("--watch", "--wait", help="Follow it until it ends.")] = False,
    db: options.Db = None,
    json: options.Json = False,
    broker: UnusedBroker = None,
) -> None:
    """Show a campaign's cases, rate, workers, findings and time left."""
    with _open(db) as database:
        number = _find(database, campaign)
        print_status(follow(database, number) if watch else current_status(database, number), db, json)


@app.command()
def stop(
    campaign: Annotated[str, typer.Argument(metavar="ID", help="An id or a name.")],
    db: options.Db = None,
    json: options.Json = False,
    broker: UnusedBroker = None,
) -> None:
    """Stop a campaign. What it has found and counted stays."""
    from storage.campaigns.lifecycle import stop_campaign

    with _open(db, read_only=False) as database:
        number, by = _find(database, campaign), time.monotonic() + STOP_SECONDS
        database.write(stop_campaign, number)
        while not (current := current_status(database, number)).ended and time.monotonic() < by:
            time.sleep(POLL_SECONDS)
        print_status(current, db, json)


@app.command("list")
def list_campaigns(
    limit: Annotated[int, typer.Option(metavar="N", help="How many of the latest.")] = 50,
    db: options.Db = None,
    json: options.Json = False,
    broker: UnusedBroker = None,
) -> None:
    """List the campaigns, local runs too, newest first."""
    from storage.campaigns.news import OF_A_NIGHT
    from storage.campaigns.status import latest_campaigns

    with _open(db) as database:
        numbers = database.read(latest_campaigns, within(limit, 1, MAX_LISTED, "--limit"))
        listed = current_statuses(database, numbers)
    if json:
        print_json(listed)
        return
    if not listed:
        say(f"No campaigns in {database.name} yet. Next:  {suggest('campaign start', db)}")
        return
    heads = " ".join(f"{each:>5}" for each in ("broke", "back", "new", "fixed"))
    say(f"{'id':>5}  {'started':16}  {'kind':5} {'state':10} {'time':>9} {'cases':>13} {heads}  name", bold=True)
    for each in listed:
        when = f"{each.started.astimezone():%Y-%m-%d %H:%M}"
        counts = " ".join(f"{each.news[name]:>5}" for name in OF_A_NIGHT)
        figures = f"{each.kind:5} {each.state:10} {duration(each.seconds):>9} {each.cases:>13,} {counts}"
        note = f" ({counted(len(each.warnings), 'warning')})" if each.warnings else ""
        say(f"{each.campaign:>5}  {when}  {figures}  {each.name or ''}{note}".rstrip())


@app.command()
def digest(
    campaign: Which = None, db: options.Db = None, json: options.Json = False, broker: UnusedBroker = None
) -> None:
    """Print what a campaign came to, in Markdown: what broke, what is new or fixed, and its coverage."""
    from storage.campaigns.digest import load_digest
    from workers.digests.markdown import digest_markdown

    with _open(db) as database:
        stored = database.read(load_digest, current_status(database, _find(database, campaign)).campaign)
    if json:
        print_json(stored)
    else:
        sys.stdout.buffer.write(digest_markdown(stored).encode())


def _open(db: str | None, *, read_only: bool = True) -> "Database":
    from storage.database import Database

    return Database(database_url(db), create=False, read_only=read_only)


def _find(database: "Database", given: str | None) -> int:
    from storage.campaigns.status import latest_campaigns

    if given is not None and given.strip().removeprefix("#").isdecimal():
        return parse_id(given, "campaign")
    if latest := database.read(latest_campaigns, 1, given):
        return latest[0]
    named = "" if given is None else f" named {given[:100]!r}"
    raise InputError(f"there is no campaign{named} in {database.name}.")
