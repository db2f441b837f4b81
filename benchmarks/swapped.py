"""Whether blame depends on which library is the subject.

    python -m benchmarks.swapped [--time 5m] [--seed 1] [--dbs USUAL SWAPPED]

One campaign tests Paddle against PyTorch, and another PyTorch against Paddle. Both have met a bug if each has a finding
of one operator and kind, and the minimal case of one meets the other's trigger. A case that kills both is left out.
Two different exceptions are two bugs.
"""

import argparse
import tempfile
from pathlib import Path

import opfuzz
from fuzzer.findings.finding import Finding
from opfuzz.actions.details import load_details
from storage.database import Database

PADDLE, TORCH = "paddle:cpu", "torch:cpu"


def findings_in(db: str) -> list[Finding]:
    with Database(db, read_only=True) as database:
        found = (load_details(database, each.id).finding for each in opfuzz.findings(db=db))
        return [each for each in found if not each.failure.other.died]


def is_one_bug(one: Finding, other: Finding) -> bool:
    pairs = (one, other), (other, one)
    meets = any(a.trigger.met_by(b.facts_by_key, b.case.dtype) for a, b in pairs)
    errors = {each.failure.at_fault.stable_error for each in (one, other) if not each.failure.at_fault.died}
    return (one.op, one.kind) == (other.op, other.kind) and meets and len(errors) < 2


def blamed(finding: Finding) -> str:
    return finding.target(finding.side).framework


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", default="5m")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--dbs", nargs=2, help="of two campaigns that have run already")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dbs = options.dbs or [str(Path(folder, name)) for name in ("usual.db", "swapped.db")]
        for db, sides in () if options.dbs else zip(dbs, ((PADDLE, TORCH), (TORCH, PADDLE)), strict=True):
            opfuzz.run(subject=sides[0], reference=sides[1], time=options.time, seed=options.seed, db=db)
        usual, swapped = map(findings_in, dbs)
    met, alike = 0, 0
    for finding in usual:
        if twins := [each for each in swapped if is_one_bug(finding, each)]:
            twin = min(twins, key=lambda each: len(each.facts_by_key.keys() ^ finding.facts_by_key.keys()))
            met, alike = met + 1, alike + (blamed(twin) == blamed(finding))
            if blamed(twin) != blamed(finding):
                print(f"{blamed(finding)}: {finding.title}\n    swapped, {blamed(twin)}: {twin.title}")
    print(f"{len(usual)} and {len(swapped)} findings. Both met {met} bugs, and blame one library for {alike} of them.")


if __name__ == "__main__":
    main()
