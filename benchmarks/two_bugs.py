"""Whether a first campaign stores both of two bugs of one kind in one operator, or the common one masks the rare one.

    python -m benchmarks.two_bugs [--cases 3000] [--seed 1] [--jobs N] [--ops erf,tile] [--rare-alone] [--titles]

The campaign runs on a Paddle with both bugs in each of 30 operators. A finding shows a bug if it is of that kind, and
its minimal case fails on a Paddle with only that bug. `--rare-alone` plants no common bug. It should find every rare
one, so that a miss beside the common one means masking and not too few cases.
"""

import argparse
import shutil
import tempfile
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.faults.pairs import PAIRS, BugPair
from benchmarks.fixes import build
from benchmarks.regression_recall import ROOT, run

PLANTING = """
import sys
sys.path.append({!r})
from benchmarks.faults.pairs import install as plant
plant({!r})
"""
RARITIES = ("common", "rare")
Finding = dict[str, Any]


def build_with(folder: Path, bugs: Sequence[str]) -> str:
    return build(Path(tempfile.mkdtemp(dir=folder)), PLANTING.format(str(ROOT), bugs))


def failing_with(bugs: Sequence[str], db: Path, ids: Collection[int]) -> set[int]:
    """The findings whose minimal case fails. A survivor does not count: that is opfuzz's own idea of the same bug."""
    if not ids:
        return set()
    copy = Path(shutil.copy(db, tempfile.mkdtemp(dir=db.parent)))  # so that one recheck cannot alter another
    results = run(copy, "recheck", *ids, "--subject", build_with(db.parent, bugs))
    for each in results:
        if each["result"] == "unknown":
            print(f"Could not replay {each['title']}: {each['reason']}")
    return {each["id"] for each in results if each["result"] == "stands" and not each["survivor"]}


def bugs_shown(db: Path, findings: list[Finding], planted: Sequence[str], jobs: int | None) -> dict[int, str]:
    pairs = {
        each["id"]: pair for each in findings for pair in PAIRS if (pair.op, pair.kind) == (each["op"], each["kind"])
    }
    if "common" not in planted:
        return dict.fromkeys(failing_with(["rare"], db, pairs) - failing_with([], db, pairs), "rare")
    with ThreadPoolExecutor(jobs) as pool:
        common, rare = pool.map(lambda bug: failing_with([bug], db, pairs), RARITIES)
    # A case that meets both conditions got the rare bug's symptom. That tells nothing if the two have the same one.
    overlapping = {number for number in common & rare if not pairs[number].has_one_symptom}
    overlapping -= failing_with([], db, overlapping)
    return dict.fromkeys(common - rare, "common") | dict.fromkeys((rare - common) | overlapping, "rare")


def campaign(folder: Path, ops: list[str], planted: Sequence[str], options: argparse.Namespace) -> list[Finding]:
    """The stored findings, each with the bug that it `shows`."""
    db = folder / "found.db"
    budget = "--ops", ",".join(ops), "--cases", options.cases * len(ops), "--seed", options.seed
    jobs = ("--jobs", options.jobs) if options.jobs else ()
    run(db, "run", "--subject", build_with(folder, planted), *budget, *jobs)
    findings = run(db, "findings", "--ungrouped")
    shown = bugs_shown(db, findings, planted, options.jobs)
    return [each | {"shows": shown.get(each["id"], "other")} for each in findings]


def describe(pair: BugPair, findings: list[Finding], planted: Sequence[str]) -> str:
    hits = {bug: [each["hits"] for each in findings if each["shows"] == bug] for bug in (*planted, "other")}
    missed = [bug for bug in planted if not hits[bug]]
    verdict = f"NO {' OR '.join(missed).upper()}" if missed else "stored"
    counts = "   ".join(f"{bug} {len(each)} ({sum(each):4} hits)" for bug, each in hits.items())
    return f"{verdict:17} {pair.op:27} {pair.kind:8} {'alike' if pair.has_one_symptom else 'unlike':6}  {counts}"


def print_totals(pairs: list[BugPair], findings: list[Finding], planted: Sequence[str]) -> None:
    shown = [(each["op"], each["shows"]) for each in findings if each["shows"] in planted]
    for bug in planted:
        ops = [op for op, shows in shown if shows == bug]
        print(f"Of {len(pairs)} {bug} bugs, {len(set(ops))} are stored, with {len(ops) - len(set(ops))} repeats.")
    print(f"{len(findings) - len(shown)} other findings: Paddle's own, or not of one planted bug.")
    if planted == RARITIES:
        whole = [pair.has_one_symptom for pair in pairs if all((pair.op, bug) in shown for bug in planted)]
        split = f"{whole.count(True)} with one symptom, {whole.count(False)} with two"
        print(f"Both are stored for {len(whole)} of {len(pairs)} operators: {split}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=3000, help="for each operator")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--ops", type=lambda names: names.split(","), help="only these of the 30")
    parser.add_argument("--rare-alone", action="store_true")
    parser.add_argument("--titles", action="store_true", help="list each operator's findings")
    options = parser.parse_args()
    if unknown := set(options.ops or ()) - {pair.op for pair in PAIRS}:
        parser.error(f"no bugs are planted in {', '.join(sorted(unknown))}")
    pairs = [pair for pair in PAIRS if not options.ops or pair.op in options.ops]
    planted = ("rare",) if options.rare_alone else RARITIES
    with tempfile.TemporaryDirectory() as name:
        findings = campaign(Path(name), [pair.op for pair in pairs], planted, options)
    for pair in pairs:
        own = [each for each in findings if each["op"] == pair.op]
        print(describe(pair, own, planted))
        for each in own if options.titles else ():
            print(f"{'':19} {each['shows']:6} {each['kind']:8} {each['hits']:4}  {each['title']}")
    print_totals(pairs, findings, planted)


if __name__ == "__main__":
    main()
