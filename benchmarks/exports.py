"""Runs every script and test that a database exports, each in a process of its own, and lists those that pass.

    python -m benchmarks.exports DATABASE [--subject paddle:cpu] [--python INTERPRETER] [--sample N]

Each should fail, since the installed frameworks still have the bugs. A script must have printed its actual result,
and a test must fail or crash, so that an export that is merely broken does not count.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from fuzzer.targets.target import find_python
from tests.commands import opfuzz_json, run_gtest, run_script

BROKEN = re.compile(r"^(NameError|SyntaxError|UnboundLocalError|ImportError)", re.MULTILINE)


def shows_its_finding(format: str, kind: str, done: subprocess.CompletedProcess[str]) -> bool:
    if format == "gtest" and kind == "LinkError":
        return "undefined symbol" in done.stderr
    if format == "gtest":  # a wrong result can come of damaged memory, and then the test may die in its place
        return "1 FAILED TEST" in done.stdout or ("[ RUN " in done.stdout and done.returncode not in (0, 1))
    if format == "unittest" and kind == "crash" and done.returncode < 0:  # a plain crash ends the test's own process
        return True
    if done.returncode != 1 or BROKEN.search(done.stderr):
        return False
    if format == "script":
        return "\nactual:" in done.stdout
    # Where the finding is that Paddle raises, the test ends in that error. All others must fail an assertion.
    return "FAILED (failures=" in done.stderr or (kind == "raises" and "FAILED (errors=" in done.stderr)


def symptom(finding: dict[str, str]) -> str:
    return next((word for word in ("LinkError", "raises") if f" {word}" in finding["title"]), finding["kind"])


def check(format: str, python: str, kinds: dict[int, str], entry: dict[str, str]) -> bool:
    done = run_gtest(entry["path"]) if format == "gtest" else run_script(entry["path"], python)
    if not (shown := shows_its_finding(format, kinds[int(entry["id"])], done)):
        print(f"{format} {entry['id']} exits with {done.returncode}: {done.stderr.strip()[-300:]!r}", flush=True)
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("database")
    parser.add_argument("--subject", help="only its findings, of a database that has several")
    parser.add_argument("--python", default=sys.executable, help="the subject's, if it has its own")
    parser.add_argument("--sample", type=int, help="run this many of each format, picked at random")
    db, python = (args := parser.parse_args()).database, find_python(args.python)
    kinds = {f["id"]: symptom(f) for f in opfuzz_json("findings", "--db", db) if args.subject in (None, f["subject"])}
    all_shown = True
    for format in ("script", "unittest", "gtest"):
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
            written = opfuzz_json("export", "--all", "--format", format, "--out", folder, "--db", db)
            written = [entry for entry in written if entry["id"] in kinds]
            written = Random(1).sample(written, min(args.sample or len(written), len(written)))
            shown = list(pool.map(partial(check, format, python, kinds), written))
        if shown:
            print(f"{sum(shown)} of {len(shown)} {format}s show their finding.", flush=True)
        all_shown &= all(shown)
    sys.exit(not all_shown)


if __name__ == "__main__":
    main()
