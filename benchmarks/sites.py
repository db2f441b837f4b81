"""The sites and the groups of planted bugs, whose places are known.

    python -m benchmarks.sites native|shared DB [--seed 1] [--slips FILE]
    python -m benchmarks.sites python [--seed 1]

Each plants its bugs in a copy of Paddle, and reads what a diff of two minutes stores of their operators.

`native` has the 60 slips of `native_recall`, and DB is as there. `shared` has 20 in kernels that 3 to 40 operators
enter. A finding counts if exactly one slip alters its outcome. Its site is right if it names the function with the
slip, or the kernel that alone calls that function. `python` has the second set of `regression_recall`, and a site is
right if it lies in the planted file.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks import native_recall, regression_recall
from benchmarks.faults.machine_code import LIBRARY, Patched, Slip
from fuzzer.footprints.changes import family
from fuzzer.footprints.code_map import CodeMap
from fuzzer.footprints.index.names import bare, demangled
from fuzzer.footprints.lookout import Lookout
from fuzzer.search.survey import watching
from fuzzer.targets.location import Location
from fuzzer.targets.target import parse_target
from opfuzz.actions.details import Details, load_details
from storage.database import Database

SHARED_SLIPS, SHARED_BY = 20, range(3, 41)


def broken(db: Path, head: str, operators: Sequence[str], seed: int) -> list[Details]:
    found = regression_recall.diff(db, head, "--seed", seed, "--time", "2m", "--ops", ",".join(operators))
    with Database(str(db), read_only=True) as database:
        return [load_details(database, each["id"]) for each in found["broke"]]


def names_of(code: CodeMap, slip: Slip) -> set[str]:
    number = code.libraries.index(LIBRARY)
    first = sum(len(each.places) for each in code.parts[:number])
    block = first + np.searchsorted(code.parts[number].places, slip.offset, "right") - 1
    function = int(code.outline.functions_of(block))
    return {bare(demangled(code.symbol(function))), bare(code.outline.owners[function].function)} - {""}


def report_sites(findings: Sequence[Details], is_right: Callable[[Details, Location], bool]) -> None:
    places = []
    for each in findings:
        sites = each.finding.sites or ()
        places.append(next((n for n, site in enumerate(sites) if is_right(each, site)), None))
        if places[-1] != 0:
            print(f"  #{each.summary.id} {each.finding.title}: {[site.symbol for site in sites]}")
    first, among = places.count(0), len(places) - places.count(None)
    print(f"Of {len(places)} findings, the site is right for {first}, and among the first three for {among}.")


def report_groups(plants: dict[int, Slip], findings: Sequence[Details]) -> None:
    pairs = [
        (one.summary.group == other.summary.group, plants[one.summary.id] == plants[other.summary.id])
        for one, other in combinations(findings, 2)
    ]
    both, grouped, planted = pairs.count((True, True)), sum(a for a, _ in pairs), sum(b for _, b in pairs)
    print(f"Of {grouped} pairs in one group, {both} come from one plant.")
    print(f"Of {planted} pairs from one plant, {both} are in one group.")


def native(options: argparse.Namespace, folder: Path) -> None:
    users, kept = native_recall.operators_by_kernel(options.db), options.slips or folder / "slips.json"
    with watching(parse_target("paddle:cpu")) as sandbox:
        patched, code = Patched(sandbox), Lookout.of(sandbox).code
        if not kept.exists():
            sort = (SHARED_SLIPS, SHARED_BY) if options.what == "shared" else ()
            kept.write_text(json.dumps(native_recall.chosen(patched, users, options.seed, *sort)))
        slips = [Slip(*each) for each in json.loads(kept.read_text())]
        using = {slip: users[family(slip.kernel)] | {slip.op} for slip in slips}
        head, plants = native_recall.planted_build(folder / "head", slips, {}), {}
        findings = broken(options.keep or folder / "diff.db", head, sorted(set().union(*using.values())), options.seed)
        for each in findings:
            near = (slip for slip in slips if each.op.name in using[slip])
            own = [slip for slip in near if patched.alters(slip, each.op, [each.finding.case], any_way=True)]
            plants |= {each.summary.id: own[0]} if len(own) == 1 else {}
        findings = [each for each in findings if each.summary.id in plants]
        report_sites(findings, lambda each, site: site.symbol in names_of(code, plants[each.summary.id]))
        report_groups(plants, findings)
        for each in sorted(findings, key=lambda each: plants[each.summary.id]) if options.show else ():
            print(
                f"  {names_of(code, plants[each.summary.id])} #{each.summary.id} {each.op.name}: {each.summary.cause}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("native", "shared", "python"))
    parser.add_argument("db", nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slips", metavar="FILE", type=Path)
    parser.add_argument("--keep", metavar="DB", type=Path, help="the diff's database afterwards")
    parser.add_argument("--show", action="store_true", help="each finding's plant and cause")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.what != "python":
            native(options, Path(name))
            return
        head = regression_recall.planted_build(Path(name), "second")
        operators = regression_recall.planted_operators("second")
        findings = broken(options.keep or Path(name, "diff.db"), head, operators, options.seed)
        report_sites(findings, lambda _, site: (site.file or "").endswith("/regressions.py"))


if __name__ == "__main__":
    main()
