"""`python -m tests.signatures` writes strategies/traced/signatures.txt from the installed Paddle and the catalogue."""

from pathlib import Path

from fuzzer.execution.inventory import take_inventory
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS

PATH = Path(__file__).parent.parent / "strategies/traced/signatures.txt"
HEADER = """\
# Each operator, then its parameters in Paddle's order. `input=x` is Paddle's name and the catalogue's.
# `python -m tests.signatures` writes this file.
"""


def signature(op, inventory):
    positional = op.arguments.positional
    theirs = inventory.apis.get(f"paddle.{op.name}") or []
    front = [name for name in theirs[: len(positional)] if name not in (*op.parameters.options, "name", "out")]
    pairs = [(front[i] if i < len(front) else ours, ours) for i, ours in enumerate(positional)]
    pairs += [(name, name) for name in dict.fromkeys([*theirs[len(front) :], *op.parameters.options])]
    words = [name if name == ours else f"{name}={ours}" for name, ours in pairs]
    return " ".join([op.name, *words])


def signatures_text(inventory):
    return HEADER + "".join(f"{signature(op, inventory)}\n" for op in OPERATORS.values())


if __name__ == "__main__":
    PATH.write_text(signatures_text(take_inventory(parse_target("paddle:cpu"))))
