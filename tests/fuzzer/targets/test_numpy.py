"""NumPy as a library of its own."""

import shutil
import subprocess
import sys
from itertools import islice

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS, lookup
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant
from tests.cases import case, respelled, t
from tests.commands import opfuzz_json, run_script
from tests.engine import exit_code, investigated
from tests.servers import ROOT

FAMILIES = ("elementwise", "binary", "reduction")
INPUTS = (("float64", "ordinary"), ("float32", "positive"), ("int32", "ordinary"), ("complex128", "ordinary"))
MAPPED = {name: op for name, op in OPERATORS.items() if op.family in FAMILIES and name != "Tensor.bfloat16"}


@pytest.fixture(scope="module")
def pair():
    """PyTorch is the subject, because NumPy's mappings follow its conventions."""
    with start_pair(parse_target("torch:cpu"), parse_target("numpy:cpu")) as pair:
        yield pair


@pytest.mark.parametrize("op", MAPPED.values(), ids=MAPPED)
def test_numpy_agrees_with_pytorch_on_ordinary_input(pair, op):
    fillers = [Filler(op, sketch) for sketch, _ in islice(draw_sketches(op, 0), 8) if not sketch.broken]
    variants = [Variant(dtype, values, dtype, op.forms[0]) for dtype, values in INPUTS]
    cases = [filler.case(variant) for filler in fillers for variant in variants]
    trials = pair.try_batch(op, [each for each in cases if all(operand.size for operand in each.operands)])
    compared = [trial for trial in trials if trial.compared]
    assert compared
    assert [pair.rendering(op, trial.case, "reference").call for trial in compared if trial.verdicts] == []


def test_a_finding_that_blames_numpy_has_a_script_in_numpy(pair, tmp_path):
    op = respelled("sin", torch="{same}({x})", numpy="__import__('ctypes').string_at(0)")
    finding = investigated(pair, op, case("sin", x=t([1])))
    assert (finding.kind, finding.side) == ("crash", "reference")
    assert (exit_code(tmp_path, op, finding), exit_code(tmp_path, lookup("sin"), finding)) == (1, 0)


@pytest.mark.slow
def test_a_campaign_against_numpy_finds_paddles_bug_and_skips_what_numpy_lacks(tmp_path):
    options = ("--reference", "numpy:cpu", "--cases", 2000, "--seed", 1, "--jobs", 1)
    assert opfuzz_json("run", "--ops", "logsumexp,nn.functional.conv2d", *options, cwd=tmp_path)["compared"] > 400
    [finding] = opfuzz_json("findings", "--search", "an infinity", cwd=tmp_path)
    assert (finding["op"], finding["reference"]) == ("logsumexp", "numpy:cpu")
    [written] = opfuzz_json("export", finding["id"], "--out", tmp_path, cwd=tmp_path)
    assert run_script(written["path"]).returncode == 1


@pytest.mark.slow
def test_a_copy_of_numpys_folder_is_a_new_library(tmp_path):
    """Nothing outside the folder knows of the copy, so nothing there can know of NumPy."""
    for package in ("strategies", "fuzzer", "storage", "workers", "opfuzz"):
        shutil.copytree(ROOT / package, tmp_path / package)
    folder = (tmp_path / "fuzzer/targets/numpy").rename(tmp_path / "fuzzer/targets/twin")
    (folder / "runner/numpy_adapter.py").rename(folder / "runner/twin_adapter.py")
    for module in folder.rglob("*.py"):
        module.write_text(module.read_text().replace("targets.numpy", "targets.twin").replace('"numpy"', '"twin"'))
    program = "import opfuzz; print(opfuzz.run('sin', cases=200, jobs=1, subject='torch', reference='twin').compared)"
    environment = {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=tmp_path, env=environment
    )
    assert int(done.stdout or 0) > 50, done.stderr
