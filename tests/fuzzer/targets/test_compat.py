"""PyTorch's own source on Paddle."""

from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.explanation.rank import Rank, rank
from fuzzer.export.unit_test import unit_test
from fuzzer.search.tally import Tally
from fuzzer.targets.compat.drawing import Spellings
from fuzzer.targets.compat.single_calls import spelling_of
from fuzzer.targets.target import parse_pair
from strategies.catalogue import OPERATORS, lookup
from strategies.model.modes import APART, AS_IN_TORCH, BY_KEYWORD, TORCH_NAME, WITH_OUT, Mode
from strategies.torch_calls import apis
from tests import torch_apis
from tests.cases import case, index, t
from tests.commands import run_script
from tests.engine import exit_code, finding_in

X = t([[1, 5, 3], [4, 2, 6]])


def in_torch(op, *modes, **args):
    return replace(case(op, **args), modes=(AS_IN_TORCH, *modes))


def named(api):
    return Mode(TORCH_NAME, which=api)


@pytest.fixture(scope="module")
def compat():
    with start_pair(*parse_pair("paddle-compat:cpu", None)) as pair:
        yield pair


@pytest.mark.parametrize(
    ("call", "source"),
    [
        (in_torch("cumsum", x=X, axis=1), "torch.cumsum(x, 1)"),
        (in_torch("cumsum", Mode(BY_KEYWORD, which="dim"), x=X, axis=1), "torch.cumsum(x, dim=1)"),
        (in_torch("cumsum", Mode(BY_KEYWORD, which="input"), x=X, axis=1), "torch.cumsum(input=x, dim=1)"),
        (in_torch("cumsum", named("torch.Tensor.cumsum"), x=X, axis=1), "x.cumsum(1)"),
        (in_torch("cumsum", named("torch.Tensor.cumsum_"), x=X, axis=1), "x.clone().cumsum_(1)"),
        (in_torch("cumsum", WITH_OUT, x=X, axis=1), "torch.cumsum(x, 1, out=buffer)"),
        (in_torch("reshape", named("torch.Tensor.reshape"), APART, x=X, shape=(3, 2)), "x.reshape(3, 2)"),
        (in_torch("nn.functional.elu", named("torch.nn.ELU"), x=X, alpha=0.5), "layer = torch.nn.ELU(0.5); layer(x)"),
    ],
)
def test_a_case_is_spelled_from_pytorchs_signature(call, source):
    assert spelling_of(lookup(call.op), call).call == source


def test_the_signatures_are_those_of_the_installed_pytorch():
    stored = Path(apis.__file__).with_name("apis.txt").read_text()
    assert stored == torch_apis.signatures(torch_apis.installed())


def test_no_api_is_drawn_by_two_operators():
    drawn = [api for names in apis.callers().values() for api in names]
    assert len(set(drawn)) == len(drawn) > 900
    assert set(drawn) <= set(apis.api_names())
    assert apis.callers().keys() <= OPERATORS.keys()


@pytest.mark.slow
def test_with_pytorch_on_both_sides_no_spelling_gives_a_finding():
    random, compared, found = Random(1), set(), []
    with start_pair(*parse_pair("torch:cpu+threads=2", "torch:cpu")) as twice:
        for op in map(lookup, apis.callers()):
            plain = [each for each in torch_apis.cases_of(op, 24) if spelling_of(op, each)]
            cases = [each for usual in plain * 3 for each in Spellings().of_call(op, usual, random, 1)]
            for trial in twice.try_batch(op, cases) if cases else ():
                spelled = spelling_of(op, trial.case)
                compared.update([spelled.api] * trial.compared)
                found += [spelled.call] * bool(trial.verdicts and not trial.subject.died)
    assert found == []
    assert len(compared) > 900


def test_pytorch_is_blamed_where_its_spellings_disagree(compat):
    """PyTorch 2.13 leaves the buffer of this one as it was."""
    [trial] = compat.try_batch(lookup("fft.ihfftn"), [in_torch("fft.ihfftn", WITH_OUT, x=t([1]))])
    assert [(each.kind, each.side) for each in trial.verdicts] == [("value", "reference")]


def test_a_silent_difference_ranks_first_and_its_exports_run_under_compat(compat, tmp_path):
    call = in_torch("nn.functional.one_hot", x=index([0, 2]), num_classes=3)
    found = finding_in(compat, call)
    assert (found.kind, rank(found)) == ("dtype", Rank.IN_MODELS)
    assert found.title.startswith("torch.nn.functional.one_hot: ")
    assert exit_code(tmp_path, lookup(call.op), found) == 1
    (path := tmp_path / "test_it.py").write_text(unit_test(lookup(call.op), found, 1, "this build"))
    assert "FAILED (failures=" in run_script(path).stderr


def test_what_holds_the_results_is_compared(compat, tmp_path):
    call = in_torch("cummax", x=X, axis=1)
    [trial] = compat.try_batch(lookup("cummax"), [call])
    assert (trial.subject.structure[:2], trial.reference.structure[:2]) == (
        ("a tuple", ""),
        ("a tuple", "values, indices"),
    )
    found = finding_in(compat, call)
    assert (found.kind, found.title) == ("structure", "torch.cummax: does not name its results values, indices")
    assert exit_code(tmp_path, lookup("cummax"), found) == 1
    (path := tmp_path / "test_it.py").write_text(unit_test(lookup("cummax"), found, 1, "this build"))
    assert "FAILED (failures=" in run_script(path).stderr


def test_a_missing_keyword_is_a_cell_and_no_finding(compat):
    op, tally = lookup("erfinv"), Tally()
    calls = [in_torch(op.name, *ways, x=t([0.5])) for ways in ((), (Mode(BY_KEYWORD, which="input"),))]
    tally.note_spellings(op, trials := compat.try_batch(op, calls))
    assert [trial.verdicts for trial in trials] == [(), ()]
    assert {column: (cell.yes, cell.no) for (_, column), cell in tally.cells.items()} == {
        "name": (2, 0),
        "by position": (1, 0),
        "input=": (0, 1),
        "results": (1, 0),
    }
