import pytest
from msgspec.structs import replace

from fuzzer.findings.merging import merge
from fuzzer.minimize.explain_stored import explain_stored, with_explanation
from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.recheck import recheck
from fuzzer.minimize.replay import Explaining, Replayer
from fuzzer.oracle.verdict import Failure
from strategies.catalogue import lookup
from tests.cases import case, respelled, t
from tests.engine import investigated

WRONG_IF_NEGATIVE = respelled("abs", paddle="{x} * 1")


def stored_first(pair, op, call):
    [trial] = pair.try_batch(op, [call])
    return investigate(Replayer(pair, op, Explaining.LATER), Failure(trial, trial.verdicts[-1]))


@pytest.fixture(scope="module")
def waiting(pair):
    return stored_first(pair, WRONG_IF_NEGATIVE, case("abs", x=t([3, -2])))


def test_a_finding_says_that_it_waits_and_later_gets_what_it_would_have_had_at_once(pair, waiting):
    assert waiting.conditions_in_words == "Needs: not explained yet."
    at_once = investigated(pair, WRONG_IF_NEGATIVE, case("abs", x=t([3, -2])))
    later = explain_stored(Replayer(pair, WRONG_IF_NEGATIVE), waiting, [])
    assert later.trigger.needs
    assert (later.title, later.trigger, later.observations) == (at_once.title, at_once.trigger, at_once.observations)
    assert later.variants


def test_a_build_without_the_bug_teaches_no_conditions(pair, waiting):
    explained = explain_stored(Replayer(pair, lookup("abs")), waiting, [])
    assert (explained.twins, explained.trigger.needs) == (None, ("a negative value in x",))


def test_a_recheck_explains_it(pair):
    waits = stored_first(pair, lookup("repeat_interleave"), case("repeat_interleave", x=t([1]), repeats=0))
    assert recheck(pair, waits).successor.trigger.needs == ("repeats=0",)


def test_a_case_that_is_merged_in_meanwhile_still_waits_and_an_earlier_state_adds_none(pair, waiting):
    explained, other = explain_stored(Replayer(pair, WRONG_IF_NEGATIVE), waiting, []), case("abs", x=t([-1, -1]))
    stored = with_explanation(merge([waiting], replace(waiting, to_explain=(other,))), waiting, explained)
    assert stored.to_explain == (other,)
    assert stored.conditions_in_words.startswith("Needs: a negative value in x")
    assert "Or: not explained yet." in stored.conditions_in_words
    assert merge([explained], waiting).is_explained
