"""A program's steps as source for one target. They gather what they read in `seen`, and leave that in `out`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import indent

from fuzzer.targets.graphs.graph import Graph
from fuzzer.targets.graphs.modes import HIDDEN
from fuzzer.targets.library import Library
from fuzzer.targets.target import Target
from strategies.catalogue import step_operator
from strategies.catalogue.programs.blocks import BLOCKS
from strategies.model.case import Program, Read, Step
from strategies.model.program import (
    CALLS,
    CONDITION,
    KEEPS_COPIES,
    NO_GRAD,
    PASSES,
    PLACES,
    Reading,
    owners,
    readings,
    receiver,
    tracked_variables,
)
from strategies.model.source import Source

INDENT = " " * 4


def program_source(program: Program, target: Target, as_subject: bool) -> str:
    library = target.library
    steps = [_step(step, place, library, as_subject) for place, step in enumerate(program.steps)]
    if PLACES in program.modes:
        lines = ["seen = []", *_with_places(program, steps, library), "out = seen"]
    else:
        found = readings(program)
        graph, writes = target.backend.graph, any(step.role == "write" for step in program.steps)
        if graph and writes and not program.only:
            lines = _traced_with_readings(program, _with_readings(program, steps, found, library), graph, library)
        else:
            steps, found = _traced(program, steps, found, graph, library) if graph else (steps, found)
            lines = _with_readings(program, steps, found, library)
    text = "\n".join(filter(None, lines))
    if KEEPS_COPIES in program.modes and not as_subject and (copying := library.copying_saved_tensors()):
        return f"with {copying}:\n{indent(text, INDENT)}"
    return text


def placed(step: Step) -> tuple[Sequence[str], Sequence[str]]:
    """The variables whose places are read before the step, and after it."""
    return (list(step.operands.values()), step.results) if step.role in CALLS else ((), ())


def accumulating_inputs(program: Program) -> list[str]:
    """The places of their gradients are read last. A later backward pass adds to those in place."""
    passes = sum(step.role == "backward" for step in program.steps)
    return sorted(tracked_variables(program) & set(program.args)) if passes > 1 else []


def _with_places(program: Program, steps: list[str], library: Library) -> Iterator[str]:
    for step, source in zip(program.steps, steps, strict=True):
        before, after = (f"seen += [{', '.join(map(library.place_of, each))}]" for each in placed(step))
        yield from (before, source, after)
    for name in accumulating_inputs(program):
        yield f"{name}_grad = {_read(Read(name, gradient=True), library)}"
        yield f"seen += [{library.place_of(f'{name}_grad')}]"


def _with_readings(program: Program, steps: list[str], found: list[Reading], library: Library) -> list[str]:
    if program.only:
        return [*steps, f"out = {_read(program.only, library)}"]
    owner, changed_until = owners(program), {}  # the place of the last step that changes some memory, or the gradients
    for place, step in enumerate(program.steps):
        if step.role == "write":
            changed_until[owner[receiver(step)]] = place
        elif step.role in PASSES or step.role == "clear":
            changed_until[""] = place
    after = defaultdict(list)
    for place, read in found:
        will_change = changed_until.get("" if read.gradient else owner[read.variable], -1) > place
        value = _read(read, library)
        after[place].append(f"{f'({value})' if read.gradient else value}.detach().clone()" if will_change else value)
    lines = ["seen = []"]
    for place, source in enumerate([*steps, ""]):
        lines += (source, f"seen += [{', '.join(after[place])}]" if place in after else "")
    return [*lines, "out = seen"]


def _read(read: Read, library: Library) -> str:
    """No gradient and a gradient of zeros are the same to a user, and libraries differ in which they give."""
    name = read.variable
    return f"{library.name}.zeros_like({name}) if {name}.grad is None else {name}.grad" if read.gradient else name


def _traced_with_readings(program: Program, lines: list[str], graph: Graph, library: Library) -> list[str]:
    """What a write will change must be read inside the graph. `lines` has a step and then its readings, in turns."""
    inside = [place for place, step in enumerate(program.steps) if step.role in CALLS]
    first, last = 1 + 2 * inside[0], 3 + 2 * inside[-1]
    results = f"[{', '.join(['seen', *(each for place in inside for each in program.steps[place].results)])}]"
    body = Source(tuple(filter(None, ["seen = []", *lines[first:last]])), results)
    return [*lines[1:first], *graph.traced(body, program, library.name).assigned_to(results), *lines[last:]]


def _traced(
    program: Program, steps: list[str], found: list[Reading], graph: Graph, library: Library
) -> tuple[list[str], list[Reading]]:
    """The calls become one function for the tracer, in the place of the last of them. It returns what is used later."""
    inside = [place for place, step in enumerate(program.steps) if step.role in CALLS]
    if not inside:
        return steps, found
    used = {read.variable for _, read in found}
    used.update(each for step in program.steps[inside[-1] + 1 :] for each in step.operands.values())
    made = [result for place in inside for result in program.steps[place].results]
    eagerly = []
    if HIDDEN in program.modes and not program.only:
        used -= {each for place in inside for each in program.steps[place].operands.values()}
        eagerly = [steps[place] for place in inside]
    results = f"[{', '.join([each for each in made if each in used] or made)}]"
    traced = graph.traced(Source(tuple(steps[place] for place in inside), results), program, library.name)
    steps = ["" if place in inside else source for place, source in enumerate(steps)]
    steps[inside[-1]] = "\n".join(traced.after(*eagerly).assigned_to(results))
    return steps, [Reading(max(place, inside[-1]), read) for place, read in found]


def _step(step: Step, place: int, library: Library, as_subject: bool) -> str:
    if step.within not in BLOCKS:
        text = _call(step, step.operands, place, library, as_subject)
        return f"with {library.name}.no_grad():\n{indent(text, INDENT)}" if step.within == NO_GRAD else text
    [result] = step.results
    body = _call(step, step.operands | {step.call.receiver[0]: result}, place, library, as_subject)
    names = {
        "y": result,
        "on": step.operands.get(CONDITION),
        **{each: f"{each}_{place}" for each in ("i", "n", "more")},
    }
    lines = (
        indent(body, line.removesuffix("{body}")) if line.endswith("{body}") else line.format_map(names)
        for line in BLOCKS[step.within]
    )
    return "\n".join([f"{result} = {receiver(step)}", *lines])


def _call(step: Step, operands: dict[str, str], place: int, library: Library, as_subject: bool) -> str:
    """A link serves many programs, so its template is kept with its call."""
    call, key = step.call, (library.name, as_subject)
    if (template := call.templates.get(key)) is None:
        op = step_operator(call.op)
        source = library.write(op, call, as_subject) if step.role == "write" else library.call(op, call)
        template = call.templates[key] = _template(source, tuple(name for name, _ in call.tensors))
    filled = template.filled({**operands, "_place": str(place)})
    if step.results:
        return "\n".join(filled.assigned_to(", ".join(step.results)))
    return "\n".join(filled.steps if filled.result.isidentifier() else (*filled.steps, filled.result))


@lru_cache(maxsize=8192)
def _template(source: Source, tensors: tuple[str, ...]) -> Source:
    """With a field for each tensor's variable. Its own variables end in `{_place}`, so no two steps share one."""
    opening, closing = "\0", "\1"  # for braces, which the source itself may have
    renamed = source.over({name: f"{opening}{name}{closing}" for name in tensors}, f"_{opening}_place{closing}")
    braces = str.maketrans({"{": "{{", "}": "}}", opening: "{", closing: "}"})
    return Source(tuple(step.translate(braces) for step in renamed.steps), renamed.result.translate(braces))
