"""A case as source for one target. The sandbox runs these lines, and an export prints the same ones."""

from functools import lru_cache
from textwrap import indent

from msgspec.structs import replace

from fuzzer.codegen.layouts import BASE, SLICE, memory_behind, memory_source
from fuzzer.codegen.literals import array_literal, values_literal
from fuzzer.codegen.rendering import Rendering
from fuzzer.targets.backend import Backend
from fuzzer.targets.graphs.modes import can_be_constant, is_constant
from fuzzer.targets.library import Library
from fuzzer.targets.program_source import program_source
from fuzzer.targets.target import Target
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Array, BigCall, Case, Layout, Program, Shape, Tensor
from strategies.model.dtypes import CARRIED
from strategies.model.edits import relaid
from strategies.model.modes import AS_IN_TORCH, NOTHING_RECORDED
from strategies.model.operator import Operator
from strategies.model.program import PLACES

SAMPLES = 16  # elements of a big result that are compared


def render(op: Operator, case: Case, target: Target, *, as_subject: bool = True) -> Rendering:
    backend, case = target.backend, as_laid_out(case, target)
    differentiate = differentiated(op, case, backend.library)
    call, writes = _call(op, case, target, as_subject)
    data, setup = {}, []
    for name, tensor in case.tensors:
        if tensor.layout != "scalar":
            data[name] = (tensor.dtype, tensor.shape, tensor.data)
            setup.append(_setup(op, case, name, tensor, f"{name}_data", target, name in differentiate, writes))
    inplace = case.receiver[0] if writes and case.form == "inplace" else None
    structured = AS_IN_TORCH in case.modes
    # A program reads its inputs itself, and a big call cannot afford to.
    watch = (as_subject or structured) and type(case) is Case
    backward = case.seed, case.order, case.upstream
    may_move = op.calls.reshapes or op.calls.retypes
    return Rendering(data, setup, call, differentiate, backward, inplace, may_move, watch, structured, case.repeat)


def render_expression(expression: str, x: Tensor, target: Target) -> Rendering:
    """For a test of the target itself. The expression finds the tensor in the variable `x`."""
    setup = _assignment(target.backend, "x", "x_data", x.dtype, x.layout, x.shape, target.device, False)
    call = _under_autocast(f"out = {expression}", target)
    return Rendering(
        {"x": (x.dtype, x.shape, x.data)}, [setup], call, [], (0, 1, "contiguous"), None, False, False, False, 1
    )


def listing(op: Operator, case: Case, target: Target, *, as_subject: bool = True) -> list[str]:
    """The lines that run, with the values written in."""
    backend, case = target.backend, as_laid_out(case, target)
    differentiate = differentiated(op, case, backend.library)
    call, writes = _call(op, case, target, as_subject)
    is_plain = backend.writer is backend.library and not isinstance(case, BigCall)
    setup = (
        _plain_setup(name, tensor, target, name in differentiate, writes and _has_a_base(case, name, tensor))
        if is_plain
        else _setup(op, case, name, tensor, array_literal(tensor), target, name in differentiate, writes)
        for name, tensor in case.tensors
        if tensor.layout != "scalar"
    )
    return "\n".join([*setup, call]).splitlines()


def inputs_listed(op: Operator, case: Case, target: Target) -> list[str]:
    """The first lines of the subject's `listing`."""
    call, _ = _call(op, as_laid_out(case, target), target, True)
    return listing(op, case, target)[: -len(call.splitlines())]


def written_in(array: Array, target: Target, *, grad: bool = False) -> str:
    """A contiguous tensor. Unless it `has_a_literal`, it asks for no gradient."""
    if not has_a_literal(array):
        return target.library.from_array(array_literal(array), array.dtype, target.device)
    return target.library.from_values(values_literal(array), array.dtype, target.device, grad=grad)


def has_a_literal(array: Array) -> bool:
    return bool(array.size) and array.dtype not in CARRIED


def _plain_setup(name: str, tensor: Tensor, target: Target, grad: bool, has_a_base: bool) -> str:
    if tensor.layout == "contiguous" and has_a_literal(tensor):
        return f"{name} = {written_in(tensor, target, grad=grad)}"
    whole = written_in(Array.of(memory_behind(tensor), tensor.dtype), target)
    if has_a_base:
        base = BASE.format(name)
        return f"{base} = {whole}\n{name} = {target.library.view_of(base, tensor.layout, tensor.shape)}"
    view = target.library.view_of(whole, tensor.layout, tensor.shape)
    return target.library.differentiable(name, view) if grad else f"{name} = {view}"


def as_laid_out(case: Case, target: Target) -> Case:
    """A target without views gets the same values in contiguous tensors, so that the other side's views are tested."""
    return case if target.has_views else replace(relaid(case, "contiguous"), upstream="contiguous")


def differentiated(op: Operator, case: Case, library: Library) -> list[str]:
    if not (case.grad and library.has_gradients):
        return []
    return list(op.differentiated(case, integers=library.has_integer_gradients))


def _setup(
    op: Operator, case: Case, name: str, tensor: Tensor, values: str, target: Target, grad: bool, writes: bool
) -> str:
    backend, device = target.backend, target.device
    if writes and backend.exports.language == "python" and _has_a_base(case, name, tensor):
        memory, base = memory_source(values, tensor.dtype, "sliced", tensor.shape), BASE.format(name)
        return (
            f"{base} = {backend.writer.tensor(memory, tensor.dtype, 'contiguous', (), device)}\n{name} = {base}{SLICE}"
        )
    if isinstance(case, BigCall) and name in dict(case.recipe.axes):
        values = f"np.tile({values}, {case.repeats(name, tensor)})"
    shape = () if tensor.layout == "contiguous" else tensor.shape  # only a view needs it, and the cache serves more
    return _assignment(backend, name, values, tensor.dtype, tensor.layout, shape, device, grad)


def _has_a_base(case: Case, name: str, tensor: Tensor) -> bool:
    """Whether it is a slice through which the call writes."""
    is_written = case.form == "inplace" and name == case.receiver[0]
    return is_written and tensor.layout == "sliced"


@lru_cache(maxsize=4096)
def _assignment(
    backend: Backend, name: str, values: str, dtype: str, layout: Layout, shape: Shape, device: str, grad: bool
) -> str:
    tensor = backend.writer.tensor(values, dtype, layout, shape, device)
    return backend.library.differentiable(name, tensor) if grad else f"{name} = {tensor}"


def _call(op: Operator, case: Case, target: Target, as_subject: bool) -> tuple[str, bool]:
    """Statements that leave the result in `out`, and whether they are the case's in-place or `out=` form."""
    if isinstance(case, Program):
        return program_source(case, target, as_subject), False
    backend, writing = target.backend, None
    if case.form in WRITING_FORMS:
        writing = backend.writer.writing_call(op, case) if as_subject else None
        case = case.in_form(op.forms[0])  # the plain call, whose result the subject should leave in that tensor
    source = writing or backend.writer.call(op, case)
    if backend.graph:
        made = (each for each in case.inputs if is_constant(case, each[0]) and can_be_constant(op, case, each[0]))
        constants = {name: written_in(tensor, target) for name, tensor in made}
        source = backend.graph.traced(source, case, backend.library.name, {} if writing else constants)
    call = "\n".join(source.assigned_to("out"))
    if NOTHING_RECORDED in case.modes:
        call = f"with {backend.library.name}.no_grad():\n{indent(call, ' ' * 4)}"
    lines = [_under_autocast(call, target)]
    if op.results.random:
        lines = [backend.library.seeding(case.seed), *lines]
    if isinstance(case, BigCall):
        lines += _sampling(backend.library)
    if PLACES in case.modes:
        lines += _places(case, backend.library)
    return "\n".join(lines), writing is not None


def _under_autocast(statements: str, target: Target) -> str:
    if not target.autocast:
        return statements
    return f"with {target.library.autocasting(target.autocast, target.device_kind)}:\n{indent(statements, ' ' * 4)}"


def _places(case: Case, library: Library) -> tuple[str, str, str]:
    """One more output, of two integers: whether the call gave a list, and whether that starts in the first operand."""
    (name, first), is_list = case.receiver, "isinstance(out, (tuple, list))"
    shares = f"0 <= results[0].data_ptr() - {name}.data_ptr() < {first.size} * {name}.element_size()"
    return (
        f"results = list(out) if {is_list} else [out]",
        f'answers = np.array([{is_list}, {shares}], "int64")',
        f"out = [*results, {library.from_array('answers')}]",
    )


def _sampling(library: Library) -> tuple[str, str]:
    """NumPy picks from a big result, since a library's own indexing may be what fails at that size."""
    picked = f'each.flat[np.linspace(0, each.size - 1, min(each.size, {SAMPLES}), dtype="int64")]'
    return (
        f"results = [{library.as_array('each')} for each in (out if isinstance(out, (tuple, list)) else [out])]",
        f"out = [{library.from_array(picked)} for each in results]",
    )
