"""The parts of a back end. The defaults are those of one that runs its library's calls eagerly."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, Protocol

from msgspec.structs import replace

from fuzzer.targets.outcome import Outcome
from strategies.model.call_forms import WRITING_FORMS
from strategies.model.case import Case, Layout, Program, Shape
from strategies.model.edits import relaid, without_gradients
from strategies.model.operator import Operator
from strategies.model.source import Source


@dataclass(frozen=True)
class Limits:
    """Which cases it runs. What one release lacks is not listed here, but learned by asking."""

    devices: tuple[str, ...] = ()  # where it has fewer than its library
    order: int = 3  # the highest of its gradients, or 0
    views: bool = True  # and the forms that write to a tensor
    invalid_calls: bool = True
    big_tensors: bool = False
    float8: bool = False
    autocast: bool = False
    programs: tuple[Operator, ...] = ()  # the kinds that it runs
    operators: Callable[[Operator], bool] = lambda op: True
    calls: Callable[[Operator, Case], bool] = lambda op, case: True
    adapted: Callable[[Operator, Case], Case] = lambda op, case: case  # to a limit of its own

    def has(self, op: Operator) -> bool:
        return self.operators(op) and (self.views or op.forms[0] not in WRITING_FORMS)

    def takes(self, op: Operator, case: Case) -> bool:
        is_allowed = (self.invalid_calls or not case.broken) and (self.views or case.form not in WRITING_FORMS)
        return is_allowed and self.has(op) and self.narrowed(op, case) == case and self.calls(op, case)

    def narrowed(self, op: Operator, case: Case) -> Case:
        """The nearest case that it takes, if there is one."""
        if not self.views:
            plain = case.in_form(op.forms[0]) if case.form in WRITING_FORMS else case
            case = relaid(plain if op.can_spell(plain) else case, "contiguous")
        if case.order > self.order:
            case = replace(case, order=self.order) if self.order else without_gradients(case)
        return self.adapted(op, case)


@dataclass(frozen=True)
class Budget:
    """How a campaign spends its cases on it."""

    cases_per_sketch: int | None = None  # where a case costs far more than its draw; None takes the whole fan-out
    cases_per_batch: float = math.inf  # between batches a campaign looks at the clock and the support table
    usual_dtype: str | None = None  # gets half of those
    values_per_graph: int = 1  # a case that passes is followed by others that share its graph
    calls_per_graph: int = 1  # where a graph costs so much that the sandbox joins the calls of a batch
    gradient_share: float = 1  # of the batches have gradients
    vector_sizes: tuple[int, ...] = ()  # it generates its loops, so some axes get a size that fills a vector register
    fuses: bool = False  # so its programs often follow the patterns of models


@dataclass(frozen=True)
class Process:
    """What its sandbox needs to know."""

    environment: Mapping[str, str] = field(default_factory=dict)
    source_suffixes: tuple[str, ...] = (".py",)  # of the library's files that make up a build, beside native ones
    has_footprints: bool = False  # it runs the library's own code, and compiles none
    writes_files: bool = False  # so it gets a folder of its own as TMPDIR
    can_be_watched: bool = False  # its adapter has a `watch`, whose log the library reads
    install: str = ""  # what to do if it does not start
    start_seconds: float = 120  # importing takes two seconds, and far longer from a cold network disk
    extra_seconds: float = 0  # of CPU time for a case, before it counts as a hang
    cases_per_child: float = math.inf  # where each case leaks memory
    greeting: Callable[[], dict[str, Any]] = dict  # the arguments of its adapter's `greet`, which runs before any case
    # Given the outcome that ended a child, and its log. Some back ends refuse a call that way.
    interpret: Callable[[Outcome, str], Outcome] = lambda outcome, log: outcome


@dataclass(frozen=True)
class Exports:
    """What its findings look like as scripts, tests and bug reports."""

    test_formats: tuple[str, ...] = ()  # of "unittest" and "gtest"
    language: str = "python"  # of what `shown` gives
    repository: str = ""  # on GitHub, where that is not the library's
    needs: str = ""  # in words, where that is more than the library
    modules: tuple[str, ...] = ()  # that its helpers import, beside the library
    flags: tuple[str, ...] = ()  # that compile a test in C++. `{root}` is the library's folder.
    fetch_file: str = ""  # the module whose `fetch` gives a tensor's values, where that is not the library's adapter
    opening: tuple[str, ...] = ()  # statements that follow the imports
    preparation: tuple[str, ...] = ()  # runs before the limits on time and memory apply. An `ImportError` is a skip.
    helpers: Callable[[Operator, Case], list[str]] = lambda op, case: []  # top-level source that the call needs
    shown: Callable[[Operator, Case], list[str]] = lambda op, case: []  # the call, where people read other source
    as_a_graph: Callable[[Operator, Case], str] = lambda op, case: ""  # for a test: a graph of the function `forward`
    wrapper: Callable[[Operator, Case], str] = lambda op, case: (
        ""
    )  # the few lines of its own that a call passes through


class Modes:
    """Draws the modes in which a case runs."""

    def of_call(self, op: Operator, case: Case, random: Random, outputs: int) -> list[Case]:
        """For a graph, `outputs` is how many the reference returns."""
        return [case]

    def of_program(self, program: Program, random: Random) -> Program:
        return program


class Writer(Protocol):
    """Writes the source of tensors and calls. Most back ends leave that to their library."""

    def tensor(self, values: str, dtype: str, layout: Layout, shape: Shape, device: str) -> str: ...

    def call(self, op: Operator, case: Case) -> Source: ...

    def writing_call(self, op: Operator, case: Case) -> Source | None: ...
