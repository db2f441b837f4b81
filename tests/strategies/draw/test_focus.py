import numpy as np
import pytest

from fuzzer.findings.known import KnownFindings
from fuzzer.search.fuzzing import tried_batches
from fuzzer.search.loop import Loop
from opfuzz.inputs.plans import parse_focus
from strategies.catalogue import lookup
from strategies.draw.values import SPECIAL_CLASSES, generate, is_special
from strategies.model.dtypes import DTYPES

ASKED = {
    "empty": lambda case: 0 in [size for _, tensor in case.tensors for size in tensor.shape],
    "0-d": lambda case: () in [tensor.shape for _, tensor in case.tensors],
    "strided": lambda case: {tensor.layout for _, tensor in case.tensors} & {"transposed", "sliced", "expanded"},
    "inplace": lambda case: case.form == "inplace",
    "invalid": lambda case: case.broken or len({each.shape for each in case.operands}) > 1,  # those may broadcast
    "float16,int8": lambda case: case.dtype in ("float16", "int8"),
    "special,float64": lambda case: any(is_special(each.values, each.dtype).any() for each in case.operands),
    "0-Size, Float64, grad": lambda case: case.grad and case.dtype == "float64" and ASKED["empty"](case),
}


def run(pair, name, only):
    loop = Loop(pair, KnownFindings(lookup(name)))
    loop.investigate = lambda failure, origin: None
    batches = tried_batches(loop, 1, 100, lambda: False, focus=parse_focus(only))
    return [trial.case for batch in batches for _, trial in batch]


@pytest.mark.parametrize("only", ASKED)
def test_every_case_is_what_was_asked_for(pair, only):
    cases = run(pair, "add", only)
    assert len(cases) == 100
    assert all(map(ASKED[only], cases))


@pytest.mark.parametrize(("name", "only"), [("zeros", "empty"), ("matmul", "0-d"), ("zeros", "gradient")])
def test_it_ends_where_there_is_no_such_case(pair, name, only):
    assert run(pair, name, only) == []


@pytest.mark.parametrize("dtype", [each for each in DTYPES if each != "bool"])
def test_special_values_come_from_the_special_classes(dtype):
    def has_one(value_class):
        return is_special(generate(np.random.default_rng(0), dtype, value_class, 50), dtype).any()

    assert not has_one("ordinary")
    assert has_one("extreme")
    assert "int" in dtype or all(map(has_one, SPECIAL_CLASSES))
