"""The comparison bit for bit."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzzer.execution.starting import start_pair
from fuzzer.findings.intended import Rule
from fuzzer.findings.known import KnownFindings
from fuzzer.minimize.recheck import replay
from fuzzer.oracle.bits.precision import distance_of
from fuzzer.oracle.bits.ulps import as_tolerance, distances
from fuzzer.oracle.tolerance import differing
from fuzzer.search.fuzzing import fuzz, tried_batches
from fuzzer.search.loop import Loop
from fuzzer.targets.target import parse_pair
from strategies.catalogue import lookup, select
from strategies.draw.focus import Focus
from strategies.model.case import Array
from tests.cases import HEALTHY, case, planted, t
from tests.engine import exit_code, unittest_passes

# Two steps away from zero, through the bits. Its gradient is still exactly 1.
NUDGED = "x + paddle.to_tensor(((v.view('int32') + 2).view('float32') - v).reshape(v.shape))"
ORDINARY_FLOAT32 = "x.dtype == paddle.float32 and ((abs(v) > 1e-3) & (abs(v) < 1e6)).all()"
OFF_BY_TWO = planted(NUDGED, ORDINARY_FLOAT32)
GRADIENT_OFF = planted("x.detach() + (x - x.detach()) * (1 + 2**-22)", ORDINARY_FLOAT32)


def searched(pair, op, ulps, rules=(), cases=1200, only=("float32", "float16")):
    loop = Loop(pair, KnownFindings(op, users_rules=rules), ulps=ulps)
    fuzz(loop, 1, cases, focus=Focus(only))
    return loop, list(loop.known.by_signature.values())


@given(
    st.sampled_from(["float16", "float32", "float64"]),
    st.floats(-6e4, 6e4, width=16),
    st.integers(-9, 9),
    st.integers(0, 9),
)
def test_the_distance_counts_steps_and_the_tolerance_agrees_with_it(dtype, start, steps, allowed):
    moved = np.array([start], dtype)
    for _ in range(abs(steps)):
        moved = np.nextafter(moved, np.array(steps * np.inf, dtype))
    actual, expected = Array.of(moved, dtype), Array.of([start], dtype)
    assert distances(actual, expected).tolist() == distances(expected, actual).tolist() == [abs(steps)]
    tolerance = as_tolerance(actual, expected, allowed)
    assert differing(actual.values, expected.values, tolerance).tolist() == [abs(steps) > allowed]


@pytest.mark.parametrize(
    ("dtype", "one", "other", "distance"),
    [
        ("bfloat16", 1, 1 + 3 * 2**-7, 3),
        ("float32", 0.0, -0.0, 0),
        ("float32", np.nan, -np.nan, 0),
        ("float32", np.nan, 1, np.inf),
        ("float16", 65504, np.inf, 1),
        ("float64", -np.inf, np.inf, 2 * 0x7FF0 << 48),
        ("complex64", 1 + 1j, 1 + 2**-23 + (1 + 2**-21) * 1j, 4),
    ],
)
def test_distances_at_the_edges(dtype, one, other, distance):
    assert distances(Array.of(one, dtype), Array.of(other, dtype)) == distance


@pytest.mark.parametrize("ulps", [None, 2, 4])
def test_a_kernel_within_the_allowed_distance_is_no_finding(pair, ulps):
    assert searched(pair, OFF_BY_TWO, ulps)[1] == []


def test_a_kernel_that_is_off_by_two_is_one_minimal_finding_at_one_ulp(pair):
    loop, [finding] = searched(pair, OFF_BY_TWO, 1)
    assert (finding.kind, finding.title) == ("precision", "planted: float32 result is 2 ulps off")
    assert (finding.case.elements, finding.trigger.dtypes, distance_of(finding.failure)) == (1, ("float32",), 2)
    single, half = (loop.tally.distances[dtype, False] for dtype in ("float32", "float16"))
    assert (single.worst, single.subject_nearer, single.reference_nearer) == (2, 0, single.results - single.identical)
    assert single.reference_nearer > 50 < half.results == half.identical


@pytest.mark.slow
@pytest.mark.parametrize(
    ("op", "result"), [(OFF_BY_TWO, "result"), (GRADIENT_OFF, "gradient")], ids=["forward", "backward"]
)
def test_its_exports_fail_until_it_is_fixed(pair, op, result, tmp_path):
    _, [finding] = searched(pair, op, 0)
    assert finding.kind == "precision"
    assert f"float32 {result} is" in finding.title
    assert [exit_code(tmp_path, each, finding) for each in (op, HEALTHY)] == [1, 0]
    assert not unittest_passes(tmp_path, op, finding)
    assert unittest_passes(tmp_path, HEALTHY, finding)


def test_a_replay_keeps_the_distance_that_was_allowed(pair):
    _, found = searched(pair, lookup("tan"), 0, cases=400)
    assert {(each.kind, replay(pair, each).result) for each in found} >= {("precision", "stands")}


def test_a_wrong_result_is_no_matter_of_precision(pair):
    [trial] = pair.within(lambda _: 0).try_batch(planted("x + 1"), [case("planted", x=t([1]))])
    assert [verdict.fault for verdict in trial.verdicts] == ["value"]


@pytest.mark.parametrize(("own", "dtypes", "findings"), [(2, (), 0), (1, (), 1), (2, ("float16",), 1)])
def test_a_rule_gives_an_operator_its_own_distance(pair, own, dtypes, findings):
    rule = Rule(("planted",), "precision", "A faster formula.", "Our review", dtypes=dtypes, ulps=own)
    found = searched(pair, OFF_BY_TWO, 0, [rule], cases=400)[1]
    assert [each.intended for each in found] == [""] * findings
    assert all(each.judged_by([replace(rule, dtypes=(), ulps=2)]).intended for each in found)


@pytest.mark.parametrize("name", ["sum", "matmul", "outer"])
def test_sums_get_axes_of_thousands_but_no_result_their_square(pair, name):
    loop = Loop(pair, KnownFindings(lookup(name)), ulps=10**15)
    trials = [
        trial for batch in tried_batches(loop, 1, 300, lambda: False, focus=Focus(("float64",))) for _, trial in batch
    ]
    assert max(max(each.case.operands[0].shape, default=0) for each in trials if each.compared) > 2000
    assert not any(each.subject.died or each.reference.died for each in trials)


@pytest.mark.slow
def test_pytorch_is_identical_to_itself():
    with start_pair(*parse_pair("torch:cpu", None)) as pair:
        for op in select(None, "reduction,product,normalization,convolution"):
            loop, found = searched(pair, op, 0, cases=300, only=())
            assert [each.title for each in found if each.kind == "precision"] == []
            assert all(each.identical == each.results for each in loop.tally.distances.values()), op
