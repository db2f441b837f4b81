"""`opfuzz trace`, on real scripts."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest

from fuzzer.execution.recording import record
from fuzzer.targets.target import parse_target
from storage.campaigns.chunks import unpacked
from strategies.traced.kernels.optimizers import FIRST_STEP
from tests.commands import OPFUZZ, opfuzz, opfuzz_json
from tests.servers import ROOT

SECRET = 0.7654321
FAULTY = f"""\
import sys
import paddle
from paddle.nn import GroupNorm, Linear, functional as F

class Net(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.norm, self.last = GroupNorm(2, weight_attr=False, bias_attr=False, num_channels=4), Linear(9, 2)

    def forward(self, x):
        x = self.norm(x)
        return self.last(x.flatten(2))

net = Net()
x = paddle.randn([2, 4, 3, 3]) * paddle.to_tensor([{SECRET}] * 3)
x.stop_gradient = False
net(x).sum().backward()
paddle._C_ops.squared_l2_norm(x)
print(sys.argv[1:], __name__)
for step in range(50):
    F.log_softmax(paddle.to_tensor([0.0, 1.0 if step < 40 else 100.0]))
    paddle.unsqueeze(x, paddle.to_tensor(0).item() + (0 if step < 49 else 2**32))
"""
LOOP = """\
import sys
import paddle

x = paddle.ones([8, 8])
for step in range(int(sys.argv[1])):
    y = (x * (1 / (step + 1))).sum() + paddle.zeros([step + 1]).sum()
    if step == 100:
        print("running", flush=True)
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    (folder / "my train.py").write_text(FAULTY)
    options = "--out", "seeds.txt", "--lines", "lines.jsonl", "--fail-on", "any"
    return folder, opfuzz("trace", *options, "--", "my train.py", "--json", "a b", cwd=folder)


@pytest.mark.slow
def test_the_summary_names_each_line_in_the_scripts_order(traced):
    done = traced[1]
    said = done.stdout.splitlines()
    first = said.index("These disagree, in the script's order:")
    assert (done.returncode, said[0]) == (1, "['--json', 'a b'] __main__")
    assert said[first + 1 : first + 6 : 2] == [
        "my train.py:11: paddle.nn.functional.group_norm",
        "my train.py:21: paddle.nn.functional.log_softmax",
        "my train.py:22: paddle.unsqueeze",
    ]
    assert "my train.py:18: unknown_op (paddle._C_ops.squared_l2_norm): the catalogue has no public" in done.stdout
    assert "The script died of SIGSEGV at my train.py:22, in paddle.unsqueeze. It is finding #" in done.stdout
    assert said[-1].startswith("Next:  opfuzz show ")


@pytest.mark.slow
def test_only_minimal_cases_are_stored(traced):
    folder = traced[0]
    findings = opfuzz_json("findings", cwd=folder)
    assert sorted(each["kind"] for each in findings) == ["crash", "gradient", "value"]
    assert max(each["elements"] for each in findings) <= 4
    with closing(sqlite3.connect(folder / "opfuzz.db")) as database:
        lines = [line for (text,) in database.execute("SELECT text FROM chunks") for line in unpacked(text)]
    kept = "\n".join([*lines, *((folder / name).read_text() for name in ("seeds.txt", "lines.jsonl"))])
    assert "to_tensor" in kept
    assert str(SECRET)[:6] not in kept
    assert np.float32(SECRET).tobytes() not in (folder / "opfuzz.db").read_bytes()


@pytest.mark.slow
def test_its_calls_are_seeds(traced):
    options = "--from", "seeds.txt", "--ops", "group_norm", "--cases", 50, "--jobs", 1
    assert opfuzz_json("run", *options, cwd=traced[0])["cases"] == 50


@pytest.mark.slow
def test_a_training_step_of_a_transformer_has_only_verdicts_and_no_finding(tmp_path):
    script = ROOT / "benchmarks/baselines/training.py"
    summary = json.loads(
        opfuzz("trace", "--json", "--lines", "lines.jsonl", script, "transformer", 1, cwd=tmp_path).stdout
    )
    lines = [json.loads(line) for line in (tmp_path / "lines.jsonl").read_text().splitlines()]
    assert (summary["findings"], summary["script"]["exit_code"]) == (0, 0)
    assert summary["outcomes"]["match"] > 50
    others = {(each["api"], each["outcome"], each["note"]) for each in lines if each["note"]}
    assert others == {
        ("paddle._C_ops.adamw_", "not_as_written", FIRST_STEP),
        ("paddle._C_ops.full_", "not_as_written", "the catalogue's call of full lacks one of its tensors"),
    }
    assert {"paddle._C_ops.adamw_", "paddle.nn.functional.layer_norm", "paddle.matmul"} <= {x["api"] for x in lines}


COMPAT = """\
import paddle
paddle.enable_compat()
import torch

x = torch.ones([4, 6])
torch.split(x, 2)
torch.max(x, 1)
"""
UNDER_OTHER_STATE = """\
import numpy as np
import paddle
recorder, tracer = paddle.exp.__globals__, paddle.base.framework._dygraph_tracer()

x = paddle.ones([2, 2])
paddle.cast(x, paddle.float64)
paddle.sum(x, axis=np.int64(1))
with paddle.amp.auto_cast(dtype="bfloat16"):  # which sets the level on a GPU only
    tracer._amp_level, tracer._amp_dtype = paddle.base.core.AmpLevel.O1, "bfloat16"; paddle.exp(x)
paddle.set_default_dtype("float64")
paddle.zeros([1])
paddle.set_default_dtype("float32")
recorder["MOST_BYTES"] = 0
paddle.exp(x)
paddle.set_flags({"FLAGS_use_stride_kernel": False})
paddle.zeros([3])
"""


def traced_lines(folder, script, *options):
    (folder / "script.py").write_text(script)
    done = opfuzz("trace", "--lines", "lines.jsonl", *options, "script.py", cwd=folder)
    return done, [json.loads(line) for line in (folder / "lines.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_no_call_of_a_script_in_pytorchs_words_is_said_to_agree(tmp_path):
    done, lines = traced_lines(tmp_path, COMPAT, "--fail-on", "any")
    assert [(each["line"], each["outcome"]) for each in lines] == [(line, "not_as_written") for line in (5, 6, 7)]
    assert "0 agree" in done.stdout
    assert done.returncode == 3


@pytest.mark.slow
def test_a_call_that_ran_under_other_state_or_lost_its_values_is_not_as_written(tmp_path):
    by_line = {each["line"]: each for each in traced_lines(tmp_path, UNDER_OTHER_STATE)[1]}
    assert [line for line, each in by_line.items() if each["outcome"] == "match"] == [5, 6]
    reasons = {7: "NumPy", 9: "auto_cast", 11: "default dtype", 14: "no more room", 16: "FLAGS_use_stride_kernel"}
    for line, reason in reasons.items():
        assert by_line[line]["outcome"] == "not_as_written"
        assert reason in by_line[line]["note"]


def test_a_long_training_keeps_a_bounded_sample(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    recording = record(parse_target("paddle:cpu"), [str(tmp_path / "loop.py"), "2000"], tmp_path, 1000, quiet=True)
    assert (recording.failure, recording.ending.calls) == ("", 1 + 5 * 2000)
    assert 64 < len(recording.samples) <= 2 * 64 + 8 + 2 * 3
    assert len(list(tmp_path.iterdir())) < 300


@pytest.mark.slow
def test_ctrl_c_ends_the_script_and_what_it_called_is_checked(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    command = [*OPFUZZ, "trace", "--jobs", "1", "--", "loop.py", "1000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path, process_group=0) as process:
        assert process.stdout.readline() == "running\n"
        os.killpg(process.pid, signal.SIGINT)
        said = process.stdout.read()
    assert process.returncode == 0
    assert "0 disagree, 0 not checked" in said


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--", "absent.py"], "there is no script absent.py"),
        (["--", "python", "plain.py"], "Leave out the interpreter"),
        (["--", "plain.py"], "plain.py made no call to Paddle"),
        (["--", "broken.py"], "broken.py ended with code 1 before it made any call"),
        (["--out", "plain.py", "--", "plain.py"], "cannot write"),
        (["--subject", "numpy:cpu", "--", "plain.py"], "records calls of Paddle or of PyTorch"),
    ],
)
def test_a_script_that_cannot_be_traced_is_refused_with_its_cause(tmp_path, args, cause):
    (tmp_path / "plain.py").write_text("pass")
    (tmp_path / "broken.py").write_text("def")
    done = opfuzz("trace", *args, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "recorder" not in done.stderr


WRITES = """\
import paddle
x, y = paddle.ones([2]), paddle.ones([2])
x.add_(x)
x.add_(y)
y.stop_gradient = False
(y * 2).tanh_()
"""


@pytest.mark.slow
def test_a_write_that_shares_memory_or_needs_a_gradient_is_not_as_written(tmp_path):
    writes = [each for each in traced_lines(tmp_path, WRITES)[1] if each["api"].endswith(("add_", "tanh_"))]
    assert [each["outcome"] for each in writes] == ["not_as_written", "match", "not_as_written"]
