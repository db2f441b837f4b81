"""Big tensors, on the real frameworks."""

from random import Random

import pytest

from fuzzer.codegen.validate import validate
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.recheck import replay
from fuzzer.search.big import fuzz_big
from fuzzer.search.loop import Loop
from strategies.catalogue import lookup
from strategies.draw.tiling import in_copies, with_recipe, written_out
from strategies.errors import InputError
from strategies.model.case import BigCall, Recipe
from tests.cases import case, respelled, t
from tests.commands import opfuzz, opfuzz_json
from tests.engine import exit_code, unittest_passes

BUDGET = 2 << 30


def big_findings(pair, op, cases, seed=1):
    loop = Loop(pair, KnownFindings(op))
    fuzz_big(loop, BUDGET, seed, cases)
    return loop.tally, list(loop.known.by_signature.values())


def test_a_recipe_gives_what_its_written_out_case_gives(pair):
    op, small = lookup("add"), case("add", x=t([[1.0, 2, 3], [4, 5, 6]]), y=t([10.0, 20, 30]))
    tiled = in_copies(with_recipe(small, BUDGET, Random(0)), 2)
    [[big], [plain]] = (pair.try_batch(op, [each]) for each in (tiled, written_out(tiled)))
    assert big.subject.outputs[0].values.tolist() == plain.subject.outputs[0].values.ravel().tolist()
    assert (tiled.elements, big.reference, big.verdicts) == (18, big.subject, ())


@pytest.mark.slow
def test_a_fault_past_a_size_is_minimized_to_that_size_and_its_exports_show_it(pair, tmp_path):
    op = respelled("neg", paddle="-x if x.size < 5_000_000 else x", torch="-x")
    tally, [finding] = big_findings(pair, op, 2)
    assert finding.kind == "value"
    assert finding.side == "subject"
    assert tally.hits.total() >= 1
    assert 5_000_000 <= finding.case.largest <= 5_150_000
    assert sum(len(tensor.data) for _, tensor in finding.case.tensors) < 100
    assert exit_code(tmp_path, op, finding) == 1
    assert not unittest_passes(tmp_path, op, finding)
    assert exit_code(tmp_path, respelled(op, paddle="-x"), finding) == 0
    assert replay(pair, finding).result == "gone"  # the catalogue's own operator has no such fault


def test_a_case_that_passes_the_budget_is_no_finding(pair):
    op = respelled("neg", paddle="-x if x.size < 1000 else paddle.ones([1 << 32])", torch="-x")
    tally, findings = big_findings(pair, op, 1)
    assert (tally.cases, tally.compared, findings) == (1, 0, [])


@pytest.mark.parametrize("recipe", [Recipe((("x", 0),), 10**18, BUDGET), Recipe((("x", 0),), 2, 1 << 60)])
def test_a_stored_recipe_past_the_limits_is_refused(recipe):
    with pytest.raises(InputError, match="past the limits"):
        validate(lookup("abs"), BigCall.of(case("abs", x=t([1.0, 2, 3])), recipe))


@pytest.mark.slow
def test_a_campaign_finds_a_float32_accumulator_that_saturates(tmp_path):
    summary = opfuzz_json(
        "run", "--big", "2 GB", "--ops", "mean,rand", "--cases", 6, "--seed", 1, "--jobs", 1, cwd=tmp_path
    )
    [finding] = opfuzz_json("findings", "--dtype", "float32", cwd=tmp_path)
    assert (summary["cases"], finding["op"], finding["kind"]) == (3, "mean", "value")
    assert finding["elements"] > 1 << 20
    assert "np.tile" in finding["call"]
    assert "1 still there" in opfuzz("recheck", finding["id"], cwd=tmp_path).stdout


@pytest.mark.parametrize(("size", "cause"), [("lots", "like 4GB"), ("1GB", "from 2GB"), ("1TB", "this machine has")])
def test_a_bad_budget_is_refused(tmp_path, size, cause):
    done = opfuzz("run", "--big", size, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
