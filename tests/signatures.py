"""`python -m tests.signatures` writes what the strategies know of the installed Paddle's signatures."""

import subprocess
import sys
from pathlib import Path

from fuzzer.execution.inventory import take_inventory
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS
from strategies.model.parameter_types import INTEGER_TYPES

STRATEGIES = Path(__file__).parent.parent / "strategies"
SIGNATURES = "Each operator, then its parameters in Paddle's order. `input=x` is Paddle's name and the catalogue's."
TENSORS = "Each operator, then its axes, shapes and counts that Paddle documents to take a tensor too."
KERNELS = "Each kernel, then the public call to which its arguments belong. `tests/kernel_calls.py` has the notation."


def signature(op, inventory):
    positional = op.arguments.positional
    theirs = inventory.apis.get(f"paddle.{op.name}") or []
    front = [name for name in theirs[: len(positional)] if name not in (*op.parameters.options, "name", "out")]
    pairs = [(front[i] if i < len(front) else ours, ours) for i, ours in enumerate(positional)]
    pairs += [(name, name) for name in dict.fromkeys([*theirs[len(front) :], *op.parameters.options])]
    words = [name if name == ours else f"{name}={ours}" for name, ours in pairs]
    return " ".join([op.name, *words])


def integer_tensors(op, inventory):
    documented = inventory.tensors.get(f"paddle.{op.name}", ())
    words = (word.split("=") for word in signature(op, inventory).split()[1:])
    names = [word[-1] for word in words if word[0] in documented and word[-1] in op.parameters.of_type(*INTEGER_TYPES)]
    return " ".join([op.name, *names]) if names else ""


def files(inventory):
    """The text of each, by its path."""

    def lines(describe):
        described = (describe(op, inventory) for op in OPERATORS.values() if not op.calls.builds)
        return "".join(f"{line}\n" for line in described if line)

    command = [sys.executable, "-m", "tests.kernel_calls"]
    kernels = subprocess.run(command, cwd=STRATEGIES.parent, capture_output=True, text=True, check=True).stdout
    texts = {
        "traced/signatures.txt": (SIGNATURES, lines(signature)),
        "traced/kernels/kernels.txt": (KERNELS, kernels),
        "draw/integer_tensors.txt": (TENSORS, lines(integer_tensors)),
    }
    return {
        STRATEGIES / name: f"# {header}\n# `python -m tests.signatures` writes this file.\n{text}"
        for name, (header, text) in texts.items()
    }


if __name__ == "__main__":
    for path, text in files(take_inventory(parse_target("paddle:cpu"))).items():
        path.write_text(text)
