"""What ran of a build's kernels, of its Python and of its changed functions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fuzzer.footprints.changes import Changes, family
from fuzzer.footprints.index.part import Numbers
from fuzzer.footprints.outline import Kernel, Outline
from fuzzer.targets.registry import backend_named
from strategies.text import counted

ONLY_RAISES = "it only raises an error"


class KernelCoverage(Struct, frozen=True):
    name: str
    dtype: str | None  # None where one function serves all
    backward: bool
    blocks: int  # of its function, and of the helpers that nothing else calls
    ran: int
    operators: list[str]  # that entered it
    function: str
    out_of_reach: str  # why no public call runs it. Empty if one can, or did.


class PythonCoverage(Struct, frozen=True):
    file: str
    function: str
    lines: int  # one for each statement
    missed: list[int]


class ChangedCode(Struct, frozen=True):
    since: str
    functions: int  # that are new or have changed
    functions_ran: int  # that a case entered
    # Names. A large change has only its first ones named: those of Python and of kernels.
    ran: list[str]
    not_reached: list[str]
    at_import: list[str]  # Python outside of functions, which no case runs
    removed: list[str]

    @property
    def counts(self) -> str:
        others = ((self.removed, "Python function", "removed"), (self.at_import, "module", "changed outside functions"))
        more = "".join(f" {counted(len(names), noun)} {what}." for names, noun, what in others if names)
        return f"{counted(self.functions, 'function')}, of which cases entered {self.functions_ran:,}.{more}"

    @property
    def lists(self) -> dict[str, list[str]]:
        """Those that have names, by their titles."""
        titles = ("No case reached", "Entered", "Removed", "Changed outside functions")
        lists = (self.not_reached, self.ran, self.removed, self.at_import)
        return {title: names for title, names in zip(titles, lists, strict=True) if names}

    def __str__(self) -> str:
        return f"Changed since {self.since}: {self.counts}"

    def shortened(self, most: int) -> "ChangedCode":
        return replace(self, ran=self.ran[:most], not_reached=self.not_reached[:most])


class Ran:
    """The footprints of some operators, by name, on one build."""

    def __init__(self, outline: Outline, footprints: Mapping[str, Numbers]) -> None:
        self._outline, self._footprints = outline, footprints
        self._blocks = np.zeros(outline.first_blocks[-1], np.bool_)
        for blocks in footprints.values():
            self._blocks[blocks] = True

    @cached_property
    def _counts(self) -> list[int]:
        """How many blocks of each function ran."""
        functions = self._outline.functions_of(np.flatnonzero(self._blocks))
        return list(np.bincount(functions, minlength=len(self._outline.sizes)).tolist())

    def kernels(self, *, only_near: bool = False, of_a_graph: bool = False) -> list[KernelCoverage]:
        """The largest holes first. With `only_near`, those that ran, with their other dtypes and passes.

        What is out of reach is known only of eager mode.
        """
        outline, sizes, counts, callers = self._outline, self._outline.sizes.tolist(), self._counts, self._callers()
        native = backend_named(outline.library).library.native_code
        assert native
        reached = {each.name for number, each in enumerate(outline.kernels) if callers[number]}
        reasons = {
            each.name: native.why_out_of_reach(each.name)
            for each in outline.kernels
            if not (of_a_graph or each.name in reached)
        }

        def covered(number: int, kernel: Kernel) -> KernelCoverage:
            own = next((each for each in kernel.copies if counts[each]), kernel.copies[0])
            blocks, ran = (sum(each[function] for function in (own, *kernel.helpers)) for each in (sizes, counts))
            ran = ran if counts[own] else 0  # another library may call its helper
            reason = "" if ran else reasons.get(kernel.name) or ("" if sizes[own] else ONLY_RAISES)
            name, dtype, operators = kernel.name, kernel.dtype or None, callers[number]
            return KernelCoverage(name, dtype, kernel.backward, blocks, ran, operators, kernel.function, reason)

        found = [covered(*each) for each in enumerate(outline.kernels)]
        near = {family(each.name) for each in found if each.ran}
        wanted = (each for each in found if not only_near or family(each.name) in near)
        return sorted(wanted, key=lambda each: (bool(each.out_of_reach), each.ran - each.blocks))

    def python(self, *, only_entered: bool = False) -> list[PythonCoverage]:
        """The functions of each file of which some ran: first those that were entered, by the size of their holes."""
        found = list(self._python())
        entered = [each for each in found if len(each.missed) < each.lines]
        files = set() if only_entered else {each.file for each in entered}
        others = [each for each in found if each.file in files and len(each.missed) == each.lines]
        return [each for some in (entered, others) for each in sorted(some, key=lambda each: -len(each.missed))]

    def of_changes(self, changes: Changes) -> ChangedCode:
        names: dict[tuple[bool, bool], dict[str, None]] = defaultdict(dict)
        for function, name in zip(changes.functions, changes.names, strict=False):
            names[bool(self._counts[function]), bool(self._outline.sizes[function])][name] = None
        ran, missed, at_import = (list(names[key]) for key in ((True, True), (False, True), (False, False)))
        count = sum(bool(self._counts[each]) for each in changes.functions)
        functions = int(np.count_nonzero(self._outline.sizes[changes.functions]))
        return ChangedCode(changes.since, functions, count, ran, missed, at_import, changes.removed)

    def _callers(self) -> dict[int, list[str]]:
        """By the number of each kernel."""
        outline, callers = self._outline, defaultdict[int, list[str]](list)
        entries = np.full(len(self._blocks), -1, np.int32)
        for number, kernel in enumerate(outline.kernels):
            entries[[outline.first_blocks[each] for each in kernel.copies if outline.sizes[each]]] = number
        for op, blocks in sorted(self._footprints.items()):
            for number in set((entered := entries[blocks])[entered >= 0].tolist()):
                callers[number].append(op)
        return callers

    def _python(self) -> Iterator[PythonCoverage]:
        first = self._outline.first_blocks[self._outline.first_of_python :]
        lines = list(zip(self._outline.lines.tolist(), self._blocks[first[0] :].tolist(), strict=True))
        bounds = (first - first[0]).tolist()
        for name, start, end in zip(self._outline.python, bounds, bounds[1:], strict=False):
            if end > start:
                file, _, function = name.rpartition(":")
                yield PythonCoverage(file, function, end - start, [line for line, ran in lines[start:end] if not ran])
