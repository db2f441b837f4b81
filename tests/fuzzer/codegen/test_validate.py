import pytest
from msgspec.structs import replace

from fuzzer.codegen.validate import validate
from strategies.catalogue import lookup
from strategies.errors import InputError
from strategies.model.case import Tensor
from tests.cases import case, t


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (case("sum", x=t([1]), **{"axis=print(1),keepdim": 0}), "has no argument"),
        (case("sum", x=t([1]), dtype="float32);print(1"), "unknown dtype"),
        (case("sum", x=replace(t([1]), dtype='"+print(1)+"')), "unknown dtype"),
        (case("sum", x=Tensor("float32", (10**18,), b"")), "past the limits"),
        (case("sum", x=Tensor("float32", (2,), b"1234")), "do not fill"),
        (case("sum", x=replace(t([1]), layout="transposed")), "cannot have the layout"),
        (case("sum", x=3), "has no function call"),
        (case("sum", x=t([1]), form="operator"), "has no operator call"),
        (case("Tensor.__getitem__", x=t([1]), item=("print(1)",)), "subscript is not made of"),
        (replace(case("sin", x=t([1])), alias="os.system"), "has no function call"),
        (case("add", x=t([1])), "lacks the argument 'y'"),
    ],
)
def test_a_case_from_outside_cannot_put_its_own_text_into_source(call, message):
    with pytest.raises(InputError, match=message):
        validate(lookup(call.op), call)
