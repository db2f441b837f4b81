"""A library writes a call as source. A back end decides how that source is run: eagerly, as a graph, or in C++."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from fuzzer.targets.graphs.graph import Graph
from fuzzer.targets.library import Library, PublicApi
from fuzzer.targets.parts import Budget, Exports, Limits, Modes, Process, Writer
from fuzzer.targets.settings import DETERMINISTIC
from strategies.model.case import Case, Program
from strategies.model.operator import Operator


@dataclass(frozen=True, eq=False)
class Backend:
    name: str  # the FRAMEWORK of a target: the library's name, and after a hyphen any back end but the eager one
    library: Library
    title: str = ""  # in messages, where the name will not do
    limits: Limits = field(default_factory=Limits)
    budget: Budget = field(default_factory=Budget)
    process: Process = field(default_factory=Process)
    exports: Exports = field(default_factory=Exports)
    modes: Modes = field(default_factory=Modes)
    graph: Graph | None = None
    own_writer: Writer | None = None
    # By the name of a setting: given this back end and the setting's value, the back end that it stands for.
    variants: Mapping[str, Callable[["Backend", str], "Backend"]] = field(default_factory=dict)
    default_reference: str = "torch"  # unless it has a graph, whose reference is its eager mode
    public_api: PublicApi | None = None  # where the catalogue has its names
    runs_torch: bool = False  # it runs PyTorch's source in place of its library's own
    must_agree_with_itself: bool = False  # its calls are cheap enough to repeat where the reference has no answer

    @cached_property
    def writer(self) -> Writer:
        return self.own_writer or self.library

    @property
    def eager(self) -> str | None:
        """For a graph, the framework that runs the same source eagerly. That one's faults are not the graph's."""
        return self.library.name if self.graph else None

    @property
    def devices(self) -> tuple[str, ...] | None:
        return self.limits.devices or self.library.devices

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of those that a target of it may have."""
        has_cuda = "cuda" in (self.devices or ["cuda"])
        return *self.library.settings, *self.variants, *["amp"] * self.limits.autocast, *[DETERMINISTIC] * has_cuda

    @property
    def adapter_file(self) -> str:
        """The module that the sandbox loads."""
        return self.library.runner_file(f"{self.name.replace('-', '_')}_adapter")

    def has(self, op: Operator) -> bool:
        return self.library.has(op) and self.limits.has(op)

    def takes(self, op: Operator, case: Case) -> bool:
        if isinstance(case, Program):
            return bool(self.limits.programs) and (not self.graph or self.graph.can_hold(case))
        return op.takes_dtypes_of(case) and self.library.has(op) and self.limits.takes(op, case)

    def helpers(self, op: Operator, case: Case) -> list[str]:
        """Top-level source that the call needs in a script."""
        return self.graph.helpers(case) if self.graph else self.exports.helpers(op, case)
