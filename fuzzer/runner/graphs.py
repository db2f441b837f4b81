"""Compile once, run many. Making a graph costs as much as hundreds of calls, so the cases of a batch share graphs.

Cases that differ only in their values share one. Where even that is too slow, different calls are joined in one graph,
of which each case reads its own outputs. A finding is confirmed alone, so it never rests on either.
"""

from __future__ import annotations

import contextlib
import linecache
import os
import types
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, NamedTuple

Graph = Callable[..., Any]

EARLIER_CALL_BEGINS, EARLIER_CALL_ENDS = "The earlier call begins.\n", "The earlier call ends.\n"


def call_earlier(graph: Graph, forward: Graph, arguments: list[Any]) -> None:
    """Leaves the graph as a valid call with other arguments would."""
    try:
        forward(*arguments)
        graph(*arguments)
    except Exception:
        pass


class Request(NamedTuple):
    """What a case asks of a compiler."""

    compiler: Callable[..., Graph]
    forward: Graph
    inputs: list[Any]
    shapes: list[Any]
    options: dict[str, Any]


class Part(NamedTuple):
    key: Hashable
    request: Request


class _Rehearsed(Exception):
    """Ends a case's source where it would compile."""


class Graphs:
    """An adapter puts its `scope` into its own, and offers `before_call`, and `before_batch` if it joins calls."""

    most_kept = 4
    most_joined = 1

    def __init__(self, *compilers: Callable[..., Graph]) -> None:
        self._kept: dict[Hashable, Graph] = {}
        self._source, self.compiled = "", 0
        self._requests: dict[Hashable, Request] | None = None  # while a batch is rehearsed
        self.scope: dict[str, Any] = {each.__name__: self._sharing(each) for each in compilers}
        self.scope["call_earlier"] = _call_earlier_aloud

    def describe(self, tensor: Any, is_weight: bool) -> Hashable:
        """All that a graph may depend on of an input."""
        raise NotImplementedError

    def compile(self, request: Request) -> Graph:
        """Tracers keep what they learn with a function's code, so each graph gets code of another name."""
        self.compiled += 1
        code = request.forward.__code__.replace(co_name=f"forward{self.compiled}")
        forward = types.FunctionType(code, request.forward.__globals__, "forward")
        return request.compiler(forward, request.inputs, request.shapes, **request.options)

    def explained(self, error: Exception) -> Exception:
        """The error to raise in place of one of the compiler's or of the graph's."""
        return error

    def screen(self, request: Request) -> None:
        """Raises for most calls that would spoil a joint graph, and costs far less than one."""

    def exercise(self, outputs: list[Any]) -> None:
        """Does with a joint graph's outputs whatever else its cases may."""

    def before_call(self, source: str) -> None:
        """A tracer reads its function's source."""
        self._source = source
        linecache.cache["<case>"] = (len(source), None, source.splitlines(keepends=True), "<case>")

    def before_batch(self, calls: Iterable[tuple[str, Callable[[], None]]]) -> None:
        """Each call comes with its source, and runs on inputs of its own. One with an earlier call stays alone."""
        if self.most_joined == 1:
            return
        requests: dict[Hashable, Request] = {}
        self._requests = requests
        for source, call in calls:
            if "call_earlier(" not in source:
                self.before_call(source)
                with contextlib.suppress(Exception):
                    call()
        self._requests = None
        alike = defaultdict(list)
        for key, request in requests.items():
            with contextlib.suppress(Exception):  # a call that raises would only spoil its graph
                request.forward(*request.inputs)
                alike[request.compiler, repr(request.options)].append(Part(key, request))
        for parts in alike.values():
            for start in range(0, len(parts), self.most_joined):
                self._join(parts[start : start + self.most_joined])

    def _sharing(self, compiler: Callable[..., Graph]) -> Callable[..., Graph]:
        def shared(forward: Graph, inputs: list[Any], shapes: list[Any], **options: Any) -> Graph:
            key = self._source, *(self.describe(each, shape == "weight") for each, shape in zip(inputs, shapes))
            request = Request(compiler, forward, inputs, shapes, options)
            if self._requests is not None:
                if key not in self._kept:
                    self._requests.setdefault(key, request)
                raise _Rehearsed
            self._keep(key, self._kept.pop(key) if key in self._kept else self._explaining(self.compile, request))
            graph = partial(self._run, key)
            vars(graph).update({name: getattr(self._kept[key], name, None) for name in ("eval", "train")})
            return graph

        return shared

    def _run(self, key: Hashable, *arguments: Any) -> Any:
        return self._explaining(self._kept[key], *arguments)

    def _explaining(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            if (other := self.explained(error)) is error:
                raise
            raise other from None

    def _keep(self, key: Hashable, graph: Graph) -> None:
        self._kept[key] = graph
        if len(self._kept) > self.most_kept:
            del self._kept[next(iter(self._kept))]

    def _join(self, parts: list[Part], screened: bool = False) -> None:
        """A graph that fails is split. What is left alone compiles in its own turn, and shows its own error."""
        if len(parts) < 2:
            return
        inputs = [each for part in parts for each in part.request.inputs]
        shapes = [each for part in parts for each in part.request.shapes]
        try:
            graph = self.compile(parts[0].request._replace(forward=_joint_forward(parts), inputs=inputs, shapes=shapes))
            self.exercise(graph(*inputs))
        except Exception:
            sound = parts if screened else list(filter(self._passes_screening, parts))
            half = len(parts) // 2
            for fewer in [sound] if len(sound) < len(parts) else [parts[:half], parts[half:]]:
                self._join(fewer, screened=True)
            return
        for place, part in enumerate(parts):
            self._keep(part.key, partial(_run_part, graph, parts, place))

    def _passes_screening(self, part: Part) -> bool:
        try:
            self.screen(part.request)
        except Exception:
            return False
        return True


def _call_earlier_aloud(graph: Graph, forward: Graph, arguments: list[Any]) -> None:
    """A death in the earlier call is not the case's."""
    os.write(2, EARLIER_CALL_BEGINS.encode())
    call_earlier(graph, forward, arguments)
    os.write(2, EARLIER_CALL_ENDS.encode())


def _joint_forward(parts: list[Part]) -> Graph:
    """A function of all their inputs, that gives the list of their results."""
    names = [[f"x{place}_{each}" for each in range(len(part.request.inputs))] for place, part in enumerate(parts)]
    calls = ", ".join(f"part{place}({', '.join(own)})" for place, own in enumerate(names))
    source = f"def forward({', '.join(each for own in names for each in own)}):\n    return [{calls}]\n"
    scope = {f"part{place}": part.request.forward for place, part in enumerate(parts)}
    exec(compile(source, "<joint>", "exec"), scope)
    return scope["forward"]


def _run_part(graph: Graph, parts: list[Part], place: int, *arguments: Any) -> Any:
    """The other parts run on the inputs with which they were joined."""
    inputs = (arguments if other == place else part.request.inputs for other, part in enumerate(parts))
    return graph(*(each for own in inputs for each in own))[place]
