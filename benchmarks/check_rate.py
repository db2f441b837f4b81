"""Lines per CPU second of `opfuzz check` on small calls, beside a bare loop, and its memory as the file grows.

Each small call of the given files is repeated to reach the wanted length, so an API's lines stand together, as in the
whole files. Each line is parsed, filled, run and judged anew. The command is timed whole, with its start and the
minimizing of each finding.
"""

import argparse
import contextlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import psutil

from benchmarks.throughput import RecordingPair, time_bare_loop
from fuzzer.check import CallChecker, check_lines
from opfuzz.call_files import read_lines
from strategies.errors import InputError
from strategies.traced.binding import bind
from strategies.traced.mutating import elements
from strategies.traced.syntax import parse_call

SMALL = 1000  # elements


def small_calls(files: list[str]) -> Iterator[str]:
    for line in chain.from_iterable(map(read_lines, files)):
        with contextlib.suppress(InputError):
            if elements(bind(parse_call(line))) <= SMALL:
                yield line


def time_check(folder: Path, calls: list[str], lines: int) -> str:
    with (folder / "calls.txt").open("w") as file:
        file.writelines(f"{line}\n" for line in (calls[i * len(calls) // lines] for i in range(lines)))
    command = [sys.executable, "-m", "opfuzz", "check", file.name, "--jobs=1", "--json", f"--db={folder / str(lines)}"]
    before, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    with (folder / "out.json").open("w") as out, psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL) as check:
        while check.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_full_info().pss for each in (check, *check.children(recursive=True))))
            time.sleep(2)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    summary = json.loads((folder / "out.json").read_text())
    assert sum(summary["outcomes"].values()) == lines
    return f"{lines / cpu:6,.0f} lines per CPU second, {peak >> 20:,} MB at most, {summary['findings']} findings"


def bare_rate(folder: Path, calls: list[str]) -> float:
    with RecordingPair(folder / "cases.jsonl") as pair:
        check_lines(enumerate(calls), SMALL, 0, lambda op: CallChecker(pair, op), lambda: False)
    bare = time_bare_loop(folder / "cases.jsonl")
    return bare["cases"] / bare["cpu"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--lines", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()
    calls = list(small_calls(options.files))
    print(f"{len(calls):,} calls of at most {SMALL:,} elements")
    with tempfile.TemporaryDirectory() as name:
        for lines in options.lines:
            print(f"opfuzz check, {lines:>9,} lines  {time_check(Path(name), calls, lines)}", flush=True)
        print(f"bare loop                      {bare_rate(Path(name), calls):6,.0f} lines per CPU second")


if __name__ == "__main__":
    main()
