"""Explains stored findings anew, and runs each twin again in a new process.

    python -m benchmarks.twins DB [--count 100] [--seed 1] [--show]

It takes random findings of single calls on the default pair. `--show` prints each explanation, for an audit.
"""

import argparse
import time
from random import Random
from statistics import mean, median

from msgspec.structs import replace

import opfuzz
from fuzzer.execution.starting import start_pair
from fuzzer.findings.cause import cause_of
from fuzzer.minimize.explain_stored import explain_stored
from fuzzer.minimize.replay import FRESH, Replayer
from fuzzer.oracle.symptom import same_failure
from fuzzer.targets.target import DEFAULT_SUBJECT, parse_pair
from opfuzz.actions.details import load_details
from storage.database import Database
from strategies.catalogue import lookup
from strategies.model.case import Case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ids", type=int, nargs="+", help="these, and not random ones")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    with Database(options.db, read_only=True) as database:
        stored = {each.id: load_details(database, each.id).finding for each in opfuzz.findings(db=options.db)}
    calls = sorted(n for n, each in stored.items() if type(each.case) is Case and each.subject == DEFAULT_SUBJECT)
    seconds, twins, failing = [], 0, 0
    with start_pair(*parse_pair(DEFAULT_SUBJECT, None)) as pair:
        for number in options.ids or Random(options.seed).sample(calls, min(options.count, len(calls))):
            finding, start = stored[number], time.monotonic()
            op = lookup(finding.op)
            rivals = [each for n, each in stored.items() if each.op == op.name and n != number]
            finding = explain_stored(Replayer(pair, op), replace(finding, to_explain=(finding.case,)), rivals)
            seconds.append(time.monotonic() - start)
            own = finding.twins or ()
            again = [pair.try_batch(op, [each.case], FRESH, finding.side)[0] for each in own]
            twins += len(own)
            failing += sum(bool(same_failure(finding.failure, each)) for each in again)
            if options.show:
                print(f"#{number} {finding.title}", *finding.call.splitlines(), finding.conditions_in_words, sep="\n  ")
                print(*(f"  {each}" for each in finding.sites or ()), f"  {cause_of(finding)}", sep="\n")
                print(f"  Alone: {finding.single_call!r}\n" * bool(finding.single_call), end="")
                print(f"  Passes with: {' | '.join(each.change for each in own)}", flush=True)
    print(f"{len(seconds)} findings: {mean(seconds):.2f} s each, and {median(seconds):.2f} s in the median.")
    print(f"Of their {twins} twins, {failing} fail when they run again.")


if __name__ == "__main__":
    main()
