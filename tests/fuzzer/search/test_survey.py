from fuzzer.targets.target import parse_target
from opfuzz.cli.kernels import survey_kernels
from strategies.catalogue import select


def test_each_kernel_that_an_operator_runs_is_reached_in_its_dtypes(watched):
    operators = select("erf, sparse.sin, optimizer.Adamax, metric.accuracy")
    kernels = {each.name: each for each in survey_kernels(parse_target("paddle:cpu"), operators)}
    callers = {
        name: kernels[name].operators
        for name in ("erf", "sparse.sin_coo", "sparse.sin_csr", "adamax", "accuracy", "sin")
    }
    assert callers == {
        "erf": ["erf"],
        "sparse.sin_coo": ["sparse.sin"],
        "sparse.sin_csr": ["sparse.sin"],
        "adamax": ["optimizer.Adamax"],
        "accuracy": ["metric.accuracy"],
        "sin": ["sparse.sin"],  # on its values
    }
    assert {"float32", "float64"} <= set(kernels["erf"].reached)
    assert (kernels["cos"].out_of_reach, kernels["all_reduce"].out_of_reach) == ("", "distributed training")
