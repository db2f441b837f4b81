"""Which operators run other Python code in one build than in another. A change in a native kernel does not show."""

import logging
from collections.abc import Mapping, Sequence

from fuzzer.execution.sandbox import Conditions, Sandbox
from fuzzer.targets.render import render_expression
from strategies.catalogue import OPERATORS
from strategies.model.case import Tensor
from strategies.text import printable

DEPTHS = 3  # an operator's own functions, those that they call, and those that these call
SURVEYING = Conditions(cpu_seconds=30.0, stall_seconds=120.0, fresh=True)

Code = Mapping[str, Sequence[int]]  # by operator, a digest for each depth

log = logging.getLogger("opfuzz")


def code_of(sandbox: Sandbox, operators: Sequence[str]) -> dict[str, list[int]]:
    """Empty for a target whose library does not have the catalogue's names, or that runs none of its Python."""
    library = sandbox.target.library
    apis = {op: sorted(OPERATORS[op].apis) for op in operators if op in OPERATORS}
    apis = {op: names for op, names in apis.items() if any(name.startswith(f"{library.name}.") for name in names)}
    if not (apis and sandbox.target.backend.process.runs_python):
        return {}
    digests = f'__import__("code_digests").digests({library.name}, {list(apis.values())}, {DEPTHS})'
    source = library.from_array(f'np.array({digests}, "int64")')
    [outcome] = sandbox.run([render_expression(source, Tensor.of([0], "float32"), sandbox.target)], SURVEYING)
    if not outcome.outputs:
        log.warning("Cannot tell what has changed in %s: %s", library.name, printable(outcome.headline))
        return {}
    return dict(zip(apis, outcome.outputs[0].values.tolist(), strict=True))


def changed_depths(before: Code, after: Code) -> dict[str, int]:
    """For each operator whose code has changed, how many calls away from it the nearest change is."""
    differing = (op for op in after.keys() & before.keys() if before[op] != after[op])
    return {op: [old == new for old, new in zip(before[op], after[op], strict=True)].index(False) for op in differing}
