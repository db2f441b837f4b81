"""Campaigns on the workers."""

import contextlib
import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import counted, print_json, say, suggest
from opfuzz.cli.run import FOUND, has_failed, parse_fail_on
from opfuzz.parsing import database_url, parse_id, within
from strategies.errors import InputError, UnavailableError, unknown

if TYPE_CHECKING:
    from opfuzz.plans import CampaignOptions
    from storage.database import Database
    from storage.status import CampaignStatus

POLL_SECONDS, LOG_SECONDS, STOP_SECONDS = 0.5, 10, 10
MAX_LISTED = 10_000
TARGET_HELP = "FRAMEWORK:DEVICE, or FRAMEWORK:DEVICE@LABEL for an interpreter that workers have under that label."

Which = Annotated[str | None, typer.Argument(metavar="[ID]", help="An id or a name. [default: the latest campaign]")]
# These read the database alone. They take the option, so that a script can give each command the same ones.
UnusedBroker = Annotated[str | None, typer.Option("--broker", hidden=True)]

app = typer.Typer(rich_markup_mode=None, help="Start, watch and stop campaigns on the workers.")


@app.command()
def start(
    config: Annotated[str | None, typer.Option(metavar="FILE", help="A TOML file. Options override it.")] = None,
    name: Annotated[
        str | None, typer.Option(metavar="N", help="Picks one from --config. Two of one name never run at once.")
    ] = None,
    ops: options.Ops = None,
    time: options.Time = None,
    cases: options.Cases = None,
    seed: options.Seed = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="The most slots to take. [default: all]")] = None,
    subject: Annotated[
        list[str] | None,
        typer.Option(metavar="T", help=f"{TARGET_HELP} Repeat it for more pairs. [default: paddle:cpu]"),
    ] = None,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="T", help="One for all subjects, or one for each. [default: torch:cpu]")
    ] = None,
    recheck: Annotated[
        bool | None, typer.Option("--recheck/--no-recheck", help="Replay the stored findings first. [default: yes]")
    ] = None,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Where to post the digest.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Follow it until it ends. --fail-on does too.")] = False,
    fail_on: options.FailOn = None,
    db: options.Db = None,
    broker: options.Broker = None,
    json: options.Json = False,
) -> None:
    """Start a campaign. It runs on whichever workers are there, or come."""
    from opfuzz.plans import CampaignOptions
    from opfuzz.settings import broker_url
    from storage.database import Database
    from storage.status import campaign_status
    from workers.beat import start_on_workers
    from workers.broker import Broker
    from workers.dispatch import dispatch

    fail_on = parse_fail_on(fail_on)
    stored = _from_file(config, name) if config else CampaignOptions()
    pairs = _pairs(subject or [], reference or [], stored)
    plan = stored.overridden_by(CampaignOptions(name, ops, time, cases, seed, jobs, pairs, recheck, webhook)).plan()
    with Broker(broker_url(broker)) as sender:
        sender.check()
        with Database(database_url(db)) as database:
            if plan.name:
                _settle(database)
            campaign = database.write(start_on_workers, plan)
            with contextlib.suppress(UnavailableError):  # the workers send what is missing
                sender.send(database.write(dispatch))
            status = _follow(database, campaign) if wait or fail_on else database.read(campaign_status, campaign)
            _print_status(status, db, json)
            if has_failed(database, campaign, fail_on):
                raise typer.Exit(FOUND)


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
        _print_status(_follow(database, number) if watch else _current(database, number), db, json)


@app.command()
def stop(
    campaign: Annotated[str, typer.Argument(metavar="ID", help="An id or a name.")],
    db: options.Db = None,
    json: options.Json = False,
    broker: UnusedBroker = None,
) -> None:
    """Stop a campaign. What it has found and counted stays."""
    from storage.campaigns import stop_campaign

    with _open(db) as database:
        number, by = _find(database, campaign), time.monotonic() + STOP_SECONDS
        database.write(stop_campaign, number)
        while not (current := _current(database, number)).ended and time.monotonic() < by:
            time.sleep(POLL_SECONDS)
        _print_status(current, db, json)


@app.command("list")
def list_campaigns(
    limit: Annotated[int, typer.Option(metavar="N", help="How many of the latest.")] = 50,
    db: options.Db = None,
    json: options.Json = False,
    broker: UnusedBroker = None,
) -> None:
    """List the campaigns, local runs too, newest first."""
    from storage.status import latest_campaigns

    with _open(db) as database:
        numbers = database.read(latest_campaigns, within(limit, 1, MAX_LISTED, "--limit"))
        listed = [_current(database, number) for number in numbers]
    if json:
        print_json(listed)
        return
    if not listed:
        say(f"No campaigns in {database.name} yet. Next:  {suggest('campaign start', db)}")
        return
    say(
        f"{'id':>5}  {'started':16}  {'state':8} {'time':>9} {'cases':>13} {'new':>5} {'back':>5} {'fixed':>5}  name",
        bold=True,
    )
    for each in listed:
        when = f"{each.started.astimezone():%Y-%m-%d %H:%M}"
        figures = (
            f"{_clock(each.seconds):>9} {each.cases:>13,} {each.new_findings:>5} {each.regressed:>5} {each.fixed:>5}"
        )
        note = f" ({counted(len(each.warnings), 'warning')})" if each.warnings else ""
        say(f"{each.campaign:>5}  {when}  {each.state:8} {figures}  {each.name or ''}{note}".rstrip())


@app.command()
def digest(
    campaign: Which = None, db: options.Db = None, json: options.Json = False, broker: UnusedBroker = None
) -> None:
    """Print what a campaign came to, in Markdown: new, regressed, fixed, coverage."""
    from storage.digest import load_digest
    from workers.markdown import digest_markdown

    with _open(db) as database:
        stored = database.read(load_digest, _current(database, _find(database, campaign)).campaign)
    if json:
        print_json(stored)
    else:
        sys.stdout.buffer.write(digest_markdown(stored).encode())


def _open(db: str | None) -> "Database":
    from storage.database import Database

    return Database(database_url(db), create=False)


def _from_file(path: str, name: str | None) -> "CampaignOptions":
    from opfuzz.config import read_config

    found = {entry.options.name or "": entry.options for entry in read_config(path)}
    if len(found) == 1 and (name is None or "" in found):
        return next(iter(found.values()))
    if name is None:
        raise InputError(f"{path} has several campaigns. Pick one with --name: {', '.join(found)}.")
    if name not in found:
        raise unknown("campaign", name, found)
    return found[name]


def _pairs(
    subjects: list[str], references: list[str], stored: "CampaignOptions"
) -> list[tuple[str | None, str | None]]:
    """A side that is not given keeps the file's targets."""
    pairs = stored.pairs or [(None, None)]
    left: list[str | None] = [*subjects] or [subject for subject, _ in pairs]
    right: list[str | None] = [*references] or [reference for _, reference in pairs]
    if len(set(left)) == 1 or len(set(right)) == 1:
        return [(subject, reference) for subject in dict.fromkeys(left) for reference in dict.fromkeys(right)]
    if len(left) != len(right):
        raise InputError("give one --reference for all subjects, or one for each.")
    return list(zip(left, right, strict=True))


def _find(database: "Database", given: str | None) -> int:
    from storage.status import latest_campaigns

    if given is not None and given.strip().removeprefix("#").isdecimal():
        return parse_id(given, "campaign")
    if latest := database.read(latest_campaigns, 1, given):
        return latest[0]
    named = "" if given is None else f" named {given[:100]!r}"
    raise InputError(f"there is no campaign{named} in {database.name}.")


def _current(database: "Database", campaign: int) -> "CampaignStatus":
    from storage.status import campaign_status

    found = database.read(campaign_status, campaign)
    if found.ended or found.workers:
        return found
    _settle(database)
    return database.read(campaign_status, campaign)


def _settle(database: "Database") -> None:
    """Ends the campaigns that are over, for when no worker or beat is left to do it."""
    from storage.database import clock
    from workers.dispatch import settle

    with contextlib.suppress(UnavailableError), database.writing() as session:  # the user may only have leave to read
        settle(session, clock(session), reclaim=True)


def _follow(database: "Database", campaign: int) -> "CampaignStatus":
    """Progress goes to stderr. Ctrl-C ends the watching, not the campaign."""
    database.keep_waiting = lambda: True
    warned: set[str] = set()
    live, logged = sys.stderr.isatty(), time.monotonic()
    while not (current := _current(database, campaign)).ended:
        for warning in (each for each in current.warnings if each not in warned):
            warned.add(warning)
            typer.echo("\r\x1b[K" * live, nl=False, err=True)
            say(f"Warning: {warning}", err=True)
        if live:
            typer.echo(f"\r\x1b[K{_progress(current)}", nl=False, err=True)
        elif time.monotonic() - logged > LOG_SECONDS:
            logged = time.monotonic()
            say(_progress(current), err=True)
        time.sleep(POLL_SECONDS)
    typer.echo("\r\x1b[K" * live, nl=False, err=True)
    return current


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def _progress(status: "CampaignStatus") -> str:
    left = "" if status.seconds_left is None else f", {_clock(status.seconds_left)} left"
    figures = f"{status.cases:,} cases, {status.rate:,.0f} a second, {counted(status.workers, 'worker')}"
    return f"{figures}, {status.new_findings:,} new{left}"


def _print_status(status: "CampaignStatus", db: str | None, json: bool) -> None:
    for warning in status.warnings:
        say(f"Warning: {warning}", err=True)
    if json:
        print_json(status)
        return
    left = f", {_clock(status.seconds_left)} left" if status.seconds_left else ""
    name = f" ({status.name})" if status.name else ""
    say(
        f"Campaign {status.campaign}{name} {status.state}: {_clock(status.seconds)} gone{left}, seed {status.seed}",
        bold=True,
    )
    planned = f" of {status.cases_planned:,}" if status.cases_planned else ""
    say(f"  cases     {status.cases:,}{planned}, {status.rate:,.0f} a second, {status.compared:,} compared")
    moved = f"{status.regressed:,} regressed, {status.fixed:,} fixed"
    say(f"  findings  {status.findings:,} met, {status.new_findings:,} new, {moved}")
    if not status.ended:
        say(f"  workers   {status.workers}, with {counted(status.slots, 'slot')}")
    for pair in status.pairs:
        targets = f"{pair.subject_build or pair.subject} against {pair.reference_build or pair.reference}"
        say(f"  pair      {targets}: {pair.operators_compared} of {counted(pair.operators, 'operator')} compared")
    command = f"campaign digest {status.campaign}" if status.ended else f"campaign status {status.campaign} --watch"
    say(f"Next:  {suggest(command, db)}")
