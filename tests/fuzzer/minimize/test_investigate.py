"""From one failure to a minimal finding."""

from itertools import islice

import numpy as np

from fuzzer.minimize.investigate import investigate
from fuzzer.minimize.origin import Origin
from fuzzer.minimize.replay import Replayer
from fuzzer.oracle.verdict import Failure
from fuzzer.triggers.facts import facts
from strategies.catalogue import lookup
from strategies.draw.drawing import draw_sketches, shrink_sketch
from tests.cases import HEALTHY, case, planted, respelled, t
from tests.engine import exit_code, investigated


def test_a_large_case_from_anywhere_is_reduced_and_its_trigger_named(pair):
    x, y = t(np.arange(60).reshape(3, 20), "int32", "transposed"), t(np.arange(120).reshape(2, 3, 20) - 77, "int32")
    finding = investigated(pair, lookup("remainder"), case("remainder", x=x, y=y, form="operator"))
    assert finding.case == case("remainder", x=t([1], "int64"), y=t([[0]], "int64"))
    assert finding.trigger.needs[:3] == ("an integer dtype", "x of lower rank than y", "a 0 in y")
    for x, covered in ((t(4, "int8"), False), (t(4, "int32"), True), (t([4, 5], "int32"), False)):
        other = case("remainder", x=x, y=t([1, 0], x.dtype))
        assert finding.trigger.met_by(facts(lookup("remainder"), other), other.dtype) == covered
    assert "layout" in finding.trigger.any_of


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
        shrink_sketch(op, entropy, lambda each: has_sections(each) and not accepted.append(each), lambda: True)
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
    op = respelled(HEALTHY, paddle=source)
    batch = [case("planted", x=t([value, 5])) for value in (1, 2, -3, 4, 5)]
    *earlier, victim = pair.try_batch(op, batch)
    assert victim.case == batch[3]
    origin = Origin(history=[trial.case for trial in earlier])
    finding = investigate(Replayer(pair, op), Failure(victim, victim.verdicts[0]), origin)
    assert (finding.kind, finding.case.args["x"].values.tolist()) == ("crash", [-1])
    assert exit_code(tmp_path, op, finding) == 1


def test_a_failure_whose_smallest_case_needs_a_used_process_keeps_one_that_does_not(pair):
    used = "(setattr(os, 'calls', getattr(os, 'calls', 0) + 1) or os.calls > 1)"
    op = planted("x + 1", f"{used} or x.size > 2")
    assert investigated(pair, op, case("planted", x=t([1.0, 2, 3, 4, 5, 6]))).case.elements == 3


def test_a_read_past_what_was_written_is_unstable(pair):
    op = planted("x + ctypes.string_at((y := paddle.empty([2000])).data_ptr() + 7000, 1)[0] + 0 * y.size")
    assert investigated(pair, op, case("planted", x=t([1.0]))).kind == "unstable"
