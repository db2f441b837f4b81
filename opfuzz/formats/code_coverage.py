"""What ran of a build's code, in words and rows. The command, the page and a diff's report share them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzer.footprints.coverage import KernelCoverage, PythonCoverage
from strategies.model.dtypes import ALL_DTYPES
from strategies.text import counted


class KernelRow(NamedTuple):
    """One kernel in all its dtypes."""

    name: str
    missed: int  # blocks
    share: str
    dtypes: str
    operators: list[str]


def percent(part: int, whole: int) -> str:
    """Rounded so that only none is 0%, and only all is 100%."""
    return f"{max(100 * part // whole, 1) if part else 0}%"


def kernel_rows(kernels: Sequence[KernelCoverage]) -> list[KernelRow]:
    """Of those within reach, the largest holes first."""
    by_name, order = defaultdict[str, list[KernelCoverage]](list), {dtype: n for n, dtype in enumerate(ALL_DTYPES)}
    for each in sorted(kernels, key=lambda each: order.get(each.dtype or "", len(order))):
        by_name[each.name] += [] if each.out_of_reach else [each]

    def row(name: str, own: list[KernelCoverage]) -> KernelRow:
        blocks, ran = sum(each.blocks for each in own), sum(each.ran for each in own)
        dtypes = ", ".join(f"{each.dtype} {percent(each.ran, each.blocks)}" for each in own if each.dtype)
        return KernelRow(
            name, blocks - ran, percent(ran, blocks), dtypes, sorted({op for each in own for op in each.operators})
        )

    return sorted((row(name, own) for name, own in by_name.items() if own), key=lambda each: (-each.missed, each.name))


def summary(kernels: Sequence[KernelCoverage], python: Sequence[PythonCoverage]) -> list[str]:
    lines = []
    for backward, word in ((False, "Forward"), (True, "Backward")):
        if within := [each for each in kernels if each.backward == backward and not each.out_of_reach]:
            entered = [each for each in within if each.ran]
            blocks = percent(sum(each.ran for each in entered), sum(each.blocks for each in entered))
            count = f"{len(entered):,} of {len(within):,} entered ({percent(len(entered), len(within))})"
            lines.append(
                f"{word} kernels, one for each dtype: {count}"
                + (f", and {blocks} of the blocks in those." if entered else ".")
            )
    if functions := [each for each in python if len(each.missed) < each.lines]:
        every = sum(each.lines for each in functions)
        share = percent(every - sum(len(each.missed) for each in functions), every)
        lines.append(f"Python: {counted(len(functions), 'function')} entered, and {share} of the lines in those.")
    return lines


def first_lines(lines: Sequence[int], most: int = 8) -> str:
    return ", ".join(map(str, lines[:most])) + (", ..." if len(lines) > most else "")
