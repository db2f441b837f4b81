"""Whether `recheck` tells a right fix from one that mends only the minimal case.

    python -m benchmarks.fixes [--second-set] [--seed 1]

A campaign runs on a Paddle with 20 planted bugs. Each bug's main finding is then rechecked on a Paddle without them,
and on one that spares only the inputs that are like its minimal case: in rank, in shape, or in every value.
"""

import argparse
import json
import shutil
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks.faults.regressions import SETS
from benchmarks.regression_recall import ROOT, run
from fuzzer.execution.starting import start_pair
from fuzzer.findings.finding import Finding
from fuzzer.minimize.recheck import replay
from fuzzer.targets.target import parse_pair
from opfuzz.actions.details import load_details
from storage.database import Database
from tests.interpreters import python_with_own_paddle

PLANTING = """
import sys
sys.path.append({!r})
from benchmarks.faults.regressions import install as plant
plant({!r}, {!r})
"""
CASES_FOR_EACH = 1500


def build(folder: Path, patch: str) -> str:
    return f"paddle:cpu@{python_with_own_paddle(folder, {'__init__.py': patch})}"


def planted_findings(db: Path) -> dict[int, Finding]:
    """For each operator, the one with the most hits of those whose minimal case passes without the planted bugs."""
    first: dict[str, tuple[int, Finding]] = {}
    with Database(str(db)) as database, start_pair(*parse_pair("paddle:cpu", None)) as pair:
        for each in sorted(run(db, "findings"), key=lambda each: -each["hits"]):
            finding = load_details(database, each["id"]).finding
            if finding.op not in first and replay(pair, finding, in_full=False).result == "gone":
                first[finding.op] = each["id"], finding
    return dict(first.values())


def likeness(finding: Finding, wanted: str) -> dict[str, object]:
    """What a narrow fix looks at. A bug that needs its rank or its shape would be fixed whole by that."""
    x = finding.case.tensors[0][1]
    needs_its_shape = any(fact.kind in ("0-d", "rank", "empty") for fact in finding.facts)
    known = {"rank": x.rank, "shape": list(x.shape), "values": [x.dtype, list(x.shape), x.data.hex()]}
    return {"values": known["values"]} if needs_its_shape else {wanted: known[wanted]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--second-set", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    name = "second" if options.second_set else "first"
    ops = [each.op for each in SETS[name]["in the open"]]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        db, buggy = folder / "found.db", build(folder / "buggy", PLANTING.format(str(ROOT), name, {}))
        budget = "--ops", ",".join(ops), "--cases", CASES_FOR_EACH * len(ops), "--seed", options.seed
        run(db, "run", "--subject", buggy, *budget)
        found = planted_findings(db)
        aspects = zip(found.values(), cycle(("rank", "shape", "values")))
        spared = {finding.op: likeness(finding, aspect) for finding, aspect in aspects}
        patches = {"right": "# fixed", "narrow": PLANTING.format(str(ROOT), name, spared)}
        for label, patch in patches.items():
            copy = Path(shutil.copy(db, folder / f"{label}.db"))
            results = run(copy, "recheck", *found, "--record", "--subject", build(folder / label, patch))
            for each in results:
                if (each["status"] == "fixed") != (label == "right"):
                    print(f"  {each['status']}: {each['title']} {json.dumps(spared[each['op']])} {each['reason']}")
            fixed = sum(each["status"] == "fixed" for each in results)
            by_another_case = sum(bool(each["survivor"]) for each in results)
            print(f"Of {len(results)} {label} fixes, {fixed} are called fixed. {by_another_case} fail on another case.")
        print(f"Operators without a finding: {sorted(set(ops) - set(spared))}")


if __name__ == "__main__":
    main()
