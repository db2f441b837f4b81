"""A failure's call and backward pass, as lines that people read. They give the results that are shown beside them."""

from collections.abc import Iterator, Sequence

from fuzzer.codegen.literals import array_literal
from fuzzer.oracle.verdict import Side, Trial
from fuzzer.runner.upstream import upstream_memory, upstream_values
from fuzzer.targets.render import as_laid_out, differentiated, listing
from fuzzer.targets.target import Target
from strategies.model.case import Array, Case
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.operator import Operator

OUT = "out"


def shown_code(op: Operator, trial: Trial, side: Side, target: Target) -> list[str]:
    if own := target.backend.exports.shown(op, trial.case):
        return own
    return [*listing(op, trial.case, target, as_subject=side == "subject"), *backward_pass(op, trial, side, target)]


def backward_pass(op: Operator, trial: Trial, side: Side, target: Target, *, owed: bool = False) -> list[str]:
    """From `out` to `grads`. Empty if that side never came to a backward pass, unless one is `owed`."""
    case, outcome, library = as_laid_out(trial.case, target), trial.outcome(side), target.library
    names = differentiated(op, case, library)
    if not names or not (owed or outcome.died or outcome.gradients or (outcome.status == "returned" and outcome.error)):
        return []
    inputs, outputs = f"[{', '.join(names)}]", outcome.outputs or trial.subject.outputs or trial.reference.outputs
    if not outputs:  # neither side has told their shapes
        return [f"grads = {library.grad(f'({library.as_list(OUT)})[0].sum(), {inputs}')}"]
    if len(outputs) == 1 and case.order == 1 and case.upstream == "contiguous":
        return [
            f"out_grad = {_upstream(case, outputs[0], target)}",
            f"grads = {library.grad(f'out, {inputs}, out_grad')}",
        ]
    steps = [
        (library.as_list(OUT), outputs),
        *[("grads", [dict(case.tensors)[name] for name in names])] * (case.order - 1),
    ]
    return [
        line
        for step, (results, arrays) in enumerate(steps, 1)
        for line in _step(case, target, results, arrays, inputs, step < case.order)
    ]


def _step(case: Case, target: Target, results: str, arrays: Sequence[Array], inputs: str, again: bool) -> Iterator[str]:
    """For any number of results, of which some may have no gradient. Integers unlike the first are indices."""
    library = target.library
    weights = (
        _upstream(case, array, target) if array.dtype in (*INEXACT, arrays[0].dtype) else "None" for array in arrays
    )
    yield f"pairs = zip({results}, [{', '.join(weights)}])"
    wanted = f"end is not None and grad is not None and {library.has_gradient('end')}"
    yield f"ends, end_grads = zip(*((end, grad) for end, grad in pairs if {wanted}))"
    if case.upstream != "contiguous":
        yield from library.keeping_views("ends", "end_grads")
    yield f"grads = {library.grad(f'ends, {inputs}, end_grads' + (', create_graph=True' if again else ''))}"


def _upstream(case: Case, result: Array, target: Target) -> str:
    values = upstream_values(result.shape, result.dtype in COMPLEX, case.seed, case.upstream)
    is_view = case.upstream != "contiguous" and values.size > 1
    memory, strides = upstream_memory(values, case.upstream) if is_view else (values, [])
    tensor = target.library.from_array(array_literal(Array.of(memory, result.dtype)), result.dtype, target.device)
    return target.library.strided(tensor, result.shape, strides) if is_view else tensor
