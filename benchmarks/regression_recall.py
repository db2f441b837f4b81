"""What a campaign and `opfuzz diff` report of regressions that are planted in a copy of the installed Paddle.

    python -m benchmarks.regression_recall campaign|diff [--time 2m] [--seed 1] [--second-set] [--whole-catalogue]
    python -m benchmarks.regression_recall unchanged [--runs 10]

`campaign` runs on the installed Paddle and then, with the same database, on the copy. `--first-night DB` starts from a
copy of that database instead. A regression counts if its operator is listed under `broke`; so whatever else is listed
there is a false alarm. `unchanged` is a diff of the installed Paddle against itself, which should list nothing.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.faults import regressions
from benchmarks.faults.regressions import SETS
from fuzzer.oracle.kinds import EFFECTS
from tests.commands import opfuzz
from tests.interpreters import python_with_own_paddle

PLANTING = """
from paddle.regressions import install as plant
plant({!r})
"""


def planted_operators(name: str) -> list[str]:
    return [each.op for group in SETS[name].values() for each in group]


def planted_build(folder: Path, name: str) -> str:
    """The target that has this set of regressions."""
    patches = {"regressions.py": Path(regressions.__file__).read_text(), "__init__.py": PLANTING.format(name)}
    return f"paddle:cpu@{python_with_own_paddle(folder / 'head', patches)}"


def run(db: Path, *arguments: Any) -> Any:
    done = opfuzz(*arguments, "--db", db, "--json", timeout=None)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def diff(db: Path, head: str, *options: Any) -> dict[str, Any]:
    return run(db, "diff", "--base", "paddle:cpu", "--head", head, *options)


def second_night(db: Path, head: str, first_night: str | None, seed: int, *options: Any) -> dict[str, Any]:
    if first_night:
        shutil.copy(first_night, db)
    else:
        run(db, "run", "--seed", seed + 1, *options)
    summary = run(db, "run", "--subject", head, "--seed", seed, *options)
    return summary | run(db, "campaign", "digest", summary["campaign"])


def measure(options: argparse.Namespace, folder: Path) -> None:
    name = "second" if options.second_set else "first"
    db, head, planted = folder / "planted.db", planted_build(folder, name), planted_operators(name)
    budget = ("--time", options.time, *(() if options.whole_catalogue else ("--ops", ",".join(planted))))
    if options.what == "diff":
        found = diff(db, head, "--seed", options.seed, *budget)
    else:
        found = second_night(db, head, options.first_night, options.seed, *budget)
    listed = {each["id"]: (effect, each) for effect in ("new", *EFFECTS) for each in found.get(effect, ())}
    for effect, finding in sorted(listed.values(), key=lambda each: (each[0], each[1]["op"])):
        if effect != "new" or finding["op"] in planted:
            print(f"{effect:8} {'' if finding['op'] in planted else 'NOT PLANTED '}{finding['title']}")
    broke = {finding["op"] for finding in found["broke"]}
    for label, own in SETS[name].items():
        missed = [f"{each.op} {each.about}" for each in own if each.op not in broke]
        print(f"Of {len(own)} {label}, {len(own) - len(missed)} are reported. Missed: {missed}")
    print(f"{found['cases']:,} cases; " + ", ".join(f"{len(found[effect])} {effect}" for effect in EFFECTS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("campaign", "diff", "unchanged"))
    parser.add_argument("--time", default="2m")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--second-set", action="store_true")
    parser.add_argument("--whole-catalogue", action="store_true", help="and not only the operators with a regression")
    parser.add_argument("--first-night", metavar="DB")
    parser.add_argument("--runs", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.what != "unchanged":
            measure(options, Path(name))
            return
        for seed in range(options.seed, options.seed + options.runs):
            same = diff(Path(name) / f"{seed}.db", "paddle:cpu", "--time", "1m", "--seed", seed)
            listed = [f"{effect} {finding['title']}" for effect in EFFECTS for finding in same[effect]]
            print(f"Seed {seed}: {same['cases']:,} cases, {len(listed)} listed. {listed}", flush=True)


if __name__ == "__main__":
    main()
