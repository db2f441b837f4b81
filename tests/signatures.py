"""`python -m tests.signatures` writes strategies/traced/signatures.txt from the installed Paddle and the catalogue."""

from itertools import islice
from pathlib import Path

from fuzzer.execution.inventory import take_inventory
from fuzzer.search.drawing import draw_sketches
from fuzzer.targets.target import parse_target
from strategies.catalogue import OPERATORS
from strategies.model.operator import IndexSlot, MaskSlot, Slot

PATH = Path(__file__).parent.parent / "strategies/traced/signatures.txt"
HEADER = """\
# Each operator, then its parameters in Paddle's order. `python -m tests.signatures` writes this file.
# `input=x` is Paddle's name and the catalogue's. After a colon stands what the catalogue draws there: data, an index or
# a mask, with [] for a list of them, and with ? where it may also be a plain value.
"""
ROLES = {Slot: "data", IndexSlot: "index", MaskSlot: "mask"}


def drawn_kinds(op):
    seen = {}
    for sketch, _ in islice(draw_sketches(op, 0), 40):
        for name, value in sketch.args.items():
            members = value if isinstance(value, tuple) else [value]
            roles = {ROLES[type(each)] for each in members if type(each) in ROLES}
            roles |= {"[]"} if roles and members is value else set()
            seen.setdefault(name, set()).update(roles or ["?"] * (value is not None))
    return {
        name: "|".join(sorted(kinds - {"?", "[]"})) + "[]" * ("[]" in kinds) + "?" * ("?" in kinds)
        for name, kinds in seen.items()
        if kinds - {"?"}
    }


def signature(op, inventory):
    positional, kinds = op.arguments.positional, drawn_kinds(op)
    theirs = inventory.apis.get(f"paddle.{op.name}") or []
    front = [name for name in theirs[: len(positional)] if name not in (*op.options, "name", "out")]
    pairs = [(front[i] if i < len(front) else ours, ours) for i, ours in enumerate(positional)]
    pairs += [(name, name) for name in dict.fromkeys([*theirs[len(front) :], *op.options])]
    words = [name + f"={ours}" * (name != ours) + f":{kinds.get(ours)}" * (ours in kinds) for name, ours in pairs]
    return " ".join([op.name, *words])


def signatures_text(inventory):
    return HEADER + "".join(f"{signature(op, inventory)}\n" for op in OPERATORS.values())


if __name__ == "__main__":
    PATH.write_text(signatures_text(take_inventory(parse_target("paddle:cpu"))))
