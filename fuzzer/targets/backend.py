"""A back end runs a library's source: eagerly, as a graph, in a predictor. The defaults here are the eager one's."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any

from fuzzer.targets.library import Library, PublicApi
from fuzzer.targets.outcome import Outcome
from fuzzer.targets.settings import Settings
from strategies.model.case import Case, Layout, Mode, Shape
from strategies.model.operator import Operator
from strategies.model.program import NO_GRAD, receiver
from strategies.model.source import Source


@dataclass(frozen=True, eq=False)
class Backend:
    name: str  # the FRAMEWORK of a target: the library's name, and after a hyphen any back end but the eager one
    library: Library
    title: str = ""  # in messages, where the name will not do
    cpu_only: bool = False
    # The back end that runs the same source eagerly. It is the default reference, and its faults are its own.
    eager: str | None = None
    default_reference: str = "torch"  # without `eager`
    takes_big_tensors: bool = True
    takes_gradients: bool = True
    takes_float8: bool = False
    pads_rank_0: bool = False  # gives shape [1] for [] throughout, so those findings form a group
    public_api: PublicApi | None = None  # where the catalogue has its names
    can_be_watched: bool = False  # its adapter has a `watch`, whose log the library reads
    must_agree_with_itself: bool = False  # its calls are cheap enough to repeat where the reference has no answer
    own_settings: tuple[str, ...] = ()  # each makes another back end of it, `with_settings`

    # Its faults, where it has `eager`
    has_every_kernel: bool = False  # that eager mode has, so a missing one is no excuse
    inherits: tuple[Mode, ...] = ()  # stages before its own, whose faults another target reports
    first_stage: Mode | None = None  # of its own. A fault that is there already is named after it.
    usual_passes: tuple[str, ...] = ()  # most of its faults need these, and no other
    watched_in_eager_mode: bool = False  # it runs none of the library's kernels, but is written kernel by kernel

    # Its sandbox
    takes_autocast: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)
    source_suffixes: tuple[str, ...] = (".py",)  # of the library's files that make up a build, beside native ones
    runs_python: bool = True  # the library's, so a change in that code says what to try first
    writes_files: bool = False  # so it gets a folder of its own as TMPDIR
    install: str = ""  # what to do if it does not start
    start_seconds: float = 120  # importing takes two seconds, and far longer from a cold network disk
    extra_seconds: float = 0  # of CPU time for a case, before it counts as a hang
    cases_per_child: float = math.inf  # where each case leaks memory

    # Its campaigns
    cases_per_sketch: int | None = None  # where a case costs far more than its draw; None takes the whole fan-out
    cases_per_batch: float = math.inf  # between batches a campaign looks at the clock and the support table
    usual_dtype: str | None = None  # gets half of those
    values_per_graph: int = 1  # a case that passes is followed by others that share its graph
    calls_per_graph: int = 1  # where a graph costs so much that the sandbox joins the calls of a batch
    gradient_share: float = 1  # of the batches have gradients
    vector_sizes: tuple[int, ...] = ()  # it generates its loops, so some axes get a size that fills a vector register
    fuses: bool = False  # so its programs often follow the patterns of models

    # Of the kinds of program, those that it runs. With `eager` it takes only what one function can hold.
    programs: tuple[Operator, ...] = ()

    # Its exports
    test_formats: tuple[str, ...] = ()  # of "unittest" and "gtest"
    language: str = "python"  # of what `shown` gives
    repository: str = ""  # on GitHub, where that is not the library's
    needs: str = ""  # in words, where that is more than the library
    modules: tuple[str, ...] = ()  # that `helpers` need, beside the library

    @property
    def devices(self) -> tuple[str, ...] | None:
        return ("cpu",) if self.cpu_only else self.library.devices

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of those that a target of it may have."""
        return *self.library.settings, *self.own_settings, *(["amp"] if self.takes_autocast else [])

    def with_settings(self, settings: Settings) -> "Backend":
        """They are among its `own_settings`, and there is at least one."""
        raise NotImplementedError

    @property
    def adapter_file(self) -> str:
        """The module that the sandbox loads."""
        return self.library.runner_file(f"{self.name.replace('-', '_')}_adapter")

    @property
    def fetch_file(self) -> str:
        """The module whose `fetch` gives a tensor's dtype and values, for a script to copy."""
        return self.library.adapter_file

    def greeting(self) -> dict[str, Any]:
        """The arguments of its adapter's `greet`, which runs once, before any case."""
        return {}

    # Which cases it runs

    def has(self, op: Operator) -> bool:
        """False where no release could run the operator. What one release lacks is learned by asking."""
        return self.library.has(op)

    def takes(self, op: Operator, case: Case) -> bool:
        """It ignores the modes of another back end."""
        return self.library.has(op)

    def takes_program(self, program: Case) -> bool:
        if not self.eager:
            return bool(self.programs)
        roles = [step.role for step in program.steps if step.role != "track" or receiver(step) not in program.args]
        calls = roles[:-1] if roles[-1:] == ["backward"] else roles
        is_plain = set(calls) <= {"call", "view"} and all(step.within != NO_GRAD for step in program.steps)
        return bool(self.programs) and is_plain

    def narrowed(self, op: Operator, case: Case) -> Case:
        """The nearest case that it takes, if there is one."""
        return case

    def in_modes(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        """The ways to run a case. With `eager`, `outputs` is how many the reference returns."""
        return [case]

    def program_in_modes(self, program: Case, random: Random) -> Case:
        return program

    # Their source

    def tensor(self, values: str, dtype: str, layout: Layout, shape: Shape, device: str) -> str:
        return self.library.tensor(values, dtype, layout, shape, device)

    def call(self, op: Operator, case: Case) -> Source:
        call = self.library.call(op, case)
        return self.traced(call, case) if self.eager else call

    def traced(self, call: Source, case: Case) -> Source:
        """With `eager`: how it runs the library's source, of one call or of a program's."""
        raise NotImplementedError

    def writing_call(self, op: Operator, case: Case) -> Source | None:
        return self.library.writing_call(op, case)

    def shown(self, op: Operator, case: Case) -> list[str] | None:
        """The call for people to read, where that is not the source that runs."""
        return None

    def as_a_graph(self, op: Operator, case: Case) -> str | None:
        """For a test: how the library makes a graph of the function `forward`. None if it cannot for this call."""
        return None

    def preparation(self) -> list[str]:
        """What a script runs before its limits on time and memory apply. An `ImportError` there means a skip."""
        return []

    def helpers(self, op: Operator, case: Case) -> list[str]:
        """Top-level source that the call needs in a script."""
        return []

    # What came of them

    def interpret(self, outcome: Outcome, log: str) -> Outcome:
        """For an outcome that ended the child. Some back ends refuse a call that way."""
        return outcome

    def passes(self, log: Callable[[], str]) -> list[str]:
        """Those that can be switched off. `log` runs a case, and gives what it printed."""
        return []

    def own_causes(self, case: Case, outcome: Outcome, found: Collection[str]) -> list[str]:
        """What a finding may share with others of this back end. `found` has the keys of its essential facts."""
        return []

    def wrapper(self, op: Operator, case: Case) -> str:
        """The few lines of its own that the call passes through, if it has such. Their findings form a group."""
        return ""


def as_forward(call: Source, case: Case) -> tuple[str, str]:
    """For a tracer: the call as a function `forward` of the case's tensors, and the list to call that with."""
    names = [name for name, _ in case.inputs]
    return call.as_function("forward", names), f"[{', '.join(names)}]"
