"""Recall on planted faults: a PyTorch with a mutation in each of some operators, against a PyTorch without.

    python -m benchmarks.planted [--cases 4000] [--seed 1]

A fault counts if its operator has exactly one finding, of the right kind, whose trigger has the right needs and no
others. The same campaign without the mutations is the baseline, and should find nothing.
"""

import argparse
import re
import tempfile
from pathlib import Path

import opfuzz
from benchmarks.faults.mutations import MUTATIONS, Mutation
from fuzzer.findings.finding import Finding
from opfuzz.actions.details import load_details
from storage.database import Database
from tests.interpreters import python_with

ROOT = Path(__file__).parent.parent
# An error of 1e-3 is below the rounding of half precision and of large results, and integers cannot hold it. A
# mutation wraps one function, so the in-place form and `out=` go round it.
TRUE_OF_ALL = r"float|complex|dtype|form$|out=$|x\|? (above -|below )\d|no NaN or inf"


def mutated_python(folder: Path) -> str:
    code = f"import sys\nsys.path.append({str(ROOT)!r})\nfrom benchmarks.faults.mutations import install\ninstall()"
    return python_with(folder / "mutated", code)


def campaign(db: Path, subject: str, mutations: list[Mutation], cases: int, seed: int) -> dict[str, list[Finding]]:
    ops = [mutation.op for mutation in mutations]
    opfuzz.run(ops, cases=cases * len(ops), seed=seed, subject=subject, db=db)
    with Database(str(db)) as database:
        return {op: [load_details(database, each.id).finding for each in opfuzz.findings(op, db=db)] for op in ops}


def shortcoming(mutation: Mutation, findings: list[Finding]) -> str:
    if len(findings) != 1:
        return f"{len(findings)} findings" if findings else "not found"
    needs = findings[0].trigger.needs
    allowed = "|".join(filter(None, (*mutation.needs, mutation.implied, TRUE_OF_ALL)))
    has_all = all(any(re.search(pattern, need) for need in needs) for pattern in mutation.needs)
    if not has_all or not all(re.search(allowed, need) for need in needs):
        return "wrong trigger"
    return "" if findings[0].kind == mutation.kind else "wrong kind"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=4000, help="for each operator")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, budget = Path(name), (MUTATIONS, options.cases, options.seed)
        found = campaign(folder / "mutated.db", f"torch:cpu@{mutated_python(folder)}", *budget)
        baseline = campaign(folder / "baseline.db", "torch:cpu", *budget)
    verdicts = [shortcoming(mutation, found[mutation.op]) for mutation in MUTATIONS]
    for mutation, verdict in zip(MUTATIONS, verdicts, strict=True):
        print(f"{verdict.upper() or 'right':13} {mutation.op}: {mutation.about}")
        for finding in found[mutation.op]:
            print(f"{'':15} {finding.kind}. {finding.conditions_in_words}")
    right, met = verdicts.count(""), sum(map(bool, found.values()))
    share = right / len(MUTATIONS)
    print(f"Of {len(MUTATIONS)}, {met} are found, and {right} as one finding with the right trigger ({share:.0%}).")
    print(f"Without the mutations: {sum(map(len, baseline.values()))} findings.")


if __name__ == "__main__":
    main()
