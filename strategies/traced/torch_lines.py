"""A line that begins with `torch.` runs as it is written, on both sides. So its case holds only its tensors."""

from msgspec.structs import replace

from strategies.catalogue import lookup
from strategies.model.case import Case, Tensor, Written
from strategies.model.dtypes import INEXACT
from strategies.model.modes import AS_IN_TORCH
from strategies.model.placeholders import Index, Mask, Operand, Placeholder
from strategies.torch_calls.apis import api_named
from strategies.traced.call import Traced, UnknownCallError
from strategies.traced.syntax import ONLY_LIKE, Call, Input
from strategies.traced.tensors import TensorSpec
from strategies.traced.writing import write_call

WRITING_KEYWORDS = ("out", "inplace")


def bind_torch(line: Call) -> Traced:
    op, specs = lookup(line.api), list[TensorSpec]()

    def as_input(spec: TensorSpec) -> Input:
        specs.append(spec)
        return Input(f"x{len(specs) - 1}")

    named = {name: value for name, value in line.named.items() if name != ONLY_LIKE}
    call = line._replace(named=named).map_tensors(as_input)
    if any(spec.is_array for spec in specs):
        raise UnknownCallError("a call of PyTorch cannot be given a NumPy array here")
    chose_integers = any(not spec.has_values and spec.dtype not in INEXACT for spec in specs)
    unlike = str(line.named.get(ONLY_LIKE, ""))
    return Traced(op, {"x": tuple(specs)}, "function", "", (AS_IN_TORCH,), call, True, chose_integers, unlike)


def placeholder_of(spec: TensorSpec, among: list[TensorSpec]) -> Placeholder:
    """Beside floats, integers are taken for indices, and get values that fit each axis of the floats."""
    floats = [each for each in among if each.dtype in INEXACT]
    if spec.dtype in INEXACT or not floats:
        return Operand(spec.shape)
    shortest = min((size for each in floats for size in each.shape if size), default=1)
    return Mask(spec.shape) if spec.dtype == "bool" else Index(spec.shape, shortest)


def torch_case(traced: Traced, tensors: tuple[Tensor, ...]) -> Case:
    assert traced.line
    case = Case(traced.op.name, {"x": tensors}, modes=traced.modes)
    api, given = api_named(traced.op.name), dict(zip((name for name, _ in case.tensors), traced.specs, strict=True))
    writes = (api and api.writes) or any(traced.line.named.get(each) for each in WRITING_KEYWORDS)
    varied = traced.op.differentiated(replace(case, grad=True))
    frozen = [name for name in varied if given[name].frozen or not (given[name].tracked or given[name].data is None)]
    if len(frozen) < len(varied) and traced.op.gradients.differentiable and not writes:
        case = replace(case, grad=True, frozen=tuple(frozen))
    return replace(case, written=Written(write_call(traced.line), case.outline, True))
