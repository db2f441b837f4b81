"""What a trace came to: which calls disagree, which were not checked and why, and what to do next."""

import shlex
from collections import Counter
from typing import Any

from msgspec.structs import asdict

from fuzzer.execution.recording import Recording
from opfuzz.cli.output import say, suggest
from opfuzz.cli.porting import Refused
from opfuzz.formats.check_results import LineResult
from storage.campaigns.chunks import outcome_counts
from storage.database import Database
from storage.findings.queries import Filters, FindingSummary, find
from strategies.text import counted

SHOWN = 20  # places of each sort


def script_as_json(recording: Recording, refused: list[Refused]) -> dict[str, Any]:
    return {
        "exit_code": recording.exit_code,
        "seconds": round(recording.seconds, 2),
        "calls": recording.ending.calls,
        "left_out": recording.ending.left_out,
        "fatal_call": recording.fatal and {"file": recording.fatal.file, "line": recording.fatal.line},
        "will_raise": list(map(asdict, refused)),
    }


def print_summary(
    database: Database,
    campaign: int,
    recording: Recording,
    results: list[LineResult],
    refused: list[Refused],
    *,
    db: str | None,
    out: str | None,
) -> None:
    findings = {each.id: each for each in database.read(find, Filters(campaign=campaign))}
    unchecked = database.read(outcome_counts, campaign)[1]
    differing = [each for each in results if each.outcome == "finding"]
    open_ones = [each for each in results if each.outcome not in ("match", "finding")]
    places = {(each.file, each.line, each.api) for each in refused}
    lacking = [each for each in open_ones if (each.file, each.line, each.api) in places]

    _print_disagreements(differing, findings)
    _print_refused(refused)
    _print_reasons([each for each in open_ones if each not in lacking])
    if recording.failure:
        fatal = results[recording.samples.index(recording.fatal)] if recording.fatal and not unchecked else None
        say()
        say(f"The script {recording.failure}{_in_words(fatal)}")
    made = "" if recording.ending.calls is None else f" of the script's {recording.ending.calls:,}"
    agree = len(results) - len(differing) - len(open_ones)
    counts = f"{agree:,} agree, {len(differing):,} disagree, " + f"{len(lacking):,} will raise, " * bool(lacking)
    counts += f"{len(open_ones) - len(lacking) + unchecked:,} not checked"
    say()
    say(f"Campaign {campaign}: {counted(len(recording.samples), 'distinct call')}{made}: {counts}.")
    for remark in _remarks(recording, results, unchecked):
        say(remark)
    met = [number for each in differing for number in each.findings]
    if first := next((number for number in met if findings[number].status != "intended"), next(iter(met), None)):
        say(f"Next:  {suggest(f'show {first}', db)}")
    elif out:
        say(f"To look for bugs near these calls:  {suggest(f'run --from {shlex.quote(out)}', db)}")
    else:
        say("To look for bugs near these calls, trace with `--out FILE`, and then `opfuzz run --from FILE`.")


def _print_disagreements(differing: list[LineResult], findings: dict[int, FindingSummary]) -> None:
    places = Counter((each.file, each.line, each.api, number) for each in differing for number in each.findings)
    if places:
        say()
        say("These disagree, in the script's order:", bold=True)
    for (file, line, api, number), count in list(places.items())[:SHOWN]:
        finding = findings[number]
        say(f"{file}:{line}: {api}{f' ({count} calls)' if count > 1 else ''}")
        say(f"    #{number} {finding.kind}{', intended' if finding.status == 'intended' else ''}: {finding.title}")
    _say_the_rest(len(places))


def _print_refused(refused: list[Refused]) -> None:
    if refused:
        say()
        say("These will raise on Paddle:", bold=True)
    for each in refused:
        say(f"{each.file}:{each.line}: {each.api}: {each.reason}")


def _print_reasons(open_ones: list[LineResult]) -> None:
    reasons: dict[tuple[str, str], list[LineResult]] = {}
    for each in open_ones:
        reasons.setdefault((each.api, each.note), []).append(each)
    if reasons:
        say()
        say("These were not checked:", bold=True)
    for first, *more in list(reasons.values())[:SHOWN]:
        say(str(first) + (f" (and {len(more):,} more)" if more else ""))
    _say_the_rest(len(reasons))


def _say_the_rest(count: int) -> None:
    if count > SHOWN:
        say(f"... and {count - SHOWN:,} more, which --lines lists")


def _in_words(fatal: LineResult | None) -> str:
    if fatal is None:
        return ", and in no call that was recorded. What it would have called later is unchecked."
    about = f"It is finding #{fatal.findings[0]}." if fatal.findings else f"Run alone: {fatal.note or 'it passes'}"
    return f" at {fatal.file}:{fatal.line}, in {fatal.api}. {about}"


def _remarks(recording: Recording, results: list[LineResult], unchecked: int) -> list[str]:
    too_large = sum(each.outcome == "too_large" for each in results)
    refused = sum(each.both_refuse for each in results)
    counts = {
        "agree only in that both sides refuse them.": refused,
        "were left when the check stopped.": unchecked,
        "were too large. A smaller batch brings them within reach.": too_large,
        "were not sampled, since their places had shown enough distinct ones.": recording.ending.left_out,
    }
    return [f"Of the calls, {count:,} {words}" for words, count in counts.items() if count]
