"""From a planted fault to one minimal finding, with the right trigger and a script that shows it."""

import pytest

from fuzzer.execution.sandbox import OTHER_POISON, POISON, Conditions
from fuzzer.findings.known import KnownFindings
from fuzzer.search.loop import MOST_DEATHS, Loop
from strategies.catalogue import lookup
from tests.cases import FAULTS, HEALTHY, SEGFAULT, case, planted, respelled, t
from tests.engine import findings_of, fuzz


def test_a_healthy_operator_has_no_findings(pair):
    loop = fuzz(pair, HEALTHY)
    assert (loop.known.by_signature, loop.tally.cases, loop.tally.compared) == ({}, 2500, 2500)


def test_another_seed_adds_hits_and_no_duplicates(pair):
    op, _ = FAULTS["shape"]
    known = findings_of(pair, op)
    again = fuzz(pair, op, seed=2, known=known)
    assert (
        list(again.known.by_signature)
        == [known[0].signature]
        == [each.signature for each in findings_of(pair, op, seed=3)]
    )
    assert again.tally.hits[known[0].signature] > 10


def test_cases_that_meet_a_known_crashs_trigger_are_skipped(pair):
    loop = fuzz(pair, planted(SEGFAULT, "x.size == 0"))
    assert sum(loop.tally.hits.values()) == MOST_DEATHS
    assert loop.tally.skipped > 100


def test_a_call_that_is_merely_slow_is_compared_like_any_other(pair):
    spin = "import time\nend = time.process_time() + 0.15\nwhile time.process_time() < end: sum(range(9999))\nx.clone()"
    loop = fuzz(pair, respelled(HEALTHY, paddle=spin), cases=4)
    assert (loop.known.by_signature, loop.tally.compared, loop.tally.unconfirmed) == ({}, 4, 0)


def test_a_dtype_without_a_kernel_is_given_up(pair):
    loop = fuzz(pair, lookup("erfinv"))
    assert {"complex64", "complex128"} <= loop.support.unsupported()
    assert "float32" not in loop.support.unsupported()
    assert loop.support.refused["complex64"] < 60


def test_an_operator_that_the_release_lacks_is_given_up_but_not_one_that_lacks_a_parameter(pair):
    absent = fuzz(pair, planted("paddle.not_in_this_release(x)"))
    assert absent.known.by_signature == {}
    assert absent.tally.cases <= 500  # one batch
    older = fuzz(pair, planted("paddle.neg(x, new_parameter=1)", "x.ndim != 1"))
    assert (older.known.by_signature, older.tally.cases) == ({}, 2500)


def test_a_slow_import_inside_a_call_is_no_hang(pair, tmp_path):
    (tmp_path / "slow_kernel.py").write_text(
        "import time\nend = time.process_time() + 1.2\nwhile time.process_time() < end: 0"
    )
    op = respelled(HEALTHY, paddle=f"import sys\nsys.path.append('{tmp_path}')\nimport slow_kernel\nx.clone()")
    assert pair.try_batch(op, [case("planted", x=t([1]))])[0].compared


@pytest.mark.parametrize("poison", [POISON, OTHER_POISON])
def test_fresh_memory_is_poisoned_beside_the_heap_checks(pair, poison):
    unwritten = case("planted", x=t([0.0] * 6))
    [outcome] = pair.run_one_side(planted("paddle.empty_like(x)"), [unwritten], "subject", Conditions(poison=poison))
    assert set(outcome.outputs[0].data) == {poison ^ 0xFF}


def test_long_cases_are_given_up_once_one_has_passed_the_cpu_cap(pair):
    spin = "import time\nend = time.process_time() + 0.7\nwhile time.process_time() < end: sum(range(9999))\nx.clone()"
    loop = Loop(pair, KnownFindings(respelled(HEALTHY, paddle=spin)))
    short, long = (case("planted", x=t([1] * size)) for size in (8, 1000))
    for slow, worth in ((short, [True, True]), (long, [True, False])):
        loop.try_batch([slow], lambda *_: None)
        assert list(map(loop.worth_running(), (short, long))) == worth
