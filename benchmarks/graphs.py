"""Cases a second on the static graph, beside those of the first release. It takes 4 minutes and two idle cores.

python -m benchmarks.graphs [--seconds 120]

Both run at the same time, each with one job. It needs a clone that has the release's commit.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.speed import LIGHT
from tests.commands import OPFUZZ

RELEASE = "2185b16"
ROOT = Path(__file__).parent.parent
SELECTIONS = {"light operators": ["--ops", ",".join(LIGHT)], "the whole catalogue": []}


def started(tree: Path | str, options: list[str], db: str) -> subprocess.Popen[bytes]:
    command, environment = [*OPFUZZ, *options, "--seed=1", "--json", "--db", db], os.environ | {"PYTHONPATH": str(tree)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=120)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for number, (name, selection) in enumerate(SELECTIONS.items()):
            options = ["run", "--subject", "paddle-static:cpu", *selection, "--time", str(seconds), "--jobs=1"]
            runs = [started(tree, options, f"{folder}/{number}-{side}.db") for side, tree in enumerate((ROOT, folder))]
            now, then = (json.loads(run.communicate()[0]) for run in runs)
            ours, theirs = (each["cases"] / each["seconds"] for each in (now, then))
            figures = f"{ours:.0f} and {theirs:.0f} cases a second, {now['findings']} and {then['findings']} findings"
            print(f"{name}: {ours / theirs:.1f}x ({figures})", flush=True)


if __name__ == "__main__":
    main()
