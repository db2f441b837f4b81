from fuzzer.targets.target import parse_target
from strategies.catalogue import lookup
from tests.cases import case, t


def test_the_predictor_gets_0_for_a_number_that_is_subnormal_or_nearly_so():
    call = case("sin", x=t([2.0**-140, -(2.0**-126), 2.0**-120, 1]))
    narrowed = parse_target("paddle-inference:cpu").backend.limits.narrowed(lookup("sin"), call)
    assert narrowed.args["x"].values.tolist() == [0, 0, 2.0**-120, 1]
