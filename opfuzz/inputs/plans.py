"""From a campaign's options, as typed or as written in a file, to its plan."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, TypeVar

from fuzzer.codegen.validate import MAX_ELEMENTS
from fuzzer.targets.comparable import can_compare
from fuzzer.targets.target import DEFAULT_SUBJECT, Target, parse_pair, parse_target
from opfuzz.inputs.campaign_options import (
    DIFF,
    ON_WORKERS,
    OPERATORS,
    RECHECK,
    RUN,
    Given,
    Options,
    flag,
    options_of,
    written_types,
)
from opfuzz.inputs.parsing import Names, parse_bytes, parse_choices, parse_duration, split_names, within
from opfuzz.inputs.toml_file import spelled_out
from storage.campaigns.lifecycle import Plan
from storage.tables.spec import Big, Campaign, Check, Diff, Fuzz, Parser
from strategies.catalogue import select, with_namesakes_in_pytorch
from strategies.draw.focus import NEVER_TOGETHER, TRAITS, Focus
from strategies.draw.tiling import LEAST_BUDGET, MOST_BUDGET
from strategies.errors import InputError
from strategies.model.dtypes import ALL_DTYPES
from strategies.model.operator import Operator
from strategies.model.program import PROGRAMS, ProgramKind
from workers.service.interpreters import parse_remote_target, plan_queues

Kind = TypeVar("Kind", bound=Campaign)
Pairs = list[tuple[Target, Target]]
TypedPairs = Sequence[tuple[str | None, str | None]]  # None leaves a side to its default

DEFAULT_SECONDS = 60.0
MAX_PAIRS = 16
FOCUS_SYNONYMS = {"0-size": "empty", "0d": "0-d", "in-place": "inplace", "grad": "gradient", "backward": "gradient"}
NAME = re.compile(r"(?![\s#\d]+$)[^\x00-\x1f\x7f]{1,64}")  # not a number, which would read as an id


def local_plan(given: Given, subjects: str | Sequence[str] | None, references: str | Sequence[str] | None) -> Plan:
    left, right = ([side] if isinstance(side, str) else side for side in (subjects, references))
    return _fuzzing(_read(RUN, given), _parsed(_paired(left or [None], right or [None]), parse_target))


def diff_plan(given: Given, pair: tuple[Target, Target], base: Target, *, records: bool) -> Plan:
    """The pair is the head and its reference."""
    return _diffing(_read(DIFF, given) | {"records": records}, [pair], base)


def check_plan(kind: type[Check], given: Given, pair: tuple[Target, Target]) -> Plan:
    """It has yet to get its lines."""
    return Plan(kind(**_read(options_of(kind), given)), [], [pair])


def service_plan(given: Given, typed: TypedPairs) -> Plan:
    values = _read(ON_WORKERS, given)
    pairs = _parsed([(subject or None, reference or None) for subject, reference in typed], parse_remote_target)
    plan = _diffing(values, pairs, parse_remote_target(values["base"])) if "base" in values else _fuzzing(values, pairs)
    plan_queues(plan)  # it refuses targets that no one worker could serve
    return dataclasses.replace(plan, name=values.get("name"), webhook=values.get("webhook"))


def _read(options: Options, given: Given) -> dict[str, Any]:
    """Those that are given, each checked and parsed."""
    listed = {
        name: list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
        for name, value in given.items()
        if value is not None
    }
    values = spelled_out(listed, written_types(options), {})
    for name, value in values.items():
        if parser := options[name].parser:
            values[name] = PARSERS[parser](value)
        if limits := options[name].limits:
            within(values[name], *limits)
    return values


def _drawing_spec(kind: type[Kind], values: Given, why_not_all: str) -> Kind:
    own = kind.__struct_fields__
    if foreign := [flag(name) for name in RUN | DIFF if name in values and name not in (*OPERATORS, *RECHECK, *own)]:
        raise InputError(f"{why_not_all}, so it takes no {' or '.join(foreign)}.")
    fields = {name: value for name, value in values.items() if name in own}
    if "cases" not in fields:
        fields.setdefault("time", DEFAULT_SECONDS)
    return kind(**fields)


def _fuzzing(values: Given, pairs: Pairs) -> Plan:
    values = {"recheck": True, **values}
    if "big" not in values:
        spec = _drawing_spec(Fuzz, values, "a campaign without a base is no diff")
        return Plan(spec, _operators(values, pairs, has_programs=not spec.is_narrow), pairs)
    if small := next((each.backend for pair in pairs for each in pair if not each.backend.limits.big_tensors), None):
        raise InputError(f"{small.name} does not run big tensors.")
    big = _drawing_spec(Big, values, "--big draws its own cases and samples their results")
    return Plan(big, _operators(values, pairs, has_programs=False), pairs)


def _diffing(values: Given, pairs: Pairs, base: Target) -> Plan:
    if len(pairs) > 1:
        raise InputError("a diff takes one subject and one reference.")
    [(head, reference)] = pairs
    if not base.is_like(head):
        raise InputError(f"the base is {base.place} and the head is {head.place}. To compare those, use `opfuzz run`.")
    spec = _drawing_spec(Diff, {**values, "reference": str(reference)}, "a diff compares two builds on small cases")
    return Plan(spec, _operators(values, pairs, has_programs=not spec.is_narrow), [(head, base)])


def _operators(values: Given, pairs: Pairs, *, has_programs: bool) -> list[str]:
    focus = Focus(values.get("only", ()))
    picked = select(values.get("ops"), values.get("family"))
    if all(subject.backend.runs_torch for subject, _ in pairs):
        picked = with_namesakes_in_pytorch(picked)
    if not (named := list(filter(focus.suits, picked))):
        raise InputError(f"none of these operators has a case that is {' and '.join(focus.words)}.")
    if not (usable := [op for op in named if has_programs or not isinstance(op, ProgramKind)]):
        raise InputError("programs run without --big, --only and --ulps.")
    if not (operators := [op.name for op in usable if any(can_compare(op, *pair) for pair in pairs)]):
        raise InputError(_why_none(usable, *pairs[0]))
    return operators


def with_sides(pairs: TypedPairs, subjects: Sequence[str] | None, references: Sequence[str] | None) -> TypedPairs:
    """The pairs, with the sides that are given replaced."""
    if not subjects and not references:
        return pairs
    return _paired(subjects or [left for left, _ in pairs], references or [right for _, right in pairs])


def _paired(subjects: Sequence[str | None], references: Sequence[str | None]) -> TypedPairs:
    if len(set(subjects)) == 1 or len(set(references)) == 1:
        return list(product(dict.fromkeys(subjects), dict.fromkeys(references)))
    if len(subjects) != len(references):
        raise InputError("give one --reference for all subjects, or one for each.")
    return list(zip(subjects, references, strict=True))


def _parsed(given: TypedPairs, parse: Callable[[str], Target]) -> Pairs:
    within(len(given), 1, MAX_PAIRS, "the number of pairs")
    pairs = (
        parse_pair(DEFAULT_SUBJECT if subject is None else subject, reference, parse) for subject, reference in given
    )
    return list(dict.fromkeys(pairs))


def _why_none(operators: list[Operator], subject: Target, reference: Target) -> str:
    calls = [op for op in operators if not isinstance(op, ProgramKind)]
    if lacking := [each.backend for each in (subject, reference) if not all(map(each.backend.has, calls))]:
        return f"{lacking[0].name} has none of these operators."
    runnable = ", ".join(kind.name for kind in PROGRAMS if can_compare(kind, subject, reference)) or "no programs"
    return f"{subject.place} against {reference.place} runs {runnable}."


def parse_focus(only: Names) -> Focus:
    typed = (FOCUS_SYNONYMS.get(word.lower(), word) for word in split_names(only))
    words = tuple(dict.fromkeys(parse_choices(typed, "--only value", (*TRAITS, *ALL_DTYPES))))
    if only is not None and not words:
        raise InputError(f"--only needs a dtype, or one of {', '.join(TRAITS)}.")
    if clash := next((pair for pair in NEVER_TOGETHER if set(pair) <= set(words)), None):
        raise InputError(f"--only asks for cases that have all it names, and none is both {' and '.join(clash)}.")
    return Focus(words)


def _parse_budget(given: str) -> int:
    if not LEAST_BUDGET <= (budget := parse_bytes(given)) <= MOST_BUDGET:
        raise InputError(f"the memory for big tensors must be from {LEAST_BUDGET >> 30}GB to {MOST_BUDGET >> 40}TB.")
    return budget


def _parse_name(given: str) -> str:
    if not NAME.fullmatch(given):
        raise InputError(f"a campaign's name has 1 to 64 characters and is no number, unlike {given[:100]!r}.")
    return given


def _parse_webhook(given: str) -> str | None:
    """An empty one turns off that of a file."""
    from workers.digests.webhook import check_webhook  # a local run should not wait for httpx

    return check_webhook(given) if given else None


PARSERS: dict[Parser, Callable[[Any], object]] = {
    "duration": parse_duration,
    "budget": _parse_budget,
    "focus": lambda given: parse_focus(given).words,
    "elements": lambda given: within(given, 1, MAX_ELEMENTS, "--max-elements"),
    "name": _parse_name,
    "webhook": _parse_webhook,
}
