from typing import TYPE_CHECKING, Annotated

import typer

from fuzzer.targets.target import parse_target
from opfuzz.cli import options
from opfuzz.cli.output import print_json, say
from opfuzz.cli.progress import Meter
from opfuzz.inputs.parsing import database_url, parse_choices
from strategies.errors import UnavailableError

if TYPE_CHECKING:
    from opfuzz.actions.health import Check

CHECKS = ("database", "broker", "workers", "beat", "targets", "webhook")


def doctor(
    checks: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CHECK]...", help=f"Of {', '.join(CHECKS)}. [default: all but the last]"),
    ] = None,
    here: Annotated[bool, typer.Option("--here", help="Count only the workers and beats on this host.")] = False,
    target: Annotated[
        list[str] | None,
        typer.Option(
            "--target", "--subject", "--reference", metavar="T", help="Check these, instead of the usual ones."
        ),
    ] = None,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Only send it a test message.")] = None,
    python: options.Pythons = None,
    db: options.Db = None,
    broker: options.Broker = None,
    json: options.Json = False,
) -> None:
    """Check the database, the broker, the workers and this machine's targets. Exits with 3 if one fails."""
    from opfuzz.actions import health
    from opfuzz.inputs.settings import broker_url, interpreters

    named = parse_choices(checks, "check", CHECKS) + ([] if webhook is None else ["webhook"])
    available = {
        "database": health.check_database(database_url(db)),
        "broker": health.check_broker(broker_url(broker)),
        "workers": health.check_processes(database_url(db), "worker", here=here, required=True),
        "beat": health.check_processes(database_url(db), "beat", here=here, required="beat" in named),
        "targets": health.check_targets(interpreters(python), [parse_target(text) for text in target or ()]),
        "webhook": health.check_a_webhook(webhook),
    }
    results = []
    with Meter() as meter:
        for name in dict.fromkeys(named or CHECKS[:-1]):
            meter.show(f"Checking the {name}")
            for check in health.guarded(name, available[name]):
                results.append(check)
                if not json:
                    with meter.paused():
                        _print_check(check)
    healthy = all(check.ok or not check.required for check in results)
    if json:
        print_json({"ok": healthy, "checks": results})
    if not healthy:
        raise typer.Exit(UnavailableError.exit_code)


def _print_check(check: "Check") -> None:
    word, colour = ("ok", "green") if check.ok else ("FAILED", "red") if check.required else ("absent", None)
    say(f"{word:7} {check.check:9} {check.detail}", fg=colour)
