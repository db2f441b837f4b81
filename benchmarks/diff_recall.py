"""What `opfuzz diff` reports of regressions that are planted in a copy of the installed Paddle.

    python -m benchmarks.diff_recall [--time 2m] [--seed 1] [--whole-catalogue] [--unchanged-runs 1]

A regression counts if its operator is in the list `broke`. The baseline is a diff of the installed Paddle against
itself, over the whole catalogue for a minute with another seed each time, which should list nothing.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.regressions import HIDDEN, OPEN
from fuzzer.oracle.kinds import EFFECTS
from tests.commands import opfuzz
from tests.interpreters import python_with_own_paddle

ROOT = Path(__file__).parent.parent
PLANTING = f"\nimport sys\nsys.path.append({str(ROOT)!r})\n__import__('benchmarks.regressions').regressions.install()\n"


def diff(head: str, db: Path, *options: Any) -> dict[str, Any]:
    done = opfuzz("diff", "--base", "paddle:cpu", "--head", head, "--db", db, "--json", *options, timeout=None)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time", default="2m")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--whole-catalogue", action="store_true", help="and not only the operators with a regression")
    parser.add_argument("--unchanged-runs", type=int, default=1)
    options = parser.parse_args()
    planted = [each.op for each in (*OPEN, *HIDDEN)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python = python_with_own_paddle(folder / "head", {"__init__.py": PLANTING})
        ops = () if options.whole_catalogue else ("--ops", ",".join(planted))
        found = diff(
            f"paddle:cpu@{python}", folder / "planted.db", "--time", options.time, "--seed", options.seed, *ops
        )
        for effect in EFFECTS:
            for finding in sorted(found[effect], key=lambda finding: finding["op"]):
                print(f"{effect:8} {'' if finding['op'] in planted else 'NOT PLANTED '}{finding['title']}")
        broke = {finding["op"] for finding in found["broke"]}
        for label, regressions in (("in the open", OPEN), ("inside a known bug's trigger", HIDDEN)):
            missed = [f"{each.op} {each.about}" for each in regressions if each.op not in broke]
            print(f"Of {len(regressions)} {label}, {len(regressions) - len(missed)} are reported. Missed: {missed}")
        print(f"{found['cases']:,} cases; " + ", ".join(f"{len(found[effect])} {effect}" for effect in EFFECTS))
        for seed in range(options.seed + 1, options.seed + 1 + options.unchanged_runs):
            same = diff("paddle:cpu", folder / f"{seed}.db", "--time", "1m", "--seed", seed)
            listed = [f"{effect} {finding['title']}" for effect in EFFECTS for finding in same[effect]]
            print(f"Unchanged, seed {seed}: {same['cases']:,} cases, {len(listed)} listed. {listed}", flush=True)


if __name__ == "__main__":
    main()
