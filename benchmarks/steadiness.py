"""Whether chance moves a status. Campaigns with other seeds run on copies of one Paddle that differ by a comment.

    python -m benchmarks.steadiness DB [--nights 10] [--cases 400]

DB is that of a campaign on the whole catalogue, and stays as it is. The nights run its operators that have a crash or
an unstable finding, and 50 others. As on the workers, each night replays every finding of those.
"""

import argparse
import dataclasses
import shutil
import tempfile
from pathlib import Path
from random import Random

import opfuzz
from benchmarks.fixes import build
from opfuzz.inputs.plans import local_plan
from storage.campaigns.digest import load_digest
from storage.campaigns.news import moves_in
from storage.database import Database
from storage.tables.spec import Fuzz
from strategies.catalogue import OPERATORS
from workers.local.campaign import LocalCampaign

OTHERS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--nights", type=int, default=10)
    parser.add_argument("--cases", type=int, default=400, help="for each operator")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--keep", metavar="FILE", help="the database afterwards")
    options = parser.parse_args()
    fragile = sorted({each.op for each in opfuzz.findings(kind="crash,unstable", db=options.db)})
    ops = [*fragile, *Random(options.seed).sample(sorted(OPERATORS.keys() - set(fragile)), OTHERS)]
    print(f"{len(fragile)} operators with a crash or an unstable finding, and {OTHERS} others.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        db = str(shutil.copy(options.db, options.keep or f"{folder}/nights.db"))
        for night in range(options.nights):
            plan = local_plan({"ops": ops}, build(Path(folder, str(night)), f"# night {night}\n"), None)
            spec = Fuzz(cases=options.cases * len(ops), seed=options.seed + night, recheck=True)
            with Database(db) as database:
                summary = LocalCampaign(dataclasses.replace(plan, spec=spec), database).run()
                digest = database.read(load_digest, summary.campaign)
                moved = database.read(moves_in, summary.campaign)
            replayed = digest.summary.pairs[0].rechecked
            print(
                f"Night {night + 1}, {summary.state} in {summary.seconds:.0f} s: {summary.cases:,} cases,",
                f"{replayed} replayed, {summary.new_findings} new. Moved: {moved}.",
                f"Broke: {[(each.id, each.title) for each in digest.broke]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
