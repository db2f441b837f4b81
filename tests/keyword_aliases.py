"""`python -m tests.keyword_aliases` writes which of PyTorch's keywords the installed Paddle takes for its own."""

from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from fuzzer.execution.sandbox import Sandbox
from fuzzer.targets.render import render
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS
from strategies.model import call_forms
from strategies.model.modes import KEYWORD_ALIAS, Mode
from strategies.traced.binding import signatures
from tests.torch_apis import cases_of

PADDLE = parse_target("paddle:cpu")
HEADER = "# Each operator, then the aliases that it takes. `dim=axis` is the alias and the catalogue's name.\n"
# By Paddle's name. A call must also give what it gives under that name, in most cases.
CANDIDATES = {
    "x": "input tensors A data tensor logits",
    "y": "other mat2 exponent vec2 B src end",
    "axis": "dim dims",
    "axes": "dims",
    "perm": "dims",
    "arr": "input",
    "logit": "input",
    "label": "target",
    "shape": "size",
    "epsilon": "eps",
    "indices": "index",
    "values": "src input",
    "value": "source src",
    "p": "ord",
    "num": "steps",
    "stop": "end",
    "num_rows": "n",
    "num_columns": "m",
    "start_axis": "start_dim",
    "stop_axis": "end_dim",
    "axis1": "dim1 dim0",
    "axis2": "dim2 dim1",
    "repeat_times": "dims",
    "num_or_indices": "indices_or_sections",
    "return_mask": "return_indices",
    "threshold": "lambd",
    "x1": "input1",
    "x2": "input2",
}


def taken_by(sandbox, op):
    def run(case):
        return sandbox.run([render(op, case, PADDLE)])[0]

    own = signatures()[op.name]
    cases = [replace(case, modes=()) for case in cases_of(op, 16)]
    plain = [(case, outcome) for case in cases if (outcome := run(case)).status == "returned"]
    found = {}
    for theirs, ours in own.items():
        for alias in (each for each in CANDIDATES.get(theirs, "").split() if each not in (*own, *found)):
            call_forms._aliases()[op.name] = {alias: ours}
            spelled = [(replace(case, modes=(Mode(KEYWORD_ALIAS, which=alias),)), outcome) for case, outcome in plain]
            differing = [(case, right) for case, right in spelled if f"{alias}=" in render(op, case, PADDLE).call]
            if differing and sum(run(case) == right for case, right in differing) > 0.75 * len(differing):
                found[alias] = ours
    return found


if __name__ == "__main__":
    with closing(Sandbox(PADDLE, check_heap=False)) as sandbox:
        sandbox.ready()
        found = {op.name: taken_by(sandbox, op) for op in OPERATORS.values() if op.name in signatures()}
    lines = (" ".join([op, *(f"{alias}={name}" for alias, name in each.items())]) for op, each in found.items() if each)
    text = HEADER + "# `python -m tests.keyword_aliases` writes this file.\n" + "".join(f"{line}\n" for line in lines)
    Path(call_forms.__file__).with_name("keywords.txt").write_text(text)
