"""Whether a program's writes have one right result. That depends on which of its tensors share memory."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from fuzzer.oracle.verdict import SIDES, Inquiry
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.program_source import accumulating_inputs, placed
from strategies.catalogue import step_operator
from strategies.model.case import Array, Program, Step
from strategies.model.program import PLACES, receiver

# An operator of these families reads each element before it writes that one, so it may be given its target again.
ELEMENT_BY_ELEMENT = ("elementwise", "binary", "bitwise", "comparison")
Addresses = dict[str, list[int]]  # of each element, by variable


def writes_are_defined(program: Program) -> Inquiry[bool]:
    """Not if a write overlaps what it reads, nor if one side has made a view and the other a copy, both by right."""
    if all(step.role != "write" for step in program.steps):
        return True
    sides = []
    for side in SIDES:
        [outcome] = yield side, [_asking_for_places(program)]
        sides.append(list(_addresses(program, outcome)))
    for step, subject, reference in zip(program.steps, *sides, strict=False):
        if step.role == "write" and (_overlaps(step, subject) or _overlaps(step, reference)):
            return False
        if step.results and _is_left_open(step, _shares(step, subject), _shares(step, reference)):
            return False
    return True


def gradients_lie_apart(program: Program) -> Inquiry[bool]:
    """On the reference. PyTorch can give two inputs one gradient's memory, and then adds each later pass to both."""
    if len(inputs := accumulating_inputs(program)) < 2:
        return True
    [outcome] = yield "reference", [_asking_for_places(program)]
    places = outcome.outputs[-len(inputs) :] if outcome.status == "returned" else ()
    addresses = [address for place in places for address in set(_of_elements(place)) if address]
    return len(set(addresses)) == len(addresses)


def _asking_for_places(program: Program) -> Program:
    return replace(program, modes=(*program.modes, PLACES), only=None)


def _addresses(program: Program, outcome: Outcome) -> Iterator[Addresses]:
    """For each step that the outcome reaches."""
    places = list(outcome.outputs)
    for step in program.steps:
        before, after = placed(step)
        if len(places) < len(before):
            return
        yield {variable: _of_elements(places.pop(0)) for variable in (*before, *after) if places}


def _of_elements(place: Array) -> list[int]:
    """An empty tensor counts as lying at its start, since a library may refuse it as overlapping all the same."""
    start, size, *rest = place.values.tolist()
    shape, strides = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    return [start + size * int(np.dot(index, strides)) for index in np.ndindex(*shape)] or [start]


def _overlaps(step: Step, addresses: Addresses) -> bool:
    target, written = step.call.receiver[0], addresses[receiver(step)]
    may_repeat = step_operator(step.call.op).family in ELEMENT_BY_ELEMENT
    read = (addresses[variable] for name, variable in step.operands.items() if name != target)
    return len(set(written)) < len(written) or any(
        not set(each).isdisjoint(written) and not (may_repeat and each == written) for each in read
    )


def _shares(step: Step, addresses: Addresses) -> bool:
    given = {address for variable in step.operands.values() for address in addresses.get(variable, ())}
    return any(not given.isdisjoint(addresses.get(result, ())) for result in step.results)


def _is_left_open(step: Step, subject_shares: bool, reference_shares: bool) -> bool:
    if subject_shares == reference_shares:
        return False
    return step_operator(step.call.op).results.sharing != ("never" if subject_shares else "always")
