"""The options that several commands share."""

from collections.abc import Callable
from typing import Annotated

from typer import Option

from opfuzz.inputs.campaign_options import OPERATORS, Function, Options, flag, with_keywords
from storage.tables import spec

TARGET_HELP = "FRAMEWORK:DEVICE[+SETTING]...[@PYTHON], such as paddle:cpu+threads=4."

Db = Annotated[
    str | None,
    Option(
        "--db", metavar="URL", help="A SQLAlchemy URL or a SQLite file. [default: $OPFUZZ_DB or sqlite:///opfuzz.db]"
    ),
]
Json = Annotated[bool, Option("--json", help="Write JSON to stdout.")]
Broker = Annotated[
    str | None,
    Option("--broker", metavar="URL", help="Redis. [default: $OPFUZZ_BROKER or redis://localhost:6379/0]"),
]
Pythons = Annotated[
    list[str] | None,
    Option(
        "--python",
        metavar="NAME=PATH",
        help="The interpreter for paddle, torch, paddle:cuda, or a label such as nightly. [default: $OPFUZZ_PYTHONS]",
    ),
]

Family = Annotated[list[str] | None, Option("--family", metavar="F", help=OPERATORS["family"].help)]
FailOn = Annotated[
    str | None,
    Option("--fail-on", metavar="new|any|broke", help="Exit with 1 on such a finding, unless it is intended."),
]

Op = Annotated[list[str] | None, Option("--op", metavar="P", help="Operators: names, API names or patterns.")]
Subject = Annotated[str, Option("--subject", metavar="T", help=f"What is tested: {TARGET_HELP}")]
Reference = Annotated[
    str | None,
    Option("--reference", metavar="T", help="What it is compared with. [default: torch:cpu, for eager Paddle]"),
]
From = Annotated[
    list[str] | None, Option("--from", metavar="FILE", help="Mutate these traced calls, in place of drawing any.")
]
Report = Annotated[str | None, Option(metavar="FILE", help="Write a Markdown table for a pull request.")]
Lines = Annotated[str | None, Option(metavar="FILE", help="Write each call's outcome as JSON Lines.")]
Record = Annotated[bool, Option("--record", help="Let a build that is named with a path change statuses.")]
Force = Annotated[bool, Option("--force", help="Also replace files that opfuzz did not write, or that were edited.")]

# Gives a command the parameters of `make_filters`, which reach it as `**given`.
filtering = with_keywords(
    {
        "op": Op,
        "family": Family,
        "kind": Annotated[list[str] | None, Option(metavar="K", help="crash, hang, value, gradient, dtype, ...")],
        "status": Annotated[list[str] | None, Option(metavar="S", help="new, confirmed, reported, fixed, ...")],
        "dtype": Annotated[list[str] | None, Option(metavar="D", help="A dtype that meets the trigger.")],
        "device": Annotated[list[str] | None, Option(metavar="D", help="cpu, cuda, xpu, ..., on either side.")],
        "since": Annotated[str | None, Option(metavar="WHEN", help="First seen since: 12h, yesterday, 2026-12-24.")],
        "campaign": Annotated[str | None, Option(metavar="C", help="Seen in this campaign.")],
        "search": Annotated[str | None, Option(metavar="TEXT", help="An id, or words of its title, call or cause.")],
        "group": Annotated[str | None, Option(metavar="ID", help="In the group of this finding.")],
        "side": Annotated[list[str] | None, Option("--side", metavar="SIDE", help="At fault: subject or reference.")],
        "assignee": Annotated[list[str] | None, Option(metavar="NAME", help="Theirs, or `nobody`'s.")],
    }
)


def taking(options: Options) -> Callable[[Function], Function]:
    """Gives a command these options of a campaign, which reach it as `**given`."""
    return with_keywords({name: _annotation(name, option) for name, option in options.items()})


def _annotation(name: str, option: spec.Option) -> object:
    typed = {int: int, bool: bool, spec.NAMES: list[str]}.get(option.written, str)
    main = f"{flag(name)}/{flag(f'no_{name}')}" if typed is bool else flag(name)
    return Annotated[typed | None, Option(main, *option.aliases, metavar=option.metavar, help=option.help)]
