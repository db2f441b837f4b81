"""Writes down the cases that opfuzz runs, so that `bare_loop.py` can run the same ones."""

import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import msgspec

from fuzzer.execution.pair import Batch, Pair
from fuzzer.execution.sandbox import FUZZER
from fuzzer.oracle.verdict import Trial
from fuzzer.search.loop import Loop
from fuzzer.targets.target import DEFAULT_SUBJECT, parse_pair

TARGETS = parse_pair(DEFAULT_SUBJECT, None)


def recording(pair: Pair, path: Path) -> Pair:
    """The cases of the minimizer, and those that kill a process, are left out."""

    def record(batch: Batch, trials: list[Trial]) -> list[Trial]:
        if isinstance(getattr(batch.is_known, "__self__", None), Loop):
            survivors = [trial.case for trial in trials if not (trial.subject.died or trial.reference.died)]
            renderings = [[pair.rendering(batch.op, case, side) for side in pair.targets] for case in survivors]
            with path.open("ab") as file:
                file.write(msgspec.json.encode(renderings) + b"\n")
        return trials

    return dataclasses.replace(pair, stages=(*pair.stages, record))


def baseline_rate(script: str, *args: object) -> float:
    """Cases per CPU second of a script beside this file. It imports the frameworks, so it has a process of its own."""
    command = [sys.executable, str(Path(__file__).with_name(script)), *map(str, args)]
    timed = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
    return timed["cases"] / timed["cpu"]


def bare_rate(cases: Path) -> float:
    folders = ((FUZZER / target.backend.adapter_file).parent for target in TARGETS)
    return baseline_rate("bare_loop.py", cases, FUZZER / "runner", *folders)
