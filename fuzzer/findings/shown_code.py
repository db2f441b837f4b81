"""A failure's call and backward pass, as lines that people read. They give the results that are shown beside them."""

from collections.abc import Iterator, Sequence

from fuzzer.codegen.plain import plainly
from fuzzer.oracle.verdict import Side, Trial
from fuzzer.runner.upstream import upstream_memory, upstream_values
from fuzzer.targets.render import as_laid_out, differentiated, listing, written_in
from fuzzer.targets.target import Target
from strategies.model.case import Array, Case
from strategies.model.dtypes import COMPLEX, INEXACT
from strategies.model.operator import Operator

OUT = "out"
FORMULA = "# This is opfuzz's own formula, and no single call of {}."


def shown_code(op: Operator, trial: Trial, side: Side, target: Target) -> list[str]:
    if own := target.backend.exports.shown(op, trial.case):
        return own
    note = [FORMULA.format(target.library.name)] if is_a_formula(op, trial.case, target) else []
    return [*note, *forward_pass(op, trial, side, target), *backward_pass(op, trial, side, target)]


def is_a_formula(op: Operator, case: Case, target: Target) -> bool:
    """Whether the library has no such call, so that opfuzz puts the result together from others."""
    if case.steps or target.library.runs_lines:
        return False
    call = target.library.call(op, case.in_form(op.forms[0]) if case.form == "out" else case)
    return any(step.startswith("def ") or ".numpy(" in step for step in call.steps)


def forward_pass(op: Operator, trial: Trial, side: Side, target: Target) -> list[str]:
    """From the inputs to `out`."""
    lines, count = listing(op, trial.case, target, as_subject=side == "subject"), len(_outputs(trial, side))
    if target.backend.exports.language != "python":
        return lines
    known = {f"{target.library.name}.is_tensor(result)": count <= 1, "isinstance(result, tuple)": count > 1}
    return plainly(lines, known if not trial.case.steps else {})


def backward_pass(op: Operator, trial: Trial, side: Side, target: Target) -> list[str]:
    """From `out` to `grads`. Empty if that side never came to a backward pass, unless that is what went wrong."""
    case, outcome, library = as_laid_out(trial.case, target), trial.outcome(side), target.library
    names = differentiated(op, case, library)
    owed = any(each.kind == "gradient" for each in trial.verdicts)
    if not names or not (owed or outcome.died or outcome.gradients or (outcome.status == "returned" and outcome.error)):
        return []
    inputs, outputs = f"[{', '.join(names)}]", _outputs(trial, side)
    if not outputs:  # neither side has told their shapes
        return [f"grads = {library.grad(f'({library.as_list(OUT)})[0].sum(), {inputs}')}"]
    ends = {OUT: outputs[0]}
    if len(outputs) > 1:  # integers unlike the first result are indices
        ends = {f"{OUT}[{n}]": each for n, each in enumerate(outputs) if each.dtype in (*INEXACT, outputs[0].dtype)}
    gradients: dict[str, Array] = {f"grads[{n}]": dict(case.tensors)[names[n]] for n in _used(trial, len(names))}
    return [
        line
        for step, own in enumerate([ends, *[gradients] * (case.order - 1)], 1)
        for line in _step(case, target, own, inputs, step < case.order)
    ]


def _outputs(trial: Trial, side: Side) -> Sequence[Array]:
    return trial.outcome(side).outputs or trial.subject.outputs or trial.reference.outputs


def _used(trial: Trial, inputs: int) -> list[int]:
    """The places of the inputs that have a gradient on either side."""
    seen = [each.gradients for each in (trial.subject, trial.reference) if len(each.gradients or ()) == inputs]
    return [n for n in range(inputs) if any(each and each[n] for each in seen)] or list(range(inputs))


def _step(case: Case, target: Target, ends: dict[str, Array], inputs: str, again: bool) -> Iterator[str]:
    library, results, weights = target.library, list(ends), []
    for place, (end, array) in enumerate(ends.items()):
        weights.append(weight := "out_grad" + str(place) * (len(ends) > 1))
        yield f"{weight} = {_upstream(case, array, target)}"
        if _is_a_view(case, array):
            *steps, results[place] = library.keeping_a_view(end, array.shape, weight)
            yield from steps
    are_complex = [each.dtype in COMPLEX for each in ends.values()]
    arguments = library.from_ends(results, weights, are_complex, inputs)
    yield f"grads = {library.grad(arguments + ', create_graph=True' * again)}"


def _is_a_view(case: Case, result: Array) -> bool:
    return case.upstream != "contiguous" and result.size > 1


def _upstream(case: Case, result: Array, target: Target) -> str:
    values = upstream_values(result.shape, result.dtype in COMPLEX, case.seed, case.upstream)
    memory, strides = upstream_memory(values, case.upstream) if _is_a_view(case, result) else (values, [])
    tensor = written_in(Array.of(memory, result.dtype), target)
    return target.library.strided(tensor, result.shape, strides) if strides else tensor
