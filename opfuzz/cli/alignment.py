"""The table of `opfuzz ops --ulps`."""

from typing import TYPE_CHECKING

from opfuzz.cli.output import print_json, say, suggest
from opfuzz.formats.distances import in_ulps, share
from opfuzz.inputs.parsing import database_url

if TYPE_CHECKING:
    from storage.reports.alignment import AlignmentTable, Line, Total


def list_alignment(ops: list[str] | None, campaign: int | None, db: str | None, json: bool) -> None:
    from msgspec.structs import asdict

    from storage.database import Database
    from storage.reports.alignment import load_alignment

    with Database(database_url(db), read_only=True) as database:
        tables = [table for table in database.read(load_alignment, campaign, ops) if table.lines]
    if json:
        print_json(
            [
                {"campaign": table.campaign, "subject": table.subject, "reference": table.reference}
                | asdict(line)
                | {"nearer": line.nearer or None}
                for table in tables
                for line in table.lines
            ]
        )
    elif not tables:
        say(f"No such result has been compared bit for bit. Next:  {suggest('run --ulps 0', db)}")
    else:
        for table in tables:
            _print_table(table)
        say("Before: the share in the campaign before. Worst: in ulps, without results that are plainly wrong.")
        say("Nearer: the side that is more often nearer to the float64 result, and how often each is, subject first.")


def _print_table(table: "AlignmentTable") -> None:
    totals = [(f"{total.aligned} of {total.operators} aligned", total) for total in table.totals]
    width = max(len(name) for name in (*(line.op for line in table.lines), *(name for name, _ in totals)))

    def row(name: str, figures: "Line | Total", before: float | None = None) -> str:
        what = f"{name:{width}} {figures.dtype:10} {'backward' if figures.backward else 'forward':8}"
        counts = (
            f"{figures.results:>9,} {share(figures.identical_share):>9} {share(before):>7} {in_ulps(figures.worst):>8}"
        )
        nearer = (
            f"  {figures.nearer} ({figures.subject_nearer:,} : {figures.reference_nearer:,})" if figures.nearer else ""
        )
        return f"{what} {counts}{nearer}"

    say(f"Campaign {table.campaign}: {table.subject} against {table.reference}", bold=True)
    say(
        f"{'operator':{width}} {'dtype':10} {'pass':8} {'results':>9} identical {'before':>7} {'worst':>8}  nearer",
        bold=True,
    )
    for line in table.lines:
        say(row(line.op, line, line.share_before))
    say()
    for name, total in totals:
        say(row(name, total))
    say()
