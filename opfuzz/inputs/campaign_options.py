"""The options that each way of starting a campaign takes. Most are declared in its spec."""

from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from typing import Any, TypeVar, get_type_hints

from storage.tables.spec import NAMES, Big, Campaign, Check, Diff, Fuzz, Option, Trace

Function = TypeVar("Function", bound=Callable[..., object])
Options = Mapping[str, Option]
Given = Mapping[str, Any]  # by option, as it was typed. None leaves one to its default.


def options_of(kind: type[Campaign]) -> dict[str, Option]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: option for name, hint in hints.items() for option in getattr(hint, "__metadata__", ())}


OPERATORS = {
    "ops": Option(
        "Names, API names or patterns. [default: all]",
        "P",
        NAMES,
        'a list such as ["cumsum", "log*"]',
        aliases=("--op",),
    ),
    "family": Option(
        "The operators of a family, as `opfuzz ops` names it.", "F", NAMES, 'a list such as ["pooling", "loss"]'
    ),
}
RECHECK = {"recheck": Option("Replay the stored findings first. [default: yes]", "", bool, "true or false")}
RUN = OPERATORS | options_of(Fuzz) | options_of(Big) | RECHECK
DIFF = OPERATORS | options_of(Diff)
CHECK, TRACE = options_of(Check), options_of(Trace)
ON_WORKERS = {
    "name": Option("Picks one from --config. Two of one name never run at once.", "N", str, "a text in quotes", "name"),
    **RUN,
    **DIFF,
    "base": Option(
        "Run a diff of the subject and this earlier build, as `diff` does.",
        "T",
        str,
        'a target such as "paddle:cpu@stable"',
    ),
    "webhook": Option("Where to post the digest.", "URL", str, "a URL in quotes", "webhook"),
}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def written_types(options: Options) -> dict[str, tuple[Any, str]]:
    return {name: (option.written, option.wanted) for name, option in options.items()}


def with_keywords(annotations: Mapping[str, object]) -> Callable[[Function], Function]:
    """Shows these in place of a function's `**given`, before its own optional keywords. Typer and `help` read that."""

    def decorate(function: Function) -> Function:
        plain = signature(function)
        own = [each for each in plain.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in annotations.items()
            if name not in plain.parameters
        ]
        in_order = sorted([*added, *own], key=lambda each: (each.kind, each.default is not each.empty))
        vars(function)["__signature__"] = plain.replace(parameters=in_order)
        return function

    return decorate


def overridden(given: Given, by: Given) -> dict[str, Any]:
    """`ops` and `family` are one choice of operators, so either replaces both."""
    own = {name: value for name, value in by.items() if value is not None}
    replaced = OPERATORS if own.keys() & OPERATORS else ()
    return {name: value for name, value in given.items() if name not in replaced} | own
