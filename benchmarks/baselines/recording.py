"""Writes down the cases that opfuzz runs, so that `bare_loop.py` can run the same ones."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import FUZZER
from fuzzer.oracle.verdict import Trial
from fuzzer.targets.target import DEFAULT_SUBJECT, parse_pair
from strategies.model.case import Case
from strategies.model.operator import Operator

TARGETS = parse_pair(DEFAULT_SUBJECT, None)


class RecordingPair(Pair):
    """The cases of the minimizer, and those that kill a process, are left out."""

    def __init__(self, path: Path) -> None:
        super().__init__(*TARGETS)
        self.file = path.open("wb")

    def try_batch(self, op: Operator, cases: Sequence[Case], *args: Any, **options: Any) -> list[Trial]:
        trials = super().try_batch(op, cases, *args, **options)
        if "is_known" in options:
            survivors = [trial.case for trial in trials if not (trial.subject.died or trial.reference.died)]
            renderings = [[self.rendering(op, case, side) for side in self.targets] for case in survivors]
            self.file.write(msgspec.json.encode(renderings) + b"\n")
            self.file.flush()
        return trials


def baseline_rate(script: str, *args: object) -> float:
    """Cases per CPU second of a script beside this file. It imports the frameworks, so it has a process of its own."""
    command = [sys.executable, str(Path(__file__).with_name(script)), *map(str, args)]
    timed = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
    return timed["cases"] / timed["cpu"]


def bare_rate(cases: Path, *, with_compiling: bool = False) -> float:
    folders = ((FUZZER / target.backend.adapter_file).parent for target in TARGETS)
    return baseline_rate("bare_loop.py", cases, int(with_compiling), FUZZER / "runner", *folders)
