import re
from importlib import import_module
from itertools import islice
from pathlib import Path
from pkgutil import walk_packages

import pytest

from fuzzer.execution.inventory import take_inventory
from fuzzer.targets.paddle.library import PADDLE
from fuzzer.targets.target import parse_target
from strategies import catalogue
from strategies.catalogue import OPERATORS, by_name, lookup, select
from strategies.draw.drawing import draw_sketches
from strategies.draw.fanout import Filler, Variant
from strategies.errors import InputError
from strategies.model.operator import Operator
from tests import signatures

# Parameters that many operators have, and that no case gives.
EXCUSED_EVERYWHERE = {"name": "it only labels a node of a static graph", "self": "it is the tensor of a method"}
# Paddle makes methods of these functions, though their first parameter is a list or a shape, or is changed.
NO_REAL_METHODS = {"add_n", "block_diag", "broadcast_tensors", "concat", "increment", "multi_dot", "multiplex", "stack"}


@pytest.fixture(scope="module")
def inventory():
    return take_inventory(parse_target("paddle:cpu"))


def test_every_declared_operator_is_in_the_catalogue_under_names_of_its_own():
    modules = (import_module(each.name) for each in walk_packages(catalogue.__path__, f"{catalogue.__name__}."))
    declared = [op for module in modules for op in getattr(module, "OPERATORS", ())]
    assert sorted(op.name for op in declared) == sorted(OPERATORS)
    names = [api for op in declared for api in op.apis]
    assert len(names) == len(set(names)) >= 1500


def test_two_operators_of_one_name_are_refused():
    with pytest.raises(ValueError, match="declares sin twice"):
        by_name([*OPERATORS.values(), Operator("sin", "test", lookup("cos").arguments)])


def test_the_catalogue_reads_like_a_table():
    for module in Path(catalogue.__file__).parent.rglob("*.py"):
        lines = module.read_text().splitlines()
        assert len(lines) <= 400, module.name
        assert [line for line in lines if line.startswith("class ")] == [], module.name


@pytest.mark.parametrize("typed", ["divide", "DIVIDE", "paddle.divide", "paddle.Tensor.__truediv__", "Tensor.divide_"])
def test_any_api_name_finds_its_operator(typed):
    assert lookup(typed).name == "divide"


def test_patterns_and_lists_select_each_operator_once():
    assert [op.name for op in select("cumm*, cummax,sin")] == ["sin", "cummax", "cummin"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("cumsun", "Did you mean 'cumsum'"), ("zz*", "no operator matches"), (" , ", "no operator is named")],
)
def test_a_wrong_name_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        select(typed)


def test_each_method_and_in_place_form_that_paddle_has_is_declared(inventory):
    declared = {op.name.rpartition(".")[2] for op in OPERATORS.values() if op.calls.fits_a_graph}
    names = inventory.missing_from(OPERATORS.values())
    missing = {name.rpartition(".")[2] for name in names if name.startswith("paddle.Tensor.") or name.endswith("_")}
    assert {name for name in missing if name.removesuffix("_") in declared} == NO_REAL_METHODS


def keywords_in_its_source(op):
    """A constructor's sizes follow from the weights, so no argument of the case has their names."""
    fillers = (Filler(op, sketch) for sketch, _ in islice(draw_sketches(op, 0), 30))
    sources = (PADDLE.call(op, filler.case(Variant("float32", "unit", "float32"))) for filler in fillers)
    return (re.findall(r"(\w+)=", " ".join(source.assigned_to("out"))) for source in sources)


def untouched_parameters(op, inventory):
    """Positional arguments are matched by place, since Paddle's names for them differ between forms."""
    parameters = inventory.apis.get(f"paddle.{op.name}") or []
    parameters = parameters if op.calls.builds else parameters[len(op.arguments.positional) :]
    known = {
        *op.arguments.positional,
        *op.parameters.options,
        *op.parameters.excused,
        *EXCUSED_EVERYWHERE,
        *(["out"] if op.calls.out else []),
    }
    left = [name for name in parameters if name not in known]
    for keywords in keywords_in_its_source(op) if op.calls.builds else ():
        if not (left := [name for name in left if name not in keywords]):
            break
    return left


def test_each_parameter_is_generated_or_excused(inventory):
    assert {op.name: left for op in OPERATORS.values() if (left := untouched_parameters(op, inventory))} == {}
    topk = Operator("topk", "test", lookup("topk").arguments, options={"axis": (-1,)}, out=True)
    assert untouched_parameters(topk, inventory) == ["largest", "sorted"]
    unseen = {op.name for op in OPERATORS.values() if inventory.apis.get(f"paddle.{op.name}") is None}
    in_cpp = {"Tensor.T", "Tensor.mT", "Tensor.__getitem__", "Tensor.__setitem__", "Tensor.copy_"}
    for_python = {f"Tensor.__{name}__" for name in ("bool", "int", "float", "complex", "len")}
    assert unseen == in_cpp | for_python | {"nn.quant.weight_quantize", "incubate.nn.functional.swiglu"}


def test_an_excuse_names_a_real_parameter_and_gives_a_reason(inventory):
    for op in OPERATORS.values():
        for name, reason in op.parameters.excused.items():
            assert name in inventory.apis[f"paddle.{op.name}"], op.name
            assert name not in op.parameters.options, op.name
            assert len(reason.split()) > 3


def test_the_signatures_for_traced_calls_are_current(inventory):
    for path, text in signatures.files(inventory).items():
        assert path.read_text() == text, "run `python -m tests.signatures`"
