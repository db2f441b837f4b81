"""Slips to plant in the machine code of Paddle's kernels: one instruction, replaced by another of its length."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from iced_x86 import Code, Decoder, Encoder, FlowControl, Instruction, MemorySizeExt, OpKind

from fuzzer.execution.pair import Pair
from fuzzer.execution.sandbox import OTHER_POISON, ROUTINE, Sandbox
from fuzzer.footprints.breakpoints import Breakpoints
from fuzzer.footprints.changes import family
from fuzzer.footprints.lookout import Lookout
from fuzzer.search.sampling import cases_for
from fuzzer.search.styles import DEEP
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.render import render
from strategies.draw.drawing import draw_sketches
from strategies.model.case import Case
from strategies.model.operator import Operator

LIBRARY = "libs/libphi_core.so"
KINDS = ("arithmetic", "comparison", "constant")
CASES, RARE = 1000, 0.01  # of an operator, and the share of them under which a block is rare
TRIES, CASES_PER_TRY = 12, 8  # for each sort of slip in one operator
LONGEST_BLOCK = 4096  # bytes
NAMES = {value: name for name, value in vars(Code).items() if name.isupper()}
SWAPS = {
    "arithmetic": (r"(?:^|_V|FN?M)({})(?:\d+)?(?:[SP][SD])?_", ("ADD", "SUB"), ("MUL", "DIV")),
    "comparison": (
        r"(?:^J|^SET|^CMOV|^|_V)({})(?:[SP][SD])?_",
        *(("A", "AE"), ("B", "BE"), ("G", "GE"), ("L", "LE"), ("E", "NE"), ("MIN", "MAX")),
    ),
}
IMMEDIATES = (
    OpKind.IMMEDIATE8,
    OpKind.IMMEDIATE8TO32,
    OpKind.IMMEDIATE8TO64,
    OpKind.IMMEDIATE32,
    OpKind.IMMEDIATE32TO64,
)


class Slip(NamedTuple):
    offset: int  # in the library
    code: str  # the new bytes, in hexadecimal
    about: str
    kind: str
    kernel: str = ""
    backward: bool = False
    rare: bool = False
    op: str = ""  # with which it was found to alter a result


def slips_in(library: bytes, offset: int) -> Iterator[Slip]:
    """Of the block that starts there."""
    for old in Decoder(64, library[offset : offset + LONGEST_BLOCK], ip=offset):
        for kind, new in _variants(old):
            encoder = Encoder(64)
            if encoder.encode(new, old.ip) == old.len:
                yield Slip(old.ip, encoder.take_buffer().hex(), f"{old} becomes {new}", kind)
        if old.flow_control not in (FlowControl.NEXT, FlowControl.CALL, FlowControl.INDIRECT_CALL):
            return


def _variants(old: Instruction) -> Iterator[tuple[str, Instruction]]:
    name = NAMES[old.code]
    for kind, (pattern, *pairs) in SWAPS.items():
        others = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
        if found := re.search(pattern.format("|".join(others)), name):
            swapped = name[: found.start(1)] + others[found[1]] + name[found.end(1) :]
            if hasattr(Code, swapped):
                (new := old.copy()).code = getattr(Code, swapped)
                yield kind, new
    if old.op_count and old.op_kind(last := old.op_count - 1) in IMMEDIATES and not name.endswith("_1"):
        (new := old.copy()).set_immediate_u64(last, old.immediate(last) ^ 1)
        yield "constant", new
    elif old.is_ip_rel_memory_operand and re.search("[SP][SD]_", name):  # it reads the constant after its own
        (new := old.copy()).memory_displacement += MemorySizeExt.size(old.memory_size)
        yield "constant", new


class Patched:
    """Runs cases with one slip in place, in a copy of the code that has no breakpoints."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox, code = sandbox, Lookout.of(sandbox).code
        self._copy = Breakpoints(code)
        self._copy.set_all_but(np.arange(code.outline.first_blocks[-1]))
        *_, offset, offset_in_copy = self._copy._libraries[code.libraries.index(LIBRARY)]
        self._shift = offset_in_copy - offset

    def alters(self, slip: Slip, op: Operator, cases: Sequence[Case], *, any_way: bool = False) -> bool:
        """Whether it gives other numbers, whatever fresh memory holds. With `any_way`, an error or a crash counts."""
        own = self._copy._code[slip.offset + self._shift :][: len(slip.code) // 2]
        before, original = self._run(op, cases, ROUTINE.poison), own.copy()
        own[:] = list(bytes.fromhex(slip.code))
        after, again = (self._run(op, cases, poison) for poison in (ROUTINE.poison, OTHER_POISON))
        own[:] = original
        if any_way:
            return any(old != new for old, new in zip(before * 2, after + again, strict=False))
        return after == again and len(after) == len(before) and any(map(_is_far_from, before, after))

    def _run(self, op: Operator, cases: Sequence[Case], poison: int) -> list[Outcome]:
        conditions = dataclasses.replace(ROUTINE, fresh=True, poison=poison, footprints=self._copy.orders(python=False))
        return self._sandbox.run([render(op, case, self._sandbox.target) for case in cases], conditions)


@np.errstate(all="ignore")
def _is_far_from(old: Outcome, new: Outcome) -> bool:
    """By more than any rounding."""
    if new.status != "returned" or new.error:
        return False
    pairs = zip((*old.outputs, *(old.gradients or ())), (*new.outputs, *(new.gradients or ())), strict=False)
    return any(
        one and other and (one.shape != other.shape or not np.allclose(one.values, other.values, 0.05, 0.05, True))
        for one, other in pairs
    )


def choose(
    pair: Pair, patched: Patched, ops: Sequence[Operator], kernels: set[str], count: int, seed: int
) -> Iterator[Slip]:
    """Each sort gets an equal share. Each slip has an operator of its own, and one of these kernels."""
    lookout, random = Lookout.of(pair.sandboxes["subject"]), Random(seed)
    code, wanted = lookout.code, list(islice(cycle(product(KINDS, (False, True), (False, True))), count))
    number = code.libraries.index(LIBRARY)
    places, first = code.parts[number].places, sum(len(each.places) for each in code.parts[:number])
    library, kernels = Path(code.folder, LIBRARY).read_bytes(), set(kernels)
    owners = code.outline.owners
    is_owned = np.repeat(np.isin(np.arange(len(code.outline.sizes)), list(owners)), code.outline.sizes)
    lookout.breakpoints.set_all_but(np.flatnonzero(~is_owned))
    for op in random.sample(ops, len(ops)):
        offered = defaultdict(list)
        for block, (runs, passing) in _blocks_of(pair, op, seed).items():
            kernel = owners.get(int(code.outline.functions_of(np.array(block))))
            if passing and kernel and family(kernel.name) in kernels and 0 <= block - first < len(places):
                about = {"kernel": kernel.name, "backward": kernel.backward, "rare": runs < RARE * CASES, "op": op.name}
                for slip in slips_in(library, int(places[block - first])):
                    offered[slip.kind, about["backward"], about["rare"]].append((slip._replace(**about), passing))
        sorts = sorted(offered.keys() & set(wanted), key=lambda sort: (-wanted.count(sort), random.random()))
        tries = (
            (sort, *each) for sort in sorts for each in random.sample(offered[sort], min(TRIES, len(offered[sort])))
        )
        for sort, slip, passing in tries:
            if patched.alters(slip, op, random.sample(passing, min(CASES_PER_TRY, len(passing)))):
                wanted.remove(sort)
                kernels.remove(family(slip.kernel))
                yield slip
                break
        if not wanted:
            return


def _blocks_of(pair: Pair, op: Operator, seed: int) -> dict[int, tuple[int, list[Case]]]:
    """For each block: how many of the operator's cases run it, and those of them that pass."""
    lookout, cases = Lookout.of(pair.sandboxes["subject"]), list[Case]()
    streams = [(style, draw_sketches(op, seed + n, favoured=style.favoured)) for n, style in enumerate(DEEP)]
    for style, sketches in islice(cycle(streams), CASES):
        drawn = cases_for(pair, op, next(sketches)[0], (), scattered=style.scattered)
        if len(cases := cases + [case for _, case in drawn if pair.can_run(op, case)]) >= CASES:
            break
    found, deaths = dict[int, tuple[int, list[Case]]](), 0
    for case in cases[:CASES]:
        orders = lookout.breakpoints.orders(python=False)
        [trial] = pair.try_batch(op, [case], dataclasses.replace(ROUTINE, footprints=orders))
        lookout.breakpoints.set(blocks := lookout.breakpoints.hits().get(0, np.zeros(0, np.int64)))
        if (deaths := deaths + (trial.subject.died or trial.reference.died)) > CASES // 50:
            return {}
        for block in blocks.tolist():
            runs, passing = found.get(block, (0, []))
            passing += [case] if trial.compared and not (trial.verdicts or case.broken) else []
            found[block] = runs + 1, passing
    return found
