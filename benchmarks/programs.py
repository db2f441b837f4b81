"""What programs find, and how fast they run.

    python -m benchmarks.programs [planted] [speed] [--seconds 30] [--seed 1]

`planted` gives a PyTorch with one fault, against a plain one, so many seconds of programs. A fault counts once it has a
finding that is a program, and that the plain one does not have. The baseline is the same search without a fault,
which should find nothing.
`speed` times programs on Paddle, once their findings are known, beside a bare loop over the same programs.
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.baselines.recording import TARGETS, RecordingPair, bare_rate
from benchmarks.faults.sequences import FAULTS
from benchmarks.timing import on_cores
from fuzzer.execution.starting import start_pair
from fuzzer.findings.finding import Finding
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.recheck import replay
from fuzzer.search.fuzzing import fuzz
from fuzzer.search.loop import Loop
from fuzzer.search.programs.batches import PROGRAMS_PER_REPERTOIRE
from fuzzer.targets.target import parse_pair
from strategies.model.program import AUTOGRAD, CHAINS, VIEWS, count_calls
from tests.interpreters import python_with
from workers.shard import tune_garbage_collector

ROOT = Path(__file__).parent.parent
KINDS = (VIEWS, AUTOGRAD, CHAINS)
TIMED_PROGRAMS = 6000  # of each kind


def python_with_fault(folder: Path, name: str) -> str:
    code = f"import sys\nsys.path.append({str(ROOT)!r})\nfrom benchmarks.faults.sequences import install\n"
    return python_with(folder / "faulty", f"{code}install({name!r})")


def first_finding(subject: str, seconds: float, seed: int) -> tuple[Finding | None, float]:
    """The kinds take turns. It also gives the seconds that the search took."""
    with start_pair(*parse_pair(subject, "torch:cpu")) as pair:
        started = time.monotonic()
        for turn, kind in enumerate(itertools.cycle(KINDS)):
            loop = Loop(pair, KnownFindings(kind))
            found = loop.known.by_signature
            fuzz(loop, seed * 10**6 + turn, PROGRAMS_PER_REPERTOIRE, found.__len__)
            if found or time.monotonic() - started > seconds:
                break
    return next(iter(found.values()), None), time.monotonic() - started


def planted(folder: Path, seconds: float, seed: int) -> Iterator[str]:
    found, plain = 0, start_pair(*parse_pair("torch:cpu", "torch:cpu"))
    for name in FAULTS:
        finding, took = first_finding(f"torch:cpu@{python_with_fault(folder, name)}", seconds, seed)
        if finding and replay(plain, finding).result == "stands":
            yield f"FALSE: {finding.title}"
            finding = None
        found += finding is not None
        shown = f"{count_calls(finding.case)} calls, {finding.kind}. {finding.trigger}" if finding else "NOT FOUND"
        yield f"{took:3.0f} s  {name}: {shown}"
    plain.close()
    yield f"Of {len(FAULTS)} faults, {found} are found."
    finding, _ = first_finding("torch:cpu", seconds, seed)
    yield f"Without a fault: {finding.title if finding else 'nothing'}."


def cpu_seconds() -> float:
    """Of this process and its sandboxes, with the children that those have lost."""
    return sum(sum(each.cpu_times()[:4]) for each in (psutil.Process(), *psutil.Process().children(recursive=True)))


def speed(folder: Path, _: float, seed: int) -> Iterator[str]:
    """All but the start is timed, even the minimizing that a known bug needs again."""
    tune_garbage_collector()
    for kind in KINDS:
        with on_cores(1):
            with RecordingPair(folder / "programs.jsonl") as pair:
                fuzz(first := Loop(pair, KnownFindings(kind)), seed, TIMED_PROGRAMS)
            with start_pair(*TARGETS) as pair:
                loop, before = Loop(pair, KnownFindings(kind, first.known.by_signature.values())), cpu_seconds()
                fuzz(loop, seed, TIMED_PROGRAMS)
                rate = loop.tally.cases / (cpu_seconds() - before)
            bare, compiling = (bare_rate(folder / "programs.jsonl", with_compiling=each) for each in (False, True))
        share = loop.tally.compared / loop.tally.cases
        yield f"{kind.name}: {rate:,.0f} per CPU second, {share:.0%} compared to their end"
        yield f"    the bare loop: {compiling:,.0f} ({compiling / rate:.1f}x)"
        yield f"    without the time to compile them: {bare:,.0f} ({bare / rate:.1f}x)"


def main() -> None:
    parts = {"planted": planted, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default both")
    parser.add_argument("--seconds", type=float, default=30, help="for each fault")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            for line in parts[name](Path(folder), options.seconds, options.seed):
                print(line, flush=True)


if __name__ == "__main__":
    main()
