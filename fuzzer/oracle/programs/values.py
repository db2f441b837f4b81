"""What a program's outcome says of its variables, and which part of a program leads to a failure."""

from msgspec.structs import replace

from fuzzer.oracle.verdict import Failure, Inquiry, Side
from fuzzer.targets.outcome import Outcome
from strategies.model.case import Array, Case, Program, Read, Step, Tensor
from strategies.model.edits import plain_values
from strategies.model.program import PASSES, Reading, leading_to, readings, receiver
from strategies.programs.edits import holding, with_steps
from strategies.programs.links import signature


def values_before_each_step(program: Program, outcome: Outcome) -> list[dict[str, Array]]:
    """And one more, after the last. A variable that the outcome does not reach is missing."""
    known: dict[str, Array] = dict(program.tensors)
    found = [known]
    seen = list(zip(readings(program), outcome.outputs, strict=False))
    for place in range(len(program.steps)):
        known = known | {read.variable: array for (after, read), array in seen if after == place and not read.gradient}
        found.append(known)
    return found


def values_until_a_death(program: Program, side: Side) -> Inquiry[list[dict[str, Array]]]:
    """A dead process leaves no values. They come from the longest start of the program that the side survives."""
    found: list[dict[str, Array]] = [dict(program.tensors)]
    for end in range(1, len(program.steps)):
        start = replace(program, steps=program.steps[:end])
        [outcome] = yield side, [start]
        if outcome.died:
            break
        found.append(values_before_each_step(start, outcome)[-1])
    return found + found[-1:] * (len(program.steps) + 1 - len(found))


def settling(program: Program) -> Inquiry[Program]:
    """The program with the reference's values as its stand-ins. New ones can change a mapping, and so the values."""
    whole = replace(program, only=None, repeat=1)
    for _ in range(len(program.steps) + 1):
        [outcome] = yield "reference", [whole]
        values = values_before_each_step(whole, outcome)
        was_right = all(map(fits, whole.steps, values))
        whole = whole.with_args(_following_inputs(whole, values))
        steps = zip(whole.steps, values_before_each_step(whole, outcome), strict=False)
        whole = replace(whole, steps=tuple(replace(step, call=holding(step, known)) for step, known in steps))
        if was_right:
            break
    return replace(program, args=whole.args, steps=whole.steps)


def _following_inputs(program: Program, values: list[dict[str, Array]]) -> dict[str, Tensor]:
    """An input that was like its step's first operand, as an upstream gradient is, changes with that."""
    changed, inputs = {}, dict(program.tensors)
    for step, known in zip(program.steps, values, strict=False):
        before, now = step.call.receiver[1], known.get(receiver(step))
        for name, stand_in in step.call.tensors if now and receiver(step) not in inputs else ():
            given = inputs.get(variable := step.operands.get(name, ""))
            if now and given and signature(now) != signature(given) == signature(stand_in) == signature(before):
                changed[variable] = plain_values(given.holding(0, now.dtype), now.shape)
    return changed


def fits(step: Step, values: dict[str, Array]) -> bool:
    """A mapping may depend on dtypes and shapes, so a step is only defined on values that have its stand-ins'."""
    given = ((values.get(step.operands.get(name, "")), stand_in) for name, stand_in in step.call.tensors)
    return all(not array or signature(array) == signature(like) for array, like in given)


def places_behind(program: Program, reading: Reading) -> list[int]:
    """Of the steps that can have a part in what is read. An input that has changed may be the doing of any."""
    if reading.after == len(program.steps):
        return list(range(len(program.steps)))
    return leading_to(program, reading.after, [reading.read.variable], gradient=reading.read.gradient)


def places_behind_a_refusal(program: Program, outcome: Outcome) -> list[int]:
    """Of the step that raised, as near as what was read tells, and of those that lead to it."""
    found = readings(program)
    if program.only or not 0 < len(outcome.outputs) < len(found):
        return list(range(len(program.steps)))
    first, last = found[len(outcome.outputs) - 1].after + 1, found[len(outcome.outputs)].after
    steps = program.steps[first : last + 1]
    variables = [each for step in steps for each in (*step.operands.values(), *step.results)]
    has_pass = any(step.role in PASSES for step in steps)
    return leading_to(program, last, variables, gradient=has_pass) if steps else list(range(len(program.steps)))


def part(program: Program, places: list[int]) -> Program:
    return with_steps(program, (program.steps[place] for place in places))


def failing_part(failure: Failure) -> Case:
    """The program without the steps that can have no part in its failure. A single call is returned as it is."""
    program, verdict = failure.case, failure.verdict
    if not isinstance(program, Program) or program.only or failure.at_fault.died:
        return program
    if verdict.kind == "rejects":
        return part(program, places_behind_a_refusal(program, failure.at_fault))
    return part(program, places_behind(program, readings(program)[verdict.position]))


def failing_read(failure: Failure) -> Read:
    """What is wrong. For a program that does not come to its end, the last thing that a step would give."""
    program, found = failure.trial.program, readings(failure.trial.program)
    if failure.verdict.kind in ("crash", "hang", "rejects"):
        return next((read for after, read in reversed(found) if after < len(program.steps)), found[-1].read)
    return found[failure.verdict.position].read
