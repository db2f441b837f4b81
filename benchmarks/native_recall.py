"""What a campaign and `opfuzz diff` report of slips that are planted in the machine code of Paddle's kernels.

    python -m benchmarks.native_recall DB [--seed 1] [--slips FILE] [--only campaign|diff]

DB is that of a watched campaign on the whole catalogue, and stays as it is. The 60 slips are chosen at random among
those that alter the result of a case which passes, by over 5%. The cases for that are drawn anew. Arithmetic,
comparisons and constants get equal shares, and so do forward and backward kernels, and blocks that under 1% of the
operator's cases run. Kernels that more than 20 operators enter are left out, since any run would find those.
`--slips` keeps the set for another run.

On the whole catalogue, a campaign then gets one minute with a copy of DB, and a diff two minutes with no database.
A slip counts if it alone alters the outcome of a finding that is listed under `broke`.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.faults.machine_code import LIBRARY, Patched, Slip, choose
from benchmarks.regression_recall import diff, second_night
from fuzzer.execution.starting import start_pair
from fuzzer.footprints.changes import family
from fuzzer.footprints.lookout import Lookout
from fuzzer.oracle.kinds import EFFECTS
from fuzzer.search.survey import watching
from fuzzer.targets.target import parse_target
from opfuzz.actions.details import Details, load_details
from storage.database import Database
from storage.reports.code_coverage import load_code_coverage
from strategies.catalogue import OPERATORS
from tests.interpreters import python_with_own_paddle

SLIPS, USED_BY = 60, range(1, 21)  # operators


def operators_by_kernel(night: str) -> dict[str, set[str]]:
    users = defaultdict[str, set[str]](set)
    with Database(night, read_only=True) as database:
        for kernel in database.read(load_code_coverage).kernels:
            users[family(kernel.name)].update(kernel.operators)
    return users


def chosen(
    patched: Patched, users: dict[str, set[str]], seed: int, count: int = SLIPS, used_by: range = USED_BY
) -> list[Slip]:
    kernels = {name for name, ops in users.items() if len(ops) in used_by}
    ops = [OPERATORS[op] for op in sorted({op for name in kernels for op in users[name]} & OPERATORS.keys())]
    with start_pair(parse_target("paddle:cpu"), parse_target("torch:cpu")) as pair:
        assert Lookout.of(pair.sandboxes["subject"]).can_watch(pair.sandboxes["subject"])
        calls = [op for op in ops if op.calls.fits_a_graph and not op.results.random]
        return list(choose(pair, patched, calls, kernels, count, seed))


def planted_build(folder: Path, slips: list[Slip], patches: dict[str, str]) -> str:
    target, library = f"paddle:cpu@{python_with_own_paddle(folder, patches)}", folder / "paddle" / LIBRARY
    code = bytearray(library.read_bytes())
    for slip in slips:
        code[slip.offset : slip.offset + len(slip.code) // 2] = bytes.fromhex(slip.code)
    library.unlink()
    library.write_bytes(code)
    with watching(parse_target(target)):  # indexes it
        return target


def report(what: str, db: Path, found: dict, slips: list[Slip], patched: Patched, users: dict[str, set[str]]) -> None:
    with Database(str(db), read_only=True) as database:
        listed = {effect: [load_details(database, each["id"]) for each in found[effect]] for effect in EFFECTS}

    def shows(slip: Slip, row: Details) -> bool:
        return patched.alters(slip, row.op, [row.finding.case], any_way=True)

    broke, using = listed["broke"], {slip: users[family(slip.kernel)] | {slip.op} for slip in slips}
    shown = {slip: any(shows(slip, each) for each in broke if each.op.name in ops) for slip, ops in using.items()}
    for slip in (each for each in slips if not shown[each]):
        print(f"  missed: {slip.op}, {'rare' if slip.rare else 'usual'} block of {slip.kernel}: {slip.about}")
    expected = set().union(*using.values())
    unexpected = (each for effect in EFFECTS for each in listed[effect] if each.op.name not in expected)
    others = [each.summary.title for each in unexpected if not any(shows(slip, each) for slip in slips)]
    rare = [slip for slip in slips if slip.rare]
    print(
        f"{what}: {sum(shown.values())} of {len(slips)} are listed as broke, and",
        f"{sum(shown[each] for each in rare)} of the {len(rare)} in rare blocks. {len(broke)} rows,",
        f"{found['cases']:,} cases. Listed for other operators: {others}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slips", metavar="FILE", type=Path)
    parser.add_argument("--only", choices=("campaign", "diff"))
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="the two databases afterwards")
    options = parser.parse_args()
    users = operators_by_kernel(options.db)
    with tempfile.TemporaryDirectory() as name, watching(parse_target("paddle:cpu")) as sandbox:
        patched, kept = Patched(sandbox), options.slips or Path(name, "slips.json")
        if not kept.exists():
            kept.write_text(json.dumps(chosen(patched, users, options.seed)))
        slips = [Slip(*each) for each in json.loads(kept.read_text())]
        head = planted_build(Path(name, "head"), slips, {})
        if options.only != "diff":
            found = second_night(
                db := Path(options.keep or name, "night.db"), head, options.db, options.seed, "--time", "1m"
            )
            report("A campaign", db, found, slips, patched, users)
        if options.only != "campaign":
            found = diff(db := Path(options.keep or name, "diff.db"), head, "--seed", options.seed, "--time", "2m")
            report("A diff", db, found, slips, patched, users)


if __name__ == "__main__":
    main()
