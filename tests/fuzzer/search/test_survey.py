from fuzzer.search.kernels import survey_kernels

from fuzzer.targets.target import parse_target
from strategies.catalogue import select


def test_each_kernel_that_an_operator_runs_is_reached_in_its_dtypes():
    operators = select("erf, sparse.sin, optimizer.Adamax, metric.accuracy")
    kernels = {each.name: each for each in survey_kernels(parse_target("paddle:cpu"), operators)}
    callers = {name: kernels[name].operators for name in ("erf", "sin_coo", "sin_csr", "adamax", "accuracy", "sin")}
    assert callers == {
        "erf": ["erf"],
        "sin_coo": ["sparse.sin"],
        "sin_csr": ["sparse.sin"],
        "adamax": ["optimizer.Adamax"],
        "accuracy": ["metric.accuracy"],
        "sin": [],
    }
    assert {"float32", "float64"} <= set(kernels["erf"].reached)
    assert (kernels["sin"].out_of_reach, kernels["all_reduce"].out_of_reach) == ("", "distributed training")
