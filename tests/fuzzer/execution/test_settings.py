"""Settings take effect in the sandbox, and in what a finding exports."""

import pytest

from fuzzer.execution.starting import start_pair
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup
from strategies.errors import InputError
from tests.cases import HEALTHY, backward, case, planted, respelled, t
from tests.engine import exit_code, findings_of, unittest_passes

FLAG = "FLAGS_use_stride_kernel"
IS_OFF = f"not paddle.get_flags('{FLAG}')['{FLAG}']"
WITH_THE_FLAG_OFF = planted("x + 1", f"{IS_OFF} and x.dtype == paddle.float32")


@pytest.fixture(scope="module")
def off_and_on():
    with start_pair(*parse_pair(f"paddle:cpu+{FLAG}=0+threads=3", "paddle:cpu")) as pair:
        yield pair


@pytest.mark.slow
def test_a_fault_that_needs_a_flag_is_found_and_its_exports_set_that(off_and_on, tmp_path):
    [finding] = findings_of(off_and_on, WITH_THE_FLAG_OFF, cases=600)
    assert (finding.kind, finding.subject) == ("value", f"paddle:cpu+{FLAG}=0+threads=3")
    assert [exit_code(tmp_path, op, finding) for op in (WITH_THE_FLAG_OFF, HEALTHY)] == [1, 0]
    assert not unittest_passes(tmp_path, WITH_THE_FLAG_OFF, finding)
    assert unittest_passes(tmp_path, HEALTHY, finding)


def test_a_kernel_really_gets_its_threads(off_and_on):
    source = "import os\npaddle.eye(400) @ paddle.eye(400)\npaddle.to_tensor(len(os.listdir('/proc/self/task')))"
    [trial] = off_and_on.try_batch(respelled(HEALTHY, paddle=source), [case("planted", x=t([1]))])
    assert trial.subject.outputs[0].values >= 3
    assert trial.reference.outputs[0].values == 1


@pytest.mark.parametrize(
    "call",
    [
        case("exp", form="inplace", x=t([1, 2], layout="sliced")),
        case("exp", x=t([[1, 2], [1, 2]], layout="expanded")),
        backward(case("exp", x=t([[1, 2], [3, 4]])), upstream="transposed"),
        case("sin", form="out", x=t([1], "int64")),
        case("nn.functional.softmax", form="inplace", x=t([2], layout="sliced"), dtype="float32"),
    ],
    ids=["a write to a slice", "an expanded input", "an upstream view", "a fault that both have", "one on a view"],
)
def test_neither_the_lack_of_views_nor_a_shared_fault_is_blamed_on_the_flag(off_and_on, call):
    assert off_and_on.can_run(lookup(call.op), call)
    [trial] = off_and_on.try_batch(lookup(call.op), [call])
    assert (trial.subject.status, trial.subject.error, trial.verdicts) == ("returned", "", ())
    assert trial.compared != trial.inherited


@pytest.mark.parametrize(("when", "side"), [("not x.is_contiguous()", "reference"), (IS_OFF, "subject")])
def test_a_shape_that_only_views_get_wrong_is_the_fault_of_the_side_that_has_them(off_and_on, when, side):
    op = respelled(HEALTHY, paddle=f"x.clone().unsqueeze(0) if {when} else x.clone()")
    [trial] = off_and_on.try_batch(op, [case("planted", x=t([1, 2], layout="sliced"))])
    assert [(verdict.fault, verdict.side) for verdict in trial.verdicts] == [("shape", side)]


def test_a_dtype_that_only_the_flag_takes_away_is_a_finding(off_and_on):
    [trial] = off_and_on.try_batch(lookup("flatten"), [case("flatten", x=t([[1]], "float16"))])
    assert [verdict.kind for verdict in trial.verdicts] == ["rejects"]


@pytest.mark.slow
@pytest.mark.parametrize(("exactly", "place", "value"), [(False, f"paddle:cpu+{FLAG}=0", 2), (True, "paddle:cpu", 1)])
def test_the_shells_flags_become_settings_unless_a_replay_leaves_them_out(monkeypatch, exactly, place, value):
    for name, text in {FLAG: "false", "FLAGS_of_another_program": "1", "FLAGS_cuda_dir": "/opt/cuda"}.items():
        monkeypatch.setenv(name, text)
    with start_pair(*parse_pair("paddle:cpu", None), exactly=exactly) as pair:
        assert [build.place for build in pair.builds.values()] == [place, "torch:cpu"]
        [outcome] = pair.run_one_side(WITH_THE_FLAG_OFF, [case("planted", x=t([1]))], "subject")
    assert outcome.outputs[0].values.tolist() == [value]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "cause"),
    [("FLAGS_use_stride_kernal=0", f"Did you mean '{FLAG}'"), (f"{FLAG}=2", "takes 0 or 1, not '2'")],
)
def test_a_flag_that_paddle_would_ignore_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        start_pair(*parse_pair(f"paddle:cpu+{setting}", "numpy"))
