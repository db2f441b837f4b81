"""The options that several commands share."""

from typing import Annotated

from typer import Option

Db = Annotated[
    str | None,
    Option(
        "--db", metavar="URL", help="A SQLAlchemy URL or a SQLite file. [default: $OPFUZZ_DB or sqlite:///opfuzz.db]"
    ),
]
Json = Annotated[bool, Option("--json", help="Write JSON to stdout.")]

Op = Annotated[list[str] | None, Option("--op", metavar="P", help="Operators: names, API names or patterns.")]
Kind = Annotated[list[str] | None, Option("--kind", metavar="K", help="crash, hang, value, gradient, dtype, ...")]
Status = Annotated[list[str] | None, Option("--status", metavar="S", help="new, intended, ...")]
Dtype = Annotated[list[str] | None, Option("--dtype", metavar="D", help="A dtype that meets the trigger.")]
Device = Annotated[list[str] | None, Option("--device", metavar="D", help="cpu or cuda, on either side.")]
Since = Annotated[str | None, Option("--since", metavar="WHEN", help="First seen since: 12h, yesterday, 2026-12-24.")]
Campaign = Annotated[str | None, Option("--campaign", metavar="C", help="Seen in this campaign.")]
Search = Annotated[str | None, Option("--search", metavar="TEXT", help="In the title or the call.")]
