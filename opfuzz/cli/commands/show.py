from typing import TYPE_CHECKING, Annotated

import typer

from opfuzz.cli import options
from opfuzz.cli.output import KIND_COLOURS, print_json, say, suggest
from opfuzz.inputs.parsing import database_url, parse_id
from strategies.text import and_more, counted

if TYPE_CHECKING:
    from opfuzz.actions.details import Details

INDENT = " " * 5
SHOWN_OBSERVATIONS, SHOWN_KIN = 6, 8


def show(
    finding: Annotated[str, typer.Argument(metavar="ID")], db: options.Db = None, json: options.Json = False
) -> None:
    """Show one finding: its minimal case, both results, its trigger and its history."""
    finding_id = parse_id(finding, "finding")

    from opfuzz.actions.details import load_details
    from storage.database import Database

    with Database(database_url(db), read_only=True) as database:
        details = load_details(database, finding_id)
    if json:
        print_json(details.as_json())
    else:
        _print_details(details, db)


def _print_details(details: "Details", db: str | None) -> None:
    from fuzzer.findings.descriptions import describe_array

    summary, finding, failure = details.summary, details.finding, details.finding.failure
    say(f"#{summary.id}  {summary.kind}  {summary.title}", bold=True, fg=KIND_COLOURS.get(summary.kind))
    build = f"{details.last_build} ({details.last_environment})" if details.last_environment else details.last_build
    say(f"{INDENT}{summary.status}, rank {summary.rank}, {counted(summary.hits, 'hit')}, {build}")
    lines = []
    for side in ("subject", "reference"):
        lines += ["", *details.source(side), f"  -> {details.result(side)}"]
    lines.append("")
    if failure.right:
        lines.append(f"Right: {describe_array(failure.right)}.   At fault: {details.last_build}.")
        lines.append(details.blame())
    lines.append(finding.conditions_in_words)
    lines += (f"{'' if place else 'Passes with:':12} {each.change}" for place, each in enumerate(finding.twins or ()))
    lines.append(f"Basis: {details.basis()}")
    lines += (f"{'' if place else 'Source:':7} {each}" for place, each in enumerate(finding.locations))
    if finding.single_call:
        lines += ["This call, which it makes, fails alone:", *(f"  {x}" for x in finding.single_call.splitlines())]
    if details.kin:
        listed = ", ".join(f"#{each.id} {each.op}" for each in details.kin[:SHOWN_KIN])
        more = and_more(len(details.kin), SHOWN_KIN)
        lines.append(f"Group: {summary.cause}. With {listed}{more}.")
    if triaged := details.triaged_kin:
        listed = ", ".join(f"#{each.id} is {each.status}" for each in triaged[:SHOWN_KIN])
        lines.append(f"It is new in a group that is triaged: {listed}{and_more(len(triaged), SHOWN_KIN)}.")
    if finding.intended:
        lines.append(f"Intended: {finding.intended}")
    if failure.at_fault.stack:
        lines.append(f"Stack: {' < '.join(failure.at_fault.stack)}")
    if summary.url:
        lines.append(f"Report: {summary.url}")
    if summary.duplicate_of:
        lines.append(f"Duplicate of #{summary.duplicate_of}")
    if details.duplicates:
        lines.append(f"Duplicates: {', '.join(f'#{each.id}' for each in details.duplicates)}")
    if summary.assignee:
        lines.append(f"Assignee: {summary.assignee}")
    lines += _history(details)
    for line in (*lines, f"Next:  {suggest(f'export {summary.id}', db)}"):
        say(f"{INDENT}{line}".rstrip())
    if not finding.is_explained:
        say(f"{INDENT}       {suggest(f'recheck {summary.id}', db)}   (explains it)")


def _history(details: "Details") -> list[str]:
    """By date. Of a long run of sightings and replays only the ends are shown; changes always are."""
    observed = [
        (
            seen.last_seen,
            "Seen:",
            f"campaign {seen.campaign}, {seen.subject} against {seen.reference}, {counted(seen.hits, 'hit')}"
            + (f" with those of {counted(seen.folded, 'earlier sighting')}" if seen.folded else "")
            + (f". That build {seen.effect} this." if seen.effect else ""),
        )
        for seen in details.history
    ] + [
        (each.at, "Tried:", f"{each.build} {'has' if each.stands else 'does not have'} it") for each in details.replays
    ]
    observed.sort()
    if (hidden := len(observed) - SHOWN_OBSERVATIONS) > 1:
        observed[1 : hidden + 1] = [(observed[1][0], "...", f"and later: {hidden} more, which --json lists")]
    changes = []
    for change in details.changes:
        proof = f" on {change.build}" if change.build else ""
        note = ". ".join(filter(None, [*change.remarks, change.note]))
        what = note if change.old == change.new else f"{change.old} -> {change.new}{proof}. {note}"
        what += f" ({change.origin})" if change.origin else ""
        changes.append((change.at, "Note:" if change.old == change.new else "Set:", what))
    return [
        f"{label:6} {at.astimezone():%Y-%m-%d %H:%M}, {what}"
        for at, label, what in sorted(observed + changes, key=lambda each: each[0])
    ]
