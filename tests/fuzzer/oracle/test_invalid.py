"""The reference says whether a call that was broken on purpose is invalid."""

from msgspec.structs import replace

from fuzzer.findings.merging import same_bug
from strategies.catalogue import lookup
from strategies.model.modes import KEYWORD_ALIAS, Mode
from tests.cases import case, index, respelled, t, z
from tests.engine import finding_in

ENTROPY = "nn.functional.cross_entropy"


def kinds(pair, op, call):
    return [each.kind for each in pair.try_batch(op, [call])[0].verdicts]


def test_other_shapes_that_both_sides_take_are_judged_as_valid(pair):
    wrong = respelled("add", paddle="{x} - {y}")
    assert kinds(pair, wrong, case("add", x=t([[1], [2]]), y=t([3, 4, 5]), broken="shape")) == ["value"]


def test_mismatched_shapes_count_only_if_the_reference_takes_shapes_that_match(pair):
    call = case("add", x=t([1, 2]), y=t([3, 4, 5]), broken="shape")
    assert kinds(pair, respelled("add", paddle="{x}.clone()"), call) == ["accepts"]
    assert kinds(pair, respelled("add", paddle="{x}.clone()", torch="{x}.view(77)"), call) == []


def test_a_call_with_nothing_to_compute_need_not_check_its_shapes(pair):
    call = case("add", x=z(0, 2), y=z(0, 3), broken="shape")
    assert kinds(pair, respelled("add", paddle="{x}.clone()"), call) == []


def test_one_crash_under_two_broken_preconditions_is_one_bug(pair):
    calls = [case("fft.fft2", x=t([[1]]), axes=(0, 0), broken=each) for each in ("repetition", "length")]
    assert same_bug(*(finding_in(pair, call) for call in calls))


def test_a_wrong_number_is_not_minimized_to_a_mean_of_nothing(pair):
    found = finding_in(pair, case(ENTROPY, input=t([[1, 2], [3, 4], [5, 7]]), label=index([0, -100, -100])))
    assert set(found.case.args["label"].values.tolist()) == {0, -100}
    assert "skipped" in found.facts_by_key
    assert not same_bug(finding_in(pair, case(ENTROPY, input=t([[1]]), label=index([-100]))), found)


def test_a_long_sum_of_equal_terms_may_drift_though_its_input_is_zero(pair):
    call = case(ENTROPY, input=z(1, 143), label=index([0]), label_smoothing=0.25)
    assert kinds(pair, lookup(ENTROPY), call) == []


def test_an_alias_is_written_and_judged_like_the_keyword_that_it_stands_for(pair):
    call = replace(case("cumsum", x=t([[1, 2], [3, 4]]), axis=1), modes=(Mode(KEYWORD_ALIAS, which="dim"),))
    assert pair.rendering(lookup("cumsum"), call, "subject").call == "out = paddle.cumsum(x, dim=1)"
    [trial] = pair.try_batch(lookup("cumsum"), [call])
    assert (trial.subject.outputs[0].values.tolist(), trial.verdicts) == ([[1, 3], [3, 7]], ())
