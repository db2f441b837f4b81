"""Decodes a run of functions into columns. A library has tens of millions of instructions, so NumPy does the rest."""

from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from iced_x86 import Code, Decoder, FlowControl, Instruction, MemorySizeExt, Mnemonic, OpCodeInfo, OpCodeOperandKind
from numpy.typing import NDArray

from fuzzer.footprints.index.elf import Binary
from fuzzer.footprints.index.part import Numbers

OPERAND_BYTES = {
    **dict.fromkeys(("IMM8", "IMM8SEX16", "IMM8SEX32", "IMM8SEX64", "XMM_IS4", "YMM_IS4", "XMM_IS5", "YMM_IS5"), 1),
    **{"IMM16": 2, "IMM32": 4, "IMM32SEX64": 4, "IMM64": 8},
}
BRANCH_BYTES = {"BR64_1": 1, "BR64_4": 4}
KIND = np.dtype([(name, "<i2") for name in ("mnemonic", "flow", "immediate", "branch", "memory")])


class Instructions(NamedTuple):
    """Without padding, whose length depends on addresses."""

    address: Numbers
    length: Numbers
    function: Numbers
    kind: NDArray[Any]  # see `KIND`. The last three are numbers of bytes.
    target: Numbers  # the address that it branches to or reads, where it holds one. Otherwise 0.


@cache
def _kinds() -> NDArray[Any]:
    """By iced's code of an instruction."""
    codes = [value for name, value in vars(Code).items() if name.isupper()]
    kinds, example = np.zeros(max(codes) + 1, KIND), Instruction()
    tables = [
        {getattr(OpCodeOperandKind, name): size for name, size in each.items()}
        for each in (OPERAND_BYTES, BRANCH_BYTES)
    ]
    for code in codes:
        example.code, info = code, OpCodeInfo(code)
        immediate, branch = (sum(table.get(each, 0) for each in info.op_kinds()) for table in tables)
        kinds[code] = info.mnemonic, example.flow_control, immediate, branch, MemorySizeExt.size(info.memory_size)
    return kinds


def decode(binary: Binary, first: int, last: int) -> Instructions:
    """Of the functions from `first` up to `last`, without one that holds data, which a breakpoint would spoil."""
    starts, ends = binary.starts[first:last], binary.ends[first:last]
    decoded = list(Decoder(64, binary.code(starts[0], ends.max())))
    code = np.fromiter(map(attrgetter("code"), decoded), np.int16, len(decoded))
    length = np.frombuffer(bytes(map(len, decoded)), np.uint8).astype(np.int64)
    is_relative = np.frombuffer(bytes(map(attrgetter("is_ip_rel_memory_operand"), decoded)), np.bool_)
    end = starts[0] + np.cumsum(length)
    address, kind = end - length, _kinds().take(code)
    function = np.searchsorted(starts, address, "right") - 1
    is_inside = address < ends[function]

    is_code = (address.take(np.searchsorted(address, starts), mode="clip") == starts) & (
        end.take(np.searchsorted(end, ends), mode="clip") == ends
    )
    is_code[function[is_inside & (code == Code.INVALID)]] = False
    is_padding = (kind["mnemonic"] == Mnemonic.NOP) | (kind["flow"] == FlowControl.INTERRUPT)

    target = np.zeros_like(address)
    for holds, size, dtype in ((is_relative | (kind["branch"] == 4), 4, "<i4"), (kind["branch"] == 1, 1, "i1")):
        at = np.flatnonzero(holds)
        target[at] = end[at] + binary.read(dtype, binary.offsets(end[at] - kind["immediate"][at] - size))
    kept = np.flatnonzero(is_inside & is_code[function] & ~is_padding)
    return Instructions(address[kept], length[kept], function[kept] + first, kind.take(kept), target[kept])
