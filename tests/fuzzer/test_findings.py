"""From a planted fault to one minimal finding, with the right trigger and a script that shows it."""

import dataclasses
from itertools import islice

import numpy as np
import pytest

from fuzzer.execution.sandbox import OTHER_POISON, POISON, Conditions
from fuzzer.export.isolation import ATTEMPTS
from fuzzer.findings.facts import facts
from fuzzer.minimize.investigate import Origin, investigate
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.search.drawing import draw_sketches, shrink_sketch
from strategies.catalogue import lookup
from strategies.draw.fanout import Variant
from tests.cases import FAULTS, HEALTHY, LENIENT, NEGATIVE, SEGFAULT, case, planted, t
from tests.engine import exit_code, findings_of, fuzz, investigated, unittest_passes


def test_a_healthy_operator_has_no_findings(pair):
    fuzzer = fuzz(pair, HEALTHY)
    assert (fuzzer.known.by_signature, fuzzer.tally.cases, fuzzer.tally.compared) == ({}, 2500, 2500)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_becomes_one_minimal_finding_whose_exports_fail_until_it_is_fixed(pair, tmp_path, monkeypatch, kind):
    monkeypatch.setitem(ATTEMPTS, "crash", 1)  # this one never hides
    op, needs = FAULTS[kind]
    [finding] = findings_of(pair, op)
    assert finding.kind == kind
    assert (
        needs <= set(finding.facts_by_key) <= needs | {"several", "sliced", "transposed", "expanded", "ties", "rank>=2"}
    )
    assert finding.case.elements <= (18 if kind == "unstable" else 4)
    assert (exit_code(tmp_path, op, finding), unittest_passes(tmp_path, op, finding)) == (1, False)
    assert (exit_code(tmp_path, HEALTHY, finding), unittest_passes(tmp_path, HEALTHY, finding)) == (0, True)


def test_accepting_a_broken_rule_is_a_finding(pair, tmp_path):
    [finding] = findings_of(pair, LENIENT)
    assert (finding.kind, list(finding.facts_by_key)) == ("accepts", ["broken:axis"])
    strict = dataclasses.replace(LENIENT, paddle="x.reshape([7])")
    assert (exit_code(tmp_path, LENIENT, finding), unittest_passes(tmp_path, LENIENT, finding)) == (1, False)
    assert (exit_code(tmp_path, strict, finding), unittest_passes(tmp_path, strict, finding)) == (0, True)


@pytest.mark.parametrize(
    ("call", "title"),
    [
        (case("cummax", x=t(1), axis=0, grad=True), "backward raises IndexError"),
        (case("lerp", x=t([1]), y=t([2]), weight=t([0.5]), grad=True), "gradient is missing"),
        (case("sinc", x=t([np.nan], "complex64"), form="inplace"), "does not leave its result in x"),
        (case("linalg.eig", x=t([[np.nan, 1], [2, 3]])), "exit code 0"),
        (case("cosh", x=t([89] * 32)), "torch inf instead of 2.2448e+38"),
    ],
)
def test_the_rarer_forms_of_script_show_their_finding(pair, tmp_path, call, title):
    finding = investigated(pair, lookup(call.op), call)
    assert title in finding.title
    assert exit_code(tmp_path, lookup(call.op), finding) == 1
    assert finding.side == "reference" or not unittest_passes(tmp_path, lookup(call.op), finding)


def test_a_common_bug_does_not_mask_a_rare_one(pair):
    op = planted("x * 0 + 9", f"x.dtype == paddle.float32 and ({NEGATIVE} or (v == 0).any())")
    assert {tuple(finding.facts_by_key) for finding in findings_of(pair, op)} == {("negative",), ("zero",)}


def test_another_seed_adds_hits_and_no_duplicates(pair):
    op, _ = FAULTS["shape"]
    known = findings_of(pair, op)
    again = fuzz(pair, op, seed=2, known=known)
    assert list(again.findings) == [known[0].signature] == [each.signature for each in findings_of(pair, op, seed=3)]
    assert again.tally.hits[known[0].signature] > 10


def test_a_known_crash_is_stepped_around(pair):
    fuzzer = fuzz(pair, planted(SEGFAULT, "x.size == 0"))
    assert sum(fuzzer.tally.hits.values()) == 2
    assert fuzzer.tally.skipped > 100


def test_a_call_that_is_merely_slow_is_compared_like_any_other(pair):
    spin = "import time\nend = time.process_time() + 0.15\nwhile time.process_time() < end: sum(range(9999))\nx.clone()"
    fuzzer = fuzz(pair, dataclasses.replace(HEALTHY, paddle=spin), cases=4)
    assert (fuzzer.known.by_signature, fuzzer.tally.compared, fuzzer.tally.unconfirmed) == ({}, 4, 0)


def test_a_dtype_without_a_kernel_is_given_up(pair):
    fuzzer = fuzz(pair, lookup("erfinv"))
    assert {"complex64", "complex128"} <= fuzzer.support.unsupported()
    assert "float32" not in fuzzer.support.unsupported()
    assert fuzzer.support.refused["complex64"] < 60


def test_an_operator_that_the_release_lacks_is_given_up_but_not_one_that_lacks_a_parameter(pair):
    absent = fuzz(pair, planted("paddle.not_in_this_release(x)"))
    assert (absent.findings, absent.tally.cases <= 500) == ({}, True)  # one batch
    older = fuzz(pair, planted("paddle.neg(x, new_parameter=1)", "x.ndim != 1"))
    assert (older.findings, older.tally.cases) == ({}, 2500)


def test_a_large_case_from_anywhere_is_reduced_and_its_trigger_named(pair):
    x, y = t(np.arange(60).reshape(3, 20), "int32", "transposed"), t(np.arange(120).reshape(2, 3, 20) - 77, "int32")
    finding = investigated(pair, lookup("remainder"), case("remainder", x=x, y=y, form="operator"))
    assert finding.case == case("remainder", x=t([1], "int64"), y=t([[0]], "int64"))
    assert finding.trigger.needs == ("an integer dtype", "a 0 in y", "x of lower rank than y")
    for x, covered in ((t(4, "int8"), False), (t(4, "int32"), True), (t([4, 5], "int32"), False)):
        other = case("remainder", x=x, y=t([1, 0], x.dtype))
        assert finding.trigger.met_by(facts(lookup("remainder"), other), other.dtype) == covered
    assert "call form" in finding.trigger.any_of


def test_values_that_must_stay_equal_are_simplified_together(pair):
    awkward = -123.456 + 7.89j
    call = case("equal", x=t([awkward], "complex128"), y=t(awkward, "complex128", "scalar"), form="operator")
    finding = investigated(pair, lookup("equal"), call)
    assert [operand.values.item() for operand in finding.case.operands] == [0.1, 0.1]


def test_hypothesis_shrinks_arguments_that_depend_on_each_other():
    def has_sections(sketch):
        return isinstance(sections := sketch.args["num_or_sections"], tuple) and len(sections) > 1 and not sketch.broken

    def simplest(sketch, entropy):
        accepted = [sketch]
        shrink_sketch(op, entropy, lambda each: has_sections(each) and not accepted.append(each), attempts=500)
        return np.prod(accepted[-1].args["x"].shape), sum(accepted[-1].args["num_or_sections"])

    op = lookup("split")
    large = ((each, entropy) for each, entropy in draw_sketches(op, 0) if len(each.args["x"].shape) > 2)
    results = [simplest(*drawn) for drawn in islice((drawn for drawn in large if has_sections(drawn[0])), 5)]
    assert results.count((2, 2)) >= 3  # the shrinker is greedy, and can stop at a wide axis


def test_a_crash_is_traced_to_the_earlier_case_that_damaged_the_heap(pair, tmp_path):
    # A negative value writes past the end of a tensor, which the next call frees.
    source = """\
import ctypes, sys
sys.kept = paddle.zeros([1])
ctypes.memset(sys.kept.data_ptr(), 0, 5 if (x.numpy() < 0).any() else 4)
x.clone()"""
    op = dataclasses.replace(HEALTHY, paddle=source)
    batch = [case("planted", x=t([value, 5])) for value in (1, 2, -3, 4, 5)]
    *earlier, victim = pair.try_batch(op, batch)
    assert victim.case == batch[3]
    origin = Origin(b"", Variant("float32", "ordinary", "float32"), [trial.case for trial in earlier])
    finding = investigate(Replayer(pair, op), Failure(victim, victim.verdicts[0]), origin)
    assert (finding.kind, finding.case.args["x"].values.tolist()) == ("crash", [-1])
    assert exit_code(tmp_path, op, finding) == 1


def test_a_slow_import_inside_a_call_is_no_hang(pair, tmp_path):
    (tmp_path / "slow_kernel.py").write_text(
        "import time\nend = time.process_time() + 1.2\nwhile time.process_time() < end: 0"
    )
    op = dataclasses.replace(
        HEALTHY, paddle=f"import sys\nsys.path.append('{tmp_path}')\nimport slow_kernel\nx.clone()"
    )
    assert pair.try_batch(op, [case("planted", x=t([1]))])[0].compared


def test_a_failure_whose_smallest_case_needs_a_used_process_keeps_one_that_does_not(pair):
    used = "(setattr(os, 'calls', getattr(os, 'calls', 0) + 1) or os.calls > 1)"
    op = planted("x + 1", f"{used} or x.size > 2")
    assert investigated(pair, op, case("planted", x=t([1.0, 2, 3, 4, 5, 6]))).case.elements == 3


@pytest.mark.parametrize("poison", [POISON, OTHER_POISON])
def test_fresh_memory_is_poisoned_beside_the_heap_checks(pair, poison):
    unwritten = case("planted", x=t([0.0] * 6))
    [outcome] = pair.run_one_side(planted("paddle.empty_like(x)"), [unwritten], "subject", Conditions(poison=poison))
    assert set(outcome.outputs[0].data) == {poison ^ 0xFF}


def test_a_read_past_what_was_written_is_unstable(pair):
    op = planted("x + ctypes.string_at((y := paddle.empty([2000])).data_ptr() + 7000, 1)[0] + 0 * y.size")
    assert investigated(pair, op, case("planted", x=t([1.0]))).kind == "unstable"
