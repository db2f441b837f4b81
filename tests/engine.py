"""Short ways to have an operator fuzzed, a case investigated, and a finding's exports run."""

import re
import sys

from fuzzer.export.script import script
from fuzzer.export.unit_test import unit_test
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.search import fuzzing
from fuzzer.search.loop import Loop
from strategies.catalogue import lookup
from tests.commands import run_script


def fuzz(pair, op, cases=2500, seed=1, known=()):
    loop = Loop(pair, KnownFindings(op, known))
    fuzzing.fuzz(loop, seed, cases)
    return loop


def findings_of(pair, op, **options):
    return list(fuzz(pair, op, **options).known.by_signature.values())


def investigated(pair, op, call):
    [trial] = pair.try_batch(op, [call])
    return investigate(Replayer(pair, op), Failure(trial, trial.verdicts[-1]))


def finding_in(pair, call):
    return investigated(pair, lookup(call.op), call)


def exit_code(tmp_path, op, finding, python=sys.executable):
    (path := tmp_path / "script.py").write_text(script(op, finding, 1, "this build"))
    done = run_script(path, python)
    assert done.stdout.startswith("expected:"), done.stderr
    assert "\nactual:" in done.stdout, done.stderr
    return done.returncode


def unittest_passes(tmp_path, op, finding):
    source = unit_test(op, finding, 1, "this build")
    assert "import torch" not in source
    (path := tmp_path / "test_exported.py").write_text(source)
    done = run_script(path)
    assert not re.search("NameError|SyntaxError|Ran 0", done.stderr), done.stderr
    return done.returncode == 0
