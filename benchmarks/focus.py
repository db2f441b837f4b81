"""Runs a night, and then `--only empty` for a fifth of its time. Counts the night's 0-size findings that this meets.

    python -m benchmarks.focus [--time 20m] [--night DATABASE] [--keep FOLDER]

Each campaign starts from an empty database. A finding is 0-size if its minimal case has an empty tensor. It is met if
the two campaigns would have stored it as one finding. The baseline is the first fifth of the night itself.
"""

import argparse
import tempfile
from datetime import timedelta
from pathlib import Path

import opfuzz
from fuzzer.findings.finding import Finding, absorb
from opfuzz.actions.details import load_details
from storage.campaigns.status import campaign_status
from storage.database import Database

FIFTH = 5


def stored(db: Path) -> list[tuple[opfuzz.FindingSummary, Finding]]:
    with Database(str(db)) as database:
        return [(each, load_details(database, each.id).finding) for each in opfuzz.findings(db=db)]


def is_among(finding: Finding, others: list[Finding]) -> bool:
    rivals = [each for each in others if each.op == finding.op]
    return absorb(rivals, finding).signature in {each.signature for each in rivals}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", default="20m", help="of the night")
    parser.add_argument("--night", type=Path, help="the database of a night that has run already")
    parser.add_argument("--keep", type=Path, help="a folder for the databases")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        night, focused = args.night or folder / "night.db", folder / "empty.db"
        if not args.night:
            opfuzz.run(time=args.time, seed=1, db=night)
        with Database(str(night)) as database:
            status = database.read(campaign_status, 1)
        summary = opfuzz.run(time=status.seconds / FIFTH, seed=2, only="empty", db=focused)
        wanted = [(row, each) for row, each in stored(night) if "empty" in each.facts_by_key]
        found = [each for _, each in stored(focused)]

    missed = [row for row, each in wanted if not is_among(each, found)]
    for row in missed:
        print(f"missed, with {row.hits} hits in the night: {row.kind} {row.title}")
    early = sum(row.first_seen < status.started + timedelta(seconds=status.seconds / FIFTH) for row, _ in wanted)
    known = [each for _, each in wanted]
    met, more = (
        len(wanted) - len(missed),
        sum("empty" in each.facts_by_key and not is_among(each, known) for each in found),
    )
    print(f"The night: {status.cases:,} cases in {status.seconds:.0f} s, {len(wanted)} 0-size findings.")
    print(f"Its first fifth met {early} of them.")
    print(f"--only empty: {summary.cases:,} cases in {summary.seconds:.0f} s met {met}, and {more} more.")


if __name__ == "__main__":
    main()
